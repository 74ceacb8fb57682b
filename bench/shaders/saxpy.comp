#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Y { vec4 y[]; };
layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(push_constant) uniform Push { float a; };

void main() {
    // Workgroups come in rows of 1,024.
    uint i = gl_GlobalInvocationID.y * 1024u * 256u + gl_GlobalInvocationID.x;
    if (i < uint(y.length())) y[i] += a * x[i];
}
