//! Mapped memory that belongs to one recording: its uniforms and the data of its writes.

use super::SharedBuffer;
use crate::device::{Device, Memory, RawBuffer};
use crate::error::Result;
use ash::vk;
use std::sync::Arc;

const FIRST_CHUNK_BYTES: usize = 64 << 10;
const LARGEST_CHUNK_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Scratch {
    chunks: Vec<SharedBuffer>,
    /// How many chunks this recording has started on, and how much of the last is taken.
    started: usize,
    cursor: u64,
    pub taken_bytes: u64,
}

pub(crate) struct Space<'a> {
    pub buffer: vk::Buffer,
    pub offset_bytes: u64,
    pub bytes: &'a mut [u8],
}

impl Scratch {
    /// `offset_mask` is one less than the alignment.
    #[inline]
    pub fn take(&mut self, device: &Arc<Device>, len: usize, offset_mask: u64) -> Result<Space<'_>> {
        let mut offset_bytes = (self.cursor + offset_mask) & !offset_mask;
        if self.started == 0 || offset_bytes + len as u64 > self.chunks[self.started - 1].size_bytes {
            self.start_chunk(device, len)?;
            offset_bytes = 0;
        }
        self.cursor = offset_bytes + len as u64;
        self.taken_bytes += len as u64;
        let chunk = &self.chunks[self.started - 1];
        // SAFETY: this range is handed out once per recording, and the last recording has finished.
        let bytes = unsafe { chunk.host_bytes(offset_bytes, len).as_mut() };
        Ok(Space { buffer: chunk.raw(), offset_bytes, bytes })
    }

    #[cold]
    fn start_chunk(&mut self, device: &Arc<Device>, len: usize) -> Result<()> {
        match self.chunks[self.started..].iter().position(|chunk| chunk.size_bytes >= len as u64) {
            Some(spare) => self.chunks.swap(self.started, self.started + spare),
            None => {
                let usual = (FIRST_CHUNK_BYTES << self.started.min(8)).min(LARGEST_CHUNK_BYTES);
                // Rounded up, so that data that grows a little each frame still fits the next time.
                let size = len.next_multiple_of(usual).max(usual);
                self.chunks.insert(self.started, RawBuffer::staging(device, size, Memory::Upload)?);
            }
        }
        self.started += 1;
        Ok(())
    }

    /// Keeps the chunks that the finished recording needed, for the next one.
    pub fn recycle(&mut self) {
        let small_first =
            self.chunks.first().is_some_and(|chunk| chunk.size_bytes <= LARGEST_CHUNK_BYTES as u64);
        self.chunks.truncate(self.started.max(small_first.into()));
        (self.started, self.cursor, self.taken_bytes) = (0, 0, 0);
    }
}
