// The program appends the inputs, and `fn inputs(i: u32) -> vec4f`, their sum.
@group(0) @binding(0) var<storage, read_write> y: array<vec4f>;
var<immediate> a: f32;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&y) { y[id.x] += a * (vec4f(1) + inputs(id.x)); }
}
