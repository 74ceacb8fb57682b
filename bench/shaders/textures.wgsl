enable wgpu_binding_array;

struct Push { a: f32, x: u32 }

@group(0) @binding(0) var<storage, read_write> y: array<vec4f>;
@group(1) @binding(0) var textures: binding_array<texture_2d<f32>, 4096>;
var<immediate> push: Push;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&y) { y[id.x] += push.a * textureLoad(textures[push.x], vec2u(0), 0).r; }
}
