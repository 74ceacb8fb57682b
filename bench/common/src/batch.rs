//! Many dispatches in one submit: `chain`, `rebind`, `saxpy` and the cases of `dispatch`.

use crate::inputs::{self, MIB};
use crate::{Bench, SubmitTiming, Unit};

/// The floats in a buffer whose dispatch is all overhead.
pub const TINY_LEN: usize = 256;
/// Batches over many buffers read the first so many, and write as many after them.
const SOURCES: usize = 512;
/// Every kernel's workgroup size. An invocation handles four floats.
pub const LOCAL_SIZE: u32 = 256;

/// One dispatch: buffer `y` += `a` * buffer `x`.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    /// The buffer read.
    pub x: usize,
    /// The buffer read and written.
    pub y: usize,
    /// The factor.
    pub a: f32,
}

impl Op {
    /// The buffer at a binding of [`Kind::Sum`]: `y`, then the inputs.
    #[inline]
    pub fn buffer_at(&self, binding: usize) -> usize {
        if binding == 0 { self.y } else { (self.x + binding * 17) % SOURCES }
    }

    /// The block of [`Kind::Uniform`]: four vectors that add up to `a`.
    #[inline]
    pub fn terms(&self) -> [[f32; 4]; 4] {
        [[self.a / 4.0; 4]; 4]
    }
}

/// Which kernel runs, and what changes between dispatches.
///
/// A kind with *fixed pairs* always puts the same `y` with an `x`, so that bindings can be made beforehand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// `a` is a push constant. Fixed pairs.
    Saxpy,
    /// The same, but every dispatch binds a new pair.
    Rebind,
    /// `Rebind` without push descriptors.
    Pooled,
    /// y += a * (1 + the sum of so many inputs), bound anew by every dispatch.
    Sum(usize),
    /// `a` is in a 64-byte uniform block. Fixed pairs.
    Uniform,
    /// `a` is a specialization constant, one of 1 to 8. Fixed pairs.
    Spec,
    /// `a` is built into each of 100 kernels, as one of 1 to 100. Fixed pairs.
    Kernels,
    /// y += a * the only texel of texture `x`, in an array of [`TEXTURES`].
    Textures,
}

/// The length of the array of [`Kind::Textures`].
pub const TEXTURES: usize = 4096;

/// The value of texture `index`, a 1 x 1 image of one float.
pub fn texel(index: usize) -> f32 {
    (index % 8 + index / 512) as f32
}

/// Dispatches to record, in order.
#[derive(Debug)]
pub struct Batch {
    pub(crate) figure: &'static str,
    /// The kernel.
    pub kind: Kind,
    /// How many buffers there are.
    pub buffers: usize,
    /// The floats in each.
    pub len: usize,
    /// The dispatches.
    pub ops: Vec<Op>,
}

pub(crate) fn factor(index: usize) -> f32 {
    [1.0, -2.0, 3.0][index % 3]
}

pub(crate) fn add_scaled(y: &mut [f32], a: f32, x: &[f32]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}

impl Batch {
    /// 10,000 tiny dispatches, each of which reads what the last one wrote.
    pub fn chain() -> Self {
        let ops = (0..10_000).map(|i| Op { x: i % 2, y: 1 - i % 2, a: [1.0, -1.0][i % 2] }).collect();
        Self { figure: "chain", kind: Kind::Saxpy, buffers: 2, len: TINY_LEN, ops }
    }

    /// 10,000 tiny dispatches over 1,024 buffers.
    pub fn rebind() -> Self {
        Self::spread("rebind", Kind::Rebind, 10_000)
    }

    /// Ten dispatches over 64M floats.
    pub fn saxpy(bench: &Bench) -> Self {
        Self::streaming("saxpy", bench.scaled(64 * MIB), 10)
    }

    /// The cases of `dispatch`.
    pub fn dispatch_cases(bench: &Bench) -> [Self; 8] {
        [
            ("dispatch.bindings1", Kind::Sum(0), 10_000),
            ("dispatch.bindings8", Kind::Sum(7), 10_000),
            ("dispatch.bindings30", Kind::Sum(29), 5_000),
            ("dispatch.uniform", Kind::Uniform, 10_000),
            ("dispatch.spec", Kind::Spec, 10_000),
            ("dispatch.kernels100", Kind::Kernels, 10_000),
            ("dispatch.pooled", Kind::Pooled, 10_000),
            ("dispatch.textures4096", Kind::Textures, 250),
        ]
        .map(|(figure, kind, count)| Self::spread(figure, kind, bench.scaled(count)))
    }

    pub(crate) fn streaming(figure: &'static str, len: usize, count: usize) -> Self {
        let ops = (0..count).map(|i| Op { x: 0, y: 1, a: factor(i) }).collect();
        Self { figure, kind: Kind::Saxpy, buffers: 2, len, ops }
    }

    pub(crate) fn spread(figure: &'static str, kind: Kind, count: usize) -> Self {
        let op = |i: usize| {
            let x = match kind {
                Kind::Rebind | Kind::Pooled | Kind::Sum(_) => (i * 7 + i / SOURCES) % SOURCES,
                Kind::Textures => inputs::hash(i) as usize % TEXTURES,
                Kind::Saxpy | Kind::Uniform | Kind::Spec | Kind::Kernels => i % SOURCES,
            };
            let a = match kind {
                Kind::Spec => (i % 8 + 1) as f32,
                Kind::Kernels => (i % 100 + 1) as f32,
                _ => factor(i),
            };
            Op { x, y: SOURCES + i % SOURCES, a }
        };
        Self { figure, kind, buffers: 2 * SOURCES, len: TINY_LEN, ops: (0..count).map(op).collect() }
    }

    /// The first contents of buffer `index`.
    pub fn initial(&self, index: usize) -> Vec<f32> {
        inputs::floats(index, self.len)
    }

    /// Any so many dispatches in a row are independent of each other, and no more.
    pub fn independent_run(&self) -> usize {
        self.buffers / 2
    }

    /// The largest `a`: the number of pipelines that [`Kind::Spec`] and [`Kind::Kernels`] use.
    pub fn pipelines(&self) -> usize {
        self.ops.iter().map(|op| op.a as usize).max().unwrap_or(0)
    }

    /// The workgroups of a dispatch, in rows of 1,024, since an axis may end at 65,535.
    pub fn groups(&self) -> [u32; 3] {
        let count = (self.len as u32).div_ceil(4 * LOCAL_SIZE);
        [count.min(1024), count.div_ceil(1024), 1]
    }

    /// Prints that the device cannot run this batch.
    pub fn skip(&self, reason: &str) {
        println!("# {} skipped: {reason}", self.figure);
    }

    /// `submit` records and submits the batch, `wait` waits and frees it, and `read` fetches a buffer.
    pub fn run<Pending>(
        &self,
        bench: &Bench,
        submit: impl FnMut() -> Pending,
        wait: impl FnMut(Pending),
        read: impl FnMut(usize) -> Vec<f32>,
    ) {
        let timings = self.sample(bench, submit, wait, read);
        if self.len == TINY_LEN {
            bench.report_submits(self.figure, &timings, self.ops.len(), Unit::Micros);
        } else {
            // Each element is two reads and a write.
            let gigabytes = (self.ops.len() * self.len * 3 * size_of::<f32>()) as f64 * 1e-9;
            let rates = timings.iter().map(|timing| gigabytes / timing.total);
            bench.report(&format!("{}.bandwidth", self.figure), rates, "GB/s");
        }
    }

    pub(crate) fn sample<Pending>(
        &self,
        bench: &Bench,
        mut submit: impl FnMut() -> Pending,
        mut wait: impl FnMut(Pending),
        mut read: impl FnMut(usize) -> Vec<f32>,
    ) -> Vec<SubmitTiming> {
        let mut model: Vec<_> = (0..self.buffers).map(|index| self.initial(index)).collect();
        let mut check = |repeats: usize| {
            self.apply(&mut model, repeats);
            let wrong = (0..self.buffers).find(|&index| read(index) != model[index]);
            assert_eq!(wrong, None, "{}: a buffer is wrong", self.figure);
        };
        // The chain returns to its start every third time, so it is checked after the first as well.
        if self.is_chain() {
            wait(submit());
            check(1);
        }
        let mut repeats = 0;
        let counted_submit = |_| {
            repeats += 1;
            submit()
        };
        let timings = bench.sample_submits(counted_submit, wait);
        check(repeats);
        timings
    }

    fn is_chain(&self) -> bool {
        self.kind == Kind::Saxpy && self.ops[0].y == self.ops[1].x
    }

    /// Does on the CPU what `repeats` submits do.
    fn apply(&self, model: &mut [Vec<f32>], repeats: usize) {
        // Unless a dispatch reads what another wrote, repeats fold into the factor.
        let (passes, scale) = if self.is_chain() { (repeats, 1.0) } else { (1, repeats as f32) };
        let merged = self.ops.chunk_by(|a, b| (a.x, a.y) == (b.x, b.y));
        for run in std::iter::repeat_n(merged, passes).flatten() {
            let (op, a) = (run[0], scale * run.iter().map(|op| op.a).sum::<f32>());
            let mut y = std::mem::take(&mut model[op.y]);
            match self.kind {
                Kind::Sum(inputs) => {
                    add_scaled(&mut y, a, &[1.0; TINY_LEN]);
                    (1..=inputs).for_each(|binding| add_scaled(&mut y, a, &model[op.buffer_at(binding)]));
                }
                Kind::Textures => add_scaled(&mut y, a, &[texel(op.x); TINY_LEN]),
                _ => add_scaled(&mut y, a, &model[op.x]),
            }
            model[op.y] = y;
        }
    }
}
