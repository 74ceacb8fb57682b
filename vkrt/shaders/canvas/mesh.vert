#version 450
#include "common.glsl"

// Any number of cached meshes in one draw, without multi-draw: the draw is one long triangle
// strip, and each run of eight vertices looks up where its points and its placement are.

layout(constant_id = 2) const bool gradient = false;

layout(binding = 1) readonly buffer Chunks { uvec2 chunks[]; };
layout(binding = 2) readonly buffer Points { vec2 points[]; };
layout(binding = 3) readonly buffer Quads { Quad quads[]; };

layout(location = 0) flat out uvec2 ink;

void main() {
    uvec2 chunk = chunks[gl_VertexIndex >> 3];
    vec2 point = points[chunk.x + (gl_VertexIndex & 7)];
    uint at = chunk.y;
    gl_Position = clip_position(place(quads[at].axes, quads[at].center, point), quads[at].tag);
    ink = gradient ? uvec2(quads[at].paint) : pack_color(quads[at].color);
}
