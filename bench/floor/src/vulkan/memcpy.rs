//! Copies on the host, which limit a large transfer before the bus does.

use rayon::prelude::*;

/// What one thread copies at a time.
const SHARE: usize = 256 << 10;
/// Below this, waking threads costs more than they save.
const THREADED: usize = 2 << 20;

/// On all cores and past the cache, if it is large enough to gain from that.
pub fn copy(to: &mut [u8], from: &[u8]) {
    if from.len() < THREADED {
        return to.copy_from_slice(from);
    }
    to.par_chunks_mut(SHARE).zip(from.par_chunks(SHARE)).for_each(|(to, from)| copy_past_cache(to, from));
}

/// Returns once the bytes have left the processor's write-combining buffers.
pub fn copy_to_device(to: &mut [u8], from: &[u8]) {
    copy(to, from);
    std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
}

fn copy_past_cache(to: &mut [u8], from: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the processor has AVX.
        return unsafe { stream(to, from) };
    }
    to.copy_from_slice(from);
}

/// Non-temporal stores, four pages at a time, which libc uses only for far larger blocks.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn stream(to: &mut [u8], from: &[u8]) {
    use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

    const PAGE: usize = 4096 / size_of::<__m256i>();
    #[repr(align(64))]
    struct FourPages([__m256i; 4 * PAGE]);

    assert_eq!(to.len(), from.len());
    let (head, blocks, tail) = to.align_to_mut::<FourPages>();
    for (block, source) in blocks.iter_mut().zip(from[head.len()..].chunks(size_of::<FourPages>())) {
        let source = source.as_ptr().cast::<__m256i>();
        // Two vectors make a cache line. The pages take turns, which keeps four streams in flight.
        for line in (0..2 * PAGE).map(|turn| turn % 4 * PAGE + turn / 4 * 2) {
            for at in [line, line + 1] {
                _mm256_stream_si256(&mut block.0[at], _mm256_loadu_si256(source.add(at)));
            }
        }
    }
    _mm_sfence();
    head.copy_from_slice(&from[..head.len()]);
    tail.copy_from_slice(&from[from.len() - tail.len()..]);
}
