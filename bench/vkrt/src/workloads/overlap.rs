//! `overlap`.

use common::{Bench, overlap};
use vkrt::Gpu;

use super::batch::{Operands, wait};
use crate::link::BufferLink;

pub fn run(bench: &Bench, gpu: &Gpu) {
    let batch = overlap::batch(bench);
    let operands = Operands::new(gpu, &batch);
    let submit = || operands.record_saxpy(&batch.ops).submit().unwrap();
    overlap::run(bench, &mut BufferLink::new(gpu, overlap::size(bench)), submit, wait, |index| {
        operands.read(index)
    });
}
