//! `overlap`. Writing mapped device memory needs no queue, so it overlaps fully.

use common::transfer::Link;
use common::{Bench, overlap};

use super::batch::{Operands, saxpy_recorder};
use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    let size = overlap::size(bench);
    let buffer = Buffers::new(gpu, 1, size, DEVICE);
    through(bench, gpu, &mut BufferLink::new(gpu, buffer.raw[0], size));
    if let Some(mut link) = MappedLink::new(gpu, size) {
        through(&bench.variant("mapped"), gpu, &mut link);
    }
}

unsafe fn through(bench: &Bench, gpu: &Gpu, link: &mut impl Link) {
    let batch = overlap::batch(bench);
    let operands = Operands::new(gpu, &batch);
    let record = saxpy_recorder(gpu, &batch, &operands.buffers.raw);
    let submit = || gpu.submit(|cmd| record(cmd, &batch.ops));
    overlap::run(bench, link, submit, |done| gpu.wait(done), operands.reader());
}
