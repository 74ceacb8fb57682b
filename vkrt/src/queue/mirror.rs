//! Host copies of the small ranges that were read last.
//!
//! A program that runs a kernel and reads its result, over and over, would pay for two submits each
//! time. So a batch that writes a mirrored range ends by copying it, and the read only has to wait.

use super::{Encoder, SharedBuffer};
use crate::device::{Device, Memory, RawBuffer, Tracked};
use crate::error::Result;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// The longest read that is mirrored.
pub(super) const SMALL_READ_BYTES: usize = 16 << 10;
/// Mirrors hold whole pages, which cost no more to fetch and serve the neighbours' reads.
const PAGE_BYTES: u64 = 4 << 10;
const MIRRORS: usize = 4;

pub(super) struct Mirror {
    source: Weak<Tracked<RawBuffer>>,
    range: Range<u64>,
    host: SharedBuffer,
    /// The batch that made the copy; 0 when there is no copy.
    pub serial: u64,
    /// The source's count of the host's writes at that time.
    host_writes: u64,
    /// Whether the copy was read. One that was not is not worth making again.
    read: bool,
}

/// The least recently read comes first.
#[derive(Default)]
pub(super) struct Mirrors(Vec<Mirror>);

impl Mirror {
    fn covers(&self, source: &SharedBuffer, range: &Range<u64>) -> bool {
        self.source.as_ptr() == Arc::as_ptr(source)
            && self.range.start <= range.start
            && range.end <= self.range.end
    }

    /// Whether the copy comes after the submission `written`.
    pub fn is_current(&self, written: u64) -> bool {
        self.serial >= written.max(1)
    }

    pub fn refresh(&mut self, source: &SharedBuffer, batch: &mut Encoder) -> Result<()> {
        self.host_writes = source.usage.host_writes();
        batch.copy_buffer((source, self.range.start), (&self.host, 0), self.range.end - self.range.start)
    }

    /// # Safety
    /// No copy into the mirror is pending.
    pub unsafe fn read(&self, offset_bytes: u64, out: &mut [u8]) {
        // SAFETY: the caller's promise.
        out.copy_from_slice(unsafe {
            self.host.host_bytes(offset_bytes - self.range.start, out.len()).as_ref()
        });
    }
}

impl Mirrors {
    pub fn watches(&self, source: &SharedBuffer, range: &Range<u64>) -> bool {
        self.0.iter().any(|mirror| mirror.covers(source, range))
    }

    /// Takes the mirror of `range` out of the list, or makes an empty one.
    pub fn take(&mut self, device: &Arc<Device>, source: &SharedBuffer, range: Range<u64>) -> Result<Mirror> {
        if let Some(found) = self.0.iter().position(|mirror| mirror.covers(source, &range)) {
            let mut mirror = self.0.remove(found);
            if mirror.host_writes != source.usage.host_writes() || source.usage.exposed.load(Relaxed) {
                mirror.serial = 0;
            }
            return Ok(mirror);
        }
        let host = match self.0.len() {
            MIRRORS.. => self.0.remove(0).host,
            _ => RawBuffer::staging(device, SMALL_READ_BYTES + 2 * PAGE_BYTES as usize, Memory::Host)?,
        };
        let range = range.start / PAGE_BYTES * PAGE_BYTES
            ..range.end.next_multiple_of(PAGE_BYTES).min(source.size_bytes);
        Ok(Mirror { source: Arc::downgrade(source), range, host, serial: 0, host_writes: 0, read: false })
    }

    pub fn put_back(&mut self, mirror: Mirror) {
        if self.0.len() >= MIRRORS {
            self.0.remove(0);
        }
        self.0.push(Mirror { read: true, ..mirror });
    }

    /// Ends `batch`, whose serial this is, with copies of the mirrored ranges that it writes.
    pub fn refresh_written(&mut self, batch: &mut Encoder, serial: u64) {
        for mirror in &mut self.0 {
            let Some(source) = mirror.source.upgrade() else { continue };
            if source.usage.blocker(false) == serial || batch.hazards.wild {
                let refreshed = std::mem::take(&mut mirror.read) && mirror.refresh(&source, batch).is_ok();
                mirror.serial = if refreshed { serial } else { 0 };
            }
        }
    }
}
