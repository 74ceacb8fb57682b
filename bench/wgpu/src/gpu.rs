//! The device, and shorthands for its resources.

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::*;

pub const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
pub const READBACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);
pub const RGBA: TextureFormat = TextureFormat::Rgba8Unorm;

pub type Submitted = Option<SubmissionIndex>;

pub struct Gpu {
    pub device: Device,
    pub queue: Queue,
    software: bool,
}

impl Gpu {
    /// Also returns the device's name.
    pub fn open() -> (Self, String) {
        let instance = Instance::new(InstanceDescriptor {
            backends: Backends::VULKAN,
            flags: InstanceFlags::empty(),
            ..InstanceDescriptor::new_without_display_handle()
        });
        let options = RequestAdapterOptions {
            power_preference: PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
        let needed = Features::IMMEDIATES | Features::MAPPABLE_PRIMARY_BUFFERS | Features::CLEAR_TEXTURE;
        let descriptor = DeviceDescriptor {
            required_features: needed | (adapter.features() & Features::TEXTURE_BINDING_ARRAY),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        let info = adapter.get_info();
        (Self { device, queue, software: info.device_type == DeviceType::Cpu }, info.name)
    }

    pub fn buffer(&self, size: usize, usage: BufferUsages) -> Buffer {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: size as u64,
            usage,
            mapped_at_creation,
        })
    }

    pub fn filled(&self, contents: &[impl bytemuck::Pod], usage: BufferUsages) -> Buffer {
        let contents = bytemuck::cast_slice(contents);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    /// A view of all of a new texture, which can be copied from and to besides `usage`.
    pub fn texture(
        &self,
        size: [u32; 2],
        format: TextureFormat,
        mips: u32,
        usage: TextureUsages,
    ) -> TextureView {
        let texture = self.device.create_texture(&TextureDescriptor {
            label: None,
            size: Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: mips,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage: usage | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        texture.create_view(&Default::default())
    }

    pub fn pipeline_layout(&self, groups: &[&BindGroupLayout], immediate_size: u32) -> PipelineLayout {
        let bind_group_layouts = &groups.iter().copied().map(Some).collect::<Vec<_>>();
        self.device.create_pipeline_layout(&PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts,
            immediate_size,
        })
    }

    pub fn record(&self, record: impl FnOnce(&mut CommandEncoder)) -> CommandBuffer {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        encoder.finish()
    }

    pub fn submit(&self, record: impl FnOnce(&mut CommandEncoder)) -> Submitted {
        self.queue.submit([self.record(record)])
    }

    /// Waits for everything submitted. Spins, except on a software device, which needs the core.
    pub fn wait(&self) {
        if self.software { self.block(None) } else { self.spin() }
    }

    pub fn block(&self, submission_index: Submitted) {
        self.device.poll(PollType::Wait { submission_index, timeout: None }).unwrap();
    }

    pub fn spin(&self) {
        while !self.device.poll(PollType::Poll).unwrap().is_queue_empty() {}
    }
}

/// Copies a buffer that is mapped for reading to `out`, and unmaps it.
pub fn take(mapped: &Buffer, out: &mut [u8]) {
    out.copy_from_slice(&mapped.get_mapped_range(..).unwrap());
    mapped.unmap();
}
