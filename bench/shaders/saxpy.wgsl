@group(0) @binding(0) var<storage, read_write> y: array<vec4f>;
@group(0) @binding(1) var<storage, read> x: array<vec4f>;
var<immediate> a: f32;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Workgroups come in rows of 1,024.
    let i = id.y * 1024u * 256u + id.x;
    if i < arrayLength(&y) { y[i] += a * x[i]; }
}
