//! A file for each file of workloads in `common`.

pub mod batch;
pub mod blur;
pub mod create;
pub mod cubes;
pub mod images;
pub mod overlap;
pub mod passes;
pub mod roundtrip;
pub mod small;
pub mod threads;
pub mod transfer;
