use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer A { float values[]; } a;
    layout(binding = 1) buffer B { float values[]; } b;
    void main() { a.values[0] = b.values[0]; }
"#)]
struct Move {
    values: Buffer<f32>,
    b: Buffer<f32>,
}

fn main() {}
