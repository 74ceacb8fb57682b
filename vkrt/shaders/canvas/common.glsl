// What the canvas's vertex shaders share.

#include "view.glsl"

// Depth grows with the order of drawing, which the tag holds above its kind.
vec4 clip_position(vec2 pixel, uint tag) {
    return vec4(pixel * view.to_clip - 1.0, float(tag >> 3) / 8388608.0, 1.0);
}

// Flat inputs cost a fragment as much as interpolated ones, so a colour travels as two.
uvec2 pack_color(vec4 color) {
    return uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba));
}

// This vertex's corner of a strip of four, as -1 or 1.
vec2 corner_signs() {
    return vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1) * 2.0 - 1.0;
}

// The distances from the centre of a parallelogram to its sides, in pixels.
vec2 half_size_of(vec4 axes) {
    float area = abs(axes.x * axes.w - axes.y * axes.z);
    return area * inversesqrt(vec2(dot(axes.zw, axes.zw), dot(axes.xy, axes.xy)));
}

// This vertex's corner, widened by the margin, in multiples of the axes.
vec2 widened_corner(vec2 half_size) {
    return corner_signs() * (1.0 + view.margin / half_size);
}

vec2 place(vec4 axes, vec2 center, vec2 point) {
    return center + axes.xy * point.x + axes.zw * point.y;
}
