// Places vertices by the pixels of a 4 x 4 target.
#version 450
layout(location = 0) in vec3 pos;
#ifdef SHIFTED
layout(location = 1) in vec2 by;
#else
const vec2 by = vec2(0.0);
#endif
void main() { gl_Position = vec4((pos.xy + by) * 0.5 - 1.0, pos.z, 1.0); }
