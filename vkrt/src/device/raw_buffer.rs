//! A `VkBuffer` with its memory.

use super::heaps::{HostMapping, Purpose};
use super::{Device, Memory, Tracked};
use crate::error::{Result, check_limit};
use ash::vk;
use std::ptr::NonNull;
use std::sync::Arc;

/// A `VkBuffer` that allows every use, with its memory. Its contents start undefined.
pub(crate) struct RawBuffer {
    raw: vk::Buffer,
    mapping: Option<HostMapping>,
    /// Never 0, and a multiple of 4 unless the buffer is foreign.
    pub size_bytes: u64,
    pub location: Memory,
    /// Keeps `raw` and `mapping` valid.
    _owner: Owner,
}

#[expect(dead_code, reason = "its fields are there to be dropped")]
enum Owner {
    Own(super::Allocation),
    Foreign(Box<dyn Send + Sync>),
}

impl RawBuffer {
    pub fn new(device: &Arc<Device>, size_bytes: u64, location: Memory) -> Result<Arc<Tracked<Self>>> {
        Self::create(device, size_bytes, location, Purpose::Buffer)
    }

    /// A mapped buffer of vkrt's own.
    pub fn staging(device: &Arc<Device>, size_bytes: usize, location: Memory) -> Result<Arc<Tracked<Self>>> {
        let buffer = Self::create(device, size_bytes as u64, location, Purpose::Staging)?;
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
        let (location, _owner) = (Memory::Device, Owner::Foreign(owner));
        let buffer = Tracked::new(device, Self { raw, mapping: None, size_bytes, location, _owner });
        buffer.usage.exposed.store(true, std::sync::atomic::Ordering::Relaxed);
        buffer
    }

    fn create(
        device: &Arc<Device>,
        size_bytes: u64,
        location: Memory,
        purpose: Purpose,
    ) -> Result<Arc<Tracked<Self>>> {
        let extra = &device.info.extra;
        check_limit("maxMemoryAllocationSize", size_bytes, extra.allocations.max_memory_allocation_size)?;
        let size_bytes = size_bytes.max(1).checked_next_multiple_of(4).unwrap_or(u64::MAX);
        check_limit("maxBufferSize", size_bytes, extra.buffers.max_buffer_size.min(isize::MAX as u64))?;
        let memory = device.allocate_buffer(size_bytes, location, purpose)?;
        let (raw, mapping) = (memory.piece().buffer, memory.piece().mapping);
        Ok(Tracked::new(device, Self { raw, mapping, size_bytes, location, _owner: Owner::Own(memory) }))
    }

    #[inline]
    pub fn raw(&self) -> vk::Buffer {
        self.raw
    }

    /// Its first byte, if the host can reach it with no flushing. `Upload` and `Host` buffers always have one.
    #[inline]
    pub fn mapped(&self) -> Option<NonNull<u8>> {
        self.mapping.as_ref().map(|mapping| mapping.start)
    }

    /// Whether reading through [`mapped`](Self::mapped) is as fast as reading ordinary memory.
    pub fn cached(&self) -> bool {
        self.mapping.as_ref().is_some_and(|mapping| mapping.cached)
    }

    /// Whether it is mapped, but not [`cached`](Self::cached).
    #[inline]
    pub fn write_combined(&self) -> bool {
        self.mapping.as_ref().is_some_and(|mapping| !mapping.cached)
    }

    /// Some of the mapped bytes.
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
