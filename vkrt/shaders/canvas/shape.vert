#version 450
#include "common.glsl"
#include "kinds.glsl"

layout(constant_id = 2) const bool gradient = false;

layout(location = 0) in vec4 axes;
layout(location = 1) in vec2 center;
layout(location = 2) in uint tag;
layout(location = 3) in uint paint;
layout(location = 4) in vec4 params;
layout(location = 5) in vec4 color;

layout(location = 0) out vec2 point;
layout(location = 1) flat out uvec3 ink_and_kind;
layout(location = 2) flat out vec3 outer;
layout(location = 3) flat out vec3 inner;

void main() {
    uint kind = tag & 7u;
    vec2 half_size = vec2(0.0), pixel;
    if (kind == BOX || kind == GLYPH) {
        pixel = mix(params.xy, params.zw, greaterThan(corner_signs(), vec2(0.0)));
        point = pixel + center;
    } else {
        half_size = half_size_of(axes);
        vec2 corner = widened_corner(half_size);
        pixel = place(axes, center - view.nudge, corner);
        point = corner * half_size;
    }
    gl_Position = clip_position(pixel, tag);
    ink_and_kind = uvec3(gradient ? uvec2(paint) : pack_color(color), kind);
    outer = vec3(half_size, params.w * half_size.x);
    inner = params.xyz * half_size.xyx;
}
