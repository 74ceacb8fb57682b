use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    void main() { x[0] = 1.0; }
"#, types(Particle = f32))]
struct Fill;

fn main() {}
