//! `small`: all pieces share one staging buffer, where each `write_buffer` would allocate its own.

use common::Bench;
use common::small::{self, BUFFER_SIZE, BUFFERS, PIECE_SIZE, PIECES, Piece};
use wgpu::{BufferUsages, MapMode};

use crate::gpu::{Gpu, READBACK, STORAGE, take};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let buffers: Vec<_> = (0..BUFFERS).map(|_| gpu.buffer(BUFFER_SIZE, STORAGE)).collect();
    let up = gpu.buffer(PIECES * PIECE_SIZE, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC);
    let down = gpu.buffer(PIECES * PIECE_SIZE, READBACK);
    // Each piece's offset in the staging buffer, its own buffer, and its offset there.
    let places = || {
        (0..PIECES).map(|index| {
            let (buffer, offset) = small::place(index);
            ((index * PIECE_SIZE) as u64, &buffers[buffer], offset as u64)
        })
    };
    let write = |pieces: &[Piece]| {
        up.get_mapped_range_mut(..).unwrap().copy_from_slice(pieces.as_flattened());
        up.unmap();
        gpu.submit(|encoder| {
            for (staged, buffer, offset) in places() {
                encoder.copy_buffer_to_buffer(&up, staged, buffer, offset, PIECE_SIZE as u64);
            }
        });
        up.map_async(MapMode::Write, .., Result::unwrap);
        gpu.wait();
    };
    small::run(bench, write, |pieces| {
        gpu.submit(|encoder| {
            for (staged, buffer, offset) in places() {
                encoder.copy_buffer_to_buffer(buffer, offset, &down, staged, PIECE_SIZE as u64);
            }
        });
        down.map_async(MapMode::Read, .., Result::unwrap);
        gpu.wait();
        take(&down, pieces.as_flattened_mut());
    });
}
