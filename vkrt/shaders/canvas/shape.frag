#version 450
#include "coverage.glsl"
#include "paint.glsl"
#include "scissor.glsl"

layout(constant_id = 2) const bool gradient = false;

layout(binding = 1) uniform sampler2D atlas;

layout(location = 0) in vec2 point;
layout(location = 1) flat in uvec3 ink_and_kind;
layout(location = 2) flat in vec3 outer;
layout(location = 3) flat in vec3 inner;

layout(location = 0) out vec4 result;

void main() {
    enforce_scissor();
    uint kind = ink_and_kind.z;
    float coverage = 1.0;
    if (kind == GLYPH) {
        coverage = texelFetch(atlas, ivec2(point), 0).r;
    } else if (kind != BOX) {
        coverage = shape_coverage(kind, point, outer, inner);
    }
    result = paint_color(ink_and_kind.xy, gradient, gl_FragCoord.xy) * coverage;
}
