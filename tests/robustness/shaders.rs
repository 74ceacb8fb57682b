//! Shaders that fit the least of devices.

use vkrt::{Buffer, Gpu, Image2D, Result, kernel, raster, vertex};

#[kernel(glsl = r#"
    #version 450
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer Values { uint values[]; };
    layout(push_constant) uniform Push { uint amount; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        if (i < values.length()) values[i] += amount;
    }
"#)]
pub struct Add {
    pub values: Buffer<u32>,
    #[push]
    pub amount: u32,
}

impl Add {
    /// Adds 1 to each of `len` zeros.
    pub fn one(gpu: &Gpu, len: usize) -> Result<Self> {
        Ok(Self { values: Buffer::zeroed(gpu, len)?, amount: 1 })
    }
}

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer From { uint from[]; };
    layout(binding = 1) buffer To { uint to[]; };
    layout(binding = 2) uniform Scale { uint factor; };
    void main() { to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x] * factor; }
"#)]
pub struct Scale<'a> {
    pub from: &'a Buffer<u32>,
    pub to: &'a Buffer<u32>,
    #[uniform]
    pub factor: u32,
}

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) uniform sampler2D picture;
    layout(binding = 1) buffer Red { uint red; };
    void main() { red = uint(round(textureLod(picture, vec2(0.5), 0).r * 255)); }
"#)]
pub struct Probe<'a> {
    pub picture: &'a Image2D,
    pub red: &'a Buffer<u32>,
}

#[vertex]
pub struct Corner {
    pub at: [f32; 2],
}

/// A triangle over the whole target.
pub const CORNERS: [Corner; 3] =
    [Corner { at: [-1.0, -1.0] }, Corner { at: [3.0, -1.0] }, Corner { at: [-1.0, 3.0] }];

#[raster(vertex = Corner, vert = r#"
    #version 450
    layout(location = 0) in vec2 at;
    void main() { gl_Position = vec4(at, 0, 1); }
"#, frag = r#"
    #version 450
    layout(binding = 0) uniform sampler2D picture;
    layout(push_constant) uniform Push { float gain; };
    layout(location = 0) out vec4 color;
    void main() { color = texture(picture, vec2(0.5)) * gain; }
"#)]
pub struct Paint<'a> {
    pub picture: &'a Image2D,
    #[push]
    pub gain: f32,
}
