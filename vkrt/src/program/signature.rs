//! The descriptor and push layout of one variant of a program.

use super::pipeline::stage_flag;
use crate::device::{Device, Owned};
use crate::error::{Error, Result, check_limit};
use crate::layout::{BindingDesc, DescriptorKind as Kind, ProgramDesc, Size};
use ash::vk;
use std::ops::Range;
use std::sync::Arc;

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
    /// One less than the alignment of a buffer's offset.
    pub offset_mask: u64,
}

impl Slot {
    #[inline]
    pub fn words(&self) -> Range<usize> {
        self.first_word..self.first_word + self.words_each * self.count as usize
    }
}

pub(crate) struct SetLayout {
    pub layout: Owned<vk::DescriptorSetLayout>,
    pub slots: Range<usize>,
    pub words: Range<usize>,
    /// Neighbouring slots that one write can fill, which is quicker for drivers: the first, and the count of descriptors.
    runs: Vec<(usize, u32)>,
    /// Whether it is pushed into the command buffer rather than allocated from a pool.
    pub pushed: bool,
}

pub(crate) struct Signature {
    pub layout: Owned<vk::PipelineLayout>,
    /// Indexed by set number; a gap is a set with no slots.
    pub sets: Vec<SetLayout>,
    pub slots: Vec<Slot>,
    pub words: usize,
    pub push_bytes: Range<u32>,
    pub stages: vk::ShaderStageFlags,
    /// Equal for layouts that are defined alike, between which bound sets carry over.
    pub definition: Vec<u32>,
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

impl Signature {
    /// `variant` holds the spec values, then the lengths of unsized arrays.
    pub fn new(device: &Arc<Device>, desc: &ProgramDesc, variant: &[u64]) -> Result<Self> {
        let limits = &device.info.limits;
        let slots = settle(desc, variant, limits)?;
        check_counts(desc, &slots, limits)?;
        check_limit("maxPushConstantsSize", desc.push_bytes.end, limits.max_push_constants_size)?;
        let set_count = slots.last().map_or(0, |slot| u64::from(slot.desc.set) + 1);
        check_limit("maxBoundDescriptorSets", set_count, limits.max_bound_descriptor_sets)?;

        let stages_in = |mask: u32| {
            let stages = desc.stages.iter().filter(|stage| mask >> stage.stage as u32 & 1 == 1);
            stages.fold(vk::ShaderStageFlags::empty(), |flags, stage| flags | stage_flag(stage.stage))
        };
        let words = slots.last().map_or(0, |slot| slot.words().end);
        let word_of = |slot: usize| slots.get(slot).map_or(words, |slot| slot.first_word);
        let mut sets: Vec<SetLayout> = Vec::new();
        for set in 0..set_count as u32 {
            let range =
                slots.partition_point(|s| s.desc.set < set)..slots.partition_point(|s| s.desc.set <= set);
            let describe = |slot: &Slot| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(slot.desc.binding)
                    .descriptor_type(slot.kind)
                    .descriptor_count(slot.count)
                    .stage_flags(stages_in(slot.desc.stages))
            };
            let bindings: Vec<_> = slots[range.clone()].iter().map(describe).collect();
            let descriptors: u32 = bindings.iter().map(|binding| binding.descriptor_count).sum();
            // Only one set of a layout may be pushed. The limit is 0 without the extension.
            let pushed = (1..=device.info.extra.push_descriptors.max_push_descriptors).contains(&descriptors)
                && !sets.iter().any(|set| set.pushed);
            let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            if pushed {
                info.flags = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
            }
            // SAFETY: the bindings are distinct and within the limits checked above.
            let layout = unsafe { device.raw.create_descriptor_set_layout(&info, None) };
            let layout = device.own("vkCreateDescriptorSetLayout", layout)?;
            sets.push(SetLayout {
                layout,
                words: word_of(range.start)..word_of(range.end),
                runs: runs(&slots, range.clone()),
                slots: range,
                pushed,
            });
        }

        let (stages, push_bytes) = (stages_in(!0), desc.push_bytes.clone());
        let set_layouts: Vec<_> = sets.iter().map(|set| set.layout.raw).collect();
        let push = vk::PushConstantRange {
            stage_flags: stages,
            offset: push_bytes.start,
            size: push_bytes.len() as u32,
        };
        let push = (push.size > 0).then_some(push);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(push.as_slice());
        // SAFETY: the set layouts are alive, and within the limits checked above.
        let layout = device
            .own("vkCreatePipelineLayout", unsafe { device.raw.create_pipeline_layout(&info, None) })?;
        let define = |slot: &Slot| {
            [
                slot.desc.set,
                slot.desc.binding,
                slot.desc.kind as u32,
                slot.count,
                stages_in(slot.desc.stages).as_raw(),
            ]
        };
        let definition = slots
            .iter()
            .flat_map(define)
            .chain([stages.as_raw(), push_bytes.start, push_bytes.end])
            .collect();
        Ok(Self { layout, sets, slots, words, push_bytes, stages, definition })
    }

    /// Turns the staged `words` of set `index` into writes to `target`, and gives them to `apply`.
    #[inline]
    pub fn write_set(
        &self,
        index: usize,
        target: vk::DescriptorSet,
        words: &[u64],
        writes: &mut Vec<vk::WriteDescriptorSet<'static>>,
        apply: impl Fn(&[vk::WriteDescriptorSet<'_>]),
    ) {
        let set = &self.sets[index];
        writes.clear();
        for &(slot, count) in &set.runs {
            let slot = &self.slots[slot];
            let first =
                words[slot.first_word - set.words.start..][..slot.words_each * count as usize].as_ptr();
            // Vulkan reads only the pointer that suits the type.
            let write = vk::WriteDescriptorSet {
                dst_set: target,
                dst_binding: slot.desc.binding,
                descriptor_count: count,
                descriptor_type: slot.kind,
                p_buffer_info: first.cast(),
                p_image_info: first.cast(),
                p_texel_buffer_view: first.cast(),
                ..Default::default()
            };
            if slot.desc.kind == Kind::AccelerationStructure {
                let mut structures = vk::WriteDescriptorSetAccelerationStructureKHR {
                    acceleration_structure_count: count,
                    p_acceleration_structures: first.cast(),
                    ..Default::default()
                };
                apply(&[write.push_next(&mut structures)]);
            } else {
                writes.push(write);
            }
        }
        if !writes.is_empty() {
            apply(writes);
        }
    }
}

fn runs(slots: &[Slot], set: Range<usize>) -> Vec<(usize, u32)> {
    let follows = |a: &Slot, b: &Slot| {
        (a.kind, a.desc.stages) == (b.kind, b.desc.stages)
            && a.desc.binding + 1 == b.desc.binding
            && a.count == 1
    };
    let mut next = set.start;
    let describe = |run: &[Slot]| {
        next += run.len();
        (next - run.len(), run.iter().map(|slot| slot.count).sum())
    };
    slots[set].chunk_by(follows).map(describe).collect()
}

fn settle(desc: &ProgramDesc, variant: &[u64], limits: &vk::PhysicalDeviceLimits) -> Result<Vec<Slot>> {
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
        if binding.kind == Kind::UniformBuffer {
            check_limit("maxUniformBufferRange", min_bytes, limits.max_uniform_buffer_range)?;
        }
        let first_word = next_word;
        next_word += words_each * count as usize;
        let (min_bytes, offset_mask) = (min_bytes.into(), alignment.max(1) - 1);
        Ok(Slot { desc: binding.clone(), kind, count, first_word, words_each, min_bytes, offset_mask })
    };
    desc.bindings.iter().map(settle_one).collect()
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
