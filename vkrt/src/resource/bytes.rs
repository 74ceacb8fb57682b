//! A range of a buffer, with no type.

use crate::device::{Memory, RawBuffer};
use crate::error::{Error, Result};
use crate::queue::{Gpu, Region, SharedBuffer};
use ash::vk;

#[derive(Clone)]
pub(crate) struct Bytes {
    pub buffer: SharedBuffer,
    pub gpu: Gpu,
    pub offset: u64,
    pub len: usize,
    /// Copies of the buffer's own, which lie beside counts that other threads write.
    pub id: u32,
    pub raw: vk::Buffer,
}

impl Bytes {
    /// Its contents are undefined, so the caller writes all of it before anything reads it.
    pub fn undefined(gpu: &Gpu, len: usize, memory: Memory, type_name: &str) -> Result<Self> {
        let buffer = gpu.allocating(|| RawBuffer::new(gpu.device(), len as u64, memory))?;
        gpu.device().label(buffer.raw(), || format!("Buffer<{type_name}> of {len} bytes"));
        gpu.timeline().count_fresh(len as u64);
        Ok(Self::first(gpu, buffer, len))
    }

    /// The first `len` bytes of `buffer`, which has that many.
    pub fn first(gpu: &Gpu, buffer: SharedBuffer, len: usize) -> Self {
        Self { id: buffer.usage.id, raw: buffer.raw(), buffer, gpu: gpu.clone(), offset: 0, len }
    }

    #[inline]
    pub fn region(&self) -> Region {
        Region::bytes(self.offset, self.len as u64)
    }

    #[inline]
    pub fn check_aligned(&self, alignment: u64, what: &str) -> Result<()> {
        if self.offset.is_multiple_of(alignment) {
            return Ok(());
        }
        Err(Error::Misaligned { what: what.into(), offset_bytes: self.offset, alignment })
    }

    /// The caller keeps the range within this one.
    pub fn part(&self, start: usize, len: usize) -> Self {
        Self { offset: self.offset + start as u64, len, ..self.clone() }
    }
}
