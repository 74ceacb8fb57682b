use vkrt::*;

#[data]
struct Curve {
    knots: [f32; 2],
    bias: f32,
}

#[kernel(glsl = r#"
    #version 450
    struct Curve { float knots[2]; float bias; };
    layout(binding = 0) uniform Preset { Curve curve; } preset;
    layout(binding = 1) buffer Bank { Curve curves[]; } bank;
    void main() { bank.curves[0].bias = preset.curve.bias; }
"#)]
struct Store {
    preset: Buffer<Curve>,
    bank: Buffer<Curve>,
}

fn main() {}
