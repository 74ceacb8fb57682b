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

// An item's mode, which mirrors src/canvas/frame/op.rs.
const uint METHOD = 7, CLEAR = 1, IMAGES = 2, MESH = 4, STENCIL = 6, CLIP = 7;
const uint GRADIENT = 8, EVEN_ODD = 16, NEAREST = 32, STRAIGHT_ALPHA = 64, TRANSFER_SHIFT = 8, MODE_BITS = 10;

// Vulkan's standard pattern puts each sample on a row of its own, this far into its pixel.
const float SAMPLE_X[4] = {0.375, 0.875, 0.125, 0.625};
const uint ROWS = TILE * SAMPLES;
// Rows of the stencil are padded, so that neighbours lie in different banks.
const uint STRIDE = TILE + 1;

shared uint words[LANES];
shared uint words_in_use[LANES / 32];
shared int stencil[4 * TILE * STRIDE];
// The triangles that reach this tile. Each has the y of its corners from the top down and the way that it
// faces; the x of its upper two corners; and the slopes of its long, upper and lower sides.
shared uint triangle_counts[2];
shared vec4 heights[LANES];
shared vec2 places[LANES];
shared vec3 slopes[LANES];

// Which of the triangle counts is in use, while the other is reset.
uint turn = 0;
uvec2 corner, local;
vec2 pixel;
// In levels of 255.
vec4 colors[4];
uvec4 hidden_until = uvec4(0);

// From the tile's corner, on the grid that rasterisers use.
vec2 vertex(Quad quad, uint index) {
    vec2 point = points[index];
    precise vec2 placed = quad.center + quad.axes.xy * point.x + quad.axes.zw * point.y;
    return roundEven(placed * 256.0) / 256.0 - corner;
}

void put_in_order(inout vec2 upper, inout vec2 lower, inout float facing) {
    if (upper.y > lower.y) {
        vec2 held = upper;
        upper = lower, lower = held, facing = -facing;
    }
}

// Two triangles get the same numbers for the side that they share, so no sample is in both or neither.
float slope(vec2 upper, vec2 lower) {
    precise float result = (lower.x - upper.x) / max(lower.y - upper.y, 1.0 / 256.0);
    return result;
}

void gather_triangle(Quad quad, uint first, uint index) {
    vec2 a = vertex(quad, first + index), b = vertex(quad, first + index + 1), c = vertex(quad, first + index + 2);
    vec2 low = min(min(a, b), c), high = max(max(a, b), c);
    if (a == b || b == c || a == c || max(low.x, low.y) > TILE || min(high.x, high.y) < 0.0) {
        return;
    }
    // Every other triangle of a strip is listed backwards.
    float facing = (index & 1) == 0 ? 1.0 : -1.0;
    put_in_order(a, b, facing);
    put_in_order(b, c, facing);
    put_in_order(a, b, facing);
    uint slot = atomicAdd(triangle_counts[turn], 1);
    heights[slot] = vec4(a.y, b.y, c.y, facing);
    places[slot] = vec2(a.x, b.x);
    slopes[slot] = vec3(slope(a, c), slope(a, b), slope(b, c));
}

// Each invocation takes one row of samples, for a share of the triangles.
void count_triangles(uint gathered, bool by_facing) {
    uint row = gl_LocalInvocationIndex % ROWS;
    float y = (row + 0.5) / SAMPLES, first_x = hard_edges ? 0.5 : SAMPLE_X[row % 4];
    for (uint slot = gl_LocalInvocationIndex / ROWS; slot < gathered; slot += LANES / ROWS) {
        vec4 height = heights[slot];
        if (y < height.x || y >= height.z) {
            continue;
        }
        vec2 x = places[slot];
        vec3 slope = slopes[slot];
        precise float one = fma(y - height.x, slope.x, x.x);
        precise float other = y < height.y ? fma(y - height.x, slope.y, x.x) : fma(y - height.y, slope.z, x.y);
        uvec2 ends = uvec2(ceil(clamp(vec2(one, other) - first_x, 0.0, TILE)));
        int change = by_facing && one < other == height.w < 0.0 ? -1 : 1;
        for (uint column = min(ends.x, ends.y); column < max(ends.x, ends.y); column++) {
            atomicAdd(stencil[row * STRIDE + column], change);
        }
    }
}

// Returns this pixel's stencil, and leaves it at zero.
ivec4 take_stencil() {
    ivec4 counts = ivec4(0);
    for (uint s = 0; s < SAMPLES; s++) {
        uint at = (local.y * SAMPLES + s) * STRIDE + local.x;
        counts[s] = stencil[at];
        stencil[at] = 0;
    }
    return counts;
}

// Which samples lie in a mesh. Every invocation of the tile must call it.
bvec4 samples_in(uint index, uvec4 item) {
    uint count = (item.w >> MODE_BITS) * 8 - 2;
    bool reached = false;
    for (uint base = 0; base < count; base += LANES) {
        if (base + gl_LocalInvocationIndex < count) {
            gather_triangle(quads[index], item.z, base + gl_LocalInvocationIndex);
        }
        barrier();
        uint gathered = triangle_counts[turn];
        turn ^= 1;
        if (gl_LocalInvocationIndex == 0) {
            triangle_counts[turn] = 0;
        }
        count_triangles(gathered, (item.w & METHOD) >= STENCIL);
        reached = reached || gathered != 0;
        barrier();
    }
    ivec4 winding = reached ? take_stencil() : ivec4(0);
    return notEqual((item.w & EVEN_ODD) != 0 ? winding & 1 : winding, ivec4(0));
}

// Adding 2^23 drops the fraction, at several times the speed of `roundEven`.
vec4 rounded(vec4 levels) {
    precise vec4 result = (levels + 8388608.0) - 8388608.0;
    return result;
}

vec4 image_color(Quad quad, uint source, uint mode, vec2 unit, vec2 half_size) {
    bool nearest = (mode & NEAREST) != 0, straight = (mode & STRAIGHT_ALPHA) != 0;
    vec2 uv = quad.params.xy + quad.params.zw * (nearest ? unit + nearest_bias(half_size) : unit);
    uv = clamp(uv, quad.color.xy, quad.color.zw);
    vec4 texel = nearest ? nearest_texel(sources[source], uv, straight) : bilinear(sources[source], uv, straight);
    return converted(texel, mode >> TRANSFER_SHIFT & 3) * uintBitsToFloat(quad.paint);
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
            return image_color(quad, item.z, item.w, to_unit * offset, half_size) * rect_coverage(point, half_size);
        }
        coverage = shape_coverage(kind, point, vec3(half_size, quad.params.w * half_size.x), quad.params.xyz * half_size.xyx);
    }
    return ((item.w & GRADIENT) != 0 ? gradient_color(quad.paint, pixel) : quad.color) * coverage;
}

void draw(uint index) {
    uvec4 item = items[index];
    uint method = item.w & METHOD;
    bvec4 inside = method >= MESH ? samples_in(index, item) : bvec4(true);
    uvec4 pixels = pixels_of(item);
    uvec2 at = corner + local;
    if (!any(inside) && method != CLIP || any(lessThan(at, pixels.xy)) || any(greaterThanEqual(at, pixels.zw))) {
        return;
    }
    uint order = quads[index].tag >> 3;
    if (method == CLIP) {
        hidden_until = max(hidden_until, uvec4(not(inside)) * order);
        return;
    }
    vec4 color = clamp(color_of(quads[index], item), 0.0, 1.0);
    float kept = method == CLEAR ? 0.0 : 1.0 - color.a;
    color *= 255.0;
    for (uint s = 0; s < SAMPLES; s++) {
        if (inside[s] && order > hidden_until[s]) {
            // Rounded at each step as a render target is, so that a frame in parts equals the whole.
            colors[s] = rounded(fma(colors[s], vec4(kept), color));
        }
    }
}

void main() {
    // Groups of 32 invocations take 8 by 4 pixels, which small shapes miss more often than rows.
    uint lane = gl_LocalInvocationIndex;
    corner = area.start + gl_WorkGroupID.xy * TILE;
    local = uvec2(lane & 7 | lane >> 2 & 8, lane >> 3 & 3 | lane >> 4 & 12);
    uvec2 at = corner + local;
    bool in_area = all(lessThan(at, area.end));
    pixel = vec2(at) + 0.5;
    vec4 under = area.clears != 0 || !in_area ? area.clear_color : imageLoad(target, ivec2(at));
    colors[0] = colors[1] = colors[2] = colors[3] = rounded(under * 255.0);
    take_stencil();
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
