//! Giving memory to buffers and images.

use super::heaps::{Piece, Purpose};
use super::{Device, Memory, MemoryReport, Owned};
use crate::error::{Result, check_limit};
use ash::vk;
use std::sync::Arc;

/// A range of a memory block, with its `VkBuffer` if it has one. Both are given back on drop.
pub(crate) struct Allocation {
    /// Taken only on drop.
    piece: Option<Piece>,
    purpose: Purpose,
    device: Arc<Device>,
}

impl Allocation {
    pub(super) fn piece(&self) -> &Piece {
        self.piece.as_ref().expect("it is there until the drop")
    }

    pub fn size_bytes(&self) -> u64 {
        self.piece().size_bytes
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(piece) = self.piece.take() {
            self.device.heaps.lock().give_back(piece, self.purpose);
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
        let piece = self.heaps.lock().take(needs, memory, purpose)?;
        Ok(Allocation { piece: Some(piece), purpose, device: self.clone() })
    }

    /// A buffer that allows every use. `size_bytes` is positive and within the device's limits.
    pub(super) fn allocate_buffer(
        self: &Arc<Self>,
        size_bytes: u64,
        memory: Memory,
        purpose: Purpose,
    ) -> Result<Allocation> {
        if let piece @ Some(_) = self.heaps.lock().take_shelved(size_bytes, memory, purpose) {
            return Ok(Allocation { piece, purpose, device: self.clone() });
        }
        let info = vk::BufferCreateInfo::default().size(size_bytes).usage(self.buffer_usage());
        // SAFETY: the size is within the device's limits and the usages are core or enabled.
        let buffer = self.check("vkCreateBuffer", unsafe { self.raw.create_buffer(&info, None) })?;
        // SAFETY: the buffer is alive.
        let mut needs = unsafe { self.raw.get_buffer_memory_requirements(buffer) };
        // A mapping must suit any element type, and a cache line is the most that SIMD types ask.
        needs.alignment = needs.alignment.max(64);
        let backed = self.allocate(purpose, needs, memory).and_then(|mut range| {
            let piece = range.piece.as_mut().expect("it is there until the drop");
            // SAFETY: the range was allocated for these requirements.
            let bound = unsafe { self.raw.bind_buffer_memory(buffer, piece.raw, piece.offset_bytes) };
            self.check("vkBindBufferMemory", bound)?;
            (piece.buffer, piece.buffer_bytes) = (buffer, size_bytes);
            Ok(range)
        });
        // SAFETY: nothing else has come to know the buffer.
        backed.inspect_err(|_| unsafe { self.raw.destroy_buffer(buffer, None) })
    }

    fn buffer_usage(&self) -> vk::BufferUsageFlags {
        use vk::BufferUsageFlags as Usage;
        Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER
            | self.buffer_address.map_or(Usage::empty(), |_| Usage::SHADER_DEVICE_ADDRESS)
    }

    /// Gives memory to an image that has none.
    pub fn back_image(self: &Arc<Self>, image: &Owned<vk::Image>) -> Result<Allocation> {
        // SAFETY: the image is alive.
        let needs = unsafe { self.raw.get_image_memory_requirements(image.raw) };
        let range = self.allocate(Purpose::Image, needs, Memory::Device)?;
        // SAFETY: the range was allocated for these requirements.
        let bound =
            unsafe { self.raw.bind_image_memory(image.raw, range.piece().raw, range.piece().offset_bytes) };
        self.check("vkBindImageMemory", bound).map(|()| range)
    }

    pub fn memory_report(&self) -> MemoryReport {
        self.heaps.lock().report()
    }
}
