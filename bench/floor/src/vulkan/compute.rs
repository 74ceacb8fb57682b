//! Compute pipelines and their descriptors.

use ash::vk;

use super::Gpu;

pub const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub fn whole(buffer: vk::Buffer) -> vk::DescriptorBufferInfo {
    vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }
}

/// A set layout, and a pool for its sets unless it is pushed.
pub struct Descriptors<'a> {
    gpu: &'a Gpu,
    layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
}

impl<'a> Descriptors<'a> {
    /// For push descriptors, with one of `types` at each binding.
    pub unsafe fn pushed(gpu: &'a Gpu, types: &[vk::DescriptorType]) -> Self {
        let layout = Self::layout(gpu, types, 1, vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        Self { gpu, layout, pool: vk::DescriptorPool::null() }
    }

    /// With room for `sets` sets that have an array of `array_len` at each binding.
    pub unsafe fn pooled(gpu: &'a Gpu, types: &[vk::DescriptorType], array_len: u32, sets: u32) -> Self {
        let size = |&ty| vk::DescriptorPoolSize { ty, descriptor_count: array_len * sets };
        let sizes: Vec<_> = types.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes);
        let pool = gpu.device.create_descriptor_pool(&info, None).unwrap();
        Self { gpu, layout: Self::layout(gpu, types, array_len, Default::default()), pool }
    }

    unsafe fn layout(
        gpu: &Gpu,
        types: &[vk::DescriptorType],
        array_len: u32,
        flags: vk::DescriptorSetLayoutCreateFlags,
    ) -> vk::DescriptorSetLayout {
        let binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_count(array_len).stage_flags(STAGE);
        let bindings: Vec<_> =
            (0..).zip(types).map(|(at, &ty)| binding.binding(at).descriptor_type(ty)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings).flags(flags);
        gpu.device.create_descriptor_set_layout(&info, None).unwrap()
    }

    pub unsafe fn allocate(&self, count: usize) -> Vec<vk::DescriptorSet> {
        let layouts = vec![self.layout; count];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool).set_layouts(&layouts);
        self.gpu.device.allocate_descriptor_sets(&info).unwrap()
    }

    /// Points the bindings of `set` at `buffers`.
    pub unsafe fn write(&self, set: vk::DescriptorSet, buffers: &[vk::DescriptorBufferInfo]) {
        let write =
            vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(STORAGE).buffer_info(buffers);
        self.gpu.device.update_descriptor_sets(&[write], &[]);
    }
}

/// A shader with its layout, and the commands that need that layout.
pub struct Kernel<'a> {
    gpu: &'a Gpu,
    layout: vk::PipelineLayout,
    stage: vk::PipelineShaderStageCreateInfo<'static>,
}

impl<'a> Kernel<'a> {
    pub unsafe fn new(gpu: &'a Gpu, spirv: &[u8], sets: &[&Descriptors], push_size: u32) -> Self {
        let sets: Vec<_> = sets.iter().map(|set| set.layout).collect();
        Self { gpu, layout: gpu.pipeline_layout(&sets, STAGE, push_size), stage: gpu.stage(STAGE, spirv) }
    }

    /// With `constant`, if there is one, as specialization constant 0.
    pub unsafe fn pipeline(&self, constant: Option<f32>) -> vk::Pipeline {
        let entries = [vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }];
        let bytes = constant.unwrap_or_default().to_ne_bytes();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&bytes);
        let stage = if constant.is_some() { self.stage.specialization_info(&constants) } else { self.stage };
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        self.gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0]
    }

    pub unsafe fn bind_pipeline(&self, cmd: vk::CommandBuffer, pipeline: vk::Pipeline) {
        self.gpu.device.cmd_bind_pipeline(cmd, POINT, pipeline);
    }

    pub unsafe fn bind_set(&self, cmd: vk::CommandBuffer, number: u32, set: vk::DescriptorSet) {
        self.gpu.device.cmd_bind_descriptor_sets(cmd, POINT, self.layout, number, &[set], &[]);
    }

    pub unsafe fn push_writes(&self, cmd: vk::CommandBuffer, writes: &[vk::WriteDescriptorSet]) {
        self.gpu.push_descriptor.cmd_push_descriptor_set(cmd, POINT, self.layout, 0, writes);
    }

    /// Pushes storage buffers to bindings 0, 1 and so on.
    pub unsafe fn push_buffers(&self, cmd: vk::CommandBuffer, buffers: &[vk::DescriptorBufferInfo]) {
        self.push_writes(
            cmd,
            &[vk::WriteDescriptorSet::default().descriptor_type(STORAGE).buffer_info(buffers)],
        );
    }

    pub unsafe fn push_constants(&self, cmd: vk::CommandBuffer, constants: impl bytemuck::Pod) {
        self.gpu.device.cmd_push_constants(cmd, self.layout, STAGE, 0, bytemuck::bytes_of(&constants));
    }
}
