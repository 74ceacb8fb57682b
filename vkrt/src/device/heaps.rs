//! All of a device's memory: which supply a request goes to, and how much is in use.

use super::blocks::{BlockRange, BlockSize, Blocks, Request};
use super::shelves::Shelves;
use super::slabs::{LARGEST_SLOT_BYTES, Slabs, Slot};
use super::{Memory, MemoryReport};
use crate::error::{Error, Result};
use ash::vk::{self, Handle, MemoryPropertyFlags as Property};
use std::ptr::NonNull;

/// What memory is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Buffer,
    Image,
    Staging,
}

pub(super) struct Heaps {
    device: ash::Device,
    shelves: Shelves,
    slabs: Slabs,
    blocks: Blocks,
    live: usize,
    bytes_by_purpose: [u64; 3],
}

/// The memory of one buffer or image.
pub(super) struct Piece {
    pub raw: vk::DeviceMemory,
    pub offset_bytes: u64,
    pub size_bytes: u64,
    pub mapping: Option<HostMapping>,
    pub memory: Memory,
    /// The buffer that is bound to it, which it owns, and that buffer's size; or null and 0.
    pub buffer: vk::Buffer,
    pub buffer_bytes: u64,
    source: Source,
}

enum Source {
    Slot(Slot),
    Range(Box<BlockRange>),
}

/// Where the host reaches some memory with no flushing.
#[derive(Clone, Copy)]
pub(super) struct HostMapping {
    pub start: NonNull<u8>,
    pub cached: bool,
}

// SAFETY: mapped memory belongs to no thread, and whoever reaches through the pointer must order that.
unsafe impl Send for HostMapping {}
// SAFETY: as above.
unsafe impl Sync for HostMapping {}

/// The memory, the offset and the mapping at `offset_bytes` into `range`, which lies within it.
fn locate(range: &BlockRange, offset_bytes: u64) -> (vk::DeviceMemory, u64, Option<HostMapping>) {
    let has = |property| range.raw.memory_properties().contains(property);
    let mapping = range.raw.mapped_ptr().filter(|_| has(Property::HOST_COHERENT)).map(|start| HostMapping {
        // SAFETY: the offset lies within the mapped range.
        start: unsafe { start.cast().add(offset_bytes as usize) },
        cached: has(Property::HOST_CACHED),
    });
    // SAFETY: the handle is only bound to, and never freed or mapped.
    (unsafe { range.raw.memory() }, range.raw.offset() + offset_bytes, mapping)
}

impl Heaps {
    pub fn new(device: &ash::Device, blocks: Blocks) -> Self {
        let (shelves, slabs, live, bytes_by_purpose) = Default::default();
        Self { device: device.clone(), shelves, slabs, blocks, live, bytes_by_purpose }
    }

    pub fn take(&mut self, needs: vk::MemoryRequirements, memory: Memory, purpose: Purpose) -> Result<Piece> {
        let request = Request { memory, linear: purpose != Purpose::Image, types: needs.memory_type_bits };
        let piece = match self.find(request, needs) {
            Err(Error::OutOfMemory { .. }) if !self.shelves.is_empty() => {
                self.clear_shelves();
                self.find(request, needs)
            }
            found => found,
        };
        piece.inspect(|piece| self.lend(piece, purpose))
    }

    fn find(&mut self, request: Request, needs: vk::MemoryRequirements) -> Result<Piece> {
        let ((raw, offset_bytes, mapping), size_bytes, source) =
            if request.linear && needs.size.max(needs.alignment) <= LARGEST_SLOT_BYTES {
                let (slot, range) = self.slabs.take(&mut self.blocks, request, needs)?;
                (locate(range, slot.offset_bytes), needs.size, Source::Slot(slot))
            } else {
                let range = self.blocks.take(request, needs, BlockSize::Growing)?;
                (locate(&range, 0), range.raw.size(), Source::Range(range.into()))
            };
        let (memory, buffer) = (request.memory, vk::Buffer::null());
        Ok(Piece { raw, offset_bytes, size_bytes, mapping, memory, buffer, buffer_bytes: 0, source })
    }

    /// A piece with a buffer of just this size, if one was kept.
    pub fn take_shelved(&mut self, size_bytes: u64, memory: Memory, purpose: Purpose) -> Option<Piece> {
        let piece = self.shelves.take(size_bytes, memory);
        // They are full of the wrong sizes, then.
        if piece.is_none() && size_bytes <= LARGEST_SLOT_BYTES && self.shelves.is_full() {
            self.clear_shelves();
        }
        piece.inspect(|piece| self.lend(piece, purpose))
    }

    fn lend(&mut self, piece: &Piece, purpose: Purpose) {
        self.live += 1;
        self.bytes_by_purpose[purpose as usize] += piece.size_bytes;
    }

    /// No pending work uses the piece.
    pub fn give_back(&mut self, piece: Piece, purpose: Purpose) {
        self.live -= 1;
        self.bytes_by_purpose[purpose as usize] -= piece.size_bytes;
        match piece.source {
            Source::Slot(_) if !piece.buffer.is_null() && !self.shelves.is_full() => self.shelves.put(piece),
            _ => self.free(piece),
        }
    }

    fn clear_shelves(&mut self) {
        std::mem::take(&mut self.shelves).into_pieces().for_each(|piece| self.free(piece));
    }

    fn free(&mut self, piece: Piece) {
        if !piece.buffer.is_null() {
            // SAFETY: the piece owns the buffer, and was given back.
            unsafe { self.device.destroy_buffer(piece.buffer, None) };
        }
        match piece.source {
            Source::Slot(slot) => self.slabs.give_back(&mut self.blocks, slot),
            Source::Range(range) => self.blocks.give_back(*range),
        }
    }

    pub fn report(&self) -> MemoryReport {
        let [buffer_bytes, image_bytes, staging_bytes] = self.bytes_by_purpose;
        MemoryReport {
            allocations: self.live,
            used_bytes: buffer_bytes + image_bytes + staging_bytes,
            reserved_bytes: self.blocks.reserved_bytes(),
            staging_bytes,
            buffer_bytes,
            image_bytes,
        }
    }
}

impl Drop for Heaps {
    fn drop(&mut self) {
        self.clear_shelves();
    }
}
