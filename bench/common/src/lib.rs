//! What every subject of the benchmark shares, so that all do the same work and are timed the same way.
//!
//! A subject is a program that takes workload names as arguments and prints one line per figure:
//! `workload.figure subject value unit`. A wrong result panics before its figure is printed.
//!
//! ```no_run
//! # let (device_name, submit_frame, wait) = ("", |_| (), |()| ());
//! let bench = common::Bench::new("vkrt", device_name);
//! if common::wanted("scene") {
//!     let cubes = bench.scaled(100_000);
//!     let timings = bench.sample_submits(submit_frame, wait);
//!     // Check the picture here.
//!     bench.report_submits("scene", &timings, 1, common::Unit::Millis);
//! }
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod batch;
pub mod blur;
pub mod create;
pub mod cubes;
mod harness;
pub mod images;
mod inputs;
pub mod overlap;
pub mod passes;
pub mod roundtrip;
pub mod scene;
pub mod small;
mod subject;
pub mod threads;
pub mod transfer;

pub use harness::{Bench, SubmitTiming, Unit, time, wanted};
pub use subject::{Workload, isolated, run_subject};
