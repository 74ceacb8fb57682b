//! Suballocated device memory, and plain buffers in it.

use super::{Device, Owned, Tracked};
use crate::error::{Error, Result, check_limit};
use ash::vk;
use gpu_allocator::vulkan::{self, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use parking_lot::Mutex;
use std::ptr::NonNull;
use std::sync::Arc;

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    /// The device's own memory: the fastest for shaders.
    #[default]
    Device,
    /// Memory that the host writes through a mapping, device-local where the device offers that.
    /// For data that changes every frame. Reading it through a mapping can be very slow.
    Upload,
    /// The host's memory, which shaders reach over the bus. For results that the host reads in place.
    Host,
}

/// How much memory a [`Gpu`](crate::Gpu) holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryReport {
    /// Live buffers and images, vkrt's own included.
    pub allocations: usize,
    /// The bytes that they take.
    pub used_bytes: u64,
    /// The bytes taken from the driver, which are handed out in blocks.
    pub reserved_bytes: u64,
    /// The part of `used_bytes` that carries transfers and uniforms to and from the device.
    pub staging_bytes: u64,
    /// The part of `used_bytes` that is in your buffers.
    pub buffer_bytes: u64,
    /// The part of `used_bytes` that is in images.
    pub image_bytes: u64,
}

impl std::fmt::Display for MemoryReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [used, buffers, images, staging, reserved] =
            [self.used_bytes, self.buffer_bytes, self.image_bytes, self.staging_bytes, self.reserved_bytes]
                .map(|bytes| bytes as f64 / f64::from(1 << 20));
        write!(f, "{used:.1} MiB in {} allocations ", self.allocations)?;
        write!(
            f,
            "(buffers {buffers:.1}, images {images:.1}, staging {staging:.1}), of {reserved:.1} MiB reserved"
        )
    }
}

const BUFFER: &str = "";
const IMAGE: &str = "image";
const STAGING: &str = "staging";

/// The usual allocator, and one whose blocks stay small, for when a large block no longer fits.
pub(super) struct Heaps([Mutex<Allocator>; 2]);

impl Heaps {
    pub fn new(
        instance: &ash::Instance,
        device: &ash::Device,
        physical_device: vk::PhysicalDevice,
        buffer_device_address: bool,
    ) -> Result<Self> {
        let allocator = |allocation_sizes| {
            let desc = AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device,
                debug_settings: Default::default(),
                buffer_device_address,
                allocation_sizes,
            };
            Allocator::new(&desc).map(Mutex::new).map_err(allocation_error)
        };
        // Blocks start small and double, since a large first block is paid for at start-up.
        let small = AllocationSizes::new(4 << 20, 4 << 20);
        let growing = small.with_max_device_memblock_size(256 << 20).with_max_host_memblock_size(64 << 20);
        Ok(Self([allocator(growing)?, allocator(small)?]))
    }
}

fn allocation_error(error: AllocationError) -> Error {
    match error {
        AllocationError::NoCompatibleMemoryTypeFound => {
            Error::missing("a suitable memory type", "a resource")
        }
        AllocationError::FailedToMap(_) => Error::OutOfMemory { call: "vkMapMemory" },
        _ => Error::OutOfMemory { call: "vkAllocateMemory" },
    }
}

/// A range of a memory block, freed on drop.
pub(crate) struct Allocation {
    raw: vulkan::Allocation,
    allocator: usize,
    device: Arc<Device>,
}

impl Allocation {
    pub fn size_bytes(&self) -> u64 {
        self.raw.size()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let freed = self.device.heaps.0[self.allocator].lock().free(std::mem::take(&mut self.raw));
        debug_assert!(freed.is_ok(), "an allocation is freed once, by its own allocator");
    }
}

impl Device {
    fn allocate(
        self: &Arc<Self>,
        name: &str,
        needs: vk::MemoryRequirements,
        memory: Memory,
        linear: bool,
    ) -> Result<Allocation> {
        let largest = self.info.extra.allocations.max_memory_allocation_size;
        check_limit("maxMemoryAllocationSize", needs.size, largest)?;
        let desc = AllocationCreateDesc {
            name,
            requirements: needs,
            location: match memory {
                Memory::Device => MemoryLocation::GpuOnly,
                Memory::Upload => MemoryLocation::CpuToGpu,
                Memory::Host => MemoryLocation::GpuToCpu,
            },
            linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let from = |allocator: usize| {
            let raw = self.heaps.0[allocator].lock().allocate(&desc)?;
            Ok(Allocation { raw, allocator, device: self.clone() })
        };
        from(0).or_else(|_| from(1)).map_err(allocation_error)
    }

    /// Gives memory to an image that has none.
    pub fn back_image(self: &Arc<Self>, image: &Owned<vk::Image>) -> Result<Allocation> {
        // SAFETY: the image is alive.
        let needs = unsafe { self.raw.get_image_memory_requirements(image.raw) };
        let memory = self.allocate(IMAGE, needs, Memory::Device, false)?;
        // SAFETY: the range was allocated for these requirements.
        let bound =
            unsafe { self.raw.bind_image_memory(image.raw, memory.raw.memory(), memory.raw.offset()) };
        self.check("vkBindImageMemory", bound).map(|()| memory)
    }

    pub fn memory_report(&self) -> MemoryReport {
        let reports = self.heaps.0.each_ref().map(|allocator| allocator.lock().generate_report());
        let allocations = || reports.iter().flat_map(|report| &report.allocations);
        let bytes_of = |name| allocations().filter(|a| a.name == name).map(|a| a.size).sum();
        MemoryReport {
            allocations: allocations().count(),
            used_bytes: allocations().map(|a| a.size).sum(),
            reserved_bytes: reports.iter().map(|report| report.total_capacity_bytes).sum(),
            staging_bytes: bytes_of(STAGING),
            buffer_bytes: bytes_of(BUFFER),
            image_bytes: bytes_of(IMAGE),
        }
    }
}

/// A `VkBuffer` that allows every use, with its memory. Its contents start undefined.
pub(crate) struct RawBuffer {
    raw: vk::Buffer,
    backing: Backing,
    /// Never 0, and a multiple of 4 unless the buffer is foreign.
    pub size_bytes: u64,
    pub location: Memory,
}

enum Backing {
    Own { _handle: Owned<vk::Buffer>, memory: Allocation },
    Foreign { _owner: Box<dyn Send + Sync> },
}

impl RawBuffer {
    pub fn new(device: &Arc<Device>, size_bytes: u64, location: Memory) -> Result<Arc<Tracked<Self>>> {
        Self::create(device, size_bytes, location, BUFFER)
    }

    /// A mapped buffer of vkrt's own.
    pub fn staging(device: &Arc<Device>, size_bytes: usize, location: Memory) -> Result<Arc<Tracked<Self>>> {
        let buffer = Self::create(device, size_bytes as u64, location, STAGING)?;
        device.label(buffer.raw(), || "vkrt staging".into());
        Ok(buffer)
    }

    /// `owner` keeps `raw` valid. The host cannot reach it.
    pub fn foreign(
        device: &Arc<Device>,
        raw: vk::Buffer,
        size_bytes: u64,
        owner: Box<dyn Send + Sync>,
    ) -> Arc<Tracked<Self>> {
        let backing = Backing::Foreign { _owner: owner };
        let buffer = Tracked::new(device, Self { raw, backing, size_bytes, location: Memory::Device });
        buffer.usage.exposed.store(true, std::sync::atomic::Ordering::Relaxed);
        buffer
    }

    fn create(
        device: &Arc<Device>,
        size_bytes: u64,
        location: Memory,
        name: &str,
    ) -> Result<Arc<Tracked<Self>>> {
        use vk::BufferUsageFlags as Usage;
        let extra = &device.info.extra;
        check_limit("maxMemoryAllocationSize", size_bytes, extra.allocations.max_memory_allocation_size)?;
        let size_bytes = size_bytes.max(1).checked_next_multiple_of(4).unwrap_or(u64::MAX);
        check_limit("maxBufferSize", size_bytes, extra.buffers.max_buffer_size.min(isize::MAX as u64))?;
        let mut usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER;
        if device.buffer_address.is_some() {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let info = vk::BufferCreateInfo::default().size(size_bytes).usage(usage);
        // SAFETY: the size is within the device's limits and the usages are core or enabled.
        let handle = device.own("vkCreateBuffer", unsafe { device.raw.create_buffer(&info, None) })?;
        // SAFETY: the buffer is alive.
        let mut needs = unsafe { device.raw.get_buffer_memory_requirements(handle.raw) };
        // A mapping must suit any element type, and a cache line is the most that SIMD types ask.
        needs.alignment = needs.alignment.max(64);
        let memory = device.allocate(name, needs, location, true)?;
        // SAFETY: the range was allocated for these requirements.
        let bound =
            unsafe { device.raw.bind_buffer_memory(handle.raw, memory.raw.memory(), memory.raw.offset()) };
        device.check("vkBindBufferMemory", bound)?;
        let (raw, backing) = (handle.raw, Backing::Own { _handle: handle, memory });
        Ok(Tracked::new(device, Self { raw, backing, size_bytes, location }))
    }

    #[inline]
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }

    /// Its first byte, if the host can reach it with no flushing. `Upload` and `Host` buffers always have one.
    #[inline]
    pub fn mapped(&self) -> Option<NonNull<u8>> {
        let Backing::Own { memory, .. } = &self.backing else { return None };
        let coherent = memory.raw.memory_properties().contains(vk::MemoryPropertyFlags::HOST_COHERENT);
        memory.raw.mapped_ptr().filter(|_| coherent).map(NonNull::cast)
    }

    /// Whether reading through [`mapped`](Self::mapped) is as fast as reading ordinary memory.
    pub fn cached(&self) -> bool {
        let Backing::Own { memory, .. } = &self.backing else { return false };
        memory.raw.memory_properties().contains(vk::MemoryPropertyFlags::HOST_CACHED)
    }

    /// The mapped bytes in `range`.
    ///
    /// # Panics
    /// If the buffer is not mapped or does not hold the range.
    #[inline]
    pub fn host_bytes(&self, offset_bytes: u64, len: usize) -> NonNull<[u8]> {
        assert!(offset_bytes + len as u64 <= self.size_bytes, "a mapped range lies within its buffer");
        let start = self.mapped().expect("only mapped buffers are accessed by the host");
        // SAFETY: the offset is within the mapping.
        NonNull::slice_from_raw_parts(unsafe { start.add(offset_bytes as usize) }, len)
    }
}
