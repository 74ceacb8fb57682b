#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Y { vec4 y[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) uniform Factor { vec4 terms[4]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < uint(y.length())) y[i] += (terms[0] + terms[1] + terms[2] + terms[3]) * x[i];
}
