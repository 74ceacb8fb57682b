//! `small`: 10,000 writes of 52 bytes, spread over 1,024 buffers, and as many reads.

use crate::{Bench, Unit, inputs, time};

/// The number of buffers.
pub const BUFFERS: usize = 1024;
/// The bytes in each.
pub const BUFFER_SIZE: usize = 1024;
/// The number of pieces.
pub const PIECES: usize = 10_000;
/// The bytes in each.
pub const PIECE_SIZE: usize = 52;

/// What one write or read moves.
pub type Piece = [u8; PIECE_SIZE];

/// The buffer and the byte offset of piece `index`. No two pieces overlap.
#[inline]
pub fn place(index: usize) -> (usize, usize) {
    (index * 7 % BUFFERS, index / BUFFERS * 100)
}

/// `write` puts each piece in its place and waits once. `read` asks for each, waits once and collects them.
pub fn run(bench: &Bench, mut write: impl FnMut(&[Piece]), mut read: impl FnMut(&mut [Piece])) {
    let mut pieces = inputs::bytes(PIECES * PIECE_SIZE).as_chunks().0.to_vec();
    let mut returned = vec![[0; PIECE_SIZE]; PIECES];
    let samples = bench.sample(|_| {
        pieces.rotate_left(1);
        let seconds = [time(|| write(&pieces)), time(|| read(&mut returned))];
        assert!(pieces == returned, "small: wrong data came back");
        seconds.map(|seconds| seconds / PIECES as f64)
    });
    bench.report_time("small.write", samples.iter().map(|[write, _]| *write), Unit::Micros);
    bench.report_time("small.read", samples.iter().map(|[_, read]| *read), Unit::Micros);
}
