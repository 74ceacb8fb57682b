// What the two kernels of the compute backend share. src/canvas/render/tiles.rs writes the items.

const uint TILE = 16;

// For each quad: the first and last corner of its pixels, the first point of its mesh or the
// number of its image, and its number of chunks above its mode.
layout(binding = 1) readonly buffer Items { uvec4 items[]; };

layout(push_constant) uniform Area {
    // What the frame changes: its top-left pixel, and the one past its bottom-right.
    uvec2 start;
    uvec2 end;
    uint item_count;
    // Whether the frame starts from `clear_color` rather than from the image.
    uint clears;
    float nudge;
    vec4 clear_color;
} area;

// A set of items, one bit each, is kept for each column of tiles and then for each row.
uint words_per_set() {
    return (area.item_count + 31) / 32;
}

uint column_count() {
    return (area.end.x - area.start.x + TILE - 1) / TILE;
}

uvec4 pixels_of(uvec4 item) {
    return uvec4(item.x & 0xffff, item.x >> 16, item.y & 0xffff, item.y >> 16);
}
