struct Cube { pose: mat4x4f, tint: mat4x4f }
struct Varyings { @builtin(position) pos: vec4f, @location(0) @interpolate(flat) color: vec4f }

var<immediate> cube: Cube;

@vertex
fn place(@location(0) pos: vec3f) -> Varyings {
    // The poses lead to Vulkan's clip space, whose Y points the other way.
    return Varyings(cube.pose * vec4f(pos, 1) * vec4f(1, -1, 1, 1), cube.tint * vec4f(1));
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    return in.color;
}
