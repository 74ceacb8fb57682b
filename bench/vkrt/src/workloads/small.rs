//! `small`: a `write` for each piece, and a recorded `read` for each.

use common::Bench;
use common::small::{self, BUFFER_SIZE, BUFFERS, PIECE_SIZE, PIECES, Piece};
use vkrt::{Buffer, Gpu};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let buffers: Vec<Buffer<u8>> = (0..BUFFERS).map(|_| Buffer::zeroed(gpu, BUFFER_SIZE).unwrap()).collect();
    let place = |index| {
        let (buffer, offset) = small::place(index);
        buffers[buffer].slice(offset..offset + PIECE_SIZE).unwrap()
    };
    let write = |pieces: &[Piece]| {
        pieces.iter().enumerate().try_for_each(|(index, piece)| place(index).write(piece)).unwrap();
        gpu.wait().unwrap();
    };
    small::run(bench, write, |pieces| {
        let mut cmd = gpu.commands().unwrap();
        let readbacks: Vec<_> = (0..PIECES).map(|index| cmd.read(&place(index)).unwrap()).collect();
        cmd.submit().unwrap().wait().unwrap();
        for (piece, readback) in pieces.iter_mut().zip(readbacks) {
            piece.copy_from_slice(&readback.map().unwrap());
        }
    });
}
