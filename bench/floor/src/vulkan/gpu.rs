//! The device, its queue and its timeline.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{AccessFlags as Access, PipelineStageFlags as Stage};
use ash::{khr, vk};

/// The submits that may be in flight at once.
const IN_FLIGHT: usize = 8;
const QUEUE_FAMILY: u32 = 0;

/// One side of a barrier.
pub type Scope = (Stage, Access);

const READ_WRITE: Access = Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw());
const SHADER_READ_WRITE: Access =
    Access::from_raw(Access::SHADER_READ.as_raw() | Access::SHADER_WRITE.as_raw());
pub const COMPUTE: Scope = (Stage::COMPUTE_SHADER, SHADER_READ_WRITE);
pub const COPY: Scope = (Stage::TRANSFER, READ_WRITE);
pub const ATTACHMENT: Scope = (Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE);
pub const HOST_READ: Scope = (Stage::HOST, Access::HOST_READ);

/// No barrier is needed between submits that have a wait on the host between them.
pub struct Gpu {
    pub device: ash::Device,
    pub push_descriptor: khr::push_descriptor::Device,
    pub limits: vk::PhysicalDeviceLimits,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    software: bool,
    queue: vk::Queue,
    recorders: [Recorder; IN_FLIGHT],
    timeline: vk::Semaphore,
    submitted: AtomicU64,
}

/// A command buffer with a pool of its own.
pub struct Recorder {
    pool: vk::CommandPool,
    cmd: vk::CommandBuffer,
}

impl Recorder {
    pub unsafe fn new(device: &ash::Device) -> Self {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(QUEUE_FAMILY);
        let pool = device.create_command_pool(&info, None).unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        Self { pool, cmd: device.allocate_command_buffers(&info).unwrap()[0] }
    }

    /// Replaces the last recording, which must have finished.
    pub unsafe fn record(&self, gpu: &Gpu, record: impl FnOnce(vk::CommandBuffer)) -> vk::CommandBuffer {
        gpu.device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty()).unwrap();
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        gpu.device.begin_command_buffer(self.cmd, &begin).unwrap();
        record(self.cmd);
        gpu.device.end_command_buffer(self.cmd).unwrap();
        self.cmd
    }
}

impl Gpu {
    /// Opens the first discrete GPU, or else the first device, and also returns its name.
    pub unsafe fn open() -> (Self, String) {
        let entry = ManuallyDrop::new(ash::Entry::load().unwrap());
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = entry.create_instance(&info, None).unwrap();
        let devices = instance.enumerate_physical_devices().unwrap().into_iter();
        let (physical, properties) = devices
            .map(|physical| (physical, instance.get_physical_device_properties(physical)))
            .min_by_key(|(_, properties)| properties.device_type != vk::PhysicalDeviceType::DISCRETE_GPU)
            .expect("there is no Vulkan device");

        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(QUEUE_FAMILY);
        let queues = [queue.queue_priorities(&[1.0])];
        let extensions = [khr::push_descriptor::NAME.as_ptr()];
        let offered = instance.get_physical_device_features(physical);
        let features = vk::PhysicalDeviceFeatures {
            shader_sampled_image_array_dynamic_indexing: offered.shader_sampled_image_array_dynamic_indexing,
            ..Default::default()
        };
        let mut features_1_2 = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let mut features_1_3 = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut features_1_2)
            .push_next(&mut features_1_3);
        let device = instance.create_device(physical, &info, None).unwrap();

        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let timeline = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        let gpu = Self {
            push_descriptor: khr::push_descriptor::Device::new(&instance, &device),
            limits: properties.limits,
            memory: instance.get_physical_device_memory_properties(physical),
            software: properties.device_type == vk::PhysicalDeviceType::CPU,
            queue: device.get_device_queue(QUEUE_FAMILY, 0),
            recorders: std::array::from_fn(|_| Recorder::new(&device)),
            timeline: device.create_semaphore(&timeline, None).unwrap(),
            submitted: AtomicU64::new(0),
            device,
        };
        (gpu, properties.device_name_as_c_str().unwrap().to_string_lossy().into_owned())
    }

    /// Records and submits, and returns the timeline value that marks the end.
    pub unsafe fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> u64 {
        let recorder = &self.recorders[self.submitted.load(Ordering::Relaxed) as usize % IN_FLIGHT];
        self.submit_recorded(&[recorder.record(self, record)])
    }

    pub unsafe fn submit_recorded(&self, cmds: &[vk::CommandBuffer]) -> u64 {
        let (semaphores, values) = ([self.timeline], [self.submitted.fetch_add(1, Ordering::Relaxed) + 1]);
        let mut signal = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
        let info = vk::SubmitInfo::default().command_buffers(cmds).signal_semaphores(&semaphores);
        self.device.queue_submit(self.queue, &[info.push_next(&mut signal)], vk::Fence::null()).unwrap();
        values[0]
    }

    /// Records, submits and waits.
    pub unsafe fn run(&self, record: impl FnOnce(vk::CommandBuffer)) {
        self.wait(self.submit(record));
    }

    /// Spins, except on a software device, which needs the core.
    pub unsafe fn wait(&self, value: u64) {
        if self.software { self.block(value) } else { self.spin(value) }
    }

    pub unsafe fn block(&self, value: u64) {
        let (semaphores, values) = ([self.timeline], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        self.device.wait_semaphores(&info, u64::MAX).unwrap();
    }

    pub unsafe fn spin(&self, value: u64) {
        while self.device.get_semaphore_counter_value(self.timeline).unwrap() < value {}
    }

    pub unsafe fn barrier(&self, cmd: vk::CommandBuffer, from: Scope, to: Scope) {
        let memory = vk::MemoryBarrier::default().src_access_mask(from.1).dst_access_mask(to.1);
        self.device.cmd_pipeline_barrier(
            cmd,
            from.0,
            to.0,
            vk::DependencyFlags::empty(),
            &[memory],
            &[],
            &[],
        );
    }

    pub(super) unsafe fn stage(
        &self,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
    ) -> vk::PipelineShaderStageCreateInfo<'static> {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(spirv);
        let module =
            self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None);
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.unwrap()).name(c"main")
    }

    pub(super) unsafe fn pipeline_layout(
        &self,
        sets: &[vk::DescriptorSetLayout],
        stage_flags: vk::ShaderStageFlags,
        push_size: u32,
    ) -> vk::PipelineLayout {
        let ranges = [vk::PushConstantRange { stage_flags, offset: 0, size: push_size }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(sets).push_constant_ranges(&ranges);
        self.device.create_pipeline_layout(&info, None).unwrap()
    }
}
