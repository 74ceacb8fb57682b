//! The way from a struct's fields to descriptors, push bytes and accesses.

use super::Bind;
use crate::device::{Device, Tracked};
use crate::error::{Error, Result, check_length, check_limit};
use crate::layout::{Action, DescriptorKind as Kind, ProgramDesc, ResourceType, Step};
use crate::program::{Pipeline, Slot};
use crate::queue::{Descriptors, Encoder, Filtering, Hazards, Region, Scratch};
use crate::resource::{Bytes, RawPtr};
use ash::vk::{self, Handle};
use std::sync::Arc;

/// Takes the fields of one dispatch or draw.
pub struct Binder<'a> {
    pub(super) device: &'a Arc<Device>,
    pub(super) pipeline: &'a Pipeline,
    pub(super) slots: &'a [Slot],
    pub(super) descriptors: &'a mut Descriptors,
    pub(super) push: &'a mut [u64],
    pub(super) hazards: &'a mut Hazards,
    pub(super) scratch: &'a mut Scratch,
    pub(super) filtering: &'a mut [Filtering],
}

/// A binding as errors name it.
#[cold]
pub(super) fn field(slot: &Slot) -> String {
    format!("`{}`", slot.desc.name)
}

impl<'a> Binder<'a> {
    /// Starts a command for the bound pipeline, which was made from `desc`.
    #[inline]
    pub(crate) fn start(encoder: &'a mut Encoder, desc: &ProgramDesc) -> Self {
        let Encoder { device, hazards, scratch, pipelines, wanted, filtering, .. } = encoder;
        hazards.start_command();
        let pipeline = pipelines.get(encoder.pipeline);
        filtering.clear();
        if !desc.pairs.is_empty() {
            filtering.resize(pipeline.slots.len(), Filtering::default());
        }
        Self {
            device,
            pipeline,
            slots: &pipeline.slots,
            descriptors: &mut wanted.descriptors,
            push: &mut wanted.push,
            hazards,
            scratch,
            filtering,
        }
    }

    /// Binds `field` to the program's binding number `index`.
    #[inline]
    pub fn resource<R: Bind + ?Sized>(&mut self, index: usize, field: &R) -> Result<()> {
        // The checker gives arrays only to arrays, and all else one descriptor.
        if !matches!(R::TYPE, ResourceType::Array { .. }) {
            return field.bind(self, index, 0);
        }
        let (slot, given) = (self.slot(index), field.count());
        if given != slot.count as usize && slot.desc.count.is_some() {
            return check_length(
                &format!("the descriptors of {}", self::field(slot)),
                slot.count as usize,
                given,
            );
        }
        if field.bind_as_group(self, index)? {
            return Ok(());
        }
        self.descriptors.set_group(&self.pipeline.layout, index, slot, None);
        self.members(index, field)
    }

    /// Binds an array member by member. An unsized array's layout may be longer than the array.
    pub(super) fn members<R: Bind + ?Sized>(&mut self, index: usize, array: &R) -> Result<()> {
        array.bind(self, index, 0)?;
        self.descriptors.pad(self.slot(index), array.count());
        Ok(())
    }

    /// Writes `field` into the push block.
    ///
    /// # Safety
    /// Each step of `plan` must read what it says from a `T`.
    #[inline(always)]
    pub unsafe fn push<T: ?Sized>(&mut self, field: &T, plan: &[Step]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { write_value(field, plan, bytemuck::cast_slice_mut(self.push), self.hazards, self.device) }
    }

    /// Writes `field` into new memory, and binds that to binding number `index`.
    ///
    /// # Safety
    /// As [`push`](Self::push).
    #[inline]
    pub unsafe fn uniform<T: ?Sized>(&mut self, index: usize, field: &T, plan: &[Step]) -> Result<()> {
        let slot = self.slot(index);
        let len = slot.min_bytes.max(1).next_multiple_of(16);
        let space = self.scratch.take(self.device, len as usize, slot.offset_mask)?;
        let descriptor = [space.buffer.as_raw(), space.offset_bytes, len];
        // SAFETY: the caller's promise.
        unsafe { write_value(field, plan, space.bytes, self.hazards, self.device)? };
        self.set(index, 0, descriptor);
        Ok(())
    }

    #[inline]
    pub(super) fn set<const N: usize>(&mut self, index: usize, element: usize, words: [u64; N]) {
        self.descriptors.set(self.slot(index), element, words);
    }

    #[inline]
    pub(super) fn slot(&self, index: usize) -> &'a Slot {
        &self.slots[index]
    }

    #[inline]
    pub(super) fn hold<T: Send + Sync + 'static>(
        &mut self,
        index: usize,
        resource: &Arc<Tracked<T>>,
    ) -> Result<u32> {
        self.hazards
            .hold(self.device, resource)
            .ok_or_else(|| Error::WrongDevice { what: field(self.slot(index)) })
    }

    #[inline]
    pub(super) fn access<T: Send + Sync + 'static>(
        &mut self,
        index: usize,
        resource: &Arc<Tracked<T>>,
        region: Region,
    ) -> Result<()> {
        let entry = self.hold(index, resource)?;
        self.hazards.stage(entry, region, self.slot(index).desc.written, index as u32);
        Ok(())
    }

    /// Makes the command conflict with every other, since nothing is known of what it touches.
    pub(super) fn go_wild(&mut self) {
        self.hazards.staged_wild = true;
    }

    // One copy for all kernels: inlined, it would crowd the instruction cache.
    #[inline(never)]
    pub(super) fn buffer(&mut self, index: usize, element: usize, bytes: &Bytes) -> Result<()> {
        let (slot, len) = (self.slot(index), bytes.len as u64);
        let fits =
            len > 0 && len >= slot.min_bytes && len <= slot.max_bytes && bytes.offset & slot.offset_mask == 0;
        let held = (bytes.id, &bytes.buffer);
        if !fits || self.hazards.try_stage(held, bytes.region(), slot.desc.written, index as u32).is_none() {
            return self.any_buffer(index, element, bytes);
        }
        self.descriptors.set(slot, element, [bytes.raw.as_raw(), bytes.offset, len]);
        Ok(())
    }

    /// Apart from the usual case, which then makes no calls and keeps all in registers.
    #[inline(never)]
    fn any_buffer(&mut self, index: usize, element: usize, bytes: &Bytes) -> Result<()> {
        self.access(index, &bytes.buffer, bytes.region())?;
        let (slot, len) = (self.slot(index), bytes.len as u64);
        if len < slot.min_bytes {
            let (field, needed_bytes) = (slot.desc.name.to_string(), slot.min_bytes);
            return Err(Error::TooSmall { field, given_bytes: len, needed_bytes });
        }
        if len == 0 {
            return self.empty_buffer(index, element);
        }
        if bytes.offset & slot.offset_mask != 0 {
            let (offset_bytes, alignment) = (bytes.offset, slot.offset_mask + 1);
            return Err(Error::Misaligned { what: field(slot), offset_bytes, alignment });
        }
        // A uniform block fits the limit, and a shader sees nothing past its block.
        if slot.desc.kind != Kind::UniformBuffer {
            check_limit("maxStorageBufferRange", len, slot.max_bytes)?;
        }
        self.set(index, element, [bytes.raw.as_raw(), bytes.offset, len.min(slot.max_bytes)]);
        Ok(())
    }

    /// A range cannot be empty. Without null descriptors, one byte is the closest: it holds no element but a byte.
    #[cold]
    fn empty_buffer(&mut self, index: usize, element: usize) -> Result<()> {
        let mut descriptor = [0, 0, vk::WHOLE_SIZE];
        if !self.device.null_descriptors {
            let space = self.scratch.take(self.device, 4, self.slot(index).offset_mask)?;
            space.bytes.fill(0);
            descriptor = [space.buffer.as_raw(), space.offset_bytes, 1];
        }
        self.set(index, element, descriptor);
        Ok(())
    }
}

/// # Safety
/// Each step of `plan` must read what it says from a `T`.
#[inline(always)]
unsafe fn write_value<T: ?Sized>(
    value: &T,
    plan: &[Step],
    block: &mut [u8],
    hazards: &mut Hazards,
    device: &Device,
) -> Result<()> {
    let value = std::ptr::from_ref(value).cast::<u8>();
    for step in plan {
        let from = value.wrapping_add(step.from as usize);
        // A specialized array can make the block shorter than the type, whose rest is then not read.
        let mut put = |bytes: &[u8]| match block.get_mut(step.to as usize..) {
            Some(room) if room.len() >= bytes.len() => room[..bytes.len()].copy_from_slice(bytes),
            Some(room) => room.copy_from_slice(&bytes[..room.len()]),
            None => {}
        };
        match step.action {
            // SAFETY: the plan says that these bytes of the value are initialised.
            Action::Copy(len) => put(unsafe { std::slice::from_raw_parts(from, len as usize) }),
            // SAFETY: the plan says that a `bool` is here.
            Action::Bool => put(&u32::from(unsafe { *from }).to_ne_bytes()),
            Action::Pointer => {
                // SAFETY: the plan says that a `Ptr` is here, which is a transparent `RawPtr`.
                let pointer = unsafe { &*from.cast::<RawPtr>() };
                put(&pointer.address.to_ne_bytes());
                if let Some(target) = &pointer.target {
                    let entry = hazards.hold(device, &target.buffer);
                    let entry =
                        entry.ok_or_else(|| Error::WrongDevice { what: "a `Ptr`'s buffer".into() })?;
                    // Counted as written, but over no range: what pointers alias is the shader's affair.
                    hazards.stage(entry, Region::default(), true, u32::MAX);
                }
            }
        }
    }
    Ok(())
}
