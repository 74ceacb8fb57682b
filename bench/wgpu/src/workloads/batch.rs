//! `chain`, `rebind`, `saxpy` and `dispatch`.

use bytemuck::bytes_of;
use common::Bench;
use common::batch::{self, Batch, Kind, Op, TEXTURES};
use wgpu::*;

use crate::compute::{Extras, Kernel};
use crate::gpu::{Gpu, STORAGE};
use crate::link::{Resource, StagedLink};

/// A batch's buffers, holding their first contents.
pub struct Operands<'a> {
    gpu: &'a Gpu,
    batch: &'a Batch,
    buffers: Vec<Buffer>,
}

impl<'a> Operands<'a> {
    pub fn new(gpu: &'a Gpu, batch: &'a Batch) -> Self {
        let buffers = (0..batch.buffers).map(|index| gpu.filled(&batch.initial(index), STORAGE)).collect();
        Self { gpu, batch, buffers }
    }

    /// The function that fetches a buffer.
    pub fn reader(&self) -> impl FnMut(usize) -> Vec<f32> {
        let mut link = StagedLink::new(self.gpu, Resource::Buffer(self.buffers[0].clone()));
        move |index| {
            link.resource = Resource::Buffer(self.buffers[index].clone());
            link.contents()
        }
    }

    /// The function that records dispatches of saxpy, with ready bind groups if the pairs are fixed.
    pub fn saxpy_recorder(&self) -> impl Fn(&[Op]) -> CommandBuffer + Sync {
        let kernel = Kernel::saxpy(self.gpu);
        let pipeline = kernel.pipeline(&[]);
        let ready =
            (self.batch.kind == Kind::Saxpy).then(|| self.ready_groups(|op| kernel.bind(self.pair(op))));
        move |ops| {
            let bind = |pass: &mut ComputePass, index: usize, op: &Op| {
                match &ready {
                    Some(ready) => pass.set_bind_group(0, &ready[index % ready.len()], &[]),
                    None => pass.set_bind_group(0, &kernel.bind(self.pair(op)), &[]),
                }
                pass.set_immediates(0, &op.a.to_ne_bytes());
            };
            self.record(ops, |pass| pass.set_pipeline(&pipeline), bind)
        }
    }

    fn pair(&self, op: &Op) -> [&Buffer; 2] {
        [&self.buffers[op.y], &self.buffers[op.x]]
    }

    /// Fixed pairs repeat, so dispatch i uses group i modulo the number of groups.
    fn ready_groups(&self, bind: impl Fn(&Op) -> BindGroup) -> Vec<BindGroup> {
        self.batch.ops.iter().take(self.batch.independent_run().max(2)).map(bind).collect()
    }

    /// One pass, with `begin` called once and `bind` before each dispatch.
    fn record(
        &self,
        ops: &[Op],
        begin: impl Fn(&mut ComputePass),
        bind: impl Fn(&mut ComputePass, usize, &Op),
    ) -> CommandBuffer {
        let [x, y, z] = self.batch.groups();
        self.gpu.record(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            begin(&mut pass);
            for (index, op) in ops.iter().enumerate() {
                bind(&mut pass, index, op);
                pass.dispatch_workgroups(x, y, z);
            }
        })
    }

    fn run(&self, bench: &Bench, mut record: impl FnMut(&[Op]) -> CommandBuffer) {
        let submit = || self.gpu.queue.submit([record(&self.batch.ops)]);
        self.batch.run(bench, submit, |_| self.gpu.wait(), self.reader());
    }
}

pub fn dispatch(bench: &Bench, gpu: &Gpu) {
    common::isolated(Batch::dispatch_cases(bench), |batch| run(bench, gpu, &batch));
}

pub fn run(bench: &Bench, gpu: &Gpu, batch: &Batch) {
    let operands = Operands::new(gpu, batch);
    match batch.kind {
        Kind::Saxpy | Kind::Rebind | Kind::Pooled => operands.run(bench, operands.saxpy_recorder()),
        Kind::Sum(0) => sum::<1>(bench, gpu, &operands),
        Kind::Sum(7) => sum::<8>(bench, gpu, &operands),
        Kind::Sum(_) => sum::<30>(bench, gpu, &operands),
        Kind::Uniform => uniform(bench, gpu, &operands),
        Kind::Spec | Kind::Kernels => pipelines(bench, gpu, &operands),
        Kind::Textures => textures(bench, gpu, &operands),
    }
}

fn sum<const BINDINGS: usize>(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    if BINDINGS > gpu.device.limits().max_storage_buffers_per_shader_stage as usize {
        return operands.batch.skip("too many storage buffers for this device");
    }
    let declare = |n| format!("@group(0) @binding({n}) var<storage, read> x{n}: array<vec4f>;\n");
    let inputs: String = (1..BINDINGS).map(declare).collect();
    let terms: String = (1..BINDINGS).map(|n| format!(" + x{n}[i]")).collect();
    let main = include_str!("../../../shaders/sum.wgsl");
    let wgsl = format!("{main}{inputs}fn inputs(i: u32) -> vec4f {{ return vec4f(0){terms}; }}");
    let kernel = Kernel::new(gpu, &wgsl, BINDINGS as u32, Extras { immediate_size: 4, ..Default::default() });
    let pipeline = kernel.pipeline(&[]);
    let bind = |pass: &mut ComputePass, _, op: &Op| {
        let buffer = |binding| &operands.buffers[op.buffer_at(binding)];
        pass.set_bind_group(0, &kernel.bind::<BINDINGS>(std::array::from_fn(buffer)), &[]);
        pass.set_immediates(0, &op.a.to_ne_bytes());
    };
    operands.run(bench, |ops| operands.record(ops, |pass| pass.set_pipeline(&pipeline), bind));
}

/// All blocks go up in one write, and each dispatch picks its own by a dynamic offset.
fn uniform(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    let size = size_of_val(&operands.batch.ops[0].terms());
    let stride = size.next_multiple_of(gpu.device.limits().min_uniform_buffer_offset_alignment as usize);
    let extras = Extras { uniform_size: BufferSize::new(size as u64), ..Default::default() };
    let mut packed = vec![0; stride * operands.batch.ops.len()];
    let blocks = gpu.buffer(packed.len(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
    let block = BufferBinding { buffer: &blocks, offset: 0, size: extras.uniform_size };
    let kernel = Kernel::new(gpu, include_str!("../../../shaders/uniform.wgsl"), 2, extras);
    let pipeline = kernel.pipeline(&[]);
    let groups = operands.ready_groups(|op| {
        let [y, x] = operands.pair(op).map(Buffer::as_entire_buffer_binding);
        kernel.bind_ranges([y, x, block.clone()])
    });
    let bind = |pass: &mut ComputePass, index: usize, _: &Op| {
        pass.set_bind_group(0, &groups[index % groups.len()], &[(index * stride) as u32]);
    };
    operands.run(bench, |ops| {
        for (block, op) in packed.chunks_mut(stride).zip(ops) {
            block[..size].copy_from_slice(bytes_of(&op.terms()));
        }
        gpu.queue.write_buffer(&blocks, 0, &packed);
        operands.record(ops, |pass| pass.set_pipeline(&pipeline), bind)
    });
}

/// The pipelines share a layout, so changing them disturbs no binding.
fn pipelines(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    let kernel = Kernel::new(gpu, include_str!("../../../shaders/spec.wgsl"), 2, Extras::default());
    let pipelines: Vec<_> =
        (1..=operands.batch.pipelines()).map(|a| kernel.pipeline(&[("a", a as f64)])).collect();
    let groups = operands.ready_groups(|op| kernel.bind(operands.pair(op)));
    let bind = |pass: &mut ComputePass, index: usize, op: &Op| {
        pass.set_pipeline(&pipelines[op.a as usize - 1]);
        pass.set_bind_group(0, &groups[index % groups.len()], &[]);
    };
    operands.run(bench, |ops| operands.record(ops, |_| (), bind));
}

/// The array has a bind group of its own, made once and set once in a pass.
fn textures(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    let limit = gpu.device.limits().max_binding_array_elements_per_shader_stage as usize;
    if !gpu.device.features().contains(Features::TEXTURE_BINDING_ARRAY) || TEXTURES > limit {
        return operands.batch.skip("too many textures for this device");
    }
    let texture = |index| {
        let view = gpu.texture([1, 1], TextureFormat::R32Float, 1, TextureUsages::TEXTURE_BINDING);
        let (texture, texel) = (view.texture(), batch::texel(index).to_ne_bytes());
        gpu.queue.write_texture(texture.as_image_copy(), &texel, Default::default(), texture.size());
        view
    };
    let views: Vec<_> = (0..TEXTURES).map(texture).collect();
    let ty = BindingType::Texture {
        sample_type: TextureSampleType::Float { filterable: false },
        view_dimension: TextureViewDimension::D2,
        multisampled: false,
    };
    let count = (TEXTURES as u32).try_into().ok();
    let entries = &[BindGroupLayoutEntry { binding: 0, visibility: ShaderStages::COMPUTE, ty, count }];
    let layout = &gpu.device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
    let views: Vec<_> = views.iter().collect();
    let entries = &[BindGroupEntry { binding: 0, resource: BindingResource::TextureViewArray(&views) }];
    let array = gpu.device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries });

    let extras = Extras { immediate_size: 8, group_1: Some(layout), ..Default::default() };
    let kernel = Kernel::new(gpu, include_str!("../../../shaders/textures.wgsl"), 1, extras);
    let pipeline = kernel.pipeline(&[]);
    let groups = operands.ready_groups(|op| kernel.bind([&operands.buffers[op.y]]));
    let begin = |pass: &mut ComputePass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(1, &array, &[]);
    };
    let bind = |pass: &mut ComputePass, index: usize, op: &Op| {
        pass.set_bind_group(0, &groups[index % groups.len()], &[]);
        pass.set_immediates(0, bytes_of(&[op.a.to_bits(), op.x as u32]));
    };
    operands.run(bench, |ops| operands.record(ops, begin, bind));
}
