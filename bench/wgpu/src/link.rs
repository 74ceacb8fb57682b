//! Transfers through reused staging buffers, one for each chunk.

use std::ops::Range;

use common::transfer::Link;
use rayon::prelude::*;
use wgpu::*;

use crate::gpu::{Gpu, READBACK};

/// What one thread copies at a time.
const SHARE: usize = 256 << 10;
/// Below this, threads do not pay, and the queue's own `write_*` calls are as fast as any staging.
const LARGE: usize = 2 << 20;

#[derive(Clone)]
pub enum Resource {
    Buffer(Buffer),
    /// One mip level of a texture with texels of four bytes.
    Level(Texture, u32),
}

/// Staged rows of a texture are padded. A buffer counts as rows of four bytes.
#[derive(Clone, Copy)]
struct Rows {
    size: usize,
    pitch: usize,
}

struct Chunk {
    bytes: Range<usize>,
    up: Buffer,
    down: Buffer,
}

pub struct StagedLink<'a> {
    gpu: &'a Gpu,
    /// Can be swapped for another of its size.
    pub resource: Resource,
    rows: Rows,
    chunks: Vec<Chunk>,
    threads: bool,
}

impl<'a> StagedLink<'a> {
    /// Large transfers go in chunks, each copied by all cores while the device moves the last.
    pub fn new(gpu: &'a Gpu, resource: Resource) -> Self {
        Self::with_threads(gpu, resource, true)
    }

    /// One thread is fastest with one chunk, because libc copies only very large blocks past the cache.
    pub fn with_threads(gpu: &'a Gpu, resource: Resource, threads: bool) -> Self {
        let (size, rows) = match &resource {
            Resource::Buffer(buffer) => (buffer.size() as usize, Rows { size: 4, pitch: 4 }),
            Resource::Level(texture, mip) => {
                let extent = texture.size().mip_level_size(*mip, TextureDimension::D2);
                let size = extent.width as usize * 4;
                let pitch = size.next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT as usize);
                (size * extent.height as usize, Rows { size, pitch })
            }
        };
        let step =
            if threads { (size / 8).clamp(4 << 20, 32 << 20).next_multiple_of(rows.size) } else { size };
        let chunk = |start: usize| {
            let bytes = start..size.min(start + step);
            let staging = |usage| gpu.buffer(bytes.len() / rows.size * rows.pitch, usage);
            Chunk {
                up: staging(BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC),
                down: staging(READBACK),
                bytes,
            }
        };
        let chunks = (0..size).step_by(step).map(chunk).collect();
        Self { gpu, resource, rows, chunks, threads: threads && size >= LARGE }
    }

    pub fn contents<T: bytemuck::Pod>(&mut self) -> Vec<T> {
        let size = self.chunks.last().map_or(0, |chunk| chunk.bytes.end);
        let mut contents = bytemuck::zeroed_vec(size / size_of::<T>());
        self.download(bytemuck::cast_slice_mut(&mut contents));
        contents
    }

    fn write_on_queue(&self, bytes: &[u8]) {
        match &self.resource {
            Resource::Buffer(buffer) => self.gpu.queue.write_buffer(buffer, 0, bytes),
            Resource::Level(texture, mip) => {
                let (level, extent) = self.rows.in_texture(texture, *mip, &(0..bytes.len()));
                self.gpu.queue.write_texture(level, bytes, row_layout(self.rows.size), extent);
            }
        }
        self.gpu.queue.submit([]);
    }

    fn send(&self, encoder: &mut CommandEncoder, Chunk { bytes, up, .. }: &Chunk) {
        match &self.resource {
            Resource::Buffer(buffer) => {
                encoder.copy_buffer_to_buffer(up, 0, buffer, bytes.start as u64, up.size())
            }
            Resource::Level(texture, mip) => {
                let (level, extent) = self.rows.in_texture(texture, *mip, bytes);
                let staged = TexelCopyBufferInfo { buffer: up, layout: row_layout(self.rows.pitch) };
                encoder.copy_buffer_to_texture(staged, level, extent);
            }
        }
        encoder.map_buffer_on_submit(up, MapMode::Write, .., Result::unwrap);
    }

    fn fetch(&self, encoder: &mut CommandEncoder, Chunk { bytes, down, .. }: &Chunk) {
        match &self.resource {
            Resource::Buffer(buffer) => {
                encoder.copy_buffer_to_buffer(buffer, bytes.start as u64, down, 0, down.size())
            }
            Resource::Level(texture, mip) => {
                let (level, extent) = self.rows.in_texture(texture, *mip, bytes);
                let staged = TexelCopyBufferInfo { buffer: down, layout: row_layout(self.rows.pitch) };
                encoder.copy_texture_to_buffer(level, staged, extent);
            }
        }
        encoder.map_buffer_on_submit(down, MapMode::Read, .., Result::unwrap);
    }
}

impl Link for StagedLink<'_> {
    fn upload(&mut self, bytes: &[u8]) {
        if bytes.len() < LARGE {
            self.write_on_queue(bytes);
            return self.gpu.wait();
        }
        for chunk in &self.chunks {
            let mut staged = chunk.up.get_mapped_range_mut(..).unwrap();
            self.rows.pad(staged.slice(..), &bytes[chunk.bytes.clone()], self.threads);
            drop(staged);
            chunk.up.unmap();
            self.gpu.submit(|encoder| self.send(encoder, chunk));
        }
        self.gpu.wait();
    }

    fn download(&mut self, bytes: &mut [u8]) {
        let submit = |chunk| self.gpu.submit(|encoder| self.fetch(encoder, chunk));
        let submitted: Vec<_> = self.chunks.iter().map(submit).collect();
        for (chunk, done) in self.chunks.iter().zip(submitted) {
            // Only a blocking wait can name one submission among several.
            if self.chunks.len() > 1 {
                self.gpu.block(done)
            } else {
                self.gpu.wait()
            }
            let (part, staged) = (&mut bytes[chunk.bytes.clone()], chunk.down.get_mapped_range(..).unwrap());
            self.rows.unpad(part, &staged, self.threads);
            drop(staged);
            chunk.down.unmap();
        }
    }
}

fn row_layout(pitch: usize) -> TexelCopyBufferLayout {
    TexelCopyBufferLayout { bytes_per_row: Some(pitch as u32), ..Default::default() }
}

impl Rows {
    fn in_texture<'a>(
        self,
        texture: &'a Texture,
        mip: u32,
        bytes: &Range<usize>,
    ) -> (TexelCopyTextureInfo<'a>, Extent3d) {
        let origin = Origin3d { x: 0, y: (bytes.start / self.size) as u32, z: 0 };
        let (width, height) = (self.size as u32 / 4, (bytes.len() / self.size) as u32);
        let level = TexelCopyTextureInfo { mip_level: mip, origin, ..texture.as_image_copy() };
        (level, Extent3d { width, height, depth_or_array_layers: 1 })
    }

    fn pad(self, mut staged: WriteOnly<[u8]>, packed: &[u8], threads: bool) {
        if threads && packed.len() > SHARE {
            let half = packed.len() / self.size / 2;
            let (staged, packed) = (staged.split_at(half * self.pitch), packed.split_at(half * self.size));
            rayon::join(|| self.pad(staged.0, packed.0, true), || self.pad(staged.1, packed.1, true));
        } else if self.size == self.pitch {
            staged.copy_from_slice(packed);
        } else {
            for (start, row) in (0..).step_by(self.pitch).zip(packed.chunks(self.size)) {
                staged.slice(start..start + self.size).copy_from_slice(row);
            }
        }
    }

    fn unpad(self, packed: &mut [u8], staged: &[u8], threads: bool) {
        if threads {
            let rows = SHARE.div_ceil(self.size);
            let shares = packed.par_chunks_mut(rows * self.size).zip(staged.par_chunks(rows * self.pitch));
            shares.for_each(|(packed, staged)| self.unpad(packed, staged, false));
        } else if self.size == self.pitch {
            packed.copy_from_slice(staged);
        } else {
            for (row, padded) in packed.chunks_mut(self.size).zip(staged.chunks(self.pitch)) {
                row.copy_from_slice(&padded[..self.size]);
            }
        }
    }
}
