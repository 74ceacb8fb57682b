//! `overlap`. wgpu has one queue, so only the host's part of the upload can overlap.

use common::{Bench, overlap};

use super::batch::Operands;
use crate::gpu::{Gpu, STORAGE};
use crate::link::{Resource, StagedLink};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let batch = overlap::batch(bench);
    let operands = Operands::new(gpu, &batch);
    let record = operands.saxpy_recorder();
    let mut link = StagedLink::new(gpu, Resource::Buffer(gpu.buffer(overlap::size(bench), STORAGE)));
    overlap::run(
        bench,
        &mut link,
        || gpu.queue.submit([record(&batch.ops)]),
        |_| gpu.wait(),
        operands.reader(),
    );
}
