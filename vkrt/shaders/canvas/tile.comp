#version 450
#include "coverage.glsl"
#include "items.glsl"
#include "paint.glsl"
#include "quad.glsl"
#include "sampling.glsl"

// Draws one tile: each invocation keeps the samples, stencil and depth of one pixel in registers.

layout(local_size_x = 256) in;
const uint LANES = 256, SOURCES = 8, SAMPLES = hard_edges ? 1 : 4;

layout(binding = 2) readonly buffer Sets { uint sets[]; };
layout(binding = 3) readonly buffer Quads { Quad quads[]; };
layout(binding = 4) readonly buffer Points { vec2 points[]; };
layout(binding = 5) uniform sampler2D atlas;
layout(binding = 6) uniform sampler2D sources[SOURCES];
layout(binding = 7, rgba8) uniform image2D target;

// An item's flags, which mirror `flags_of` in src/canvas/tiles.rs. The rest of an image's follow them.
const uint METHOD = 7, SHAPES = 0, CLEAR = 1, IMAGES = 2, UNION = 3, STENCIL = 4, CLIP = 5;
const uint GRADIENT = 8, EVEN_ODD = 16, FLAG_BITS = 5;
const uint NEAREST = 1, STRAIGHT_ALPHA = 2, TRANSFER_SHIFT = 2, SOURCE_SHIFT = 4;

// Vulkan's standard pattern, from the pixel's centre.
const vec2 OFFSETS[4] = {{-0.125, -0.375}, {0.375, -0.125}, {-0.375, 0.125}, {0.125, 0.375}};

shared uint words[LANES];
shared uint words_in_use[LANES / 32];
// The triangles that reach this tile: their boxes, and their sides as (a, b, c, sign of the inside).
shared uint triangle_counts[2];
shared vec4 boxes[LANES];
shared vec4 sides[LANES][3];

uint turn = 0;
vec2 tile_center, pixel;
// In levels of 255.
vec4 colors[4];
uvec4 hidden_until = uvec4(0);

// Two triangles get the same numbers for the side that they share, so no sample is in both or neither.
vec4 side_of(vec2 from, vec2 to) {
    bool flipped = from.y < to.y || from.y == to.y && from.x > to.x;
    vec2 p = flipped ? to : from, q = flipped ? from : to;
    precise float c = p.x * q.y - q.x * p.y;
    return vec4(p.y - q.y, q.x - p.x, c, flipped ? -1.0 : 1.0);
}

// From the tile's centre, on the grid that rasterisers use.
vec2 vertex(Quad quad, uint index) {
    vec2 point = points[index];
    precise vec2 placed = quad.center + quad.axes.xy * point.x + quad.axes.zw * point.y;
    return roundEven(placed * 256.0) / 256.0 - tile_center;
}

void gather_triangle(Quad quad, uint first, uint index) {
    // Every other triangle of a strip is listed backwards.
    vec2 a = vertex(quad, first + index + (index & 1)), b = vertex(quad, first + index + 1 - (index & 1));
    vec2 c = vertex(quad, first + index + 2);
    vec4 box = vec4(min(min(a, b), c), max(max(a, b), c));
    if (a == b || b == c || a == c || max(max(box.x, box.y), -min(box.z, box.w)) > 0.5 * TILE) {
        return;
    }
    uint slot = atomicAdd(triangle_counts[turn], 1);
    boxes[slot] = box + vec4(-0.5, -0.5, 0.5, 0.5);
    sides[slot][0] = side_of(a, b);
    sides[slot][1] = side_of(b, c);
    sides[slot][2] = side_of(c, a);
}

// 1 or -1, for the side of it that `at` is on.
float facing(vec4 side, vec2 at) {
    precise float height = fma(side.x, at.x, fma(side.y, at.y, side.z));
    return height >= 0.0 ? side.w : -side.w;
}

// Which samples lie in a mesh. Every invocation of the tile must call it.
bvec4 samples_in(Quad quad, uvec4 item) {
    uint count = (item.w >> FLAG_BITS) * 8 - 2;
    bool counted = (item.w & METHOD) != UNION;
    vec2 at = pixel - tile_center;
    ivec4 winding = ivec4(0);
    for (uint base = 0; base < count; base += LANES) {
        if (base + gl_LocalInvocationIndex < count) {
            gather_triangle(quad, item.z, base + gl_LocalInvocationIndex);
        }
        barrier();
        uint gathered = triangle_counts[turn];
        turn ^= 1;
        if (gl_LocalInvocationIndex == 0) {
            triangle_counts[turn] = 0;
        }
        for (uint slot = 0; slot < gathered; slot++) {
            vec4 box = boxes[slot];
            if (at.x < box.x || at.y < box.y || at.x > box.z || at.y > box.w) {
                continue;
            }
            vec4 ab = sides[slot][0], bc = sides[slot][1], ca = sides[slot][2];
            for (uint s = 0; s < SAMPLES; s++) {
                vec2 point = hard_edges ? at : at + OFFSETS[s];
                float sum = facing(ab, point) + facing(bc, point) + facing(ca, point);
                winding[s] += sum > 2.0 ? 1 : sum < -2.0 ? (counted ? -1 : 1) : 0;
            }
        }
        barrier();
    }
    return notEqual((item.w & EVEN_ODD) != 0 ? winding & 1 : winding, ivec4(0));
}

vec4 image_color(Quad quad, uint style, vec2 unit, vec2 half_size) {
    bool nearest = (style & NEAREST) != 0, straight = (style & STRAIGHT_ALPHA) != 0;
    vec2 uv = quad.params.xy + quad.params.zw * (nearest ? unit + nearest_bias(half_size) : unit);
    uv = clamp(uv, quad.color.xy, quad.color.zw);
    uint source = style >> SOURCE_SHIFT;
    vec4 texel = nearest ? nearest_texel(sources[source], uv, straight) : bilinear(sources[source], uv, straight);
    return converted(texel, style >> TRANSFER_SHIFT & 3) * uintBitsToFloat(quad.paint);
}

// Premultiplied, and scaled by the coverage of a shape, glyph or image.
vec4 color_of(Quad quad, uvec4 item) {
    uint kind = quad.tag & 7;
    float coverage = 1.0;
    if (kind == GLYPH) {
        coverage = texelFetch(atlas, ivec2(pixel + quad.center), 0).r;
    } else if (kind != BOX) {
        vec2 half_size = half_size_of(quad.axes), offset = pixel - quad.center;
        mat2 to_unit = inverse(mat2(quad.axes.xy, quad.axes.zw));
        vec2 point = to_unit * (offset + area.nudge) * half_size;
        if ((item.w & METHOD) == IMAGES) {
            return image_color(quad, item.z, to_unit * offset, half_size) * rect_coverage(point, half_size);
        }
        coverage = shape_coverage(kind, point, vec3(half_size, quad.params.w * half_size.x), quad.params.xyz * half_size.xyx);
    }
    return ((item.w & GRADIENT) != 0 ? gradient_color(quad.paint, pixel) : quad.color) * coverage;
}

void draw(uint index) {
    uvec4 item = items[index];
    Quad quad = quads[index];
    uint method = item.w & METHOD, order = quad.tag >> 3;
    bvec4 inside = method >= UNION ? samples_in(quad, item) : bvec4(true);
    vec4 pixels = vec4(pixels_of(item));
    if (any(lessThan(pixel, pixels.xy)) || any(greaterThan(pixel, pixels.zw))) {
        return;
    }
    if (method == CLIP) {
        hidden_until = max(hidden_until, uvec4(not(inside)) * order);
    } else if (any(inside)) {
        vec4 color = clamp(color_of(quad, item), 0.0, 1.0);
        float kept = method == CLEAR ? 0.0 : 1.0 - color.a;
        for (uint s = 0; s < SAMPLES; s++) {
            if (inside[s] && order > hidden_until[s]) {
                // Rounded at each step as a render target is, so that a frame in parts equals the whole.
                colors[s] = min(roundEven(color * 255.0 + colors[s] * kept), 255.0);
            }
        }
    }
}

void main() {
    // Groups of 32 invocations take 8 by 4 pixels, which small triangles miss more often than rows.
    uint lane = gl_LocalInvocationIndex;
    uvec2 corner = area.start + gl_WorkGroupID.xy * TILE;
    uvec2 at = corner + uvec2(lane & 7 | lane >> 2 & 8, lane >> 3 & 3 | lane >> 4 & 12);
    bool in_area = all(lessThan(at, area.end));
    tile_center = vec2(corner + TILE / 2);
    pixel = vec2(at) + 0.5;
    vec4 under = area.clears != 0 || !in_area ? area.clear_color : imageLoad(target, ivec2(at));
    colors[0] = colors[1] = colors[2] = colors[3] = roundEven(under * 255.0);
    if (lane == 0) {
        triangle_counts[0] = 0;
    }

    uint column = gl_WorkGroupID.x * words_per_set(), row = (column_count() + gl_WorkGroupID.y) * words_per_set();
    for (uint base = 0; base < words_per_set(); base += LANES) {
        if (lane < LANES / 32) {
            words_in_use[lane] = 0;
        }
        barrier();
        words[lane] = base + lane < words_per_set() ? sets[column + base + lane] & sets[row + base + lane] : 0;
        if (words[lane] != 0) {
            atomicOr(words_in_use[lane / 32], 1u << lane % 32);
        }
        barrier();
        for (uint group = 0; group < LANES / 32; group++) {
            for (uint in_use = words_in_use[group]; in_use != 0; in_use &= in_use - 1) {
                uint word = group * 32 + findLSB(in_use);
                for (uint bits = words[word]; bits != 0; bits &= bits - 1) {
                    draw((base + word) * 32 + findLSB(bits));
                }
            }
        }
        barrier();
    }
    if (in_area) {
        vec4 mean = hard_edges ? colors[0] : 0.25 * (colors[0] + colors[1] + colors[2] + colors[3]);
        imageStore(target, ivec2(at), mean / 255.0);
    }
}
