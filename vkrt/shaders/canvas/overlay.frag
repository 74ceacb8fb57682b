#version 450
#include "transfer.glsl"

layout(binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    result = converted(textureLod(source, uv, 0.0), transfer);
}
