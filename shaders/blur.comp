// A box blur of a picture's brightness.
//
// A box is separable, so a work group sums along rows into shared memory, then along columns. It
// takes the rows that it needs a band at a time, which lets the radius be any size.
#version 450

const int TILE = 16;
layout(local_size_x = TILE, local_size_y = TILE) in;

layout(binding = 0, rgba8) readonly uniform image2D src;
layout(binding = 1) writeonly buffer Out { float dst[]; };
layout(push_constant) uniform Params { int radius; vec3 weights; } params;

shared float row_sums[TILE][TILE];

void main() {
    ivec2 size = imageSize(src);
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 local = ivec2(gl_LocalInvocationID.xy);
    int radius = params.radius;
    int top = pixel.y - local.y - radius;

    float sum = 0.0;
    for (int band = 0; band < TILE + 2 * radius; band += TILE) {
        if (band + local.y < TILE + 2 * radius) {
            int y = clamp(top + band + local.y, 0, size.y - 1);
            vec3 row = vec3(0.0);
            for (int x = pixel.x - radius; x <= pixel.x + radius; ++x) {
                row += imageLoad(src, ivec2(clamp(x, 0, size.x - 1), y)).rgb;
            }
            row_sums[local.y][local.x] = dot(row, params.weights);
        }
        barrier();
        int last = min(local.y + 2 * radius - band, TILE - 1);
        for (int row = max(local.y - band, 0); row <= last; ++row) sum += row_sums[row][local.x];
        barrier();
    }

    float side = float(2 * radius + 1);
    if (all(lessThan(pixel, size))) dst[pixel.y * size.x + pixel.x] = sum / (side * side);
}
