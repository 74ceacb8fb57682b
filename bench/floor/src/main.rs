//! The floor: the workloads on raw Vulkan, tuned by hand.
//!
//! Nearly every line here is a Vulkan call, so whole functions are `unsafe`, all under one contract: handles
//! belong to the one device, and the caller waits for work before it drops or touches what that work uses.
//! Every workload is clean under the validation layer. Pipelines and pools live until the process ends.
#![allow(unsafe_op_in_unsafe_fn)]

/// A module that the build script compiled.
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv"))
    };
}

mod vulkan;
mod workloads;

use common::batch::Batch;
use vulkan::Gpu;
use workloads::{batch, blur, create, cubes, images, overlap, passes, roundtrip, small, threads, transfer};

fn main() {
    // SAFETY: each workload waits for all that it submits, and they run one after another.
    unsafe {
        common::run_subject(
            "floor",
            || Gpu::open(),
            &[
                ("roundtrip", |bench, gpu| roundtrip::run(bench, gpu)),
                ("chain", |bench, gpu| batch::run(bench, gpu, &Batch::chain())),
                ("rebind", |bench, gpu| batch::run(bench, gpu, &Batch::rebind())),
                ("saxpy", |bench, gpu| batch::run(bench, gpu, &Batch::saxpy(bench))),
                ("transfer", |bench, gpu| transfer::run(bench, gpu)),
                ("draws", |bench, gpu| cubes::one_draw_each(bench, gpu)),
                ("scene", |bench, gpu| cubes::instanced(bench, gpu)),
                ("create", |bench, gpu| create::run(bench, gpu)),
                ("small", |bench, gpu| small::run(bench, gpu)),
                ("sizes", |bench, gpu| transfer::sizes(bench, gpu)),
                ("images", |bench, gpu| images::run(bench, gpu)),
                ("dispatch", |bench, gpu| batch::dispatch(bench, gpu)),
                ("threads", |bench, gpu| threads::run(bench, gpu)),
                ("overlap", |bench, gpu| overlap::run(bench, gpu)),
                ("blur", |bench, gpu| blur::run(bench, gpu)),
                ("passes", |bench, gpu| passes::run(bench, gpu)),
            ],
        );
    }
}
