//! The device and the target image that the peers share.

use wgpu::*;

pub struct Context {
    pub device: Device,
    pub queue: Queue,
    pub name: String,
}

impl Context {
    pub fn new() -> Self {
        let descriptor = InstanceDescriptor::new_without_display_handle();
        let instance = Instance::new(InstanceDescriptor { flags: InstanceFlags::empty(), ..descriptor });
        let options = RequestAdapterOptions {
            power_preference: PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
        let descriptor = DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue, name: adapter.get_info().name }
    }

    pub fn target(&self, [width, height]: [u32; 2], usage: TextureUsages) -> TextureView {
        let texture = self.device.create_texture(&TextureDescriptor {
            label: None,
            size: Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: usage | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    pub fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Polls, which returns sooner than blocking does.
    pub fn wait(&self) {
        while !self.device.poll(PollType::Poll).unwrap().is_queue_empty() {
            std::hint::spin_loop();
        }
    }

    /// The scenes' widths are multiples of 64, so rows need no padding.
    pub fn pixels(&self, target: &TextureView) -> Vec<[u8; 4]> {
        let (texture, mut encoder) = (target.texture(), self.encoder());
        let buffer = self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: u64::from(texture.width() * texture.height() * 4),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(texture.width() * 4), ..Default::default() };
        let destination = TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.queue.submit([encoder.finish()]);
        buffer.map_async(MapMode::Read, .., Result::unwrap);
        self.device.poll(PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice(&buffer.get_mapped_range(..).unwrap()).to_vec()
    }
}
