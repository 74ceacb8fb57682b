//! Reading, writing and filling a range of bytes, by whichever way is fastest for its memory.

use super::Bytes;
use crate::device::Memory;
use crate::error::Result;
use crate::queue::{Content, Encoder, Flush, Gpu, LARGEST_DEFERRED_BYTES, Op, Piece, Region, Scope};
use ash::vk;
use std::ptr::NonNull;

/// The most that is copied while the queue is locked.
const DIRECT_STEP_BYTES: usize = 32 << 20;
/// Reading a cache line over the bus is quicker than a submit; reading more is not.
const UNCACHED_READ_BYTES: usize = 64;
/// Over the bus, the GPU is faster at zeroing anything larger.
const HOST_ZEROED_BYTES: usize = 16 << 10;
/// The most of a pattern that a fill uploads before it starts doubling it.
const FILL_SEED_BYTES: usize = 16 << 10;

impl Bytes {
    /// The caller keeps the range within this one.
    #[inline]
    pub fn write(&self, start: usize, data: &[u8]) -> Result<()> {
        if !self.can_defer(data.len()) {
            return self.write_now(start, data);
        }
        if self.write_deferred(start, Content::Bytes(data))? { Ok(()) } else { self.upload(start, data) }
    }

    #[inline]
    fn can_defer(&self, len: usize) -> bool {
        self.buffer.write_combined() && (1..=LARGEST_DEFERRED_BYTES).contains(&len)
    }

    /// Says whether the write was put off, which it is unless the GPU has a claim on the buffer.
    #[inline]
    fn write_deferred(&self, start: usize, content: Content<'_>) -> Result<bool> {
        self.gpu.timeline().lock()?.write_deferred(&self.buffer, self.offset + start as u64, content)
    }

    fn write_now(&self, start: usize, data: &[u8]) -> Result<()> {
        let done = self.access_directly(start, data.len(), true, |at, mut mapped| {
            // SAFETY: neither the GPU nor a mapping uses the buffer, and the queue is locked.
            self.gpu.copy_host(unsafe { mapped.as_mut() }, &data[at..][..mapped.len()], self.buffer.cached());
        })?;
        if done == data.len() { Ok(()) } else { self.upload(start + done, &data[done..]) }
    }

    fn upload(&self, start: usize, data: &[u8]) -> Result<()> {
        self.gpu.upload(data, 1, |batch, piece| self.copy_piece(batch, start, piece, true))
    }

    pub fn read(&self, start: usize, out: &mut [u8]) -> Result<()> {
        let (timeline, mut done) = (self.gpu.timeline(), 0);
        let in_place =
            self.buffer.cached() || (self.buffer.mapped().is_some() && out.len() <= UNCACHED_READ_BYTES);
        if in_place && !out.is_empty() {
            let written = timeline.lock()?.blocker(&self.buffer.usage, false);
            timeline.wait(written)?;
            done = self.access_directly(start, out.len(), false, |at, mapped| {
                // SAFETY: neither the GPU nor a mapping writes the buffer, and the queue is locked.
                self.gpu.copy_host(&mut out[at..][..mapped.len()], unsafe { mapped.as_ref() }, true);
            })?;
        }
        let (start, out) = (start + done, &mut out[done..]);
        match out.len() {
            0 => Ok(()),
            1..=Gpu::SMALL_READ_BYTES => timeline.read_small(&self.buffer, self.offset + start as u64, out),
            _ => self.gpu.download(out, 1, |batch, piece| self.copy_piece(batch, start, piece, false)),
        }
    }

    /// Gives `copy` the mapped bytes step by step, for as long as the GPU has no claim on them.
    /// Returns how many it gave.
    fn access_directly(
        &self,
        start: usize,
        len: usize,
        write: bool,
        mut copy: impl FnMut(usize, NonNull<[u8]>),
    ) -> Result<usize> {
        let (timeline, mut done) = (self.gpu.timeline(), 0);
        while done < len && self.buffer.mapped().is_some() {
            let mut queue = timeline.lock()?;
            if !queue.is_free(&self.buffer.usage, write)? {
                break;
            }
            queue.settle(&self.buffer.usage);
            if write {
                self.buffer.usage.count_host_write();
            }
            let step = DIRECT_STEP_BYTES.min(len - done);
            copy(done, self.buffer.host_bytes(self.offset + (start + done) as u64, step));
            done += step;
        }
        Ok(done)
    }

    /// Zeroes the whole of a buffer that nothing else knows yet.
    pub fn zero_new(&self) -> Result<()> {
        let (buffer, size) = (&self.buffer, self.buffer.size_bytes as usize);
        if self.can_defer(size) && self.write_deferred(0, Content::Zeros(size))? {
            return Ok(());
        }
        let over_the_bus = buffer.location == Memory::Device && !buffer.cached();
        if buffer.mapped().is_none() || (over_the_bus && size > HOST_ZEROED_BYTES) {
            return self
                .gpu
                .timeline()
                .batch(Flush::Later, |batch| self.part(0, size).fill(batch, &[0]))
                .map(drop);
        }
        // SAFETY: nothing else knows the buffer yet.
        unsafe { buffer.host_bytes(0, size).cast::<u8>().write_bytes(0, size) };
        Ok(())
    }

    /// Records the copy of one piece of a transfer that begins `start` bytes in.
    pub fn copy_piece(&self, encoder: &mut Encoder, start: usize, piece: Piece, write: bool) -> Result<()> {
        assert!(start + piece.bytes.end <= self.len, "a transfer lies within its buffer");
        let (offset, size) = (self.offset + (start + piece.bytes.start) as u64, piece.bytes.len() as u64);
        encoder.access(&self.buffer, Region::bytes(offset, size), write, "the buffer", 1)?;
        encoder.commit(Scope::Transfer, false)?;
        let (ours, staging) = ((self.buffer.raw(), offset), (piece.buffer, piece.offset_bytes));
        let (from, to) = if write { (staging, ours) } else { (ours, staging) };
        if size > 0 {
            // SAFETY: both ranges are held and within their buffers.
            unsafe {
                encoder.emit(Op::CopyBuffer(
                    from.0,
                    to.0,
                    vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size },
                ))
            };
        }
        Ok(())
    }

    /// Records filling the range with repeats of `pattern`, whose length divides the range's.
    pub fn fill(&self, encoder: &mut Encoder, pattern: &[u8]) -> Result<()> {
        let word: [u8; 4] = std::array::from_fn(|i| pattern[i % pattern.len()]);
        let repeats_by_word = (0..pattern.len() * 4).all(|i| pattern[i % pattern.len()] == word[i % 4]);
        if repeats_by_word && self.len > 0 && (self.offset | self.len as u64).is_multiple_of(4) {
            encoder.begin_write(&self.buffer, self.region())?;
            let (buffer, word) = (self.buffer.raw(), u32::from_ne_bytes(word));
            // SAFETY: the range is held, within its buffer and aligned.
            unsafe { encoder.emit(Op::Fill { buffer, offset: self.offset, size: self.len as u64, word }) };
            return Ok(());
        }
        let seed = pattern.repeat(self.len.min(FILL_SEED_BYTES).div_ceil(pattern.len()));
        encoder.upload(&seed, |encoder, piece| self.copy_piece(encoder, 0, piece, true))?;
        let mut filled = seed.len();
        while filled < self.len {
            let size = filled.min(self.len - filled);
            encoder.copy_buffer(
                (&self.buffer, self.offset),
                (&self.buffer, self.offset + filled as u64),
                size as u64,
            )?;
            filled += size;
        }
        Ok(())
    }
}
