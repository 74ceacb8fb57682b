//! `transfer` and `sizes`.

use common::{Bench, transfer};

use crate::gpu::{Gpu, STORAGE};
use crate::link::{Resource, StagedLink};

/// First as fast as wgpu goes by itself, then with the program's own threads copying.
pub fn run(bench: &Bench, gpu: &Gpu) {
    let buffer = Resource::Buffer(gpu.buffer(transfer::size(bench), STORAGE));
    transfer::run(bench, &mut StagedLink::with_threads(gpu, buffer.clone(), false));
    transfer::run(&bench.variant("threads"), &mut StagedLink::new(gpu, buffer));
}

pub fn sizes(bench: &Bench, gpu: &Gpu) {
    common::isolated(transfer::sizes(bench), |case| {
        case.run(bench, &mut StagedLink::new(gpu, Resource::Buffer(gpu.buffer(case.bytes, STORAGE))));
    });
}
