//! `chain`, `rebind`, `saxpy` and `dispatch`.

use ash::vk;
use bytemuck::{bytes_of, cast_slice, cast_slice_mut};
use common::Bench;
use common::batch::{self, Batch, Kind, Op, TEXTURES};
use common::transfer::Link;

use crate::vulkan::*;

/// A batch's buffers, holding their first contents.
pub struct Operands<'a> {
    gpu: &'a Gpu,
    batch: &'a Batch,
    pub buffers: Buffers<'a>,
}

impl<'a> Operands<'a> {
    pub unsafe fn new(gpu: &'a Gpu, batch: &'a Batch) -> Self {
        let buffers = Buffers::new(gpu, batch.buffers, batch.len * 4, DEVICE);
        let mut link = BufferLink::new(gpu, buffers.raw[0], batch.len * 4);
        for (index, &buffer) in buffers.raw.iter().enumerate() {
            link.buffer = buffer;
            link.upload(cast_slice(&batch.initial(index)));
        }
        Self { gpu, batch, buffers }
    }

    /// The function that fetches a buffer.
    pub unsafe fn reader(&self) -> impl FnMut(usize) -> Vec<f32> {
        let mut link = BufferLink::new(self.gpu, self.buffers.raw[0], self.batch.len * 4);
        move |index| {
            let mut floats = vec![0.0; self.batch.len];
            link.buffer = self.buffers.raw[index];
            link.download(cast_slice_mut(&mut floats));
            floats
        }
    }

    fn pair(&self, op: &Op) -> [vk::DescriptorBufferInfo; 2] {
        [op.y, op.x].map(|index| whole(self.buffers.raw[index]))
    }

    /// Runs the batch, with `begin` called once in a submit and `bind` before each dispatch.
    unsafe fn run(
        &self,
        bench: &Bench,
        begin: impl Fn(vk::CommandBuffer),
        bind: impl Fn(vk::CommandBuffer, usize, &Op),
    ) {
        let (gpu, batch) = (self.gpu, self.batch);
        let record = |cmd| {
            begin(cmd);
            record_dispatches(gpu, cmd, batch, &batch.ops, |index, op| bind(cmd, index, op));
        };
        batch.run(bench, || gpu.submit(record), |done| gpu.wait(done), self.reader());
    }
}

/// Records `ops` with only the barriers that they need, calling `bind` before each.
unsafe fn record_dispatches(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    batch: &Batch,
    ops: &[Op],
    bind: impl Fn(usize, &Op),
) {
    let ([x, y, z], run) = (batch.groups(), batch.independent_run());
    for (first, independent) in (0..).step_by(run).zip(ops.chunks(run)) {
        gpu.barrier(cmd, COMPUTE, COMPUTE);
        for (index, op) in (first..).zip(independent) {
            bind(index, op);
            gpu.device.cmd_dispatch(cmd, x, y, z);
        }
    }
}

/// The function that records `ops` of saxpy with push descriptors.
pub unsafe fn saxpy_recorder<'a>(
    gpu: &'a Gpu,
    batch: &'a Batch,
    buffers: &'a [vk::Buffer],
) -> impl Fn(vk::CommandBuffer, &[Op]) + Sync {
    let kernel = Kernel::new(gpu, spirv!("saxpy"), &[&Descriptors::pushed(gpu, &[STORAGE; 2])], 4);
    let pipeline = kernel.pipeline(None);
    move |cmd, ops| {
        kernel.bind_pipeline(cmd, pipeline);
        record_dispatches(gpu, cmd, batch, ops, |_, op| {
            kernel.push_buffers(cmd, &[whole(buffers[op.y]), whole(buffers[op.x])]);
            kernel.push_constants(cmd, op.a);
        });
    }
}

pub unsafe fn dispatch(bench: &Bench, gpu: &Gpu) {
    common::isolated(Batch::dispatch_cases(bench), |batch| run(bench, gpu, &batch));
}

pub unsafe fn run(bench: &Bench, gpu: &Gpu, batch: &Batch) {
    let operands = Operands::new(gpu, batch);
    match batch.kind {
        Kind::Saxpy | Kind::Pooled => with_sets(bench, gpu, &operands),
        Kind::Rebind => {
            let record = saxpy_recorder(gpu, batch, &operands.buffers.raw);
            let submit = || gpu.submit(|cmd| record(cmd, &batch.ops));
            batch.run(bench, submit, |done| gpu.wait(done), operands.reader());
        }
        Kind::Sum(0) => sum::<1>(bench, gpu, &operands, spirv!("sum0")),
        Kind::Sum(7) => sum::<8>(bench, gpu, &operands, spirv!("sum7")),
        Kind::Sum(_) => sum::<30>(bench, gpu, &operands, spirv!("sum29")),
        Kind::Uniform => uniform(bench, gpu, &operands),
        Kind::Spec | Kind::Kernels => pipelines(bench, gpu, &operands),
        Kind::Textures => textures(bench, gpu, &operands),
    }
}

/// Fixed pairs get a ready set each. Otherwise every dispatch rewrites a set of its own.
unsafe fn with_sets(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    let (ops, rewrite) = (&operands.batch.ops, operands.batch.kind == Kind::Pooled);
    let count = if rewrite { ops.len() } else { 2 };
    let descriptors = Descriptors::pooled(gpu, &[STORAGE; 2], 1, count as u32);
    let kernel = Kernel::new(gpu, spirv!("saxpy"), &[&descriptors], 4);
    let (pipeline, sets) = (kernel.pipeline(None), descriptors.allocate(count));
    sets.iter().zip(ops).for_each(|(&set, op)| descriptors.write(set, &operands.pair(op)));
    let bind = |cmd, index: usize, op: &Op| {
        let set = sets[if rewrite { index } else { index % 2 }];
        if rewrite {
            descriptors.write(set, &operands.pair(op));
        }
        kernel.bind_set(cmd, 0, set);
        kernel.push_constants(cmd, op.a);
    };
    operands.run(bench, |cmd| kernel.bind_pipeline(cmd, pipeline), bind);
}

unsafe fn sum<const BINDINGS: usize>(bench: &Bench, gpu: &Gpu, operands: &Operands, spirv: &[u8]) {
    if BINDINGS > gpu.limits.max_per_stage_descriptor_storage_buffers as usize {
        return operands.batch.skip("too many storage buffers for this device");
    }
    let kernel = Kernel::new(gpu, spirv, &[&Descriptors::pushed(gpu, &[STORAGE; BINDINGS])], 4);
    let pipeline = kernel.pipeline(None);
    let bind = |cmd, _, op: &Op| {
        let buffer = |binding| whole(operands.buffers.raw[op.buffer_at(binding)]);
        kernel.push_buffers(cmd, &std::array::from_fn::<_, BINDINGS, _>(buffer));
        kernel.push_constants(cmd, op.a);
    };
    operands.run(bench, |cmd| kernel.bind_pipeline(cmd, pipeline), bind);
}

unsafe fn uniform(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    const UNIFORM: vk::DescriptorType = vk::DescriptorType::UNIFORM_BUFFER;
    let kernel =
        Kernel::new(gpu, spirv!("uniform"), &[&Descriptors::pushed(gpu, &[STORAGE, STORAGE, UNIFORM])], 4);
    let pipeline = kernel.pipeline(None);
    let size = size_of_val(&operands.batch.ops[0].terms());
    let stride = size.next_multiple_of(gpu.limits.min_uniform_buffer_offset_alignment as usize);
    let blocks = Buffers::streamed(gpu, stride * operands.batch.ops.len());
    let bind = |cmd, index: usize, op: &Op| {
        blocks.host(0)[index * stride..][..size].copy_from_slice(bytes_of(&op.terms()));
        let (pair, block) = (operands.pair(op), whole(blocks.raw[0]));
        let block = [block.offset((index * stride) as u64).range(size as u64)];
        let write = vk::WriteDescriptorSet::default();
        let uniform = write.dst_binding(2).descriptor_type(UNIFORM).buffer_info(&block);
        kernel.push_writes(cmd, &[write.descriptor_type(STORAGE).buffer_info(&pair), uniform]);
    };
    operands.run(bench, |cmd| kernel.bind_pipeline(cmd, pipeline), bind);
}

/// To the driver, another value of a constant and another kernel are both just another pipeline.
unsafe fn pipelines(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    let kernel = Kernel::new(gpu, spirv!("spec"), &[&Descriptors::pushed(gpu, &[STORAGE; 2])], 4);
    let pipelines: Vec<_> =
        (1..=operands.batch.pipelines()).map(|a| kernel.pipeline(Some(a as f32))).collect();
    let bind = |cmd, _, op: &Op| {
        kernel.bind_pipeline(cmd, pipelines[op.a as usize - 1]);
        kernel.push_buffers(cmd, &operands.pair(op));
    };
    operands.run(bench, |_| (), bind);
}

/// The array is written once, and bound once in a submit.
unsafe fn textures(bench: &Bench, gpu: &Gpu, operands: &Operands) {
    const SAMPLED: vk::DescriptorType = vk::DescriptorType::SAMPLED_IMAGE;
    if TEXTURES > gpu.limits.max_per_stage_descriptor_sampled_images as usize {
        return operands.batch.skip("too many textures for this device");
    }
    let desc = ImageDesc {
        size: [1, 1],
        format: vk::Format::R32_SFLOAT,
        mips: 1,
        usage: vk::ImageUsageFlags::SAMPLED,
    };
    let images = Images::new(gpu, TEXTURES, desc);
    gpu.run(|cmd| (0..TEXTURES).for_each(|index| images.clear(cmd, index, [batch::texel(index); 4])));

    let array = Descriptors::pooled(gpu, &[SAMPLED], TEXTURES as u32, 1);
    let kernel = Kernel::new(gpu, spirv!("textures"), &[&Descriptors::pushed(gpu, &[STORAGE]), &array], 8);
    let (pipeline, set) = (kernel.pipeline(None), array.allocate(1)[0]);
    let describe = |&view| vk::DescriptorImageInfo::default().image_view(view).image_layout(LAYOUT);
    let views: Vec<_> = images.views.iter().map(describe).collect();
    let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(SAMPLED).image_info(&views);
    gpu.device.update_descriptor_sets(&[write], &[]);

    let begin = |cmd| {
        kernel.bind_pipeline(cmd, pipeline);
        kernel.bind_set(cmd, 1, set);
    };
    operands.run(bench, begin, |cmd, _, op| {
        kernel.push_buffers(cmd, &[whole(operands.buffers.raw[op.y])]);
        kernel.push_constants(cmd, [op.a.to_bits(), op.x as u32]);
    });
}
