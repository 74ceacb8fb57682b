// What the canvas's vertex shaders share.

#include "quad.glsl"
#include "view.glsl"

// Depth grows with the order of drawing, which the tag holds above its kind.
vec4 clip_position(vec2 pixel, uint tag) {
    return vec4(pixel * view.to_clip - 1.0, float(tag >> 3) / 8388608.0, 1.0);
}

// This vertex's corner of a strip of four, as -1 or 1.
vec2 corner_signs() {
    return vec2(gl_VertexIndex & 1, (gl_VertexIndex >> 1) & 1) * 2.0 - 1.0;
}

// This vertex's corner, widened by the margin, in multiples of the axes.
vec2 widened_corner(vec2 half_size) {
    return corner_signs() * (1.0 + view.margin / half_size);
}
