use vkrt::{glam::*, *};

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    layout(push_constant) uniform Params { int radius; vec3 weights; } params;
    void main() { x[params.radius] = params.weights.x; }
"#)]
struct Blur {
    x: Buffer<f32>,
    radius: i32,
    #[push]
    weights: Vec3,
}

fn main() {}
