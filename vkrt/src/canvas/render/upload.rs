//! The device's copies of a frame and of the caches.

use std::collections::VecDeque;
use std::sync::Arc;

use bytemuck::Pod;

use crate::canvas::frame::Quad;
use crate::canvas::geometry::Points;
use crate::canvas::record::{ATLAS_WIDTH, Atlas};
use crate::format::R8;
use crate::{Buffer, Gpu, Image2D, MappedMut, Memory, Result};

/// With this many frames unfinished, the next waits for the oldest.
const FRAMES_IN_FLIGHT: usize = 3;

/// What is written afresh for each frame.
pub(super) struct FrameBuffers {
    pub quads: Buffer<Quad>,
    /// For each run of a mesh's points: the first of them, and its quad.
    pub chunks: Buffer<[u32; 2]>,
    /// For the compute backend, in place of the chunks.
    pub items: Buffer<[u32; 4]>,
    pub gradients: Buffer<[f32; 4]>,
}

impl FrameBuffers {
    /// As one block, which a write sends faster than a mapping does.
    pub fn write_quads(&mut self, quads: &[Quad]) -> Result<()> {
        reserve(&mut self.quads, quads.len())?;
        self.quads.write_at(0, quads)
    }
}

pub(super) struct Uploads {
    /// From the most recently used to the least.
    frames: VecDeque<FrameBuffers>,
    pub points: Buffer<[f32; 2]>,
    pub atlas: Image2D<R8>,
}

impl Uploads {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let atlas = Image2D::new(gpu, [ATLAS_WIDTH as u32, 1])?;
        Ok(Self { frames: VecDeque::new(), points: Buffer::zeroed(gpu, 1)?, atlas })
    }

    pub fn current(&self) -> &FrameBuffers {
        &self.frames[0]
    }

    pub fn current_mut(&mut self) -> &mut FrameBuffers {
        &mut self.frames[0]
    }

    /// Makes a set of buffers current, for a backend to write all but the gradients.
    pub fn start_frame(&mut self, gradients: &[[f32; 4]]) -> Result<()> {
        let idle = self.frames.iter().position(|buffers| !buffers.quads.is_busy());
        let oldest = (self.frames.len() == FRAMES_IN_FLIGHT).then_some(FRAMES_IN_FLIGHT - 1);
        let gpu = self.points.gpu();
        let mut buffers = match idle.or(oldest).and_then(|index| self.frames.remove(index)) {
            Some(buffers) => buffers,
            None => FrameBuffers {
                quads: mappable(gpu, 1)?,
                chunks: mappable(gpu, 1)?,
                items: mappable(gpu, 1)?,
                gradients: mappable(gpu, 1)?,
            },
        };
        if !gradients.is_empty() {
            mapped(&mut buffers.gradients, gradients.len())?[..gradients.len()].copy_from_slice(gradients);
        }
        self.frames.push_front(buffers);
        Ok(())
    }

    /// Sends the meshes that are new or have moved. Like any write, it comes after the frames in flight.
    pub fn write_meshes(&mut self, points: &mut Points) -> Result<()> {
        if points.len() > self.points.len() {
            self.points = Buffer::zeroed(self.points.gpu(), points.len().next_power_of_two())?;
            let buffer = self.points.clone();
            // What another thread fails to write is tried again below, where the error can be told.
            points.uploader = Some(Arc::new(move |start, part| buffer.write_at(start, part).is_ok()));
            points.forget_uploads();
        }
        points.upload(|start, part| self.points.write_at(start, part))
    }

    pub fn write_glyphs(&mut self, atlas: &mut Atlas) -> Result<()> {
        let (size, rows) =
            ([ATLAS_WIDTH, atlas.texels.len() / ATLAS_WIDTH].map(|side| side as u32), &atlas.stale_rows);
        if size != self.atlas.size() {
            self.atlas = Image2D::from_texels(self.points.gpu(), size, &atlas.texels)?;
        } else if !rows.is_empty() {
            let texels = &atlas.texels[rows.start * ATLAS_WIDTH..rows.end * ATLAS_WIDTH];
            self.atlas.write_region([0, rows.start as u32], [size[0], rows.len() as u32], texels)?;
        }
        atlas.stale_rows = 0..0;
        Ok(())
    }
}

fn mappable<T: Pod>(gpu: &Gpu, len: usize) -> Result<Buffer<T>> {
    Buffer::zeroed_in(gpu, len.next_power_of_two(), Memory::Upload)
}

/// Maps at least `len` elements, once the frame that last used them has finished.
pub(super) fn mapped<T: Pod>(buffer: &mut Buffer<T>, len: usize) -> Result<MappedMut<'_, T>> {
    reserve(buffer, len)?;
    buffer.map_mut()
}

fn reserve<T: Pod>(buffer: &mut Buffer<T>, len: usize) -> Result<()> {
    if len > buffer.len() {
        *buffer = mappable(buffer.gpu(), len)?;
    }
    Ok(())
}
