#version 450
#include "lib/amount.glsl"

layout(local_size_x = 1) in;
layout(binding = 0) writeonly buffer Values { uint values[]; };
layout(push_constant) uniform Push { uint base; };

void main() {
    values[gl_GlobalInvocationID.x] = base + AMOUNT * SCALE;
}
