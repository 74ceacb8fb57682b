//! Compute pipelines and their bind groups.

use wgpu::*;

use crate::gpu::Gpu;

/// A shader whose group 0 is the buffer it writes, then those it reads.
pub struct Kernel<'a> {
    gpu: &'a Gpu,
    module: ShaderModule,
    buffers: BindGroupLayout,
    layout: PipelineLayout,
}

/// What a kernel takes besides its storage buffers.
#[derive(Default)]
pub struct Extras<'a> {
    pub immediate_size: u32,
    /// The size of a uniform block with a dynamic offset, at the end of group 0.
    pub uniform_size: Option<BufferSize>,
    pub group_1: Option<&'a BindGroupLayout>,
}

impl<'a> Kernel<'a> {
    pub fn new(gpu: &'a Gpu, wgsl: &str, storage_buffers: u32, extras: Extras) -> Self {
        // With minimum sizes in the layout, nothing is left to check at a dispatch.
        let storage = (0..storage_buffers).map(|binding| BindingType::Buffer {
            ty: BufferBindingType::Storage { read_only: binding > 0 },
            has_dynamic_offset: false,
            min_binding_size: BufferSize::new(16),
        });
        let uniform = extras.uniform_size.map(|size| BindingType::Buffer {
            ty: BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: Some(size),
        });
        let entry = |(binding, ty)| BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries = &(0..).zip(storage.chain(uniform)).map(entry).collect::<Vec<_>>();
        let buffers =
            gpu.device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
        let groups: Vec<_> = [&buffers].into_iter().chain(extras.group_1).collect();
        let source = ShaderSource::Wgsl(wgsl.into());
        let module = gpu.device.create_shader_module(ShaderModuleDescriptor { label: None, source });
        Self { gpu, module, layout: gpu.pipeline_layout(&groups, extras.immediate_size), buffers }
    }

    pub fn saxpy(gpu: &'a Gpu) -> Self {
        let extras = Extras { immediate_size: 4, ..Default::default() };
        Self::new(gpu, include_str!("../../shaders/saxpy.wgsl"), 2, extras)
    }

    pub fn pipeline(&self, constants: &[(&str, f64)]) -> ComputePipeline {
        self.gpu.device.create_compute_pipeline(&ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.layout),
            module: &self.module,
            entry_point: None,
            compilation_options: PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        })
    }

    pub fn bind_ranges<const N: usize>(&self, ranges: [BufferBinding; N]) -> BindGroup {
        let entries: [_; N] = std::array::from_fn(|binding| BindGroupEntry {
            binding: binding as u32,
            resource: BindingResource::Buffer(ranges[binding].clone()),
        });
        self.gpu.device.create_bind_group(&BindGroupDescriptor {
            label: None,
            layout: &self.buffers,
            entries: &entries,
        })
    }

    pub fn bind<const N: usize>(&self, buffers: [&Buffer; N]) -> BindGroup {
        self.bind_ranges(buffers.map(Buffer::as_entire_buffer_binding))
    }
}
