//! The hooks that make the device look like another.

use super::calls::hook;
use super::dispatch::{Hook, LOADER, Opaque, Target, opening};
use super::minimum;
use std::ffi::{CStr, c_char};
use vkrt::ash::prelude::VkResult;
use vkrt::ash::vk::{self, MemoryPropertyFlags as Memory, TaggedStructure};
use vkrt::ash::{khr, vk::Device, vk::PhysicalDevice};

/// How the device differs from the real one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disguise {
    /// The host cannot map device-local memory, and its cached memory is not coherent. New memory
    /// holds rubbish.
    pub discrete: bool,
    /// With `discrete`: as with a resizable BAR, the host can map device-local memory but not cache
    /// it, and its own memory is coherent.
    pub bar: bool,
    /// It has the limits that Vulkan 1.1 requires, no optional feature, and no extension but the swapchain.
    pub minimum: bool,
    /// The minor version of Vulkan that it stops at.
    pub minor_version: Option<u32>,
    /// No format has more than one sample.
    pub single_sampled: bool,
    /// No queue can draw.
    pub compute_only: bool,
    /// Like MoltenVK, it is listed only on request, must be opened with the portability subset, and
    /// here has none of that extension's features.
    pub portable: bool,
}

impl Disguise {
    pub fn discrete() -> Self {
        Self { discrete: true, ..Self::default() }
    }

    pub fn bar() -> Self {
        Self { bar: true, ..Self::discrete() }
    }

    pub fn minimum() -> Self {
        Self { minimum: true, minor_version: Some(1), ..Self::discrete() }
    }

    /// Reads `VKRT_TEST_DEVICE`.
    pub fn from_environment() -> Self {
        match std::env::var("VKRT_TEST_DEVICE").unwrap_or_default().as_str() {
            "" => Self::default(),
            "discrete" => Self::discrete(),
            "bar" => Self::bar(),
            "minimum" => Self::minimum(),
            other => panic!("VKRT_TEST_DEVICE is `{other}`, not `discrete`, `bar` or `minimum`"),
        }
    }

    /// Has `create` open the real device, without what only the disguise offers.
    pub(super) fn open<T>(
        self,
        info: &vk::DeviceCreateInfo<'_>,
        create: impl FnOnce(&vk::DeviceCreateInfo<'_>) -> VkResult<T>,
    ) -> VkResult<T> {
        if !self.portable {
            return create(info);
        }
        let count = info.enabled_extension_count as usize;
        let mut names =
            unsafe { std::slice::from_raw_parts(info.pp_enabled_extension_names, count) }.to_vec();
        names.retain(|&name| unsafe { CStr::from_ptr(name) } != khr::portability_subset::NAME);
        if names.len() == count {
            return Err(vk::Result::ERROR_VALIDATION_FAILED_EXT);
        }
        let mut info = info.enabled_extension_names(&names);
        unlink::<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'_>>((&raw mut info).cast());
        create(&info)
    }

    /// Those of a discrete device.
    fn memory_types(self) -> [vk::MemoryType; 3] {
        let (local, visible) = (Memory::DEVICE_LOCAL, Memory::HOST_VISIBLE);
        let (cached, coherent) = (visible | Memory::HOST_CACHED, visible | Memory::HOST_COHERENT);
        let types =
            if self.bar { [local, cached | coherent, local | coherent] } else { [local, cached, coherent] };
        types.map(|flags| vk::MemoryType {
            property_flags: flags,
            heap_index: (!flags.contains(local)).into(),
        })
    }

    fn version(self, real: u32) -> u32 {
        self.minor_version.map_or(real, |minor| vk::make_api_version(0, 1, minor, 0))
    }

    fn alter(self, properties: &mut vk::PhysicalDeviceProperties) {
        properties.api_version = self.version(properties.api_version);
        if self.minimum {
            minimum::lower_limits(&mut properties.limits);
        }
    }
}

pub(super) type Link = *mut vk::BaseOutStructure<'static>;

pub(super) fn chain(head: Link) -> impl Iterator<Item = Link> {
    std::iter::successors(Some(head), |&link| Some(unsafe { (*link).p_next }).filter(|next| !next.is_null()))
}

/// Takes the struct of type `T` out of a chain.
fn unlink<T: TaggedStructure>(head: Link) -> Option<*mut T> {
    let (before, found) = chain(head)
        .zip(chain(head).skip(1))
        .find(|&(_, link)| unsafe { (*link).s_type } == T::STRUCTURE_TYPE)?;
    unsafe { (*before).p_next = (*found).p_next };
    Some(found.cast())
}

/// Answers either call of an enumeration.
fn list<T: Copy>(items: VkResult<Vec<T>>, count: &mut u32, out: *mut T) -> vk::Result {
    items.map_or_else(std::convert::identity, |items| {
        if !out.is_null() {
            assert!(items.len() <= *count as usize);
            unsafe { out.copy_from(items.as_ptr(), items.len()) };
        }
        *count = items.len() as u32;
        vk::Result::SUCCESS
    })
}

/// The real type that stands behind each one that is shown, and whether the host can write it.
fn real_memory_types(target: &Target) -> [(u32, bool); 3] {
    let real = unsafe { target.instance.get_physical_device_memory_properties(target.physical_device) };
    target.shim.disguise.memory_types().map(|shown| {
        let mut types = real.memory_types_as_slice().iter().map(|real| real.property_flags).zip(0..);
        let (flags, index) = types.find(|(flags, _)| flags.contains(shown.property_flags)).unwrap();
        (index, flags.contains(Memory::HOST_COHERENT))
    })
}

fn show_memory_types(target: &Target, needs: *mut vk::MemoryRequirements) {
    if target.shim.disguise.discrete {
        let bits = unsafe { &mut (*needs).memory_type_bits };
        let types = real_memory_types(target).into_iter().zip(0..);
        *bits = types.map(|((real, _), shown)| (*bits >> real & 1) << shown).sum();
    }
}

pub const HOOKS: &[Hook] = &[
    ("vkEnumerateInstanceVersion", instance_version as _),
    ("vkEnumeratePhysicalDevices", physical_devices as _),
    ("vkEnumerateDeviceExtensionProperties", extensions as _),
    ("vkAllocateMemory", allocate_memory as _),
    hook!(vkFreeMemory(device: Device, memory: vk::DeviceMemory, allocator: Opaque), |target, real| {
        target.shim.state().blocks.remove(&memory);
        target.shim.count_objects("vkAllocateMemory", -1);
        real()
    }),
    hook!(
        vkMapMemory(device: Device, memory: vk::DeviceMemory, at: u64, len: u64, flags: u32, out: Opaque) -> vk::Result,
        |target, real| {
            let (disguise, kind) = (target.shim.disguise, target.shim.state().blocks[&memory].0 as usize);
            // vkrt never flushes, so it may map only coherent memory.
            if disguise.discrete && !disguise.memory_types()[kind].property_flags.contains(Memory::HOST_COHERENT) {
                return vk::Result::ERROR_MEMORY_MAP_FAILED;
            }
            target.shim.fault("vkMapMemory").unwrap_or_else(real)
        }
    ),
    hook!(vkGetBufferMemoryRequirements(device: Device, buffer: u64, out: *mut vk::MemoryRequirements), |target, real| {
        real();
        show_memory_types(&target, out);
    }),
    hook!(vkGetImageMemoryRequirements(device: Device, image: u64, out: *mut vk::MemoryRequirements), |target, real| {
        real();
        show_memory_types(&target, out);
    }),
    hook!(
        vkGetPhysicalDeviceMemoryProperties(device: PhysicalDevice, out: *mut vk::PhysicalDeviceMemoryProperties),
        |target, real| {
            real();
            if target.shim.disguise.discrete {
                let out = unsafe { &mut *out };
                (out.memory_type_count, out.memory_heap_count) = (3, 2);
                out.memory_types[..3].copy_from_slice(&target.shim.disguise.memory_types());
                out.memory_heaps[1] = vk::MemoryHeap::default().size(out.memory_heaps[0].size);
            }
        }
    ),
    hook!(
        vkGetPhysicalDeviceImageFormatProperties(
            device: PhysicalDevice, format: i32, kind: i32, tiling: i32, usage: u32, flags: u32,
            out: *mut vk::ImageFormatProperties
        ) -> vk::Result,
        |target, real| {
            let result = target.shim.fault("vkGetPhysicalDeviceImageFormatProperties").unwrap_or_else(real);
            if target.shim.disguise.single_sampled {
                unsafe { (*out).sample_counts = vk::SampleCountFlags::TYPE_1 };
            }
            result
        }
    ),
    hook!(vkGetPhysicalDeviceProperties(device: PhysicalDevice, out: *mut vk::PhysicalDeviceProperties), |target, real| {
        real();
        target.shim.disguise.alter(unsafe { &mut *out });
    }),
    hook!(vkGetPhysicalDeviceProperties2(device: PhysicalDevice, out: Link), |target, real| {
        let disguise = target.shim.disguise;
        if disguise.portable
            && let Some(subset) = unlink::<vk::PhysicalDevicePortabilitySubsetPropertiesKHR<'_>>(out)
        {
            unsafe { (*subset).min_vertex_input_binding_stride_alignment = 4 };
        }
        real();
        disguise.alter(unsafe { &mut (*out.cast::<vk::PhysicalDeviceProperties2<'_>>()).properties });
        if disguise.minimum {
            chain(out).for_each(minimum::lower);
        }
    }),
    hook!(vkGetPhysicalDeviceFeatures2(device: PhysicalDevice, out: Link), |target, real| {
        if target.shim.disguise.portable {
            unlink::<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'_>>(out);
        }
        real();
        if target.shim.disguise.minimum {
            chain(out).for_each(minimum::lower);
        }
    }),
    hook!(
        vkGetPhysicalDeviceQueueFamilyProperties(device: PhysicalDevice, count: *mut u32, out: *mut vk::QueueFamilyProperties),
        |target, real| {
            real();
            if target.shim.disguise.compute_only && !out.is_null() {
                let families = unsafe { std::slice::from_raw_parts_mut(out, *count as usize) };
                families.iter_mut().for_each(|family| family.queue_flags &= !vk::QueueFlags::GRAPHICS);
            }
        }
    ),
];

extern "system" fn instance_version(version: &mut u32) -> vk::Result {
    let shim = opening();
    let real = unsafe { LOADER.try_enumerate_instance_version() }.unwrap().unwrap();
    // A device of Vulkan 1.0 is usually found by a newer loader.
    *version = shim.disguise.version(real).max(vk::API_VERSION_1_1);
    shim.fault("vkEnumerateInstanceVersion").unwrap_or(vk::Result::SUCCESS)
}

extern "system" fn physical_devices(
    instance: vk::Instance,
    count: &mut u32,
    out: *mut PhysicalDevice,
) -> vk::Result {
    let target = Target::of(instance);
    let devices = || match target.shim.disguise.portable && !target.lists_portable_devices {
        true => Ok(Vec::new()),
        false => unsafe { target.instance.enumerate_physical_devices() },
    };
    list(target.shim.fault("vkEnumeratePhysicalDevices").map_or_else(devices, Err), count, out)
}

extern "system" fn extensions(
    device: PhysicalDevice,
    _layer: *const c_char,
    count: &mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    let Target { shim, instance, .. } = &*Target::of(device);
    let offered = || {
        let mut offered = unsafe { instance.enumerate_device_extension_properties(device) }?;
        offered.retain(|e| {
            !shim.disguise.minimum || e.extension_name_as_c_str().unwrap() == khr::swapchain::NAME
        });
        let subset =
            vk::ExtensionProperties::default().extension_name(khr::portability_subset::NAME).unwrap();
        offered.extend(shim.disguise.portable.then_some(subset));
        Ok(offered)
    };
    list(shim.fault("vkEnumerateDeviceExtensionProperties").map_or_else(offered, Err), count, out)
}

extern "system" fn allocate_memory(
    device: Device,
    info: &vk::MemoryAllocateInfo<'_>,
    _: Opaque,
    made: &mut vk::DeviceMemory,
) -> vk::Result {
    let target = Target::of(device);
    let (shim, size_bytes) = (&target.shim, info.allocation_size);
    if let Some(error) = shim.fault("vkAllocateMemory") {
        return error;
    }
    let total_bytes = shim.memory_bytes() + size_bytes;
    if shim.state().budget_bytes.is_some_and(|budget| total_bytes > budget) {
        return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    let (kind, soil) = match shim.disguise.discrete {
        true => real_memory_types(&target)[info.memory_type_index as usize],
        false => (info.memory_type_index, false),
    };
    let allocate: vk::PFN_vkAllocateMemory = unsafe { target.real("vkAllocateMemory") };
    let result = unsafe { allocate(device, &info.memory_type_index(kind), std::ptr::null(), made) };
    if result == vk::Result::SUCCESS {
        shim.state().blocks.insert(*made, (info.memory_type_index, size_bytes));
        shim.count_objects("vkAllocateMemory", 1);
        let is_import =
            |link: Link| unsafe { (*link).s_type } == vk::StructureType::IMPORT_MEMORY_FD_INFO_KHR;
        if soil && !chain(std::ptr::from_ref(info).cast_mut().cast()).any(is_import) {
            fill_with_rubbish(&target, device, *made, size_bytes);
        }
    }
    result
}

/// Only the start, where a test's resources lie: touching every page of a large block is slow.
fn fill_with_rubbish(target: &Target, device: Device, memory: vk::DeviceMemory, size_bytes: u64) {
    let (len, mut start) = (size_bytes.min(1 << 20), std::ptr::null_mut());
    unsafe {
        let map: vk::PFN_vkMapMemory = target.real("vkMapMemory");
        map(device, memory, 0, len, vk::MemoryMapFlags::empty(), &mut start).result().unwrap();
        start.write_bytes(0xa5, len as usize);
        target.real::<vk::PFN_vkUnmapMemory>("vkUnmapMemory")(device, memory);
    }
}
