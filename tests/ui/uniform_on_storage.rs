use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    void main() { x[0] = 1.0; }
"#)]
struct Fill {
    #[uniform]
    x: f32,
}

fn main() {}
