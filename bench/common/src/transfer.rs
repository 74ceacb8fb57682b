//! `transfer` and `sizes`: a slice moved to device memory and back into another.

use crate::inputs::{self, MIB};
use crate::{Bench, Unit, time};

/// The way to and from one buffer or image in device memory.
pub trait Link {
    /// Replaces the contents, and returns once the device has them.
    fn upload(&mut self, bytes: &[u8]);
    /// Fetches the contents.
    fn download(&mut self, bytes: &mut [u8]);
}

/// The bytes that `transfer` moves.
pub fn size(bench: &Bench) -> usize {
    bench.scaled(256 * MIB)
}

/// Runs `transfer` on a buffer of [`size`] bytes.
pub fn run(bench: &Bench, link: &mut impl Link) {
    let samples = sample(bench, "transfer", &mut inputs::bytes(size(bench)), link);
    let gigabytes = size(bench) as f64 * 1e-9;
    bench.report("transfer.up", samples.iter().map(|[up, _]| gigabytes / up), "GB/s");
    bench.report("transfer.down", samples.iter().map(|[_, down]| gigabytes / down), "GB/s");
}

/// One case of `sizes`.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    figure: &'static str,
    /// A multiple of four, which wgpu requires, and mostly of nothing larger.
    pub bytes: usize,
}

/// The cases of `sizes`.
pub fn sizes(bench: &Bench) -> [Size; 5] {
    [
        ("sizes.4B", 4),
        ("sizes.4kB", 4_100),
        ("sizes.1MB", 1_000_004),
        ("sizes.37MB", 4 * bench.scaled(9_250_001)),
        ("sizes.1GiB", bench.scaled(1024 * MIB)),
    ]
    .map(|(figure, bytes)| Size { figure, bytes })
}

impl Size {
    /// Runs this case on a buffer of its size.
    pub fn run(&self, bench: &Bench, link: &mut impl Link) {
        time_both_ways(bench, self.figure, &mut inputs::bytes(self.bytes), link);
    }
}

pub(crate) fn time_both_ways(bench: &Bench, figure: &str, source: &mut [u8], link: &mut impl Link) {
    let samples = sample(bench, figure, source, link);
    bench.report_time(&format!("{figure}.up"), samples.iter().map(|[up, _]| *up), Unit::Micros);
    bench.report_time(&format!("{figure}.down"), samples.iter().map(|[_, down]| *down), Unit::Micros);
}

/// Changes one byte in every page, so that stale data shows. In an image these are alpha values.
pub(crate) fn stamp(bytes: &mut [u8]) {
    bytes.iter_mut().skip(3).step_by(4096).for_each(|byte| *byte = byte.wrapping_add(1));
}

/// Seconds up and seconds down. Every trip has its stamps checked, and the last one every byte.
fn sample(bench: &Bench, figure: &str, source: &mut [u8], link: &mut impl Link) -> Vec<[f64; 2]> {
    let mut returned = vec![1; source.len()];
    let samples = bench.sample(|_| {
        stamp(source);
        let seconds = [time(|| link.upload(source)), time(|| link.download(&mut returned))];
        let mut stamps = (3..source.len()).step_by(4096);
        assert!(stamps.all(|at| source[at] == returned[at]), "{figure}: stale data came back");
        seconds
    });
    assert!(source == returned, "{figure}: wrong data came back");
    samples
}
