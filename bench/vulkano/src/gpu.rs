//! The device, its allocators and the saxpy pipeline.

use std::sync::Arc;

use vulkano::VulkanLibrary;
use vulkano::buffer::{Buffer, BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::{
    AutoCommandBufferBuilder, CommandBufferExecFuture, CommandBufferUsage, CopyBufferInfo,
    PrimaryAutoCommandBuffer, PrimaryCommandBufferAbstract,
};
use vulkano::descriptor_set::allocator::{
    StandardDescriptorSetAllocator, StandardDescriptorSetAllocatorCreateInfo,
};
use vulkano::descriptor_set::{DescriptorSet, WriteDescriptorSet};
use vulkano::device::physical::PhysicalDeviceType;
use vulkano::device::{Device, DeviceCreateInfo, Queue};
use vulkano::instance::Instance;
use vulkano::memory::allocator::{AllocationCreateInfo, MemoryTypeFilter, StandardMemoryAllocator};
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::layout::PipelineDescriptorSetLayoutCreateInfo;
use vulkano::pipeline::{
    ComputePipeline, Pipeline, PipelineBindPoint, PipelineLayout, PipelineShaderStageCreateInfo,
};
use vulkano::shader::spirv::bytes_to_words;
use vulkano::shader::{ShaderModule, ShaderModuleCreateInfo};
use vulkano::sync::GpuFuture;
use vulkano::sync::future::{FenceSignalFuture, NowFuture};

pub type Floats = Subbuffer<[f32]>;
pub type Commands = AutoCommandBufferBuilder<PrimaryAutoCommandBuffer>;
pub type Pending = FenceSignalFuture<CommandBufferExecFuture<NowFuture>>;

pub const DEVICE: MemoryTypeFilter = MemoryTypeFilter::PREFER_DEVICE;
pub const HOST: MemoryTypeFilter = MemoryTypeFilter::PREFER_HOST.union(MemoryTypeFilter::HOST_RANDOM_ACCESS);

pub struct Gpu {
    queue: Arc<Queue>,
    memory: Arc<StandardMemoryAllocator>,
    commands: Arc<StandardCommandBufferAllocator>,
    sets: Arc<StandardDescriptorSetAllocator>,
    saxpy: Arc<ComputePipeline>,
}

pub fn wait(pending: Pending) {
    pending.wait(None).unwrap();
}

impl Gpu {
    /// Also returns the device's name.
    pub fn open() -> (Self, String) {
        let instance = Instance::new(VulkanLibrary::new().unwrap(), Default::default()).unwrap();
        let physical = (instance.enumerate_physical_devices().unwrap())
            .min_by_key(|physical| physical.properties().device_type != PhysicalDeviceType::DiscreteGpu)
            .expect("there is no Vulkan device");
        let name = physical.properties().device_name.clone();
        let info = DeviceCreateInfo { queue_create_infos: vec![Default::default()], ..Default::default() };
        let (device, mut queues) = Device::new(physical, info).unwrap();
        let pools = StandardDescriptorSetAllocatorCreateInfo { set_count: 1024, ..Default::default() };
        let gpu = Self {
            queue: queues.next().unwrap(),
            memory: StandardMemoryAllocator::new_default(device.clone()).into(),
            commands: StandardCommandBufferAllocator::new(device.clone(), Default::default()).into(),
            sets: StandardDescriptorSetAllocator::new(device.clone(), pools).into(),
            saxpy: saxpy_pipeline(device),
        };
        (gpu, name)
    }

    pub fn buffer(&self, len: usize, memory_type_filter: MemoryTypeFilter) -> Floats {
        let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
        let info = BufferCreateInfo { usage, ..Default::default() };
        let allocation = AllocationCreateInfo { memory_type_filter, ..Default::default() };
        Buffer::new_slice(self.memory.clone(), info, allocation, len as u64).unwrap()
    }

    /// A buffer in device memory holding `contents`, which are left in `staging` too.
    pub fn filled(&self, staging: &Floats, contents: &[f32]) -> Floats {
        let buffer = self.buffer(contents.len(), DEVICE);
        staging.write().unwrap().copy_from_slice(contents);
        wait(self.copy(staging, &buffer));
        buffer
    }

    pub fn submit(&self, record: impl FnOnce(&mut Commands)) -> Pending {
        let family = self.queue.queue_family_index();
        let mut cmd =
            Commands::primary(self.commands.clone(), family, CommandBufferUsage::OneTimeSubmit).unwrap();
        record(&mut cmd);
        cmd.build().unwrap().execute(self.queue.clone()).unwrap().then_signal_fence_and_flush().unwrap()
    }

    pub fn copy(&self, from: &Floats, to: &Floats) -> Pending {
        self.submit(|cmd| record_copy(cmd, from, to))
    }

    pub fn saxpy_set(&self, y: &Floats, x: &Floats) -> Arc<DescriptorSet> {
        let writes = [WriteDescriptorSet::buffer(0, y.clone()), WriteDescriptorSet::buffer(1, x.clone())];
        DescriptorSet::new(self.sets.clone(), self.saxpy.layout().set_layouts()[0].clone(), writes, [])
            .unwrap()
    }

    pub fn bind_saxpy(&self, cmd: &mut Commands) {
        cmd.bind_pipeline_compute(self.saxpy.clone()).unwrap();
    }

    pub fn dispatch_saxpy(&self, cmd: &mut Commands, set: Arc<DescriptorSet>, a: f32, groups: [u32; 3]) {
        let layout = self.saxpy.layout();
        cmd.bind_descriptor_sets(PipelineBindPoint::Compute, layout.clone(), 0, set).unwrap();
        cmd.push_constants(layout.clone(), 0, a).unwrap();
        // SAFETY: the shader stays within y, and x is as long.
        unsafe { cmd.dispatch(groups) }.unwrap();
    }
}

pub fn record_copy(cmd: &mut Commands, from: &Floats, to: &Floats) {
    cmd.copy_buffer(CopyBufferInfo::buffers(from.clone(), to.clone())).unwrap();
}

fn saxpy_pipeline(device: Arc<Device>) -> Arc<ComputePipeline> {
    let words = bytes_to_words(include_bytes!(concat!(env!("OUT_DIR"), "/saxpy.spv"))).unwrap();
    // SAFETY: this is valid SPIR-V, fresh from the compiler.
    let module = unsafe { ShaderModule::new(device.clone(), ShaderModuleCreateInfo::new(&words)) }.unwrap();
    let stage = PipelineShaderStageCreateInfo::new(module.entry_point("main").unwrap());
    let sets = PipelineDescriptorSetLayoutCreateInfo::from_stages([&stage]);
    let layout =
        PipelineLayout::new(device.clone(), sets.into_pipeline_layout_create_info(device.clone()).unwrap());
    ComputePipeline::new(device, None, ComputePipelineCreateInfo::stage_layout(stage, layout.unwrap()))
        .unwrap()
}
