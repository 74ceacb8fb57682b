#version 450
layout(location = 0) in vec2 pos;
layout(location = 1) in float shade;
layout(location = 0) out float level;

void main() {
    level = shade;
    gl_Position = vec4(pos, 0, 1);
}
