//! `overlap`: an upload made while the device computes on other buffers.

use crate::batch::Batch;
use crate::inputs::{self, MIB};
use crate::transfer::{Link, stamp};
use crate::{Bench, Unit};

/// The dispatches. On a card with 3 TB/s they take about as long as an upload at 30 GB/s.
pub fn batch(bench: &Bench) -> Batch {
    Batch::streaming("overlap", bench.scaled(16 * MIB), bench.scaled(60))
}

/// The bytes uploaded.
pub fn size(bench: &Bench) -> usize {
    bench.scaled(128 * MIB)
}

/// Times `submit`, then an upload through `link`, then `wait`. The rest is as in [`Batch::run`].
pub fn run<Pending>(
    bench: &Bench,
    link: &mut impl Link,
    mut submit: impl FnMut() -> Pending,
    wait: impl FnMut(Pending),
    read: impl FnMut(usize) -> Vec<f32>,
) {
    // Two sources take turns, so that a skipped upload shows and nothing is prepared on the clock.
    let mut sources = [inputs::bytes(size(bench)), inputs::bytes(size(bench))];
    stamp(&mut sources[1]);
    let submit_and_upload = || {
        let pending = submit();
        sources.swap(0, 1);
        link.upload(&sources[0]);
        pending
    };
    let timings = batch(bench).sample(bench, submit_and_upload, wait, read);
    let [last, mut returned] = sources;
    link.download(&mut returned);
    assert!(last == returned, "overlap: wrong data came back");
    bench.report_time("overlap.total", timings.iter().map(|timing| timing.total), Unit::Millis);
}
