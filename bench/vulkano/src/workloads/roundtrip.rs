//! `roundtrip`, blocking and spinning.

use common::Bench;
use common::roundtrip::{self, PLACES, Place};

use crate::gpu::{Gpu, HOST, record_copy, wait};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let [x, y] = roundtrip::inputs();
    let host = gpu.buffer(y.len(), HOST);
    let x = gpu.filled(&host, &x);
    for place in PLACES {
        for (bench, spin) in [(bench.clone(), false), (bench.variant("spin"), true)] {
            let y = gpu.filled(&host, &y);
            let set = gpu.saxpy_set(if place == Place::Copied { &y } else { &host }, &x);
            roundtrip::run(&bench, place, |a, out| {
                let pending = gpu.submit(|cmd| {
                    gpu.bind_saxpy(cmd);
                    gpu.dispatch_saxpy(cmd, set.clone(), a, [1; 3]);
                    if place == Place::Copied {
                        record_copy(cmd, &y, &host);
                    }
                });
                while spin && !pending.is_signaled().unwrap() {}
                wait(pending);
                out.copy_from_slice(&host.read().unwrap());
            });
        }
    }
}
