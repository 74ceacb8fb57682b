// The blur example's shader, line for line.

struct Params { radius: i32, weights: vec3f }

const TILE = 16;

@group(0) @binding(0) var src: texture_storage_2d<rgba8unorm, read>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
var<immediate> params: Params;
var<workgroup> row_sums: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) global_id: vec3u, @builtin(local_invocation_id) local_id: vec3u) {
    let size = vec2i(textureDimensions(src));
    let pixel = vec2i(global_id.xy);
    let local = vec2i(local_id.xy);
    let radius = params.radius;
    let top = pixel.y - local.y - radius;

    var sum = 0.0;
    for (var band = 0; band < TILE + 2 * radius; band += TILE) {
        if band + local.y < TILE + 2 * radius {
            let y = clamp(top + band + local.y, 0, size.y - 1);
            var row = vec3f(0);
            for (var x = pixel.x - radius; x <= pixel.x + radius; x++) {
                row += textureLoad(src, vec2i(clamp(x, 0, size.x - 1), y)).rgb;
            }
            row_sums[local.y][local.x] = dot(row, params.weights);
        }
        workgroupBarrier();
        let last = min(local.y + 2 * radius - band, TILE - 1);
        for (var row = max(local.y - band, 0); row <= last; row++) { sum += row_sums[row][local.x]; }
        workgroupBarrier();
    }

    let side = f32(2 * radius + 1);
    if all(pixel < size) { dst[pixel.y * size.x + pixel.x] = sum / (side * side); }
}
