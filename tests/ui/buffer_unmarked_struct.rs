use vkrt::*;

struct Sample {
    level: f32,
}

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    void main() { x[0] = 1.0; }
"#)]
struct Fill {
    x: Buffer<Sample>,
}

fn main() {}
