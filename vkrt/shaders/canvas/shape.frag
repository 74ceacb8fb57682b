#version 450
#include "coverage.glsl"
#include "kinds.glsl"
#include "paint.glsl"
#include "scissor.glsl"

layout(binding = 1) uniform sampler2D atlas;

layout(location = 0) in vec2 point;
layout(location = 1) flat in uvec3 ink_and_kind;
// Half sizes and corner radii.
layout(location = 2) flat in vec3 outer;
layout(location = 3) flat in vec3 inner;

layout(location = 0) out vec4 result;

float coverage_of(uint form, vec3 size) {
    if (form == ELLIPSE) {
        return ellipse_coverage(point, size.xy);
    }
    return form == RECT ? rect_coverage(point, size.xy) : rounded_coverage(point, size.xy, size.z);
}

void main() {
    enforce_scissor();
    uint kind = ink_and_kind.z;
    float coverage = 1.0;
    if (kind == GLYPH) {
        coverage = texelFetch(atlas, ivec2(point), 0).r;
    } else if (kind != BOX) {
        coverage = coverage_of(kind & 3u, outer);
        if (kind >= HOLLOW) {
            coverage = max(coverage - coverage_of(kind & 3u, inner), 0.0);
        }
    }
    result = paint_color(ink_and_kind.xy) * coverage;
}
