//! `blur`, without the checks that wgpu adds to a shader, since vkrt adds none.

use common::Bench;
use common::blur::{Picture, RADIUS, REPEATS, WEIGHTS};
use common::transfer::Link;
use wgpu::*;

use crate::gpu::{Gpu, RGBA, STORAGE};
use crate::link::{Resource, StagedLink};

/// The pixels of a workgroup.
const TILE: [u32; 2] = [16, 16];

pub fn run(bench: &Bench, gpu: &Gpu) {
    let picture = Picture::new(bench);
    let src = gpu.texture(picture.size, RGBA, 1, TextureUsages::STORAGE_BINDING);
    StagedLink::new(gpu, Resource::Level(src.texture().clone(), 0)).upload(&picture.bytes);
    let dst = gpu.buffer(picture.bytes.len(), STORAGE);

    let source = include_wgsl!("../../../shaders/blur.wgsl");
    // SAFETY: the shader's loops end, and it stays within its picture, its buffer and its array.
    let module =
        &unsafe { gpu.device.create_shader_module_trusted(source, ShaderRuntimeChecks::unchecked()) };
    let pipeline = gpu.device.create_compute_pipeline(&ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    let entries = &[
        BindGroupEntry { binding: 0, resource: BindingResource::TextureView(&src) },
        BindGroupEntry { binding: 1, resource: dst.as_entire_binding() },
    ];
    let layout = &pipeline.get_bind_group_layout(0);
    let group = gpu.device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries });

    let [red, green, blue] = WEIGHTS.map(f32::to_bits);
    let params = [RADIUS.cast_unsigned(), 0, 0, 0, red, green, blue, 0];
    let [columns, rows] = [0, 1].map(|axis| picture.size[axis].div_ceil(TILE[axis]));
    let blur = || {
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(0, bytemuck::bytes_of(&params));
            (0..REPEATS).for_each(|_| pass.dispatch_workgroups(columns, rows, 1));
        });
        gpu.wait();
    };
    picture.run(bench, blur, || StagedLink::new(gpu, Resource::Buffer(dst)).contents());
}
