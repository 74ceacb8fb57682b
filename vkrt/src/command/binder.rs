//! The way from a struct's fields to descriptors, push bytes and accesses.

use super::Bind;
use crate::device::{Device, Tracked};
use crate::error::{Error, Result, check_length, check_limit};
use crate::layout::{Action, DescriptorKind as Kind, ProgramDesc, Step};
use crate::program::{Program, Slot, Variant};
use crate::queue::{Conflict, Encoder, Hazards, Region, Scratch};
use crate::resource::{Bytes, RawPtr, Sampler, SamplerDesc, View};
use crate::{Compare, Filter};
use ash::vk::{self, FormatFeatureFlags as Feature, Handle};
use std::sync::Arc;

/// What `#[kernel]` and `#[raster]` structs have in common. The attributes implement it.
///
/// # Safety
/// The program's description must be true of its SPIR-V, and `bind` must give each of its bindings
/// a resource of a type that the checker accepts for it.
pub unsafe trait Shader {
    #[doc(hidden)]
    fn program(&self) -> &Program;

    /// Gives each spec value, then the length of each unsized array, in the program's order.
    #[doc(hidden)]
    #[inline]
    fn specialize(&self, _variant: &mut Variant<'_>) {}

    #[doc(hidden)]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()>;

    /// Runs `command` with the reloaded shader that stands in for this one, if there is one.
    #[cfg(feature = "dynamic")]
    #[doc(hidden)]
    #[inline]
    fn substitute(&self, _command: Command<'_>) -> Option<Result<()>> {
        None
    }
}

/// A [`Shader`] that is known by its type alone, as those of the attributes are.
pub trait BuiltIn: Shader {
    #[doc(hidden)]
    fn static_program() -> &'static Program;

    /// The SPIR-V that was embedded for each stage, in pipeline order.
    fn spirv() -> Vec<&'static [u8]> {
        Self::static_program().desc.stages.iter().map(|stage| &*stage.spirv).collect()
    }
}

/// Something to do with a shader. If it fails, it may be tried again with another.
#[cfg(feature = "dynamic")]
pub type Command<'a> = &'a mut dyn FnMut(&dyn Shader) -> Result<()>;

/// Takes the fields of one dispatch or draw.
pub struct Binder<'a> {
    device: &'a Arc<Device>,
    slots: &'a [Slot],
    descriptors: &'a mut [u64],
    push: &'a mut [u64],
    hazards: &'a mut Hazards,
    scratch: &'a mut Scratch,
    separate: &'a mut Vec<[bool; 2]>,
}

/// Starts the encoder's wanted key with the program and its variant.
#[inline]
pub(crate) fn start_key<'a, S: Shader + ?Sized>(
    encoder: &'a mut Encoder,
    program: &Program,
    shader: &S,
) -> Variant<'a> {
    let key = &mut encoder.wanted.key;
    key.clear();
    key.push(program.id());
    let mut variant = Variant { key, roomy_len: encoder.device.roomy_array_len };
    shader.specialize(&mut variant);
    variant
}

/// Starts a command, and stages the fields of `shader`, whose pipeline is bound.
#[inline]
pub(crate) fn bind_fields<S: Shader + ?Sized>(
    encoder: &mut Encoder,
    desc: &ProgramDesc,
    shader: &S,
) -> Result<()> {
    encoder.hazards.start_binding();
    let slots = &encoder.pipelines.get(encoder.pipeline).signature.slots;
    if !desc.pairs.is_empty() {
        encoder.separate.clear();
        encoder.separate.resize(slots.len(), [false; 2]);
    }
    shader.bind(&mut Binder {
        device: &encoder.device,
        slots,
        descriptors: &mut encoder.wanted.descriptors,
        push: &mut encoder.wanted.push,
        hazards: &mut encoder.hazards,
        scratch: &mut encoder.scratch,
        separate: &mut encoder.separate,
    })?;
    for &[texture, sampler] in desc.pairs.iter() {
        let (texture, sampler) = (texture as usize, sampler as usize);
        let ([unfilterable, _], [blends, compares]) = (encoder.separate[texture], encoder.separate[sampler]);
        check_sampling(&slots[texture], &slots[sampler], !unfilterable, blends, compares)?;
    }
    if desc.in_place {
        return Ok(());
    }
    encoder.hazards.check_overlap().map_err(|conflict| explain_conflict(conflict, desc))
}

/// Labels past the bindings stand for what a command uses besides them.
#[cold]
pub(crate) fn explain_conflict(conflict: Conflict, desc: &ProgramDesc) -> Error {
    conflict.explain(|label| match desc.bindings.get(label as usize) {
        Some(binding) => format!("`{}`", binding.name),
        None => "the vertex, index or indirect buffer".into(),
    })
}

fn field(slot: &Slot) -> String {
    format!("`{}`", slot.desc.name)
}

#[inline]
fn check_sampling(
    image: &Slot,
    sampler: &Slot,
    filterable: bool,
    blends: bool,
    compares: bool,
) -> Result<()> {
    let compared = image.desc.compared && sampler.desc.compared;
    if compares != compared {
        return Err(Error::invalid(
            field(sampler),
            "a shadow binding needs a sampler with `compare`, and no other takes one",
        ));
    }
    if blends && !compares && !filterable {
        let what = format!("the sampler of {}", field(image));
        return Err(Error::invalid(
            what,
            "the device cannot filter this format, so every filter must be `Nearest`",
        ));
    }
    Ok(())
}

impl Binder<'_> {
    /// Binds `field` to the program's binding number `index`.
    #[inline]
    pub fn resource<R: Bind + ?Sized>(&mut self, index: usize, field: &R) -> Result<()> {
        let (slot, given) = (&self.slots[index], field.count());
        if given != slot.count as usize && slot.desc.count.is_some() {
            return check_length(
                &format!("the descriptors of {}", self::field(slot)),
                slot.count as usize,
                given,
            );
        }
        let lasting = field.lasting_id().filter(|_| !slot.desc.written);
        if let Some(notes) = lasting.and_then(|id| self.hazards.renew(index as u32, id)) {
            if let Some(separate) = self.separate.get_mut(index) {
                *separate = notes;
            }
            return Ok(());
        }
        field.bind(self, index, 0)?;
        if let Some(id) = lasting.filter(|_| !self.hazards.staged_wild) {
            self.hazards.stand(index as u32, id, self.separate.get(index).copied().unwrap_or_default());
        }
        // An unsized array's layout may be longer than the array, and no descriptor may be left unset.
        let slot = &self.slots[index];
        for spare in given..slot.count as usize {
            let first = slot.first_word..slot.first_word + slot.words_each;
            self.descriptors.copy_within(first, slot.first_word + spare * slot.words_each);
        }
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
        let slot = &self.slots[index];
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
        self.descriptors[self.slots[index].first_word + element * N..][..N].copy_from_slice(&words);
    }

    pub(super) fn slot(&self, index: usize) -> &Slot {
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
            .ok_or_else(|| Error::WrongDevice { what: field(&self.slots[index]) })
    }

    #[inline]
    pub(super) fn access<T: Send + Sync + 'static>(
        &mut self,
        index: usize,
        resource: &Arc<Tracked<T>>,
        region: Region,
    ) -> Result<()> {
        let entry = self.hold(index, resource)?;
        self.hazards.stage(entry, region, self.slots[index].desc.written, index as u32);
        Ok(())
    }

    /// Makes the command conflict with every other, since nothing is known of what it touches.
    pub(super) fn go_wild(&mut self) {
        self.hazards.staged_wild = true;
    }

    #[inline(always)]
    pub(super) fn buffer(&mut self, index: usize, element: usize, bytes: &Bytes) -> Result<()> {
        self.access(index, &bytes.buffer, bytes.region())?;
        let (slot, limits, mut len) = (&self.slots[index], &self.device.info.limits, bytes.len as u64);
        if len < slot.min_bytes {
            return Err(Error::TooSmall {
                field: slot.desc.name.to_string(),
                given_bytes: len,
                needed_bytes: slot.min_bytes,
            });
        }
        if len == 0 {
            return self.empty_buffer(index, element);
        }
        if bytes.offset & slot.offset_mask != 0 {
            return Err(Error::Misaligned {
                what: field(slot),
                offset_bytes: bytes.offset,
                alignment: slot.offset_mask + 1,
            });
        }
        match slot.desc.kind {
            // The block fits the limit, and a shader sees nothing past its block.
            Kind::UniformBuffer => len = len.min(limits.max_uniform_buffer_range.into()),
            _ => check_limit("maxStorageBufferRange", len, limits.max_storage_buffer_range)?,
        }
        self.set(index, element, [bytes.buffer.raw().as_raw(), bytes.offset, len]);
        Ok(())
    }

    /// A range cannot be empty. Without null descriptors, one byte is the closest: it holds no element but a byte.
    #[cold]
    fn empty_buffer(&mut self, index: usize, element: usize) -> Result<()> {
        let mut descriptor = [0, 0, vk::WHOLE_SIZE];
        if !self.device.null_descriptors {
            let space = self.scratch.take(self.device, 4, self.slots[index].offset_mask)?;
            space.bytes.fill(0);
            descriptor = [space.buffer.as_raw(), space.offset_bytes, 1];
        }
        self.set(index, element, descriptor);
        Ok(())
    }

    pub(super) fn image(
        &mut self,
        index: usize,
        element: usize,
        view: &View,
        sampler: Option<&Sampler>,
    ) -> Result<()> {
        let (slots, info) = (self.slots, view.info());
        let slot = &slots[index];
        let needed_by = || field(slot);
        let filterable = info.features.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR);
        if slot.desc.kind == Kind::StorageImage {
            self.access(index, &view.image, view.top_region())?;
            info.require(info.usage.contains(vk::ImageUsageFlags::STORAGE), "storage use", needed_by)?;
            info.require(
                !slot.desc.atomic || info.features.contains(Feature::STORAGE_IMAGE_ATOMIC),
                "atomics",
                needed_by,
            )?;
        } else {
            self.access(index, &view.image, view.region_of(view.mips.clone()))?;
            info.require(info.usage.contains(vk::ImageUsageFlags::SAMPLED), "sampling", needed_by)?;
            if let Some([unfilterable, _]) = self.separate.get_mut(index) {
                *unfilterable |= !filterable;
            }
        }
        let sampler = match sampler {
            _ if slot.desc.kind != Kind::CombinedImageSampler => vk::Sampler::null(),
            Some(sampler) => {
                self.hold(index, &sampler.0)?;
                check_sampling(slot, slot, filterable, sampler.0.blends, sampler.desc().compare.is_some())?;
                sampler.raw()
            }
            None => default_sampler(view, filterable, slot.desc.compared)?,
        };
        self.set(
            index,
            element,
            [sampler.as_raw(), view.for_shaders()?.as_raw(), vk::ImageLayout::GENERAL.as_raw() as u64],
        );
        Ok(())
    }

    pub(super) fn sampler(&mut self, index: usize, element: usize, sampler: &Sampler) -> Result<()> {
        self.hold(index, &sampler.0)?;
        if let Some([blends, compares]) = self.separate.get_mut(index) {
            let this_compares = sampler.desc().compare.is_some();
            if element > 0 && *compares != this_compares {
                return Err(Error::invalid(
                    field(&self.slots[index]),
                    "all of its samplers must compare, or none",
                ));
            }
            *blends |= sampler.0.blends;
            *compares = this_compares;
        }
        self.set(index, element, [sampler.raw().as_raw(), 0, 0]);
        Ok(())
    }
}

/// The `Gpu` keeps these until its work is done.
#[inline]
fn default_sampler(view: &View, filterable: bool, compared: bool) -> Result<vk::Sampler> {
    let cell = &view.gpu.store().default_samplers[usize::from(filterable)][usize::from(compared)];
    if let Some((raw, _)) = cell.get() {
        return Ok(*raw);
    }
    let filter = if filterable { Filter::Linear } else { Filter::Nearest };
    let desc =
        SamplerDesc { compare: compared.then_some(Compare::LessOrEqual), ..SamplerDesc::filtered(filter) };
    let sampler = Sampler::new(&view.gpu, &desc)?;
    Ok(cell.get_or_init(|| (sampler.raw(), sampler.0)).0)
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
