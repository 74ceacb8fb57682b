//! `transfer`, through one reused staging buffer. On one thread, chunks are slower.

use bytemuck::cast_slice;
use common::Bench;
use common::transfer::{self, Link};

use crate::gpu::{DEVICE, Floats, Gpu, HOST, wait};

struct StagedLink<'a> {
    gpu: &'a Gpu,
    staging: Floats,
    buffer: Floats,
}

impl Link for StagedLink<'_> {
    fn upload(&mut self, bytes: &[u8]) {
        self.staging.as_bytes().write().unwrap().copy_from_slice(bytes);
        wait(self.gpu.copy(&self.staging, &self.buffer));
    }

    fn download(&mut self, bytes: &mut [u8]) {
        wait(self.gpu.copy(&self.buffer, &self.staging));
        bytes.copy_from_slice(cast_slice(&self.staging.read().unwrap()));
    }
}

pub fn run(bench: &Bench, gpu: &Gpu) {
    let len = transfer::size(bench) / size_of::<f32>();
    transfer::run(
        bench,
        &mut StagedLink { gpu, staging: gpu.buffer(len, HOST), buffer: gpu.buffer(len, DEVICE) },
    );
}
