//! Moves bytes between the host's slices and memory that it cannot map.
//!
//! A large transfer is cut into pieces and shared among threads. Each thread has a *lane* of two
//! chunks, and fills or drains one while the GPU copies the other.

use super::crew::{Crew, copy_bytes, threads_for};
use super::{Encoder, Flush, Gpu, Region, SharedBuffer};
use crate::device::{Memory, RawBuffer};
use crate::error::Result;
use ash::vk;
use parking_lot::{Mutex, MutexGuard};
use std::ops::Range;

const CHUNK_BYTES: usize = 4 << 20;
/// With two chunks each, lanes take 96 MiB at most.
const LANES: usize = 12;
/// Below this, a piece takes less time to copy than to submit.
const SMALLEST_PIECE_BYTES: usize = 256 << 10;
/// A write up to this long travels in the batch's own memory.
const SMALL_WRITE_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct Staging {
    lanes: [Mutex<Lane>; LANES],
    /// One for staged transfers, which wait for the queue, and one for copies made while it is locked.
    crew: Crew,
    direct_crew: Crew,
}

#[derive(Default)]
struct Lane {
    /// The one to use next comes first.
    chunks: [Option<SharedBuffer>; 2],
}

/// Part of a transfer, as it lies in staging memory.
pub(crate) struct Piece {
    /// Its place in the host's slice.
    pub bytes: Range<usize>,
    pub buffer: vk::Buffer,
    /// A multiple of 16, which suits every texel size.
    pub offset_bytes: u64,
}

/// Records the copy of a piece: stages its own side of the started command, commits, and emits.
pub(crate) trait CopyPiece: Fn(&mut Encoder, Piece) -> Result<()> + Sync {}
impl<F: Fn(&mut Encoder, Piece) -> Result<()> + Sync> CopyPiece for F {}

impl Lane {
    fn next_chunk(&mut self, gpu: &Gpu) -> Result<SharedBuffer> {
        let chunk = match &self.chunks[0] {
            Some(chunk) => chunk.clone(),
            None => gpu.allocating(|| RawBuffer::staging(gpu.device(), CHUNK_BYTES, Memory::Host))?,
        };
        self.chunks = [self.chunks[1].take(), Some(chunk.clone())];
        gpu.timeline().wait(chunk.usage.blocker(true))?;
        Ok(chunk)
    }
}

impl Gpu {
    pub(crate) const SMALL_READ_BYTES: usize = super::mirror::SMALL_READ_BYTES;

    /// Copies between two slices of the same length, on several threads if they are long.
    #[inline]
    pub(crate) fn copy_host(&self, to: &mut [u8], from: &[u8], to_cached: bool) {
        self.staging().direct_crew.copy(to, from, to_cached);
    }

    /// A free lane; if possible one that need not wait for earlier work.
    fn lane(&self) -> MutexGuard<'_, Lane> {
        let lanes = &self.staging().lanes;
        let ready = |lane: &MutexGuard<'_, Lane>| {
            lane.chunks[0]
                .as_ref()
                .is_none_or(|chunk| self.timeline().poll(chunk.usage.blocker(true)).unwrap_or(true))
        };
        let free = || lanes.iter().filter_map(Mutex::try_lock);
        free().find(ready).or_else(|| free().next()).unwrap_or_else(|| lanes[0].lock())
    }

    /// Sends `data` to the device in pieces that are multiples of `unit_bytes`. It does not wait for the last.
    pub(crate) fn upload(&self, data: &[u8], unit_bytes: usize, copy: impl CopyPiece) -> Result<()> {
        if data.len() <= SMALL_WRITE_BYTES {
            return self.timeline().batch(Flush::Later, |batch| batch.upload(data, copy)).map(drop);
        }
        let threads = threads_for(data.len());
        let piece_bytes = piece_bytes(data.len(), threads, unit_bytes);
        let pieces = Mutex::new(data.chunks(piece_bytes).enumerate());
        self.staging().crew.run(threads, || {
            let mut lane = self.lane();
            while let Some((index, part)) = next(&pieces) {
                let chunk = lane.next_chunk(self)?;
                // SAFETY: the lane is ours, and the GPU has finished with the chunk.
                copy_bytes(unsafe { chunk.host_bytes(0, part.len()).as_mut() }, part, threads > 1);
                self.copy_piece(&chunk, index * piece_bytes, part.len(), false, &copy)?;
            }
            Ok(())
        })
    }

    /// Fills `out` from the device in pieces that are multiples of `unit_bytes`.
    pub(crate) fn download(&self, out: &mut [u8], unit_bytes: usize, copy: impl CopyPiece) -> Result<()> {
        let threads = threads_for(out.len());
        let piece_bytes = piece_bytes(out.len(), threads, unit_bytes);
        let pieces = Mutex::new(out.chunks_mut(piece_bytes).enumerate());
        self.staging().crew.run(threads, || {
            let mut lane = self.lane();
            let mut fetch = || -> Result<_> {
                let Some((index, part)) = next(&pieces) else { return Ok(None) };
                let chunk = lane.next_chunk(self)?;
                let serial = self.copy_piece(&chunk, index * piece_bytes, part.len(), true, &copy)?;
                Ok(Some((chunk, serial, part)))
            };
            let mut fetched = fetch()?;
            while let Some((chunk, serial, part)) = fetched {
                fetched = fetch()?;
                self.timeline().wait(serial)?;
                // SAFETY: the lane is ours, and the GPU has finished with the chunk.
                copy_bytes(part, unsafe { chunk.host_bytes(0, part.len()).as_ref() }, threads > 1);
            }
            Ok(())
        })
    }

    fn copy_piece(
        &self,
        chunk: &SharedBuffer,
        start: usize,
        len: usize,
        write: bool,
        copy: &impl CopyPiece,
    ) -> Result<u64> {
        self.timeline().batch(Flush::Now, |batch| {
            batch.hazards.start_command();
            batch.access(chunk, Region::bytes(0, len as u64), write, "staging", 0)?;
            copy(batch, Piece { bytes: start..start + len, buffer: chunk.raw(), offset_bytes: 0 })
        })
    }
}

impl Encoder {
    /// Puts `data` in this recording's own memory, and has `copy` move it on.
    pub fn upload(&mut self, data: &[u8], copy: impl CopyPiece) -> Result<()> {
        let space = self.scratch.take(&self.device, data.len(), 15)?;
        space.bytes.copy_from_slice(data);
        let piece = Piece { bytes: 0..data.len(), buffer: space.buffer, offset_bytes: space.offset_bytes };
        self.hazards.start_command();
        copy(self, piece)
    }
}

fn next<I: Iterator>(shared: &Mutex<I>) -> Option<I::Item> {
    shared.lock().next()
}

/// How long a piece is: at least two to a thread, so that the host's copies overlap the GPU's.
fn piece_bytes(total_bytes: usize, threads: usize, unit_bytes: usize) -> usize {
    let even = (total_bytes / (threads * 2)).next_multiple_of(4096).clamp(SMALLEST_PIECE_BYTES, CHUNK_BYTES);
    (even / unit_bytes).max(1) * unit_bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_whole_units_and_fit_a_chunk() {
        for (total, unit) in [(1, 1), (300_000, 12), (1 << 30, 1), (1 << 30, 32_768 * 16), (9_999_999, 3333)]
        {
            let piece = piece_bytes(total, threads_for(total), unit);
            assert!(piece.is_multiple_of(unit) && (1..=CHUNK_BYTES).contains(&piece));
        }
    }
}
