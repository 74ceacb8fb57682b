//! `roundtrip`, blocking and spinning.

use common::Bench;
use common::roundtrip::{self, PLACES, Place};
use wgpu::{BufferUsages, MapMode};

use crate::compute::Kernel;
use crate::gpu::{Gpu, READBACK, STORAGE, take};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let [x, y] = roundtrip::inputs();
    let kernel = Kernel::saxpy(gpu);
    let (pipeline, x) = (kernel.pipeline(&[]), gpu.filled(&x, STORAGE));
    for place in PLACES {
        for (bench, spin) in [(bench.clone(), false), (bench.variant("spin"), true)] {
            let copied = place == Place::Copied;
            let y =
                gpu.filled(&y, if copied { STORAGE } else { BufferUsages::STORAGE | BufferUsages::MAP_READ });
            let host = if copied { gpu.buffer(y.size() as usize, READBACK) } else { y.clone() };
            let group = kernel.bind([&y, &x]);
            roundtrip::run(&bench, place, |a, out| {
                let done = gpu.submit(|encoder| {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    pass.set_pipeline(&pipeline);
                    pass.set_bind_group(0, &group, &[]);
                    pass.set_immediates(0, &a.to_ne_bytes());
                    pass.dispatch_workgroups(1, 1, 1);
                    drop(pass);
                    if copied {
                        encoder.copy_buffer_to_buffer(&y, 0, &host, 0, None);
                    }
                });
                host.map_async(MapMode::Read, .., Result::unwrap);
                if spin {
                    gpu.spin()
                } else {
                    gpu.block(done)
                };
                take(&host, bytemuck::cast_slice_mut(out));
            });
        }
    }
}
