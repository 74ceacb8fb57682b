//! `small`: all pieces share one staging buffer, and each buffer takes its pieces in one command.

use ash::vk;
use common::Bench;
use common::small::{self, BUFFER_SIZE, BUFFERS, PIECE_SIZE, PIECES, Piece};

use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    let staging = Buffers::new(gpu, 1, PIECES * PIECE_SIZE, CACHED);
    let read = |buffers: &Buffers, regions: &mut Regions, pieces: &mut [Piece]| {
        regions.sort(|staged, offset| region(offset, staged, PIECE_SIZE));
        gpu.run(|cmd| {
            for (&buffer, regions) in buffers.raw.iter().zip(&regions.0) {
                gpu.device.cmd_copy_buffer(cmd, buffer, staging.raw[0], regions);
            }
            gpu.barrier(cmd, COPY, HOST_READ);
        });
        pieces.as_flattened_mut().copy_from_slice(staging.host(0));
    };
    let [mut writes, mut reads] = [(); 2].map(|()| Regions(vec![Vec::new(); BUFFERS]));

    let buffers = Buffers::new(gpu, BUFFERS, BUFFER_SIZE, DEVICE);
    let write = |pieces: &[Piece]| {
        staging.host(0).copy_from_slice(pieces.as_flattened());
        writes.sort(|staged, offset| region(staged, offset, PIECE_SIZE));
        gpu.run(|cmd| {
            for (&buffer, regions) in buffers.raw.iter().zip(&writes.0) {
                gpu.device.cmd_copy_buffer(cmd, staging.raw[0], buffer, regions);
            }
        });
    };
    small::run(bench, write, |pieces| read(&buffers, &mut reads, pieces));

    let Some(mapped) = Buffers::try_new(gpu, BUFFERS, BUFFER_SIZE, MAPPED_DEVICE) else { return };
    let write = |pieces: &[Piece]| {
        for (index, piece) in pieces.iter().enumerate() {
            let (buffer, offset) = small::place(index);
            mapped.host(buffer)[offset..][..PIECE_SIZE].copy_from_slice(piece);
        }
    };
    small::run(&bench.variant("mapped"), write, |pieces| read(&mapped, &mut reads, pieces));
}

/// The copies of each buffer.
struct Regions(Vec<Vec<vk::BufferCopy>>);

impl Regions {
    /// `region` gets a piece's offset in the staging buffer and in its own.
    fn sort(&mut self, region: impl Fn(usize, usize) -> vk::BufferCopy) {
        self.0.iter_mut().for_each(Vec::clear);
        for index in 0..PIECES {
            let (buffer, offset) = small::place(index);
            self.0[buffer].push(region(index * PIECE_SIZE, offset));
        }
    }
}
