//! The logical device.

use super::blocks::Blocks;
use super::heaps::Heaps;
use super::instance::one_at_a_time;
use super::tracked::IdPool;
use super::{DeviceInfo, Instance};
use crate::error::{Error, Result};
use ash::{ext, khr, prelude::VkResult, vk};
use parking_lot::Mutex;
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// What every Vulkan object holds on to. It knows nothing of the queue, so work in flight can hold it too.
pub(crate) struct Device {
    /// Declared before `raw`, so that its blocks are freed before the device is destroyed.
    pub(super) heaps: Mutex<Heaps>,
    pub raw: RawDevice,
    pub info: DeviceInfo,
    pub queue_index: u32,
    pub push_descriptors: Option<khr::push_descriptor::Device>,
    pub null_descriptors: bool,
    /// `vkGetBufferDeviceAddress`, from the core or from its extension.
    pub buffer_address: Option<vk::PFN_vkGetBufferDeviceAddress>,
    /// The longest descriptor array that takes at most half of any limit.
    pub roomy_array_len: u32,
    pub live_samplers: AtomicU32,
    pub(super) ids: IdPool,
    labels: Option<ext::debug_utils::Device>,
    lost: AtomicBool,
}

pub(crate) struct RawDevice {
    functions: ash::Device,
    pub instance: Arc<Instance>,
}

impl std::ops::Deref for RawDevice {
    type Target = ash::Device;

    #[inline]
    fn deref(&self) -> &ash::Device {
        &self.functions
    }
}

impl Drop for RawDevice {
    fn drop(&mut self) {
        if self.instance.owner.is_none() {
            // SAFETY: every child object holds the `Device` alive, and the queue waited for its work.
            one_at_a_time(|| unsafe { self.functions.destroy_device(None) });
        }
    }
}

impl Device {
    pub fn open(instance: Arc<Instance>, info: DeviceInfo) -> Result<Arc<Self>> {
        let queues = [info.queue_family, info.present_family].map(|family| {
            vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])
        });
        let queues = &queues[..if info.present_family == info.queue_family { 1 } else { 2 }];
        let extensions: Vec<_> = info.features.extensions.iter().map(|name| name.as_ptr()).collect();
        let create =
            vk::DeviceCreateInfo::default().queue_create_infos(queues).enabled_extension_names(&extensions);
        let functions = info.features.enable(|p_next| {
            let create = vk::DeviceCreateInfo { p_next, ..create };
            // SAFETY: the device offers each feature and extension, and the chain outlives the call.
            one_at_a_time(|| unsafe { instance.raw.create_device(info.raw, &create, None) })
        });
        Self::over(functions.map_err(|e| Error::vulkan("vkCreateDevice", e))?, instance, info, 0)
    }

    /// `info` is true of the device, which has a queue at `queue_index` of its family.
    pub(super) fn over(
        functions: ash::Device,
        instance: Arc<Instance>,
        info: DeviceInfo,
        queue_index: u32,
    ) -> Result<Arc<Self>> {
        let raw = RawDevice { functions, instance };
        let instance = &raw.instance;
        let buffer_address = info.has("bufferDeviceAddress").then(|| match info.api_version {
            vk::API_VERSION_1_2.. => raw.fp_v1_2().get_buffer_device_address,
            _ => {
                khr::buffer_device_address::Device::new(&instance.raw, &raw)
                    .fp()
                    .get_buffer_device_address_khr
            }
        });
        let limits = &info.limits;
        let per_stage = [
            limits.max_per_stage_descriptor_samplers,
            limits.max_per_stage_descriptor_sampled_images,
            limits.max_per_stage_descriptor_storage_images,
            limits.max_per_stage_descriptor_storage_buffers,
            limits.max_per_stage_descriptor_uniform_buffers,
        ];
        Ok(Arc::new(Self {
            heaps: Heaps::new(&raw, Blocks::new(&instance.raw, &raw, &info, buffer_address.is_some())?)
                .into(),
            push_descriptors: info
                .has("VK_KHR_push_descriptor")
                .then(|| khr::push_descriptor::Device::new(&instance.raw, &raw)),
            null_descriptors: info.has("nullDescriptor"),
            buffer_address,
            roomy_array_len: per_stage.into_iter().min().unwrap_or(0) / 2,
            live_samplers: AtomicU32::new(0),
            ids: IdPool::default(),
            labels: instance.validates().then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            lost: AtomicBool::new(false),
            queue_index,
            raw,
            info,
        }))
    }

    pub fn instance(&self) -> &ash::Instance {
        &self.raw.instance.raw
    }

    /// Turns the result of `call` into ours, and remembers a lost device.
    #[inline]
    pub fn check<T>(&self, call: &'static str, result: VkResult<T>) -> Result<T> {
        result.map_err(|result| {
            self.lost.fetch_or(result == vk::Result::ERROR_DEVICE_LOST, Relaxed);
            Error::vulkan(call, result)
        })
    }

    #[inline]
    pub fn check_alive(&self) -> Result<()> {
        if self.lost.load(Relaxed) { Err(Error::DeviceLost) } else { Ok(()) }
    }

    pub fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: a query on this device's physical device.
        unsafe { self.instance().get_physical_device_format_properties(self.info.raw, format) }
    }

    /// Names an object in validation messages and debuggers. It costs nothing with validation off.
    pub fn label(&self, object: impl vk::Handle, name: impl FnOnce() -> String) {
        let Some(labels) = &self.labels else { return };
        let name = CString::new(name().replace('\0', " ")).unwrap_or_default();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: the caller owns the object. A name that fails to stick harms nothing.
        _ = one_at_a_time(|| unsafe { labels.set_debug_utils_object_name(&info) });
    }
}
