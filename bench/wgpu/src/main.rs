//! The workloads on wgpu, with no validation flags and with its native-only features where they help.

mod compute;
mod gpu;
mod link;
mod raster;
mod workloads;

use common::batch::Batch;
use workloads::{batch, blur, create, cubes, images, overlap, passes, roundtrip, small, threads, transfer};

fn main() {
    common::run_subject(
        "wgpu",
        gpu::Gpu::open,
        &[
            ("roundtrip", roundtrip::run),
            ("chain", |bench, gpu| batch::run(bench, gpu, &Batch::chain())),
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
