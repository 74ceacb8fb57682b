#version 450
#include "paint.glsl"
#include "scissor.glsl"

layout(constant_id = 2) const bool gradient = false;

layout(location = 0) flat in uvec2 ink;
layout(location = 0) out vec4 result;

void main() {
    enforce_scissor();
    result = paint_color(ink, gradient, gl_FragCoord.xy);
}
