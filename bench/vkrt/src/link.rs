//! Transfers, which are one call each way.

use bytemuck::{cast_slice, cast_slice_mut};
use common::transfer::Link;
use vkrt::{Buffer, Gpu, Image2D};

pub struct BufferLink<'a>(pub &'a Gpu, pub Buffer<u8>);

impl<'a> BufferLink<'a> {
    pub fn new(gpu: &'a Gpu, size: usize) -> Self {
        Self(gpu, Buffer::zeroed(gpu, size).unwrap())
    }
}

impl Link for BufferLink<'_> {
    fn upload(&mut self, bytes: &[u8]) {
        self.1.write(bytes).unwrap();
        self.0.wait().unwrap();
    }

    fn download(&mut self, bytes: &mut [u8]) {
        self.1.read_into(bytes).unwrap();
    }
}

pub struct ImageLink<'a>(pub &'a Gpu, pub Image2D);

impl Link for ImageLink<'_> {
    fn upload(&mut self, bytes: &[u8]) {
        self.1.write(cast_slice(bytes)).unwrap();
        self.0.wait().unwrap();
    }

    fn download(&mut self, bytes: &mut [u8]) {
        self.1.read_into(cast_slice_mut(bytes)).unwrap();
    }
}
