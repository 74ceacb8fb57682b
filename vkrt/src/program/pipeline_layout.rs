//! A `VkPipelineLayout` with its sets. Programs whose layouts are defined alike share one, so
//! that what is bound carries over between them.

use super::Slot;
use super::pipeline::stage_flags;
use crate::device::{Device, Owned};
use crate::error::{Result, check_limit};
use crate::layout::ProgramDesc;
use ash::vk;
use std::ops::Range;
use std::sync::Arc;

/// All that a layout is made from.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Definition {
    /// By set, then by binding.
    bindings: Vec<Binding>,
    stages: vk::ShaderStageFlags,
    push_bytes: Range<u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Binding {
    set: u32,
    stages: vk::ShaderStageFlags,
    alone: Run,
}

/// One array, or neighbouring bindings that one write can fill, which is quicker for drivers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Run {
    /// The first binding's place in the program.
    pub slot: usize,
    binding: u32,
    pub kind: vk::DescriptorType,
    pub count: u32,
    /// Where its descriptors are staged.
    pub words: Range<usize>,
}

pub(crate) struct SetLayout {
    pub handle: Owned<vk::DescriptorSetLayout>,
    pub words: Range<usize>,
    pub runs: Vec<Run>,
    /// Whether it is pushed into the command buffer rather than allocated from a pool.
    pub pushed: bool,
}

pub(crate) struct PipelineLayout {
    pub handle: Owned<vk::PipelineLayout>,
    /// Indexed by set number; a gap is a set with no runs.
    pub sets: Vec<SetLayout>,
    /// A bit for each set that is not a gap.
    pub used_sets: u32,
    pub words: usize,
    pub push_bytes: Range<u32>,
    pub stages: vk::ShaderStageFlags,
    pub bind_point: vk::PipelineBindPoint,
}

impl Definition {
    pub fn new(desc: &ProgramDesc, slots: &[Slot]) -> Self {
        let define = |(place, slot): (usize, &Slot)| Binding {
            set: slot.desc.set,
            stages: stage_flags(desc, slot.desc.stages),
            alone: Run {
                slot: place,
                binding: slot.desc.binding,
                kind: slot.kind,
                count: slot.count,
                words: slot.words(),
            },
        };
        let bindings = slots.iter().enumerate().map(define).collect();
        Self { bindings, stages: stage_flags(desc, !0), push_bytes: desc.push_bytes.clone() }
    }
}

impl PipelineLayout {
    /// The counts of descriptors are within the device's limits.
    pub(super) fn new(device: &Arc<Device>, definition: &Definition) -> Result<Self> {
        let (Definition { bindings, stages, push_bytes }, limits) = (definition, &device.info.limits);
        check_limit("maxPushConstantsSize", push_bytes.end, limits.max_push_constants_size)?;
        let set_count = bindings.last().map_or(0, |binding| u64::from(binding.set) + 1);
        check_limit("maxBoundDescriptorSets", set_count, limits.max_bound_descriptor_sets.min(u32::BITS))?;

        let mut sets: Vec<SetLayout> = Vec::new();
        for set in 0..set_count as u32 {
            let own = bindings.partition_point(|b| b.set < set)..bindings.partition_point(|b| b.set <= set);
            // Only one set of a layout may be pushed.
            sets.push(SetLayout::new(device, &bindings[own], !sets.iter().any(|set| set.pushed))?);
        }
        let handles: Vec<_> = sets.iter().map(|set| set.handle.raw).collect();
        let (offset, size) = (push_bytes.start, push_bytes.len() as u32);
        let push = (size > 0).then_some(vk::PushConstantRange { stage_flags: *stages, offset, size });
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles)
            .push_constant_ranges(push.as_slice());
        // SAFETY: the set layouts are alive, and within the limits.
        let handle = unsafe { device.raw.create_pipeline_layout(&info, None) };
        Ok(Self {
            handle: device.own("vkCreatePipelineLayout", handle)?,
            sets,
            used_sets: bindings.iter().fold(0, |used, binding| used | 1 << binding.set),
            words: bindings.last().map_or(0, |binding| binding.alone.words.end),
            push_bytes: push_bytes.clone(),
            stages: *stages,
            bind_point: match *stages {
                vk::ShaderStageFlags::COMPUTE => vk::PipelineBindPoint::COMPUTE,
                _ => vk::PipelineBindPoint::GRAPHICS,
            },
        })
    }
}

impl SetLayout {
    fn new(device: &Arc<Device>, bindings: &[Binding], may_push: bool) -> Result<Self> {
        let describe = |Binding { stages, alone, .. }: &Binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(alone.binding)
                .descriptor_type(alone.kind)
                .descriptor_count(alone.count)
                .stage_flags(*stages)
        };
        let described: Vec<_> = bindings.iter().map(describe).collect();
        let descriptors: u32 = bindings.iter().map(|binding| binding.alone.count).sum();
        // The limit is 0 without the extension.
        let pushed =
            may_push && (1..=device.info.extra.push_descriptors.max_push_descriptors).contains(&descriptors);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&described);
        if pushed {
            info.flags = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
        }
        // SAFETY: the bindings are distinct and within the limits.
        let handle = unsafe { device.raw.create_descriptor_set_layout(&info, None) };

        let follows = |a: &Binding, b: &Binding| {
            (a.alone.kind, a.stages, a.alone.count, b.alone.count) == (b.alone.kind, b.stages, 1, 1)
                && a.alone.binding + 1 == b.alone.binding
        };
        let words = |all: &[Binding]| match (all.first(), all.last()) {
            (Some(first), Some(last)) => first.alone.words.start..last.alone.words.end,
            _ => 0..0,
        };
        let join = |run: &[Binding]| Run {
            count: run.iter().map(|binding| binding.alone.count).sum(),
            words: words(run),
            ..run[0].alone
        };
        Ok(Self {
            handle: device.own("vkCreateDescriptorSetLayout", handle)?,
            words: words(bindings),
            runs: bindings.chunk_by(follows).map(join).collect(),
            pushed,
        })
    }
}

/// Room for the writes to one set, reused so that making them allocates nothing.
#[derive(Default)]
pub(crate) struct SetWrites(Vec<vk::WriteDescriptorSet<'static>>);

impl SetWrites {
    /// Turns runs and their staged words into writes to `target`, and gives those to `apply`.
    #[inline]
    pub fn make<'a>(
        &mut self,
        target: vk::DescriptorSet,
        runs: impl Iterator<Item = (&'a Run, &'a [u64])>,
        apply: impl Fn(&[vk::WriteDescriptorSet<'_>]),
    ) {
        self.0.clear();
        for (run, words) in runs {
            let first = words[..run.words.len()].as_ptr();
            // Vulkan reads only the pointer that suits the type.
            let write = vk::WriteDescriptorSet {
                dst_set: target,
                dst_binding: run.binding,
                descriptor_count: run.count,
                descriptor_type: run.kind,
                p_buffer_info: first.cast(),
                p_image_info: first.cast(),
                p_texel_buffer_view: first.cast(),
                ..Default::default()
            };
            if run.kind == vk::DescriptorType::ACCELERATION_STRUCTURE_KHR {
                let mut structures = vk::WriteDescriptorSetAccelerationStructureKHR {
                    acceleration_structure_count: run.count,
                    p_acceleration_structures: first.cast(),
                    ..Default::default()
                };
                apply(&[write.push_next(&mut structures)]);
            } else {
                self.0.push(write);
            }
        }
        if !self.0.is_empty() {
            apply(&self.0);
        }
    }
}
