//! The bindings of one variant of a program, with their sizes settled and checked against the device.

use crate::error::{Error, Result, check_limit};
use crate::layout::{BindingDesc, DescriptorKind as Kind, ProgramDesc, Size};
use ash::vk;
use std::ops::Range;

// Descriptors are staged as words: three for a buffer or an image, one for any other handle.
const _: () =
    assert!(size_of::<vk::DescriptorBufferInfo>() == 24 && size_of::<vk::DescriptorImageInfo>() == 24);
const _: () = assert!(cfg!(target_endian = "little"));

/// One binding, with its sizes settled.
pub(crate) struct Slot {
    pub desc: BindingDesc,
    pub kind: vk::DescriptorType,
    pub count: u32,
    pub first_word: usize,
    pub words_each: usize,
    pub min_bytes: u64,
    /// The longest range of a buffer that can be bound.
    pub max_bytes: u64,
    /// One less than the alignment of a buffer's offset.
    pub offset_mask: u64,
}

impl Slot {
    #[inline]
    pub fn words(&self) -> Range<usize> {
        self.first_word..self.first_word + self.words_each * self.count as usize
    }
}

pub(super) fn resolve(
    desc: &ProgramDesc,
    size: &Size,
    specs: &[u64],
    what: impl FnOnce() -> String,
) -> Result<u32> {
    let rule = "the specialization constants make it negative, too large or undefined";
    desc.resolve(size, specs).ok_or_else(|| Error::invalid(what(), rule))
}

/// `variant` holds the spec values, then the lengths of unsized arrays.
pub(super) fn settle(
    desc: &ProgramDesc,
    variant: &[u64],
    limits: &vk::PhysicalDeviceLimits,
) -> Result<Vec<Slot>> {
    let (specs, lengths) = variant.split_at(desc.specs.len());
    let mut lengths = lengths.iter().map(|&len| u32::try_from(len).unwrap_or(u32::MAX));
    let mut next_word = 0;
    let settle_one = |binding: &BindingDesc| {
        let count = match &binding.count {
            Some(count) => resolve(desc, count, specs, || format!("the length of `{}`", binding.name))?,
            None => lengths.next().expect("`specialize` gives a length for each unsized array"),
        };
        if count == 0 {
            return Err(Error::invalid(format!("`{}`", binding.name), "a descriptor array cannot be empty"));
        }
        use vk::DescriptorType as Type;
        let (kind, words_each, alignment) = match binding.kind {
            Kind::StorageBuffer => (Type::STORAGE_BUFFER, 3, limits.min_storage_buffer_offset_alignment),
            Kind::UniformBuffer => (Type::UNIFORM_BUFFER, 3, limits.min_uniform_buffer_offset_alignment),
            Kind::StorageImage => (Type::STORAGE_IMAGE, 3, 1),
            Kind::SampledImage => (Type::SAMPLED_IMAGE, 3, 1),
            Kind::CombinedImageSampler => (Type::COMBINED_IMAGE_SAMPLER, 3, 1),
            Kind::Sampler => (Type::SAMPLER, 3, 1),
            Kind::InputAttachment => (Type::INPUT_ATTACHMENT, 3, 1),
            Kind::StorageTexelBuffer => (Type::STORAGE_TEXEL_BUFFER, 1, 1),
            Kind::UniformTexelBuffer => (Type::UNIFORM_TEXEL_BUFFER, 1, 1),
            Kind::AccelerationStructure => (Type::ACCELERATION_STRUCTURE_KHR, 1, 1),
        };
        let min_bytes =
            resolve(desc, &binding.min_bytes, specs, || format!("the size of `{}`", binding.name))?;
        let mut max_bytes = limits.max_storage_buffer_range.into();
        if binding.kind == Kind::UniformBuffer {
            max_bytes = limits.max_uniform_buffer_range.into();
            check_limit("maxUniformBufferRange", min_bytes, max_bytes)?;
        }
        let first_word = next_word;
        next_word += words_each * count as usize;
        let (min_bytes, offset_mask) = (min_bytes.into(), alignment.max(1) - 1);
        Ok(Slot {
            desc: binding.clone(),
            kind,
            count,
            first_word,
            words_each,
            min_bytes,
            max_bytes,
            offset_mask,
        })
    };
    let slots = desc.bindings.iter().map(settle_one).collect::<Result<Vec<_>>>()?;
    check_counts(desc, &slots, limits).map(|()| slots)
}

fn check_counts(desc: &ProgramDesc, slots: &[Slot], limits: &vk::PhysicalDeviceLimits) -> Result<()> {
    use Kind::*;
    macro_rules! rows {
        ($($name:literal $per_stage:ident $overall:ident $kinds:expr;)*) => {[$((
            (concat!("maxPerStageDescriptor", $name), limits.$per_stage),
            (concat!("maxDescriptorSet", $name), limits.$overall),
            &$kinds[..],
        )),*]};
    }
    let rows = rows! {
        "StorageBuffers" max_per_stage_descriptor_storage_buffers max_descriptor_set_storage_buffers [StorageBuffer];
        "UniformBuffers" max_per_stage_descriptor_uniform_buffers max_descriptor_set_uniform_buffers [UniformBuffer];
        "Samplers" max_per_stage_descriptor_samplers max_descriptor_set_samplers [Sampler, CombinedImageSampler];
        "SampledImages" max_per_stage_descriptor_sampled_images max_descriptor_set_sampled_images
            [SampledImage, CombinedImageSampler, UniformTexelBuffer];
        "StorageImages" max_per_stage_descriptor_storage_images max_descriptor_set_storage_images
            [StorageImage, StorageTexelBuffer];
    };
    let count = |stages: u32, counted: &dyn Fn(Kind) -> bool| -> u64 {
        let slots = slots.iter().filter(|slot| slot.desc.stages & stages != 0 && counted(slot.desc.kind));
        slots.map(|slot| u64::from(slot.count)).sum()
    };
    for stage in desc.stages.iter().map(|stage| 1 << stage.stage as u32) {
        for (per_stage, overall, kinds) in rows {
            check_limit(per_stage.0, count(stage, &|kind| kinds.contains(&kind)), per_stage.1)?;
            check_limit(overall.0, count(!0, &|kind| kinds.contains(&kind)), overall.1)?;
        }
        check_limit(
            "maxPerStageResources",
            count(stage, &|kind| kind != Sampler),
            limits.max_per_stage_resources,
        )?;
    }
    Ok(())
}
