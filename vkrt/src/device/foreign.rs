//! A device that somebody else opened.

use super::{Device, DeviceInfo, Instance, Requirements};
use crate::error::{Error, Rejection, Result};
use ash::vk;
use std::ffi::CStr;
use std::sync::Arc;

/// A device that you opened with ash, for [`Gpu::from_raw`](crate::Gpu::from_raw).
#[derive(Clone, Copy)]
pub struct ForeignDevice<'a> {
    /// The loader.
    pub entry: &'a ash::Entry,
    /// The instance.
    pub instance: &'a ash::Instance,
    /// The `apiVersion` that the instance was created with.
    pub api_version: u32,
    /// The extensions that the instance was created with. Only presenting needs any.
    pub instance_extensions: &'a [&'a CStr],
    /// The physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The logical device.
    pub device: &'a ash::Device,
    /// What `device` was created from. vkrt uses only the features and extensions that this enables.
    pub create_info: &'a vk::DeviceCreateInfo<'a>,
    /// The family of the queue to submit to. It must compute, and to draw it must have graphics too.
    pub queue_family: u32,
    /// That queue's place in its family.
    pub queue_index: u32,
}

/// # Safety
/// Unless `len` is zero, `first` points to that many items that live for `'a`.
pub(super) unsafe fn items<'a, T>(first: *const T, len: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, len as usize) } }
}

impl ForeignDevice<'_> {
    /// # Safety
    /// As [`Gpu::from_raw`](crate::Gpu::from_raw).
    pub(crate) unsafe fn adopt(&self, owner: Box<dyn Send + Sync>) -> Result<Arc<Device>> {
        let instance = Instance::foreign(self, owner);
        let devices = DeviceInfo::list(&instance, &Requirements::default())?;
        let mut info = (devices.into_iter().find(|info| info.raw == self.physical_device))
            .ok_or_else(|| Error::invalid("`physical_device`", "it must be one of the instance's"))?;
        if !info.lacks.is_empty() {
            return Err(Error::NoDevice {
                rejected: vec![Rejection { device: info.to_string(), lacks: info.lacks }],
            });
        }

        let create = self.create_info;
        // SAFETY: a device was created from it, so it is valid.
        let queues = unsafe { items(create.p_queue_create_infos, create.queue_create_info_count) };
        let created = queues.iter().any(|it| {
            it.queue_family_index == self.queue_family
                && self.queue_index < it.queue_count
                && it.flags.is_empty()
        });
        let family = info.queue_families.get(self.queue_family as usize);
        if !(created && family.is_some_and(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))) {
            let what = format!("queue {} of family {}", self.queue_index, self.queue_family);
            return Err(Error::invalid(what, "it must be a compute queue that the device was created with"));
        }
        (info.queue_family, info.present_family) = (self.queue_family, self.queue_family);

        // SAFETY: as above.
        unsafe { info.features.narrow_to(create, info.api_version) };
        info.extra = info.query_extra(&instance);
        // Elsewhere these limits stand for their features, which vkrt enables wherever it can.
        if !info.has("multiDrawIndirect") {
            info.limits.max_draw_indirect_count = 1;
        }
        Device::over(self.device.clone(), instance, info, self.queue_index)
    }
}

impl std::fmt::Debug for ForeignDevice<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ForeignDevice").field("device", &self.device.handle()).finish_non_exhaustive()
    }
}
