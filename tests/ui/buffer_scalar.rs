use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    void main() { x[0] = 1.0; }
"#)]
struct Fill<x: Buffer<u32>>;

fn run(gpu: &Gpu, fill: &Fill) -> Result<()> {
    gpu.run(fill, Fill::LOCAL_SIZE)
}

fn main() {}
