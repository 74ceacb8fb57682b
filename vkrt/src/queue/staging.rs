//! Moves bytes between the host's slices and memory that it cannot map.
//!
//! A large transfer is cut into pieces, which go round a *lane* of chunks, so that the host fills or
//! drains one while the GPU copies another.

use super::crew::{Crew, Destination};
use super::{Encoder, Flush, Gpu, Region, SharedBuffer};
use crate::device::{Memory, RawBuffer};
use crate::error::Result;
use ash::vk;
use parking_lot::{Mutex, MutexGuard};
use std::ops::Range;

const CHUNKS: usize = 4;
const LARGEST_PIECE_BYTES: usize = 8 << 20;
/// Below this, a piece takes less time to copy than to submit.
const SMALLEST_PIECE_BYTES: usize = 512 << 10;
/// An upload this long goes round a lane often enough to gain from keeping its chunks in the cache.
const RING_CACHED_BYTES: usize = 128 << 20;
/// How many threads can transfer at once. Lanes take 96 MiB at most.
const LANES: usize = 3;
/// A write up to this long travels in the batch's own memory.
const SMALL_WRITE_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct Staging {
    lanes: [Mutex<Lane>; LANES],
    crew: Crew,
}

#[derive(Default)]
struct Lane {
    /// The one to use next comes first.
    chunks: [Option<SharedBuffer>; CHUNKS],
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
pub(crate) trait CopyPiece: Fn(&mut Encoder, Piece) -> Result<()> {}
impl<F: Fn(&mut Encoder, Piece) -> Result<()>> CopyPiece for F {}

impl Lane {
    /// The chunk that was used longest ago, once the GPU has finished with it.
    fn next_chunk(&mut self, gpu: &Gpu, len: usize) -> Result<SharedBuffer> {
        if let Some(chunk) = &self.chunks[0] {
            gpu.timeline().wait(chunk.usage.blocker(true))?;
        }
        let chunk = match self.chunks[0].take().filter(|chunk| chunk.size_bytes >= len as u64) {
            Some(chunk) => chunk,
            None => {
                gpu.allocating(|| RawBuffer::staging(gpu.device(), len.next_power_of_two(), Memory::Host))?
            }
        };
        self.chunks[0] = Some(chunk.clone());
        self.chunks.rotate_left(1);
        Ok(chunk)
    }
}

impl Gpu {
    pub(crate) const SMALL_READ_BYTES: usize = super::mirror::SMALL_READ_BYTES;

    /// Copies between two slices of the same length, on several threads if they are long.
    #[inline]
    pub(crate) fn copy_host(&self, to: &mut [u8], from: &[u8], to_cached: bool) {
        let destination = if to_cached { Destination::Cached } else { Destination::Uncached };
        self.staging().crew.copy(to, from, destination, || ());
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
        let (mut lane, piece_bytes) = (self.lane(), piece_bytes(data.len(), unit_bytes));
        let send = |filled: Option<(SharedBuffer, usize, usize)>| match filled {
            Some((chunk, start, len)) => self.copy_piece(&chunk, start, len, false, &copy).map(drop),
            None => Ok(()),
        };
        let mut filled = None;
        for (index, part) in data.chunks(piece_bytes).enumerate() {
            let chunk = lane.next_chunk(self, piece_bytes)?;
            // SAFETY: the lane is ours, and the GPU has finished with the chunk.
            let room = unsafe { chunk.host_bytes(0, part.len()).as_mut() };
            let destination = match chunk.cached() {
                true if data.len() >= RING_CACHED_BYTES => Destination::Ring,
                true => Destination::Cached,
                false => Destination::Uncached,
            };
            self.staging().crew.copy(room, part, destination, || send(filled.take()))?;
            filled = Some((chunk, index * piece_bytes, part.len()));
        }
        send(filled)
    }

    /// Fills `out` from the device in pieces that are multiples of `unit_bytes`.
    pub(crate) fn download(&self, out: &mut [u8], unit_bytes: usize, copy: impl CopyPiece) -> Result<()> {
        let (mut lane, piece_bytes) = (self.lane(), piece_bytes(out.len(), unit_bytes));
        let mut parts = out.chunks_mut(piece_bytes).enumerate().peekable();
        let mut fetched: [Option<(SharedBuffer, u64, &mut [u8])>; CHUNKS] = Default::default();
        // Each turn drains the chunk that was fetched longest ago, and fetches into it again.
        while parts.peek().is_some() || fetched.iter().any(Option::is_some) {
            if let Some((chunk, serial, part)) = fetched[0].take() {
                self.timeline().wait(serial)?;
                // SAFETY: the lane is ours, and the GPU has finished with the chunk.
                self.copy_host(part, unsafe { chunk.host_bytes(0, part.len()).as_ref() }, true);
            }
            if let Some((index, part)) = parts.next() {
                let chunk = lane.next_chunk(self, piece_bytes)?;
                let serial = self.copy_piece(&chunk, index * piece_bytes, part.len(), true, &copy)?;
                fetched[0] = Some((chunk, serial, part));
            }
            fetched.rotate_left(1);
        }
        Ok(())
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

fn piece_bytes(total_bytes: usize, unit_bytes: usize) -> usize {
    let even = (total_bytes / CHUNKS).next_multiple_of(4096).clamp(SMALLEST_PIECE_BYTES, LARGEST_PIECE_BYTES);
    even.next_multiple_of(unit_bytes).min(LARGEST_PIECE_BYTES / unit_bytes * unit_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_whole_units_and_fit_a_chunk() {
        for (total, unit) in [(1, 1), (300_000, 12), (1 << 30, 1), (1 << 30, 32_768 * 16), (9_999_999, 3333)]
        {
            let piece = piece_bytes(total, unit);
            assert!(piece.is_multiple_of(unit) && (1..=LARGEST_PIECE_BYTES).contains(&piece));
        }
    }
}
