use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    layout(push_constant) uniform Params { float value; } params;
    void main() { x[0] = params.valeu; }
"#)]
struct Fill;

fn run(gpu: &Gpu, x: Buffer<f32>) -> Result<()> {
    let params: fill::Params = fill::Params { value: 1.0, ..Default::default() };
    gpu.run(&Fill { x, params }, Fill::LOCAL_SIZE)
}

fn main() {}
