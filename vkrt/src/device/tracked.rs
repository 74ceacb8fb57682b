//! What is known about the use of a resource, by the GPU and by mappings.

use super::Device;
use crate::error::{Error, Result};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32, AtomicU64};

/// Small numbers for live resources, reused so that tables indexed by them stay small.
#[derive(Default)]
pub(super) struct IdPool(Mutex<(u32, Vec<u32>)>);

/// A Vulkan object that commands use, shared by its handles and by the work that uses it.
pub(crate) struct Tracked<T: ?Sized> {
    pub usage: Usage,
    object: T,
}

/// Serials count submissions. They, host writes and new mappings change only under the queue's lock.
pub(crate) struct Usage {
    pub id: u32,
    pub device: Arc<Device>,
    last_use: AtomicU64,
    last_write: AtomicU64,
    /// The number of read-only mappings, or [`MAPPED_MUTABLY`], or [`IN_SWAPCHAIN`].
    mappings: AtomicIsize,
    /// Counts the host's own writes through mapped memory, which leave no serial behind.
    host_writes: AtomicU64,
    /// Whether the queue has put off a write to it.
    pub has_deferred_write: AtomicBool,
    /// How many command buffers, submitted or not, use it.
    pub holders: AtomicU32,
    /// Whether its raw handle was given out, so that it may change without our knowing.
    pub exposed: AtomicBool,
}

const MAPPED_MUTABLY: isize = -1;
const IN_SWAPCHAIN: isize = -2;

impl<T> Tracked<T> {
    pub fn new(device: &Arc<Device>, object: T) -> Arc<Self> {
        let (count, free) = &mut *device.ids.0.lock();
        let id = free.pop().unwrap_or_else(|| std::mem::replace(count, *count + 1));
        let usage = Usage {
            id,
            device: device.clone(),
            last_use: AtomicU64::new(0),
            last_write: AtomicU64::new(0),
            mappings: AtomicIsize::new(0),
            host_writes: AtomicU64::new(0),
            has_deferred_write: AtomicBool::new(false),
            holders: AtomicU32::new(0),
            exposed: AtomicBool::new(false),
        };
        Arc::new(Self { usage, object })
    }
}

impl<T: ?Sized> std::ops::Deref for Tracked<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.object
    }
}

impl Usage {
    #[inline]
    pub fn stamp(&self, serial: u64, write: bool) {
        self.last_use.store(serial, Relaxed);
        if write {
            self.last_write.store(serial, Relaxed);
        }
    }

    #[inline]
    pub fn host_writes(&self) -> u64 {
        self.host_writes.load(Relaxed)
    }

    #[inline]
    pub fn count_host_write(&self) {
        self.host_writes.store(self.host_writes() + 1, Relaxed);
    }

    /// The submission that must finish before the host may read, or write.
    #[inline]
    pub fn blocker(&self, write: bool) -> u64 {
        if write { &self.last_use } else { &self.last_write }.load(Relaxed)
    }

    /// Fails if a mapping excludes a read, or a write.
    #[inline]
    pub fn check_unmapped(&self, write: bool) -> Result<()> {
        match self.mappings.load(Acquire) {
            0 => Ok(()),
            1.. if !write => Ok(()),
            IN_SWAPCHAIN => Err(Error::OutsideFrame),
            _ => Err(Error::Mapped),
        }
    }

    /// From now on, only a submit that presents this image may use it.
    pub fn reserve_for_presents(&self) {
        self.mappings.store(IN_SWAPCHAIN, Release);
    }

    pub fn begin_mapping(&self, write: bool) -> Result<()> {
        self.check_unmapped(write)?;
        if write {
            self.count_host_write();
        }
        self.mappings.fetch_add(if write { MAPPED_MUTABLY } else { 1 }, Acquire);
        Ok(())
    }

    pub fn end_mapping(&self, write: bool) {
        self.mappings.fetch_sub(if write { MAPPED_MUTABLY } else { 1 }, Release);
    }
}

impl Drop for Usage {
    fn drop(&mut self) {
        self.device.ids.0.lock().1.push(self.id);
    }
}
