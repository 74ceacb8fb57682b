//! The workloads on vkrt, through the safe API with default settings.
#![forbid(unsafe_code)]

mod link;
mod shaders;
mod workloads;

use common::batch::Batch;
use vkrt::Gpu;
use workloads::{batch, blur, create, cubes, images, overlap, passes, roundtrip, small, threads, transfer};

fn open() -> (Gpu, String) {
    let gpu = Gpu::new().unwrap();
    let name = gpu.info().name.clone();
    (gpu, name)
}

fn main() {
    common::run_subject(
        "vkrt",
        open,
        &[
            ("roundtrip", roundtrip::run),
            ("chain", batch::chain),
            ("rebind", |bench, gpu| batch::run(bench, gpu, &Batch::rebind())),
            ("saxpy", |bench, gpu| batch::run(bench, gpu, &Batch::saxpy(bench))),
            ("transfer", transfer::run),
            ("draws", cubes::run),
            ("create", create::run),
            ("small", small::run),
            ("sizes", transfer::sizes),
            ("images", images::run),
            ("dispatch", batch::dispatch),
            ("threads", threads::run),
            ("overlap", overlap::run),
            ("blur", blur::run),
            ("passes", passes::run),
        ],
    );
}
