//! Moves bytes between the host's slices and memory that it cannot map.
//!
//! One thread's `memcpy` is several times slower than the bus, so a large transfer is cut into
//! pieces and shared among threads. Each thread has a *lane* of two chunks, and fills or drains one
//! while the GPU copies the other.

use super::{Encoder, Flush, Gpu, Region, SharedBuffer};
use crate::device::{Memory, RawBuffer};
use crate::error::Result;
use ash::vk;
use parking_lot::{Mutex, MutexGuard};
use std::ops::Range;

const CHUNK_BYTES: usize = 4 << 20;
/// With two chunks each, lanes take 96 MiB at most.
const LANES: usize = 12;
const MOST_THREADS: usize = 8;
/// A thread takes about as long to start as to copy a tenth of this.
const BYTES_PER_THREAD: usize = 2 << 20;
/// A write up to this long travels in the batch's own memory.
const SMALL_WRITE_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct Staging {
    lanes: [Mutex<Lane>; LANES],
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
        let (threads, piece_bytes) = plan(data.len(), unit_bytes);
        let pieces = Mutex::new(data.chunks(piece_bytes).enumerate());
        on_threads(threads, || {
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
        let (threads, piece_bytes) = plan(out.len(), unit_bytes);
        let pieces = Mutex::new(out.chunks_mut(piece_bytes).enumerate());
        on_threads(threads, || {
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

/// How many threads to use, and how long a piece is.
fn plan(total_bytes: usize, unit_bytes: usize) -> (usize, usize) {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let wanted = (total_bytes / BYTES_PER_THREAD).min(MOST_THREADS);
    let threads = if wanted > 1 { wanted.min(*CORES) } else { 1 };
    // Several pieces a thread, so that the host's copies overlap the GPU's.
    let piece_bytes =
        (total_bytes / (threads * 4)).next_multiple_of(4096).clamp(SMALL_WRITE_BYTES, CHUNK_BYTES);
    (threads, (piece_bytes / unit_bytes).max(1) * unit_bytes)
}

/// Runs `work` on this thread and on as many more as can be started.
fn on_threads(threads: usize, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    if threads == 1 {
        return work();
    }
    std::thread::scope(|scope| {
        let others: Vec<_> =
            (1..threads).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, &work)).collect();
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|p| std::panic::resume_unwind(p)));
        std::iter::once(work()).chain(joined).fold(Ok(()), Result::and)
    })
}

/// Copies `from` to `to`. A `large` transfer would only flush the cache, so it bypasses it, which
/// also saves reading each line before it is overwritten.
fn copy_bytes(to: &mut [u8], from: &[u8], large: bool) {
    #[cfg(target_arch = "x86_64")]
    if large {
        use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};
        const PAGE: usize = 4096 / size_of::<__m128i>();
        const LINE: usize = 64 / size_of::<__m128i>();
        #[repr(align(64))]
        struct Pages([__m128i; 4 * PAGE]);
        // SAFETY: any bytes are valid vectors.
        let (head, blocks, tail) = unsafe { to.align_to_mut::<Pages>() };
        let (from_head, from_rest) = from.split_at(head.len());
        let (from_blocks, from_tail) = from_rest.as_chunks::<{ size_of::<Pages>() }>();
        for (to, from) in blocks.iter_mut().zip(from_blocks) {
            // A line from each of four pages in turn keeps four prefetch streams going.
            for line in (0..PAGE).step_by(LINE) {
                for page in 0..4 {
                    for i in (0..LINE).map(|i| page * PAGE + line + i) {
                        // SAFETY: both blocks hold vector `i`; the fence below comes before any other access.
                        unsafe {
                            _mm_stream_si128(
                                &mut to.0[i],
                                from.as_ptr().cast::<__m128i>().add(i).read_unaligned(),
                            )
                        };
                    }
                }
            }
        }
        // SAFETY: every x86-64 processor has SSE.
        unsafe { _mm_sfence() };
        head.copy_from_slice(from_head);
        tail.copy_from_slice(from_tail);
        return;
    }
    _ = large;
    to.copy_from_slice(from);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaming_copies_any_length_at_any_alignment() {
        let from: Vec<u8> = (0..70_000u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
        for (skip_to, skip_from, len) in
            [(0, 0, 0), (1, 0, 63), (0, 3, 16_384), (7, 1, 16_447), (33, 64, 69_000)]
        {
            let mut to = vec![0; 70_000];
            copy_bytes(&mut to[skip_to..][..len], &from[skip_from..][..len], true);
            assert_eq!(to[skip_to..][..len], from[skip_from..][..len]);
            assert!(to[..skip_to].iter().chain(&to[skip_to + len..]).all(|&byte| byte == 0));
        }
    }

    #[test]
    fn pieces_are_whole_units_and_fit_a_chunk() {
        for (total, unit) in [(1, 1), (300_000, 12), (1 << 30, 1), (1 << 30, 32_768 * 16), (9_999_999, 3333)]
        {
            let (threads, piece) = plan(total, unit);
            assert!(threads >= 1 && piece.is_multiple_of(unit) && (1..=CHUNK_BYTES).contains(&piece));
        }
    }
}
