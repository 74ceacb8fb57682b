//! The handle that everything else is made from.

use super::GpuBuilder;
use super::staging::Staging;
use super::timeline::Timeline;
use crate::device::{Device, DeviceInfo, MemoryReport};
use crate::error::{Error, Result};
use crate::program::Store;
use ash::vk;
use std::sync::Arc;

/// An open device and its queue. Clones are cheap and share it, across threads too.
///
/// Everything takes effect in the order of its submit, or of its call for [`run`](Self::run),
/// writes and reads. The device closes when the last handle to it or to one of its resources is
/// dropped, after its work has finished.
///
/// ```no_run
/// let gpu = vkrt::Gpu::new()?;
/// println!("running on {}", gpu.info().name);
/// # Ok::<(), vkrt::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    /// First, so that dropping waits for work in flight before anything that it uses goes.
    timeline: Timeline,
    staging: Staging,
    store: Store,
    device: Arc<Device>,
}

/// The Vulkan objects behind a [`Gpu`], valid while it lives. Do not destroy them.
#[derive(Clone, Copy)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct RawGpu<'a> {
    pub entry: &'a ash::Entry,
    pub instance: &'a ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: &'a ash::Device,
}

impl Gpu {
    /// Opens the best device: a discrete GPU before an integrated one, and a software device only
    /// when there is no other. `VKRT_DEVICE` overrides the choice.
    ///
    /// # Errors
    /// [`Error::NoLoader`] without Vulkan, and [`Error::NoDevice`] if no device suits.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts choosing a device and its settings.
    pub fn builder() -> GpuBuilder {
        GpuBuilder::new()
    }

    /// Every device on this machine.
    ///
    /// # Errors
    /// [`Error::NoLoader`] without Vulkan.
    pub fn devices() -> Result<Vec<DeviceInfo>> {
        Self::builder().devices()
    }

    pub(crate) fn on(device: Arc<Device>) -> Self {
        Self(Arc::new(Shared {
            timeline: Timeline::new(&device),
            staging: Staging::default(),
            store: Store::default(),
            device,
        }))
    }

    /// The device's properties.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.device.info
    }

    /// How much memory this `Gpu` holds now.
    pub fn memory_report(&self) -> MemoryReport {
        self.0.device.memory_report()
    }

    /// Submits what [`run`](Self::run) and writes have batched, without waiting for it.
    ///
    /// # Errors
    /// If memory runs out, in which case the batch is kept for the next try, or the device is lost.
    pub fn flush(&self) -> Result<()> {
        self.timeline().flush().map(drop)
    }

    /// Waits for all work so far, and frees the dropped resources that it used.
    ///
    /// # Errors
    /// As [`flush`](Self::flush).
    pub fn wait(&self) -> Result<()> {
        self.timeline().wait(self.timeline().flush()?)
    }

    /// The Vulkan objects behind it.
    pub fn raw(&self) -> RawGpu<'_> {
        let device = &self.0.device;
        RawGpu {
            entry: &device.raw.instance.entry,
            instance: device.instance(),
            physical_device: device.info.raw,
            device: &device.raw,
        }
    }

    /// Submits the batch, then calls `submit` with the queue, which no other thread uses meanwhile.
    /// `submit` must not use this `Gpu`, and what it submits must finish before the `Gpu` is dropped.
    ///
    /// # Errors
    /// As [`flush`](Self::flush).
    pub fn with_raw_queue<T>(&self, submit: impl FnOnce(vk::Queue) -> T) -> Result<T> {
        self.timeline().with_queue(submit)
    }

    #[inline]
    pub(crate) fn device(&self) -> &Arc<Device> {
        &self.0.device
    }

    #[inline]
    pub(crate) fn timeline(&self) -> &Timeline {
        &self.0.timeline
    }

    #[inline]
    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(super) fn staging(&self) -> &Staging {
        &self.0.staging
    }

    /// Calls `create` again if memory ran out while finished work could still free some.
    pub(crate) fn allocating<T>(&self, create: impl Fn() -> Result<T>) -> Result<T> {
        self.0.device.check_alive()?;
        match create() {
            Err(Error::OutOfMemory { .. }) => self.wait().and_then(|()| create()),
            other => other,
        }
    }
}

/// Equal when they are clones of one another.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Gpu {}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(&self.info().name).finish()
    }
}

impl std::fmt::Debug for RawGpu<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RawGpu").field("device", &self.device.handle()).finish_non_exhaustive()
    }
}
