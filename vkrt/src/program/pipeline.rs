//! A pipeline, and the parts of making one that compute and graphics share.

use super::pipeline_layout::Definition;
use super::slot::{resolve, settle};
use super::{PipelineLayout, Program, Slot, Store};
use crate::device::{Device, Owned};
use crate::error::{Error, Result, check_limit};
use crate::layout::{ProgramDesc, Stage};
use ash::vk;
use std::ffi::CString;
use std::sync::{Arc, Weak};

pub(crate) struct Pipeline {
    pub handle: Owned<vk::Pipeline>,
    pub layout: Arc<PipelineLayout>,
    pub slots: Vec<Slot>,
    pub local_size: [u32; 3],
    program: Weak<()>,
}

/// What `vkCreate*Pipelines` returns for one pipeline.
type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

/// The filled-in parts of a pipeline's create info.
pub(crate) struct Stages<'a> {
    pub stages: &'a [vk::PipelineShaderStageCreateInfo<'a>],
    pub layout: vk::PipelineLayout,
}

/// Those stages of the program that have their bit in `mask`.
pub(super) fn stage_flags(desc: &ProgramDesc, mask: u32) -> vk::ShaderStageFlags {
    let stages = desc.stages.iter().filter(|stage| mask >> stage.stage as u32 & 1 == 1);
    stages.fold(vk::ShaderStageFlags::empty(), |flags, stage| flags | stage_flag(stage.stage))
}

fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::TessellationControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::TessellationEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
    }
}

impl Pipeline {
    /// Checks `program` under `variant` against the device, and has `create` make the handle.
    pub fn new(
        device: &Arc<Device>,
        store: &Store,
        program: &Program,
        variant: &[u64],
        create: impl FnOnce(Stages<'_>) -> Created,
    ) -> Result<Self> {
        let desc = &program.desc;
        let specs = &variant[..desc.specs.len()];
        program.check_support(&device.info)?;
        check_bounds(desc, specs)?;
        let compute = desc.stages.iter().any(|stage| stage.stage == Stage::Compute);
        let local_size = if compute { check_work_group(device, desc, specs)? } else { [1; 3] };
        let slots = settle(desc, variant, &device.info.limits)?;
        let layout = store.layout(device, Definition::new(desc, &slots))?;

        let mut modules = Vec::new();
        for stage in desc.stages.iter() {
            let words: Vec<u32> = bytemuck::pod_collect_to_vec(&stage.spirv);
            let info = vk::ShaderModuleCreateInfo::default().code(&words);
            // SAFETY: shader code is trusted, and the device has what it needs.
            let module = device
                .own("vkCreateShaderModule", unsafe { device.raw.create_shader_module(&info, None) })?;
            device.label(module.raw, || format!("{} ({:?})", desc.name, stage.stage));
            modules.push((module, CString::new(&*stage.entry).unwrap_or_default()));
        }
        let entries: Vec<_> = (desc.specs.iter().zip(0..))
            .map(|(spec, i)| vk::SpecializationMapEntry {
                constant_id: spec.id,
                offset: i * 8,
                size: spec.bytes as usize,
            })
            .collect();
        let specialization =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(specs));
        let mut subgroups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stages: Vec<_> = (desc.stages.iter().zip(&modules))
            .map(|(stage, (module, entry))| {
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage_flag(stage.stage))
                    .module(module.raw)
                    .name(entry)
                    .specialization_info(&specialization)
            })
            .collect();
        if let Some(size) = desc.subgroup_size {
            subgroups.required_subgroup_size = size;
            stages[0] = stages[0].push_next(&mut subgroups);
        }

        let created = create(Stages { stages: &stages, layout: layout.handle.raw });
        let call = if compute { "vkCreateComputePipelines" } else { "vkCreateGraphicsPipelines" };
        let handle = device.own(call, created.map(|made| made[0]).map_err(|(_, result)| result))?;
        device.label(handle.raw, || desc.name.to_string());
        Ok(Self { handle, layout, slots, local_size, program: program.watch() })
    }

    /// Whether its program is gone, so that nothing can ask for it again.
    pub fn orphaned(&self) -> bool {
        self.program.strong_count() == 0
    }
}

fn check_bounds(desc: &ProgramDesc, specs: &[u64]) -> Result<()> {
    for bound in desc.bounds.iter() {
        let len = resolve(desc, &bound.len, specs, || format!("the length of `{}`", bound.name))?;
        let rule = match len {
            0 => "an array cannot be empty",
            len if len > bound.max => "it would overlap what follows it, whose offset does not move",
            _ => continue,
        };
        let what =
            format!("`{}` is specialized to {len} elements, and has room for {}", bound.name, bound.max);
        return Err(Error::invalid(what, rule));
    }
    Ok(())
}

fn check_work_group(device: &Device, desc: &ProgramDesc, specs: &[u64]) -> Result<[u32; 3]> {
    const AXES: [&str; 3] =
        ["maxComputeWorkGroupSize[0]", "maxComputeWorkGroupSize[1]", "maxComputeWorkGroupSize[2]"];
    let limits = &device.info.limits;
    let what = |part| move || format!("the {part} of `{}`", desc.name);
    let mut size = [1; 3];
    for axis in 0..3 {
        size[axis] = resolve(desc, &desc.local_size[axis], specs, what("local size"))?;
        if size[axis] == 0 {
            return Err(Error::invalid(what("local size")(), "no axis can be 0"));
        }
        check_limit(AXES[axis], size[axis], limits.max_compute_work_group_size[axis])?;
    }
    let invocations: u64 = size.map(u64::from).iter().product();
    check_limit("maxComputeWorkGroupInvocations", invocations, limits.max_compute_work_group_invocations)?;
    let shared_bytes = resolve(desc, &desc.shared_bytes, specs, what("shared memory"))?;
    check_limit("maxComputeSharedMemorySize", shared_bytes, limits.max_compute_shared_memory_size)?;
    if let Some(subgroup) = desc.subgroup_size {
        let most = device.info.extra.subgroup_sizes.max_compute_workgroup_subgroups;
        check_limit("maxComputeWorkgroupSubgroups", invocations.div_ceil(subgroup.into()), most)?;
    }
    Ok(size)
}
