#version 450
#include "items.glsl"

// Finds the items in each column and each row of tiles. A tile's items are those in both.

layout(local_size_x = 8, local_size_y = 16) in;
layout(binding = 2) writeonly buffer Sets { uint sets[]; };

void main() {
    uint word = gl_GlobalInvocationID.x, set = gl_GlobalInvocationID.y;
    uint axis = set < column_count() ? 0 : 1;
    uint low = area.start[axis] + (set - axis * column_count()) * TILE;
    if (word >= words_per_set() || low >= area.end[axis]) {
        return;
    }
    uint bits = 0;
    for (uint bit = 0; bit < min(32, area.item_count - word * 32); bit++) {
        uvec4 pixels = pixels_of(items[word * 32 + bit]);
        uvec2 span = axis == 0 ? pixels.xz : pixels.yw;
        bits |= uint(span.x < low + TILE && span.y > low) << bit;
    }
    sets[set * words_per_set() + word] = bits;
}
