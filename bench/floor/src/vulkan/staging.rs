//! Transfers through a ring of staging chunks, so that the host's copy overlaps the device's.

use std::ops::Range;

use ash::vk;
use common::transfer::Link;

use super::{Buffers, CACHED, COPY, Gpu, HOST_READ, LAYOUT, MAPPED_DEVICE, level, memcpy};

const SLOTS: usize = 4;

pub fn region(from: usize, to: usize, size: usize) -> vk::BufferCopy {
    vk::BufferCopy { src_offset: from as u64, dst_offset: to as u64, size: size as u64 }
}

struct Ring<'a> {
    gpu: &'a Gpu,
    slots: Buffers<'a>,
    chunk: usize,
}

/// Records the device's copy between a slot and a range of the resource's bytes.
trait ChunkCopy: Fn(vk::CommandBuffer, vk::Buffer, Range<usize>) {}
impl<F: Fn(vk::CommandBuffer, vk::Buffer, Range<usize>)> ChunkCopy for F {}

impl<'a> Ring<'a> {
    /// For transfers of `size` bytes, cut at multiples of `granule`.
    unsafe fn new(gpu: &'a Gpu, size: usize, granule: usize) -> Self {
        let chunk = (size / 8).clamp(4 << 20, 16 << 20).min(size).next_multiple_of(granule);
        Self { gpu, slots: Buffers::new(gpu, size.div_ceil(chunk).min(SLOTS), chunk, CACHED), chunk }
    }

    unsafe fn upload(&self, bytes: &[u8], copy: impl ChunkCopy) {
        let (mut done, mut last) = ([None; SLOTS], 0);
        for (index, part) in bytes.chunks(self.chunk).enumerate() {
            let (slot, start) = (index % SLOTS, index * self.chunk);
            if let Some(value) = done[slot] {
                self.gpu.wait(value);
            }
            memcpy::copy(&mut self.slots.host(slot)[..part.len()], part);
            last = self.gpu.submit(|cmd| copy(cmd, self.slots.raw[slot], start..start + part.len()));
            done[slot] = Some(last);
        }
        self.gpu.wait(last);
    }

    unsafe fn download(&self, bytes: &mut [u8], copy: impl ChunkCopy) {
        let size = bytes.len();
        let fetch = |index: usize| {
            let range = index * self.chunk..size.min((index + 1) * self.chunk);
            (!range.is_empty()).then(|| {
                self.gpu.submit(|cmd| {
                    copy(cmd, self.slots.raw[index % SLOTS], range);
                    self.gpu.barrier(cmd, COPY, HOST_READ);
                })
            })
        };
        let mut done: [_; SLOTS] = std::array::from_fn(fetch);
        for (index, part) in bytes.chunks_mut(self.chunk).enumerate() {
            let slot = index % SLOTS;
            self.gpu.wait(done[slot].expect("every chunk is fetched before its turn"));
            memcpy::copy(part, &self.slots.host(slot)[..part.len()]);
            done[slot] = fetch(index + SLOTS);
        }
    }
}

/// To and from `buffer`, which can be swapped for another of its size.
pub struct BufferLink<'a> {
    ring: Ring<'a>,
    pub buffer: vk::Buffer,
}

impl<'a> BufferLink<'a> {
    /// `buffer` must outlive the link, and be idle whenever the link is used.
    pub unsafe fn new(gpu: &'a Gpu, buffer: vk::Buffer, size: usize) -> Self {
        Self { ring: Ring::new(gpu, size, 4), buffer }
    }
}

impl Link for BufferLink<'_> {
    fn upload(&mut self, bytes: &[u8]) {
        let device = &self.ring.gpu.device;
        // SAFETY: by the contract of `new`.
        unsafe {
            self.ring.upload(bytes, |cmd, slot, range: Range<usize>| {
                device.cmd_copy_buffer(cmd, slot, self.buffer, &[region(0, range.start, range.len())]);
            });
        }
    }

    fn download(&mut self, bytes: &mut [u8]) {
        let device = &self.ring.gpu.device;
        // SAFETY: by the contract of `new`.
        unsafe {
            self.ring.download(bytes, |cmd, slot, range: Range<usize>| {
                device.cmd_copy_buffer(cmd, self.buffer, slot, &[region(range.start, 0, range.len())]);
            });
        }
    }
}

/// A buffer in mapped device memory, which the host writes directly.
pub struct MappedLink<'a> {
    buffer: Buffers<'a>,
    staged: BufferLink<'a>,
}

impl<'a> MappedLink<'a> {
    /// `None` if the device cannot map so much.
    pub unsafe fn new(gpu: &'a Gpu, size: usize) -> Option<Self> {
        let buffer = Buffers::try_new(gpu, 1, size, MAPPED_DEVICE)?;
        Some(Self { staged: BufferLink::new(gpu, buffer.raw[0], size), buffer })
    }
}

impl Link for MappedLink<'_> {
    fn upload(&mut self, bytes: &[u8]) {
        // SAFETY: only this link uses the buffer, and it has waited.
        memcpy::copy_to_device(unsafe { self.buffer.host(0) }, bytes);
    }

    fn download(&mut self, bytes: &mut [u8]) {
        // Reads cross the bus uncached, so past a few cache lines a submit is faster.
        if bytes.len() > 256 {
            return self.staged.download(bytes);
        }
        // SAFETY: as in `upload`.
        bytes.copy_from_slice(unsafe { self.buffer.host(0) });
    }
}

/// To and from one level of an image with texels of four bytes.
pub struct ImageLink<'a> {
    ring: Ring<'a>,
    image: vk::Image,
    mip: u32,
    size: [u32; 2],
}

impl<'a> ImageLink<'a> {
    /// `size` is the level's. `image` must outlive the link, and be idle whenever the link is used.
    pub unsafe fn new(gpu: &'a Gpu, image: vk::Image, mip: u32, size: [u32; 2]) -> Self {
        let row = size[0] as usize * 4;
        Self { ring: Ring::new(gpu, row * size[1] as usize, row), image, mip, size }
    }

    pub fn pixels(&mut self) -> Vec<[u8; 4]> {
        let mut pixels = vec![[0; 4]; (self.size[0] * self.size[1]) as usize];
        self.download(pixels.as_flattened_mut());
        pixels
    }

    fn rows(&self, bytes: Range<usize>) -> vk::BufferImageCopy {
        let row = self.size[0] as usize * 4;
        vk::BufferImageCopy::default()
            .image_subresource(level(self.mip))
            .image_offset(vk::Offset3D::default().y((bytes.start / row) as i32))
            .image_extent(vk::Extent3D { width: self.size[0], height: (bytes.len() / row) as u32, depth: 1 })
    }
}

impl Link for ImageLink<'_> {
    fn upload(&mut self, bytes: &[u8]) {
        let device = &self.ring.gpu.device;
        // SAFETY: by the contract of `new`.
        unsafe {
            self.ring.upload(bytes, |cmd, slot, range| {
                device.cmd_copy_buffer_to_image(cmd, slot, self.image, LAYOUT, &[self.rows(range)]);
            });
        }
    }

    fn download(&mut self, bytes: &mut [u8]) {
        let device = &self.ring.gpu.device;
        // SAFETY: by the contract of `new`.
        unsafe {
            self.ring.download(bytes, |cmd, slot, range| {
                device.cmd_copy_image_to_buffer(cmd, self.image, LAYOUT, slot, &[self.rows(range)]);
            });
        }
    }
}
