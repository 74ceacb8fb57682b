use vkrt::{glam::*, *};

#[kernel(glsl = r#"
    #version 450
    layout(std140, binding = 0) uniform Lens { mat3 warp; };
    void main() { float corner = warp[1][1]; }
"#)]
struct Tight {
    warp: Buffer<Mat3>,
}

#[kernel(glsl = r#"
    #version 450
    layout(std140, binding = 0) uniform Lens { mat2 warp; };
    void main() { float corner = warp[1][1]; }
"#)]
struct Small {
    warp: Buffer<Mat2>,
}

fn main() {}
