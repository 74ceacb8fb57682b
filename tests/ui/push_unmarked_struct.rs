use vkrt::{glam::*, *};

struct Params {
    radius: i32,
    weights: Vec3,
}

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    layout(push_constant) uniform Params { int radius; vec3 weights; } params;
    void main() { x[params.radius] = params.weights.x; }
"#)]
struct Blur {
    x: Buffer<f32>,
    #[push]
    params: Params,
}

fn main() {}
