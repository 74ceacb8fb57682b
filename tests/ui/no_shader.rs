use vkrt::*;

#[kernel]
struct Fill {
    x: Buffer<f32>,
}

fn run(gpu: &Gpu, fill: &Fill) -> Result<()> {
    gpu.run(fill, Fill::LOCAL_SIZE)
}

fn main() {}
