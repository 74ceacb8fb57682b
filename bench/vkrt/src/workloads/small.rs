//! `small`: a `write_at` for each piece, or a store through a mapping; and a recorded `read` for each.

use common::Bench;
use common::small::{self, BUFFER_SIZE, BUFFERS, PIECE_SIZE, PIECES, Piece};
use vkrt::{Buffer, Gpu, Memory};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let buffers_in = |memory| -> Vec<Buffer<u8>> {
        (0..BUFFERS).map(|_| Buffer::zeroed_in(gpu, BUFFER_SIZE, memory).unwrap()).collect()
    };

    let buffers = buffers_in(Memory::Device);
    let write = |pieces: &[Piece]| {
        for (index, piece) in pieces.iter().enumerate() {
            let (buffer, offset) = small::place(index);
            buffers[buffer].write_at(offset, piece).unwrap();
        }
        gpu.wait().unwrap();
    };
    small::run(bench, write, |pieces| read(gpu, &buffers, pieces));

    let buffers = buffers_in(Memory::Upload);
    let write = |pieces: &[Piece]| {
        let mut mapped: Vec<_> = buffers.iter().map(|buffer| buffer.map_mut().unwrap()).collect();
        for (index, piece) in pieces.iter().enumerate() {
            let (buffer, offset) = small::place(index);
            mapped[buffer][offset..][..PIECE_SIZE].copy_from_slice(piece);
        }
    };
    small::run(&bench.variant("mapped"), write, |pieces| read(gpu, &buffers, pieces));
}

fn read(gpu: &Gpu, buffers: &[Buffer<u8>], pieces: &mut [Piece]) {
    let mut cmd = gpu.commands().unwrap();
    let record = |index| {
        let (buffer, offset) = small::place(index);
        cmd.read(&buffers[buffer].slice(offset..offset + PIECE_SIZE).unwrap()).unwrap()
    };
    let readbacks: Vec<_> = (0..PIECES).map(record).collect();
    cmd.submit().unwrap().wait().unwrap();
    for (piece, readback) in pieces.iter_mut().zip(readbacks) {
        piece.copy_from_slice(&readback.map().unwrap());
    }
}
