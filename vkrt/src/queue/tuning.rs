//! The switches that a program turns on to start faster, or to see where its time goes.

use super::{Gpu, KernelTiming};
use crate::error::{Error, Result};
use crate::program::DiskCache;
use std::path::Path;

impl Gpu {
    /// Keeps the pipelines that are made from now on in `folder`, and reuses those of earlier runs.
    ///
    /// There is one file for each model of device. It is replaced in one step when this `Gpu` closes, so
    /// programs may share it. One that is damaged or from another driver is ignored.
    ///
    /// # Errors
    /// If the folder cannot be made, or this `Gpu` has a cache already.
    pub fn cache_pipelines(&self, folder: impl AsRef<Path>) -> Result<()> {
        let (cell, taken) =
            (&self.store().disk_cache, || Error::invalid("the pipeline cache", "a `Gpu` has only one"));
        if cell.get().is_some() {
            return Err(taken());
        }
        cell.set(DiskCache::open(self.device(), folder.as_ref())?).map_err(|_| taken())
    }

    /// Writes the [pipeline cache](Self::cache_pipelines) now, for a program that may end without
    /// dropping its `Gpu`. It does nothing if there is no cache, or nothing new in it.
    ///
    /// # Errors
    /// If the file cannot be written, or would be larger than 256 MiB.
    pub fn save_pipelines(&self) -> Result<()> {
        self.store().disk_cache.get().map_or(Ok(()), DiskCache::save)
    }

    /// Starts or stops timing each dispatch, for [`take_timings`](Self::take_timings). It applies to
    /// [`run`](Self::run), and to [`Commands`](crate::Commands) that are begun afterwards.
    ///
    /// A timed dispatch overlaps no other command, so the whole may be slower.
    ///
    /// # Errors
    /// If the device has no clock on its queue, and as [`flush`](Self::flush).
    pub fn set_kernel_timing(&self, on: bool) -> Result<()> {
        if on {
            self.info().require_clock("timing kernels")?;
        }
        self.timeline().set_timed(on)
    }

    /// Waits for all work so far, and gives each kernel's GPU time since the last call, the costliest first.
    ///
    /// # Errors
    /// As [`wait`](Self::wait).
    pub fn take_timings(&self) -> Result<Vec<KernelTiming>> {
        self.wait()?;
        Ok(self.timeline().lock()?.state.timings.take())
    }
}
