//! Ranges of the driver's memory blocks, from gpu-allocator.

use super::{DeviceInfo, Memory};
use crate::error::{Error, Result};
use ash::vk::{self, MemoryPropertyFlags as Property};
use gpu_allocator::vulkan::{self, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use std::collections::VecDeque;

/// The host writes a mapped device buffer with no command and no staging. The window on to device
/// memory can be far smaller than the heap, though, and others need it too.
const LARGEST_MAPPED_BYTES: u64 = 128 << 20;
const ALL_MAPPED_BYTES: u64 = 256 << 20;
/// Freed ranges from this size up are kept for a while: they may be the last in their block, and
/// getting a block from the driver again takes milliseconds.
pub(super) const SMALLEST_SPARE_BYTES: u64 = 1 << 20;
const ALL_SPARE_BYTES: u64 = 512 << 20;

/// Which allocator a range comes from.
#[derive(Clone, Copy)]
pub(super) enum BlockSize {
    Growing,
    /// For when a large block no longer fits, and for what would keep one from being freed.
    Small,
}

pub(super) struct Blocks {
    allocators: [Allocator; 2],
    /// The mappable types on the device's main heap, and the bytes of `Memory::Device` in them.
    window_types: u32,
    window_bytes: u64,
    /// The oldest first.
    spares: VecDeque<BlockRange>,
    spare_bytes: u64,
    most_spare_bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Request {
    pub memory: Memory,
    pub linear: bool,
    pub types: u32,
}

pub(super) struct BlockRange {
    pub raw: vulkan::Allocation,
    request: Request,
    allocator: BlockSize,
    in_window: bool,
}

impl Blocks {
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
        Ok(Self {
            allocators: [allocator(growing)?, allocator(small)?],
            window_types: types.map(|(ty, bit)| u32::from(is_window(ty)) << bit).sum(),
            window_bytes: 0,
            spares: VecDeque::new(),
            spare_bytes: 0,
            most_spare_bytes: ALL_SPARE_BYTES.min(info.memory_bytes / 32),
        })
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

impl Blocks {
    pub fn take(
        &mut self,
        request: Request,
        needs: vk::MemoryRequirements,
        usual: BlockSize,
    ) -> Result<BlockRange> {
        let suits = |spare: &BlockRange| {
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
        let range = |raw, allocator, in_window| BlockRange { raw, request, allocator, in_window };
        if (request.memory, request.linear) == (Memory::Device, true)
            && request.types & self.window_types != 0
            && self.make_room_in_window(needs.size)
        {
            desc.requirements.memory_type_bits &= self.window_types;
            if let Ok(raw) = self.allocators[usual as usize].allocate(&desc) {
                self.window_bytes += raw.size();
                return Ok(range(raw, usual, true));
            }
            // The window is full, and finding that out again would be slow.
            self.window_types = 0;
            desc.requirements = needs;
        }
        let (raw, allocator) = match self.allocators[usual as usize].allocate(&desc) {
            Ok(raw) => (raw, usual),
            Err(_) => {
                self.trim_spares(0);
                (
                    self.allocators[BlockSize::Small as usize].allocate(&desc).map_err(allocation_error)?,
                    BlockSize::Small,
                )
            }
        };
        Ok(range(raw, allocator, false))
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

    /// No pending work uses the range.
    pub fn give_back(&mut self, range: BlockRange) {
        if (SMALLEST_SPARE_BYTES..=self.most_spare_bytes).contains(&range.raw.size()) {
            self.spare_bytes += range.raw.size();
            self.spares.push_back(range);
            self.trim_spares(self.most_spare_bytes);
        } else {
            self.free(range);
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

    fn free(&mut self, range: BlockRange) {
        if range.in_window {
            self.window_bytes -= range.raw.size();
        }
        let freed = self.allocators[range.allocator as usize].free(range.raw);
        debug_assert!(freed.is_ok(), "an allocation is freed once, by its own allocator");
    }

    pub fn reserved_bytes(&self) -> u64 {
        self.allocators.iter().map(Allocator::capacity).sum()
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        self.trim_spares(0);
    }
}
