//! The compute workloads on vulkano's automatically synchronised command buffers.

mod gpu;
mod workloads;

use common::batch::Batch;
use workloads::{batch, roundtrip, transfer};

fn main() {
    common::run_subject(
        "vulkano",
        gpu::Gpu::open,
        &[
            ("roundtrip", roundtrip::run),
            ("chain", |bench, gpu| batch::run(bench, gpu, &Batch::chain())),
            ("rebind", |bench, gpu| batch::run(bench, gpu, &Batch::rebind())),
            ("saxpy", |bench, gpu| batch::run(bench, gpu, &Batch::saxpy(bench))),
            ("transfer", transfer::run),
        ],
    );
}
