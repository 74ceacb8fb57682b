//! `chain`, `rebind`, `saxpy` and `dispatch`.

use bytemuck::cast_slice;
use common::Bench;
use common::batch::{self, Batch, Kind, LOCAL_SIZE, Op, TEXTURES};
use seq_macro::seq;
use vkrt::format::R32F;
use vkrt::{Commands, Gpu, Image2D, Result, Submission};

use crate::shaders::{self, Saxpy, Spec, Sum0, Sum7, Sum29, Textures, Uniform, Vectors};

/// A batch's buffers, holding their first contents.
pub struct Operands<'a> {
    gpu: &'a Gpu,
    batch: &'a Batch,
    buffers: Vec<Vectors>,
    invocations: [u32; 2],
}

pub fn wait(submission: Submission) {
    submission.wait().unwrap();
}

impl<'a> Operands<'a> {
    pub fn new(gpu: &'a Gpu, batch: &'a Batch) -> Self {
        let filled = |index| Vectors::from_slice(gpu, cast_slice(&batch.initial(index))).unwrap();
        let [columns, rows, _] = batch.groups();
        let buffers = (0..batch.buffers).map(filled).collect();
        Self { gpu, batch, buffers, invocations: [columns * LOCAL_SIZE, rows] }
    }

    pub fn read(&self, index: usize) -> Vec<f32> {
        self.buffers[index].to_vec().unwrap().into_flattened()
    }

    pub fn record_saxpy(&self, ops: &[Op]) -> Commands {
        self.record(ops, |cmd, op| cmd.dispatch(&self.saxpy(op), self.invocations))
    }

    fn saxpy(&self, op: &Op) -> Saxpy<'_> {
        Saxpy { y: &self.buffers[op.y], x: &self.buffers[op.x], a: op.a }
    }

    fn record(&self, ops: &[Op], dispatch: impl Fn(&mut Commands, &Op) -> Result<()>) -> Commands {
        let mut cmd = self.gpu.commands().unwrap();
        ops.iter().try_for_each(|op| dispatch(&mut cmd, op)).unwrap();
        cmd
    }

    fn run(&self, bench: &Bench, dispatch: impl Fn(&mut Commands, &Op) -> Result<()>) {
        let submit = || self.record(&self.batch.ops, &dispatch).submit().unwrap();
        self.batch.run(bench, submit, wait, |index| self.read(index));
    }
}

/// Through `Commands`, as a loop of `gpu.run`, and as a replayed recording.
pub fn chain(bench: &Bench, gpu: &Gpu) {
    let batch = &Batch::chain();
    run(bench, gpu, batch);

    let operands = Operands::new(gpu, batch);
    let run_each = || {
        batch.ops.iter().try_for_each(|op| gpu.run(&operands.saxpy(op), operands.invocations)).unwrap();
        gpu.flush().unwrap();
    };
    batch.run(&bench.variant("run"), run_each, |()| gpu.wait().unwrap(), |index| operands.read(index));

    let operands = Operands::new(gpu, batch);
    let recording = operands.record_saxpy(&batch.ops).finish().unwrap();
    batch.run(&bench.variant("replay"), || recording.submit().unwrap(), wait, |index| operands.read(index));
}

pub fn dispatch(bench: &Bench, gpu: &Gpu) {
    common::isolated(Batch::dispatch_cases(bench), |batch| match batch.kind {
        Kind::Pooled => {
            let gpu = Gpu::builder().without_extension("VK_KHR_push_descriptor").build().unwrap();
            run(bench, &gpu, &batch);
        }
        _ => run(bench, gpu, &batch),
    });
}

pub fn run(bench: &Bench, gpu: &Gpu, batch: &Batch) {
    let operands = Operands::new(gpu, batch);
    let (buffers, size) = (&operands.buffers, operands.invocations);
    match batch.kind {
        Kind::Saxpy | Kind::Rebind | Kind::Pooled => operands.run(bench, |cmd, op| cmd.dispatch(&operands.saxpy(op), size)),
        Kind::Sum(0) => operands.run(bench, |cmd, op| cmd.dispatch(&Sum0 { y: &buffers[op.y], a: op.a }, size)),
        Kind::Sum(7) => operands.run(bench, |cmd, op| {
            let sum = seq!(N in 1..=7 { Sum7 { y: &buffers[op.y], #(x~N: &buffers[op.buffer_at(N)],)* a: op.a } });
            cmd.dispatch(&sum, size)
        }),
        Kind::Sum(_) => operands.run(bench, |cmd, op| {
            let sum = seq!(N in 1..=29 { Sum29 { y: &buffers[op.y], #(x~N: &buffers[op.buffer_at(N)],)* a: op.a } });
            cmd.dispatch(&sum, size)
        }),
        Kind::Uniform => operands.run(bench, |cmd, op| {
            cmd.dispatch(&Uniform { y: &buffers[op.y], x: &buffers[op.x], terms: op.terms() }, size)
        }),
        Kind::Spec => {
            operands.run(bench, |cmd, op| cmd.dispatch(&Spec { y: &buffers[op.y], x: &buffers[op.x], a: op.a }, size));
        }
        Kind::Kernels => operands.run(bench, |cmd, op| {
            let (y, x) = (&buffers[op.y], &buffers[op.x]);
            seq!(N in 1..=100 {
                match op.a as u32 {
                    #(N => cmd.dispatch(&shaders::Times~N { y, x }, size),)*
                    a => unreachable!("there is no kernel for the factor {a}"),
                }
            })
        }),
        Kind::Textures => {
            let texture = |index| Image2D::from_texels(gpu, [1, 1], &[batch::texel(index)]).unwrap();
            let textures: &vkrt::ResourceArray<Image2D<R32F>> = &(0..TEXTURES).map(texture).collect();
            if let Err(refusal) = gpu.warm(&Textures { y: &buffers[0], textures, a: 0.0, x: 0 }) {
                return batch.skip(&refusal.to_string());
            }
            operands.run(bench, |cmd, op| {
                cmd.dispatch(&Textures { y: &buffers[op.y], textures, a: op.a, x: op.x as u32 }, size)
            });
        }
    }
}
