//! A file for each file of workloads in `common`.

pub mod batch;
pub mod roundtrip;
pub mod transfer;
