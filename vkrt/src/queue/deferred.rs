//! Small writes to idle, uncached memory, put off and then made together.
//!
//! An atomic instruction waits until such writes have left the processor, which takes 200 ns or so, and
//! every lock has one. Together they wait once. They are made before the host or the GPU can look.

use super::SharedBuffer;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

/// Past this, the write itself takes longer than the wait.
pub(crate) const LARGEST_DEFERRED_BYTES: usize = 2 << 10;
const MOST_WRITES: usize = 2048;
const MOST_DATA_BYTES: usize = 128 << 10;
/// Bounds the memory of dropped buffers that waits for the writes.
const MOST_HELD_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub(super) struct DeferredWrites {
    targets: Vec<Target>,
    data: Vec<u8>,
    buffers: Vec<SharedBuffer>,
    held_bytes: u64,
}

/// What to write.
#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Bytes(&'a [u8]),
    Zeros(usize),
}

impl Content<'_> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Zeros(len) => len,
        }
    }
}

struct Target {
    bytes: NonNull<[u8]>,
    zeros: bool,
}

// SAFETY: mapped memory belongs to no thread.
unsafe impl Send for Target {}

impl DeferredWrites {
    /// # Safety
    /// `buffer` is mapped. Neither the host nor the GPU uses it from now until [`make`](Self::make).
    #[inline(always)]
    pub unsafe fn add(&mut self, buffer: &SharedBuffer, offset_bytes: u64, content: Content<'_>) {
        if self.targets.len() >= MOST_WRITES || self.data.len() >= MOST_DATA_BYTES {
            self.make();
        }
        if !buffer.usage.has_deferred_write.load(Relaxed) {
            if self.held_bytes > MOST_HELD_BYTES {
                self.make();
            }
            buffer.usage.has_deferred_write.store(true, Relaxed);
            self.held_bytes += buffer.size_bytes;
            self.buffers.push(buffer.clone());
        }
        let bytes = buffer.host_bytes(offset_bytes, content.len());
        self.targets.push(Target { bytes, zeros: matches!(content, Content::Zeros(_)) });
        if let Content::Bytes(data) = content {
            self.data.extend_from_slice(data);
        }
    }

    #[inline]
    pub fn make(&mut self) {
        if !self.targets.is_empty() {
            self.make_all();
        }
    }

    fn make_all(&mut self) {
        let mut rest = &self.data[..];
        for Target { mut bytes, zeros } in self.targets.drain(..) {
            // SAFETY: the buffer is held, and nothing else uses it, as `add` was promised.
            let target = unsafe { bytes.as_mut() };
            match zeros {
                true => target.fill(0),
                false => {
                    target.copy_from_slice(rest.split_off(..target.len()).expect("each write has its data"))
                }
            }
        }
        self.data.clear();
        self.held_bytes = 0;
        self.buffers.drain(..).for_each(|buffer| buffer.usage.has_deferred_write.store(false, Relaxed));
    }
}
