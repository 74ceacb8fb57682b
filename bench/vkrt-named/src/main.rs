//! `rebind` on a kernel that is loaded at run time, with every argument bound by name.
//!
//! A program of its own, so that the `dynamic` feature stays out of the other workloads.
#![forbid(unsafe_code)]

use common::Bench;
use common::batch::{Batch, LOCAL_SIZE};
use vkrt::dynamic::{Arg, Compute, Module};
use vkrt::{Buffer, Gpu};

const SAXPY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/saxpy_named.spv"));

fn main() -> vkrt::Result<()> {
    let gpu = Gpu::new()?;
    let bench = Bench::new("vkrt-named", &gpu.info().name);
    let saxpy = Compute::new(Module::from_spirv("saxpy", SAXPY)?)?;
    let batch = Batch::rebind();
    let filled = |index| Buffer::from_slice(&gpu, bytemuck::cast_slice(&batch.initial(index)));
    let buffers: Vec<Buffer<[f32; 4]>> = (0..batch.buffers).map(filled).collect::<Result<_, _>>()?;
    let submit = || {
        let mut cmd = gpu.commands()?;
        for op in &batch.ops {
            let args = [
                Arg::resource("y", &buffers[op.y]),
                Arg::resource("x", &buffers[op.x]),
                Arg::push("a", &op.a),
            ];
            cmd.dispatch(&saxpy.bind(&args)?, LOCAL_SIZE)?;
        }
        cmd.submit()
    };
    let read = |index: usize| buffers[index].to_vec().unwrap().into_flattened();
    batch.run(&bench, submit, |submission| submission.unwrap().wait().unwrap(), read);
    Ok(())
}
