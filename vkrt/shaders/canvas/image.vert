#version 450
#include "common.glsl"

layout(constant_id = 2) const bool nearest = false;

layout(location = 0) in vec4 axes;
layout(location = 1) in vec2 center;
layout(location = 2) in uint tag;
layout(location = 3) in uint paint;
layout(location = 4) in vec4 params;
layout(location = 5) in vec4 color;

layout(location = 0) out vec4 point_and_uv;
layout(location = 1) flat out vec3 half_size_and_opacity;
layout(location = 2) flat out vec4 uv_limits;

void main() {
    vec2 half_size = half_size_of(axes);
    vec2 corner = widened_corner(half_size);
    gl_Position = clip_position(place(axes, center - view.nudge, corner), tag);
    // The nudge moves the edges, not the picture.
    vec2 unmoved = view.nudge == 0.0 ? corner : corner - inverse(mat2(axes.xy, axes.zw)) * vec2(view.nudge);
    if (nearest) {
        unmoved += nearest_bias(half_size);
    }
    point_and_uv = vec4(corner * half_size, params.xy + params.zw * unmoved);
    half_size_and_opacity = vec3(half_size, uintBitsToFloat(paint));
    uv_limits = color;
}
