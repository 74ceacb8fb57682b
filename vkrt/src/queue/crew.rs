//! Threads that share large copies, since one thread's `memcpy` is several times slower than the bus.

use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::OnceLock;

/// Enough to fill a PCIe 5 bus.
const MOST_THREADS: usize = 16;
/// A shorter copy is over before other threads have woken.
const SHARED_BYTES: usize = 3 << 19;
const PART_BYTES: usize = 128 << 10;

/// What a copy goes to, which decides whether it bypasses the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    /// A few chunks that are filled many times over, and had better stay in the cache.
    Ring,
    /// Ordinary memory, from which a long copy would only push all else out of the cache.
    Cached,
    /// `memcpy` is slow into this.
    Uncached,
}

/// Its threads start at the first large copy, sleep between copies and end with it.
#[derive(Default)]
pub(super) struct Crew(OnceLock<Option<ThreadPool>>);

fn start() -> Option<ThreadPool> {
    let others = std::thread::available_parallelism().ok()?.get().min(MOST_THREADS) - 1;
    (others > 0).then(|| {
        ThreadPoolBuilder::new().num_threads(others).thread_name(|_| "vkrt copy".into()).build().ok()
    })?
}

impl Crew {
    /// This thread calls `meanwhile`, then joins in.
    #[inline]
    pub fn copy<T>(
        &self,
        to: &mut [u8],
        from: &[u8],
        destination: Destination,
        meanwhile: impl FnOnce() -> T,
    ) -> T {
        // A rayon worker would run its other jobs while it waits here, and they may want a lock that it holds.
        let shared = from.len() >= SHARED_BYTES && rayon_core::current_thread_index().is_none();
        if let Some(pool) = shared.then(|| self.0.get_or_init(start).as_ref()).flatten() {
            return share(pool, to, from, destination != Destination::Ring, meanwhile);
        }
        let result = meanwhile();
        copy_bytes(to, from, destination == Destination::Uncached && from.len() >= 32 << 10);
        result
    }
}

fn share<T>(
    pool: &ThreadPool,
    to: &mut [u8],
    from: &[u8],
    streaming: bool,
    meanwhile: impl FnOnce() -> T,
) -> T {
    let parts = Mutex::new(to.chunks_mut(PART_BYTES).zip(from.chunks(PART_BYTES)));
    let work =
        || std::iter::from_fn(|| parts.lock().next()).for_each(|(to, from)| copy_bytes(to, from, streaming));
    pool.in_place_scope(|scope| {
        (0..pool.current_num_threads()).for_each(|_| scope.spawn(|_| work()));
        let result = meanwhile();
        work();
        result
    })
}

/// Copies `from` to `to`. `streaming` bypasses the cache, which saves
/// reading each line before it is overwritten.
fn copy_bytes(to: &mut [u8], from: &[u8], streaming: bool) {
    #[cfg(target_arch = "x86_64")]
    if streaming {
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
    _ = streaming;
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
}
