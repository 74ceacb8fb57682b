#version 450
#include <factor.glsl>
layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { T values[]; };
void main() {
#ifdef NEGATE
    values[gl_GlobalInvocationID.x] *= -factor();
#else
    values[gl_GlobalInvocationID.x] *= factor();
#endif
}
