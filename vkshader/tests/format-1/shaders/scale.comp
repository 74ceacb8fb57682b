#version 450
#include "size.glsl"
layout(local_size_x = SIZE) in;
layout(binding = 0) buffer Values { float values[]; };
void main() { values[gl_GlobalInvocationID.x] *= GAIN; }
