//! Device memory, suballocated.

use super::{Device, DeviceInfo, Owned};
use crate::error::{Error, Result, check_limit};
use ash::vk::{self, MemoryPropertyFlags as Property};
use gpu_allocator::vulkan::{self, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use parking_lot::Mutex;
use std::collections::VecDeque;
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

/// What memory is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Buffer,
    Image,
    Staging,
}

/// The host writes a mapped device buffer with no command and no staging. The window on to device
/// memory can be far smaller than the heap, though, and others need it too.
const LARGEST_MAPPED_BYTES: u64 = 128 << 20;
const ALL_MAPPED_BYTES: u64 = 256 << 20;
/// Freed ranges from this size up are kept for a while: they may be the last in their block, and
/// getting a block from the driver again takes milliseconds.
const SMALLEST_SPARE_BYTES: u64 = 1 << 20;
const ALL_SPARE_BYTES: u64 = 512 << 20;

pub(super) struct Heaps(Mutex<State>);

struct State {
    /// The usual one, and one whose blocks stay small, for when a large block no longer fits.
    allocators: [Allocator; 2],
    /// The mappable types on the device's main heap, and the bytes of `Memory::Device` in them.
    window_types: u32,
    window_bytes: u64,
    /// The oldest first.
    spares: VecDeque<Piece>,
    spare_bytes: u64,
    most_spare_bytes: u64,
    live: usize,
    bytes_by_purpose: [u64; 3],
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Request {
    memory: Memory,
    linear: bool,
    types: u32,
}

struct Piece {
    raw: vulkan::Allocation,
    request: Request,
    allocator: usize,
    in_window: bool,
}

impl Heaps {
    pub fn new(
        instance: &ash::Instance,
        device: &ash::Device,
        info: &DeviceInfo,
        addresses: bool,
    ) -> Result<Self> {
        let allocator = |allocation_sizes| {
            let desc = AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device: info.raw,
                debug_settings: Default::default(),
                buffer_device_address: addresses,
                allocation_sizes,
            };
            Allocator::new(&desc).map_err(allocation_error)
        };
        // Blocks start small and double, since a large first block is paid for at start-up.
        let small = AllocationSizes::new(4 << 20, 4 << 20);
        let growing = small.with_max_device_memblock_size(256 << 20).with_max_host_memblock_size(64 << 20);
        // SAFETY: a query on this device's physical device.
        let memory = unsafe { instance.get_physical_device_memory_properties(info.raw) };
        let is_window = |ty: &vk::MemoryType| {
            ty.property_flags
                .contains(Property::DEVICE_LOCAL | Property::HOST_VISIBLE | Property::HOST_COHERENT)
                && memory.memory_heaps[ty.heap_index as usize].size == info.memory_bytes
        };
        let types = memory.memory_types_as_slice().iter().zip(0..);
        Ok(Self(Mutex::new(State {
            allocators: [allocator(growing)?, allocator(small)?],
            window_types: types.map(|(ty, bit)| u32::from(is_window(ty)) << bit).sum(),
            window_bytes: 0,
            spares: VecDeque::new(),
            spare_bytes: 0,
            most_spare_bytes: ALL_SPARE_BYTES.min(info.memory_bytes / 32),
            live: 0,
            bytes_by_purpose: [0; 3],
        })))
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

impl State {
    fn take(&mut self, request: Request, needs: vk::MemoryRequirements) -> Result<Piece, AllocationError> {
        let suits = |spare: &Piece| {
            spare.request == request
                && (needs.size..=needs.size + needs.size / 8).contains(&spare.raw.size())
                && spare.raw.offset().is_multiple_of(needs.alignment)
        };
        if let Some(spare) = self.spares.iter().rposition(suits).and_then(|found| self.spares.remove(found)) {
            self.spare_bytes -= spare.raw.size();
            return Ok(spare);
        }
        let mut desc = AllocationCreateDesc {
            name: "",
            requirements: needs,
            location: match request.memory {
                Memory::Device => MemoryLocation::GpuOnly,
                Memory::Upload => MemoryLocation::CpuToGpu,
                Memory::Host => MemoryLocation::GpuToCpu,
            },
            linear: request.linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        if (request.memory, request.linear) == (Memory::Device, true)
            && request.types & self.window_types != 0
            && self.make_room_in_window(needs.size)
        {
            desc.requirements.memory_type_bits &= self.window_types;
            if let Ok(raw) = self.allocators[0].allocate(&desc) {
                self.window_bytes += raw.size();
                return Ok(Piece { raw, request, allocator: 0, in_window: true });
            }
            // The window is full, and finding that out again would be slow.
            self.window_types = 0;
            desc.requirements = needs;
        }
        let (raw, allocator) = match self.allocators[0].allocate(&desc) {
            Ok(raw) => (raw, 0),
            Err(_) => {
                self.trim_spares(0);
                (self.allocators[1].allocate(&desc)?, 1)
            }
        };
        Ok(Piece { raw, request, allocator, in_window: false })
    }

    /// Spares give way to a live buffer. Returns whether it fits then.
    fn make_room_in_window(&mut self, size_bytes: u64) -> bool {
        if size_bytes > LARGEST_MAPPED_BYTES {
            return false;
        }
        while self.window_bytes + size_bytes > ALL_MAPPED_BYTES {
            let oldest = self.spares.iter().position(|spare| spare.in_window);
            let Some(spare) = oldest.and_then(|oldest| self.spares.remove(oldest)) else { return false };
            self.spare_bytes -= spare.raw.size();
            self.free(spare);
        }
        true
    }

    fn give_back(&mut self, piece: Piece) {
        if (SMALLEST_SPARE_BYTES..=self.most_spare_bytes).contains(&piece.raw.size()) {
            self.spare_bytes += piece.raw.size();
            self.spares.push_back(piece);
            self.trim_spares(self.most_spare_bytes);
        } else {
            self.free(piece);
        }
    }

    fn trim_spares(&mut self, most_bytes: u64) {
        while self.spare_bytes > most_bytes
            && let Some(oldest) = self.spares.pop_front()
        {
            self.spare_bytes -= oldest.raw.size();
            self.free(oldest);
        }
    }

    fn free(&mut self, piece: Piece) {
        if piece.in_window {
            self.window_bytes -= piece.raw.size();
        }
        let freed = self.allocators[piece.allocator].free(piece.raw);
        debug_assert!(freed.is_ok(), "an allocation is freed once, by its own allocator");
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.trim_spares(0);
    }
}

/// A range of a memory block, freed on drop.
pub(crate) struct Allocation {
    /// Taken only on drop.
    piece: Option<Piece>,
    purpose: Purpose,
    device: Arc<Device>,
}

impl Allocation {
    fn raw(&self) -> &vulkan::Allocation {
        &self.piece.as_ref().expect("it is there until the drop").raw
    }

    pub fn size_bytes(&self) -> u64 {
        self.raw().size()
    }

    /// Its first byte, if the host can reach it with no flushing.
    pub(super) fn mapped(&self) -> Option<NonNull<u8>> {
        let coherent = self.raw().memory_properties().contains(Property::HOST_COHERENT);
        self.raw().mapped_ptr().filter(|_| coherent).map(NonNull::cast)
    }

    pub(super) fn cached(&self) -> bool {
        self.mapped().is_some() && self.raw().memory_properties().contains(Property::HOST_CACHED)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let (mut heaps, size_bytes) = (self.device.heaps.0.lock(), self.size_bytes());
        heaps.live -= 1;
        heaps.bytes_by_purpose[self.purpose as usize] -= size_bytes;
        if let Some(piece) = self.piece.take() {
            heaps.give_back(piece);
        }
    }
}

impl Device {
    fn allocate(
        self: &Arc<Self>,
        purpose: Purpose,
        needs: vk::MemoryRequirements,
        memory: Memory,
    ) -> Result<Allocation> {
        check_limit(
            "maxMemoryAllocationSize",
            needs.size,
            self.info.extra.allocations.max_memory_allocation_size,
        )?;
        let mut heaps = self.heaps.0.lock();
        let request = Request { memory, linear: purpose != Purpose::Image, types: needs.memory_type_bits };
        let piece = heaps.take(request, needs).map_err(allocation_error)?;
        heaps.live += 1;
        heaps.bytes_by_purpose[purpose as usize] += piece.raw.size();
        Ok(Allocation { piece: Some(piece), purpose, device: self.clone() })
    }

    /// Gives memory to a buffer that has none.
    pub(super) fn back_buffer(
        self: &Arc<Self>,
        buffer: &Owned<vk::Buffer>,
        purpose: Purpose,
        memory: Memory,
    ) -> Result<Allocation> {
        // SAFETY: the buffer is alive.
        let mut needs = unsafe { self.raw.get_buffer_memory_requirements(buffer.raw) };
        // A mapping must suit any element type, and a cache line is the most that SIMD types ask.
        needs.alignment = needs.alignment.max(64);
        let memory = self.allocate(purpose, needs, memory)?;
        // SAFETY: the range was allocated for these requirements.
        let bound =
            unsafe { self.raw.bind_buffer_memory(buffer.raw, memory.raw().memory(), memory.raw().offset()) };
        self.check("vkBindBufferMemory", bound).map(|()| memory)
    }

    /// Gives memory to an image that has none.
    pub fn back_image(self: &Arc<Self>, image: &Owned<vk::Image>) -> Result<Allocation> {
        // SAFETY: the image is alive.
        let needs = unsafe { self.raw.get_image_memory_requirements(image.raw) };
        let memory = self.allocate(Purpose::Image, needs, Memory::Device)?;
        // SAFETY: the range was allocated for these requirements.
        let bound =
            unsafe { self.raw.bind_image_memory(image.raw, memory.raw().memory(), memory.raw().offset()) };
        self.check("vkBindImageMemory", bound).map(|()| memory)
    }

    pub fn memory_report(&self) -> MemoryReport {
        let heaps = self.heaps.0.lock();
        let [buffer_bytes, image_bytes, staging_bytes] = heaps.bytes_by_purpose;
        MemoryReport {
            allocations: heaps.live,
            used_bytes: buffer_bytes + image_bytes + staging_bytes,
            reserved_bytes: heaps.allocators.iter().map(Allocator::capacity).sum(),
            staging_bytes,
            buffer_bytes,
            image_bytes,
        }
    }
}
