//! Dispatching kernels.

use crate::Buffer;
use crate::command::{Binder, BuiltIn, Commands, Shader, check_fields, start_key};
use crate::error::{Error, Result, check_limit};
use crate::program::{Pipeline, Program, Variant};
use crate::queue::{Encoder, Flush, Gpu, Op, Scope};
use crate::resource::Bytes;
use ash::vk;

/// A compute shader with its arguments. [`#[kernel]`](crate::kernel) implements it.
///
/// # Safety
/// The program must be one compute stage.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel",
    note = "put `#[kernel(\"file.comp\")]` on the struct"
)]
pub unsafe trait Kernel: Shader {}

/// A count along one, two or three axes: `n`, `[w, h]` or `[w, h, d]`, of any usual integer type.
pub trait Grid {
    /// The count along each axis; `None` if one is negative.
    fn axes(self) -> Option<[u64; 3]>;
}

macro_rules! grids {
    ($($int:ty)*) => {$(
        impl Grid for $int {
            #[inline]
            fn axes(self) -> Option<[u64; 3]> {
                [self].axes()
            }
        }

        impl<const N: usize> Grid for [$int; N] {
            #[inline]
            fn axes(self) -> Option<[u64; 3]> {
                const { assert!(N >= 1 && N <= 3, "a grid has one to three axes") };
                let mut axes = [1; 3];
                for (axis, count) in axes.iter_mut().zip(self) {
                    *axis = count.try_into().ok()?;
                }
                Some(axes)
            }
        }
    )*};
}

// `i32` is what a bare literal falls back to.
grids!(u32 usize u64 i32);

#[derive(Clone, Copy)]
enum Launch<'a> {
    Invocations([u64; 3]),
    Groups([u64; 3]),
    Indirect(&'a Bytes),
}

#[inline]
fn axes(grid: impl Grid) -> Result<[u64; 3]> {
    grid.axes().ok_or_else(|| Error::invalid("the size of a dispatch", "it cannot be negative"))
}

impl Gpu {
    /// Runs `kernel` for at least this many invocations, rounded up to whole work groups.
    ///
    /// It takes effect after all earlier work and does not wait: a later read waits for it. The
    /// dispatch is submitted at once if the GPU is idle. Otherwise it may join a batch, which goes
    /// when it is full, when something needs its result, or on [`flush`](Self::flush).
    ///
    /// # Errors
    /// If the device lacks a feature that the shader needs; the dispatch or a range is past a limit;
    /// a field is misaligned, mapped or of another device; or written ranges overlap.
    #[inline]
    pub fn run<K: Kernel + ?Sized>(&self, kernel: &K, invocations: impl Grid) -> Result<()> {
        self.launch(kernel, Launch::Invocations(axes(invocations)?))
    }

    /// As [`run`](Self::run), for a number of work groups.
    #[inline]
    pub fn run_groups<K: Kernel + ?Sized>(&self, kernel: &K, groups: impl Grid) -> Result<()> {
        self.launch(kernel, Launch::Groups(axes(groups)?))
    }

    fn launch<K: Kernel + ?Sized>(&self, kernel: &K, launch: Launch<'_>) -> Result<()> {
        // A reload compiles before the queue is locked.
        let timeline = self.timeline();
        with_newest!(kernel => timeline.batch(Flush::IfIdle, |batch| dispatch(batch, self, kernel, launch)).map(drop))
    }

    /// Whether the device has the features that a `#[kernel]` or `#[raster]` struct's shaders need.
    pub fn supports<S: BuiltIn>(&self) -> bool {
        S::static_program().check_support(self.info()).is_ok()
    }

    /// Makes the pipeline that running `kernel` would, so that its first run is quick. Other
    /// threads go on meanwhile.
    ///
    /// # Errors
    /// If the device lacks a feature that the shader needs, or the shader is past a limit.
    pub fn warm<K: Kernel + ?Sized>(&self, kernel: &K) -> Result<()> {
        with_newest!(kernel => self.make_pipeline(kernel))
    }

    fn make_pipeline<K: Shader + ?Sized>(&self, kernel: &K) -> Result<()> {
        let program = kernel.program();
        let mut key = vec![program.id()];
        kernel.specialize(&mut Variant { key: &mut key, roomy_len: self.device().roomy_array_len });
        self.store().pipeline(&key, || create_pipeline(self, program, &key)).map(drop)
    }
}

impl Commands {
    /// Runs `kernel` for at least this many invocations, rounded up to whole work groups.
    ///
    /// # Errors
    /// As [`Gpu::run`].
    #[inline]
    pub fn dispatch<K: Kernel + ?Sized>(&mut self, kernel: &K, invocations: impl Grid) -> Result<()> {
        self.launch(kernel, Launch::Invocations(axes(invocations)?))
    }

    /// As [`dispatch`](Self::dispatch), for a number of work groups.
    #[inline]
    pub fn dispatch_groups<K: Kernel + ?Sized>(&mut self, kernel: &K, groups: impl Grid) -> Result<()> {
        self.launch(kernel, Launch::Groups(axes(groups)?))
    }

    /// As [`dispatch_groups`](Self::dispatch_groups), for the counts that the first element of
    /// `groups` holds when the command runs.
    ///
    /// # Safety
    /// Those counts must be within `maxComputeWorkGroupCount`.
    pub unsafe fn dispatch_indirect<K: Kernel + ?Sized>(
        &mut self,
        kernel: &K,
        groups: &Buffer<[u32; 3]>,
    ) -> Result<()> {
        crate::error::check_range("elements", 0, 1, groups.len() as u64)?;
        groups.bytes.check_aligned(4, "the indirect buffer")?;
        self.launch(kernel, Launch::Indirect(&groups.bytes))
    }

    #[inline]
    fn launch<K: Kernel + ?Sized>(&mut self, kernel: &K, launch: Launch<'_>) -> Result<()> {
        let (encoder, gpu) = self.outside_pass();
        with_newest!(kernel => dispatch(encoder, gpu, kernel, launch))
    }
}

fn create_pipeline(gpu: &Gpu, program: &Program, key: &[u64]) -> Result<Pipeline> {
    let device = gpu.device();
    Pipeline::new(device, gpu.store(), program, &key[1..], |parts| {
        let info = vk::ComputePipelineCreateInfo::default().stage(parts.stages[0]).layout(parts.layout);
        // SAFETY: the layout was made from the stage's own description.
        unsafe { device.raw.create_compute_pipelines(gpu.store().cache(), &[info], None) }
    })
}

#[inline]
fn dispatch<K: Shader + ?Sized>(
    encoder: &mut Encoder,
    gpu: &Gpu,
    kernel: &K,
    launch: Launch<'_>,
) -> Result<()> {
    let program = kernel.program();
    start_key(encoder, program, kernel);
    record(encoder, gpu, program, &|binder| kernel.bind(binder), launch)
}

/// Apart from `dispatch`, so that this much is compiled once and not for each kernel.
#[inline(never)]
fn record(
    encoder: &mut Encoder,
    gpu: &Gpu,
    program: &Program,
    bind: &dyn Fn(&mut Binder<'_>) -> Result<()>,
    launch: Launch<'_>,
) -> Result<()> {
    if !encoder.wants_bound_pipeline() {
        encoder.switch_pipeline(gpu.store(), |key, _| create_pipeline(gpu, program, key))?;
    }
    bind(&mut Binder::start(encoder, &program.desc))?;
    let (scope, op) = match launch {
        Launch::Invocations(count) => {
            let size = encoder.pipelines.get(encoder.pipeline).local_size;
            // Most axes need no division, and a 64-bit one is several times slower.
            let groups = |axis: usize| match u32::try_from(count[axis]) {
                Ok(1) => 1,
                Ok(count) => count.div_ceil(size[axis]).into(),
                Err(_) => count[axis].div_ceil(size[axis].into()),
            };
            (Scope::Compute, direct(encoder, [groups(0), groups(1), groups(2)])?)
        }
        Launch::Groups(groups) => (Scope::Compute, direct(encoder, groups)?),
        Launch::Indirect(bytes) => {
            let counts = crate::queue::Region::bytes(bytes.offset, size_of::<[u32; 3]>() as u64);
            encoder.access(&bytes.buffer, counts, false, "the indirect buffer", u32::MAX)?;
            (Scope::IndirectCompute, Op::DispatchIndirect(bytes.buffer.raw(), bytes.offset))
        }
    };
    check_fields(encoder, &program.desc)?;
    if matches!(op, Op::Dispatch(groups) if groups.contains(&0)) {
        return Ok(());
    }
    // SAFETY: the binder checked each descriptor and holds its resource.
    unsafe { encoder.apply_bindings()? };
    encoder.hazards.staged_wild |= program.desc.pointers;
    if encoder.timer.on {
        // SAFETY: as below.
        return unsafe { encoder.emit_timed(scope, op, &program.desc.name) };
    }
    encoder.commit(scope, false)?;
    // SAFETY: a compute pipeline is bound with all that it needs, and the counts are within limits.
    unsafe { encoder.emit(op) };
    Ok(())
}

#[inline(always)]
fn direct(encoder: &Encoder, groups: [u64; 3]) -> Result<Op> {
    const AXES: [&str; 3] =
        ["maxComputeWorkGroupCount[0]", "maxComputeWorkGroupCount[1]", "maxComputeWorkGroupCount[2]"];
    for axis in 0..3 {
        check_limit(AXES[axis], groups[axis], encoder.device.info.limits.max_compute_work_group_count[axis])?;
    }
    Ok(Op::Dispatch([groups[0] as u32, groups[1] as u32, groups[2] as u32]))
}
