use vkrt::{glam::*, *};

#[kernel(glsl = r#"
    #version 450
    layout(row_major, binding = 0) uniform Lens { mat4 warp; };
    void main() { float corner = warp[1][1]; }
"#)]
struct Transposed {
    warp: Buffer<Mat4>,
}

fn main() {}
