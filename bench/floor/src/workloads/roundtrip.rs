//! `roundtrip`, spinning and blocking.

use bytemuck::{cast_slice, cast_slice_mut};
use common::Bench;
use common::roundtrip::{self, PLACES, Place};
use common::transfer::Link;

use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    let [x, y] = roundtrip::inputs();
    let size = size_of_val(&*x);
    let (device, host) = (Buffers::new(gpu, 2, size, DEVICE), Buffers::new(gpu, 1, size, CACHED));
    let descriptors = Descriptors::pooled(gpu, &[STORAGE; 2], 1, 1);
    let kernel = Kernel::new(gpu, spirv!("saxpy"), &[&descriptors], 4);
    let (pipeline, set) = (kernel.pipeline(None), descriptors.allocate(1)[0]);
    let mut link = BufferLink::new(gpu, device.raw[0], size);
    link.upload(cast_slice(&x));

    for place in PLACES {
        link.buffer = if place == Place::Mapped { host.raw[0] } else { device.raw[1] };
        descriptors.write(set, &[whole(link.buffer), whole(device.raw[0])]);
        for (bench, spin) in [(bench.clone(), true), (bench.variant("block"), false)] {
            link.upload(cast_slice(&y));
            roundtrip::run(&bench, place, |a, out| {
                let done = gpu.submit(|cmd| {
                    kernel.bind_pipeline(cmd, pipeline);
                    kernel.bind_set(cmd, 0, set);
                    kernel.push_constants(cmd, a);
                    gpu.device.cmd_dispatch(cmd, 1, 1, 1);
                    if place == Place::Mapped {
                        return gpu.barrier(cmd, COMPUTE, HOST_READ);
                    }
                    gpu.barrier(cmd, COMPUTE, COPY);
                    gpu.device.cmd_copy_buffer(cmd, device.raw[1], host.raw[0], &[region(0, 0, size)]);
                    gpu.barrier(cmd, COPY, HOST_READ);
                });
                if spin {
                    gpu.spin(done)
                } else {
                    gpu.block(done)
                };
                cast_slice_mut(out).copy_from_slice(host.host(0));
            });
        }
    }
}
