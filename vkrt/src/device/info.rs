//! A physical device's properties.

use super::features::{Features, drop_unusable};
use super::instance::{Instance, extension_names, find_name};
use super::select::Requirements;
use crate::error::{Error, Result};
use ash::{ext, khr, vk};
use std::fmt;

/// What sort of device it is, from the most to the least preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A GPU seen through a virtual machine.
    Virtual,
    /// None of the others.
    Other,
    /// A driver that runs on the CPU, such as lavapipe.
    Software,
}

/// A device's properties, from [`Gpu::info`](crate::Gpu::info) or [`Gpu::devices`](crate::Gpu::devices).
#[derive(Clone)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place in the loader's list, which `VKRT_DEVICE` accepts.
    pub index: usize,
    /// The driver's name for it.
    pub name: String,
    /// What sort of device it is.
    pub kind: DeviceKind,
    /// The Vulkan version in use on it, packed as Vulkan packs versions; 1.3 at most.
    pub api_version: u32,
    /// The PCI vendor, or Khronos's number for one that has none.
    pub vendor_id: u32,
    /// The vendor's number for the model.
    pub device_id: u32,
    /// The driver's version, packed as its vendor likes.
    pub driver_version: u32,
    /// The size of its largest device-local heap.
    pub memory_bytes: u64,
    /// Its limits.
    pub limits: vk::PhysicalDeviceLimits,
    /// The invocations in a subgroup, unless a kernel requires another number.
    pub subgroup_size: u32,
    /// Its queue families.
    pub queue_families: Vec<vk::QueueFamilyProperties>,
    /// The family that work is submitted to.
    pub queue_family: u32,
    /// The family that presents: the same, unless it could not present to the window that the device
    /// was [chosen for](crate::GpuBuilder::build_for).
    pub present_family: u32,
    /// Every extension that it offers, enabled or not.
    pub extensions: Vec<String>,
    /// Why it cannot be chosen; empty when it can.
    pub lacks: Vec<String>,
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) features: Features,
    pub(crate) extra: ExtraLimits,
}

/// Properties that `VkPhysicalDeviceLimits` does not hold.
#[derive(Clone, Default)]
pub(crate) struct ExtraLimits {
    pub subgroups: vk::PhysicalDeviceSubgroupProperties<'static>,
    pub subgroup_sizes: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    pub push_descriptors: vk::PhysicalDevicePushDescriptorPropertiesKHR<'static>,
    pub allocations: vk::PhysicalDeviceMaintenance3Properties<'static>,
    pub buffers: vk::PhysicalDeviceMaintenance4Properties<'static>,
    pub portability: vk::PhysicalDevicePortabilitySubsetPropertiesKHR<'static>,
}

impl DeviceInfo {
    pub(crate) fn list(instance: &Instance, needs: &Requirements) -> Result<Vec<Self>> {
        // SAFETY: a query on a live instance.
        let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
            // The loader's answer when its drivers found no hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.map_err(|e| Error::vulkan("vkEnumeratePhysicalDevices", e))?,
        };
        devices.into_iter().enumerate().map(|(index, raw)| Self::query(instance, index, raw, needs)).collect()
    }

    fn query(
        instance: &Instance,
        index: usize,
        raw: vk::PhysicalDevice,
        needs: &Requirements,
    ) -> Result<Self> {
        // SAFETY: queries on a physical device of this instance.
        let (properties, memory, queue_families, offered) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_memory_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw),
            )
        };
        let offered = offered.map_err(|e| Error::vulkan("vkEnumerateDeviceExtensionProperties", e))?;
        let mut offered = extension_names(offered);
        const NVIDIA: u32 = 0x10de;
        instance.pins_drivers.fetch_or(properties.vendor_id == NVIDIA, std::sync::atomic::Ordering::Relaxed);
        let heaps = memory.memory_heaps_as_slice().iter();
        let local_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let family_with = |flags| queue_families.iter().position(|f| f.queue_flags.contains(flags));
        let family = family_with(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            .or_else(|| family_with(vk::QueueFlags::COMPUTE));
        let mut info = Self {
            index,
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into(),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::Virtual,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Other,
            },
            api_version: properties.api_version.min(instance.api_version),
            vendor_id: properties.vendor_id,
            device_id: properties.device_id,
            driver_version: properties.driver_version,
            memory_bytes: local_heaps.map(|heap| heap.size).max().unwrap_or(0),
            limits: properties.limits,
            subgroup_size: 0,
            queue_family: family.unwrap_or(0) as u32,
            present_family: family.unwrap_or(0) as u32,
            queue_families,
            extensions: offered.iter().map(|name| name.to_string_lossy().into()).collect(),
            lacks: Vec::new(),
            raw,
            features: Features::default(),
            extra: ExtraLimits::default(),
        };
        if family.is_none() {
            info.lacks.push("a compute queue".into());
        }
        if info.api_version < vk::API_VERSION_1_1 {
            info.lacks.push("Vulkan 1.1".into());
            return Ok(info);
        }

        // A device that offers the portability subset may not be opened without it.
        offered.retain(|name| {
            name.as_c_str() == khr::portability_subset::NAME
                || !needs.without.iter().any(|hidden| hidden.as_bytes() == name.to_bytes())
        });
        drop_unusable(&mut offered, instance);
        let asked: Vec<_> = needs.extensions.iter().filter_map(|name| find_name(&offered, name)).collect();
        info.features = Features::query(&instance.raw, raw, info.api_version, &offered, &asked);
        let absent = needs.extensions.iter().chain(&needs.features).filter(|name| !info.features.has(name));
        info.lacks.extend(absent.cloned());
        if needs.graphics && !info.can_draw() {
            info.lacks.push("a graphics queue".into());
        }
        info.extra = info.query_extra(instance);
        info.subgroup_size = info.extra.subgroups.subgroup_size;
        Ok(info)
    }

    pub(super) fn query_extra(&self, instance: &Instance) -> ExtraLimits {
        let mut extra = ExtraLimits::default();
        extra.buffers.max_buffer_size = u64::MAX;
        extra.portability.min_vertex_input_binding_stride_alignment = 1;
        let enabled = |name| self.features.extensions.iter().any(|e| e.as_c_str() == name);
        let mut chain = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut extra.subgroups)
            .push_next(&mut extra.allocations);
        if self.api_version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(&mut extra.buffers);
        }
        if self.api_version >= vk::API_VERSION_1_3 || enabled(ext::subgroup_size_control::NAME) {
            chain = chain.push_next(&mut extra.subgroup_sizes);
        }
        if enabled(khr::push_descriptor::NAME) {
            chain = chain.push_next(&mut extra.push_descriptors);
        }
        if enabled(khr::portability_subset::NAME) {
            chain = chain.push_next(&mut extra.portability);
        }
        // SAFETY: the chain holds only structs that this device knows. Their links are never followed again.
        unsafe { instance.raw.get_physical_device_properties2(self.raw, &mut chain) };
        extra
    }

    /// Whether a feature (`shaderFloat64`) or an extension (`VK_KHR_push_descriptor`) is enabled
    /// when this device is opened.
    pub fn has(&self, name: &str) -> bool {
        self.features.has(name)
    }

    /// The extensions that are enabled when this device is opened.
    pub fn enabled_extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions.iter().map(String::as_str).filter(|name| self.has(name))
    }

    /// Whether it can draw as well as compute.
    pub fn can_draw(&self) -> bool {
        let family = self.queue_families.get(self.queue_family as usize);
        family.is_some_and(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
    }

    pub(crate) fn require(&self, feature: &str, needed_by: &str) -> Result<()> {
        if self.has(feature) { Ok(()) } else { Err(Error::missing(feature, needed_by)) }
    }

    /// Requires something that only a portability-subset device such as MoltenVK can lack.
    pub(crate) fn require_portable(&self, feature: &str, needed_by: &str) -> Result<()> {
        if self.has("VK_KHR_portability_subset") { self.require(feature, needed_by) } else { Ok(()) }
    }

    pub(crate) fn require_graphics(&self, needed_by: &str) -> Result<()> {
        if self.can_draw() { Ok(()) } else { Err(Error::missing("a graphics queue", needed_by)) }
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "device {} ({})", self.index, self.name)
    }
}

impl fmt::Debug for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceInfo")
            .field("index", &self.index)
            .field("name", &self.name)
            .field("kind", &self.kind)
            .field("memory_bytes", &self.memory_bytes)
            .field("lacks", &self.lacks)
            .finish_non_exhaustive()
    }
}
