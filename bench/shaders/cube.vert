#version 450
layout(location = 0) in vec3 pos;
#ifdef INSTANCED
layout(location = 1) in mat4 pose;
layout(location = 5) in mat4 tint;
#else
layout(push_constant) uniform Cube { mat4 pose; mat4 tint; };
#endif
layout(location = 0) flat out vec4 color;

void main() {
    gl_Position = pose * vec4(pos, 1);
    color = tint * vec4(1);
}
