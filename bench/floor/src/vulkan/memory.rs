//! Allocations, and the buffers in them.

use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};

use super::Gpu;

const HOST: Memory = Memory::from_raw(Memory::HOST_VISIBLE.as_raw() | Memory::HOST_COHERENT.as_raw());
pub const DEVICE: Memory = Memory::DEVICE_LOCAL;
pub const CACHED: Memory = Memory::from_raw(HOST.as_raw() | Memory::HOST_CACHED.as_raw());
/// Device memory that the host can map. Not every device has much of it.
pub const MAPPED_DEVICE: Memory = Memory::from_raw(HOST.as_raw() | DEVICE.as_raw());

/// An allocation, mapped for good if the host is to see it.
pub struct Block<'a> {
    gpu: &'a Gpu,
    pub(super) raw: vk::DeviceMemory,
    mapped: *mut u8,
}

impl<'a> Block<'a> {
    /// `None` if there is no such memory, or not enough.
    pub unsafe fn new(gpu: &'a Gpu, needs: vk::MemoryRequirements, memory: Memory) -> Option<Rc<Self>> {
        let (index, _) = (0..).zip(gpu.memory.memory_types_as_slice()).find(|(index, kind)| {
            needs.memory_type_bits & (1 << index) != 0 && kind.property_flags.contains(memory)
        })?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let raw = gpu.device.allocate_memory(&info, None).ok()?;
        let mut block = Self { gpu, raw, mapped: std::ptr::null_mut() };
        if memory.contains(HOST) {
            block.mapped = gpu.device.map_memory(raw, 0, vk::WHOLE_SIZE, Default::default()).ok()?.cast();
        }
        Some(Rc::new(block))
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        // SAFETY: the buffers and images in this block have gone, since each holds it.
        unsafe { self.gpu.device.free_memory(self.raw, None) };
    }
}

/// The stride of `count` resources in one block, and what that block needs.
pub(super) fn packed(one: vk::MemoryRequirements, count: usize) -> (u64, vk::MemoryRequirements) {
    let stride = one.size.next_multiple_of(one.alignment);
    (stride, one.size(stride * count as u64))
}

/// Equal buffers in one block.
pub struct Buffers<'a> {
    pub raw: Vec<vk::Buffer>,
    gpu: &'a Gpu,
    block: Option<Rc<Block<'a>>>,
    size: usize,
    stride: usize,
}

impl<'a> Buffers<'a> {
    pub unsafe fn new(gpu: &'a Gpu, count: usize, size: usize, memory: Memory) -> Self {
        Self::try_new(gpu, count, size, memory).expect("out of memory")
    }

    pub unsafe fn try_new(gpu: &'a Gpu, count: usize, size: usize, memory: Memory) -> Option<Self> {
        Self::placed(gpu, count, size, |needs| Block::new(gpu, needs, memory))
    }

    /// One buffer that the host writes and the device reads once: in device memory where that can be mapped.
    pub unsafe fn streamed(gpu: &'a Gpu, size: usize) -> Self {
        Self::try_new(gpu, 1, size, MAPPED_DEVICE).unwrap_or_else(|| Self::new(gpu, 1, size, CACHED))
    }

    /// In the block that `place` gives.
    pub unsafe fn placed(
        gpu: &'a Gpu,
        count: usize,
        size: usize,
        place: impl FnOnce(vk::MemoryRequirements) -> Option<Rc<Block<'a>>>,
    ) -> Option<Self> {
        let transfer = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let shader =
            Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(transfer | shader);
        let raw: Vec<_> = (0..count).map(|_| gpu.device.create_buffer(&info, None).unwrap()).collect();
        let (stride, needs) = packed(gpu.device.get_buffer_memory_requirements(raw[0]), count);
        let buffers = Self { raw, gpu, block: place(needs), size, stride: stride as usize };
        let memory = buffers.block.as_ref()?.raw;
        for (&buffer, index) in buffers.raw.iter().zip(0..) {
            gpu.device.bind_buffer_memory(buffer, memory, stride * index).unwrap();
        }
        Some(buffers)
    }

    /// The bytes of buffer `index`, of which there must be no other view.
    #[expect(clippy::mut_from_ref, reason = "the memory is the device's, not this struct's")]
    pub unsafe fn host(&self, index: usize) -> &mut [u8] {
        let mapped = self.block.as_ref().map(|block| block.mapped).filter(|mapped| !mapped.is_null());
        std::slice::from_raw_parts_mut(mapped.expect("not mapped").add(index * self.stride), self.size)
    }
}

impl Drop for Buffers<'_> {
    fn drop(&mut self) {
        // SAFETY: a workload waits for its work before it drops its buffers.
        self.raw.iter().for_each(|&buffer| unsafe { self.gpu.device.destroy_buffer(buffer, None) });
    }
}
