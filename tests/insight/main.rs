//! Start-up, timings, the memory report, and working with other Vulkan code.

#[path = "../common/mod.rs"]
mod common;

mod interop;
mod pipelines;
mod reports;

use vkrt::{Buffer, kernel, raster};

#[kernel(glsl = "#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Values { uint values[]; };
    layout(constant_id = 0) const uint ROUNDS = 1;
    void main() {
        uint i = gl_GlobalInvocationID.x;
        if (i >= values.length()) return;
        uint value = values[i];
        for (uint round = 0; round < ROUNDS; round++) value = value * value + 1;
        values[i] = value;
    }")]
struct Square<'a> {
    values: &'a Buffer<u32>,
    #[spec]
    rounds: u32,
}

#[raster(frag = "#version 450
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(0, 1 + uv.x, 0, 1); }")]
struct Green {}
