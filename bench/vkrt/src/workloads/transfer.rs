//! `transfer` and `sizes`.

use common::{Bench, transfer};
use vkrt::Gpu;

use crate::link::BufferLink;

pub fn run(bench: &Bench, gpu: &Gpu) {
    transfer::run(bench, &mut BufferLink::new(gpu, transfer::size(bench)));
    bench.report("transfer.staging", [gpu.memory_report().staging_bytes as f64 / f64::from(1 << 20)], "MiB");
}

pub fn sizes(bench: &Bench, gpu: &Gpu) {
    common::isolated(transfer::sizes(bench), |case| case.run(bench, &mut BufferLink::new(gpu, case.bytes)));
}
