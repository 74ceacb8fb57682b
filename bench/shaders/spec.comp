#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Y { vec4 y[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(constant_id = 0) const float a = FACTOR;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < uint(y.length())) y[i] += a * x[i];
}
