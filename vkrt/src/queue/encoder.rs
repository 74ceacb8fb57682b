//! A command buffer, with all that it needs to stay valid. Encoders are recycled whole.

use super::pipelines::{Pipelines, Place};
use super::timer::Timer;
use super::{Descriptors, Framebuffers, Hazards, Op, Region, Scope, Scratch, SharedBuffer};
use crate::device::{Device, Owned, Tracked};
use crate::error::{Error, Result};
use crate::program::{AttachmentId, Pipeline, SetWrites, Store};
use ash::vk;
use std::sync::Arc;
use std::thread::ThreadId;

pub(crate) struct Encoder {
    /// First, so that the command buffer goes before what it refers to.
    pool: Owned<vk::CommandPool>,
    /// Not for the batch, which has none open until it ends.
    pub raw: vk::CommandBuffer,
    pub device: Arc<Device>,
    pub hazards: Hazards,
    pub scratch: Scratch,
    pub pipelines: Pipelines,
    pub timer: Timer,
    pub wanted: Wanted,
    /// The key of the pipeline that the command buffer has, or empty, and that pipeline's place.
    pub bound_key: Vec<u64>,
    pub pipeline: Place,
    pub dynamic: DynamicState,
    /// By slot, for programs with separate textures and samplers; else empty.
    pub filtering: Vec<Filtering>,
    pub framebuffers: Framebuffers,
    /// The thread that began it, in whose caches its memory is.
    pub(super) thread: ThreadId,
    writes: SetWrites,
    /// Kept only for the queue's batch: each op, with the end of its payload.
    journal: Vec<(Op, usize)>,
    payloads: Vec<u64>,
}

/// What the next dispatch, pass or draw wants.
#[derive(Default)]
pub(crate) struct Wanted {
    /// The program, its variant, then for a draw its state and targets.
    pub key: Vec<u64>,
    pub descriptors: Descriptors,
    pub push: Vec<u64>,
    pub attachments: Vec<AttachmentId>,
}

/// What is known of a binding's textures, or of its samplers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Filtering {
    pub unfilterable: bool,
    pub blends: bool,
    pub compares: bool,
}

/// The dynamic state that the command buffer has, which outlasts a pass.
#[derive(Default)]
pub(crate) struct DynamicState {
    pub viewport: Option<[f32; 6]>,
    pub scissor: Option<vk::Rect2D>,
    pub stencil_reference: Option<u8>,
    /// The line width, the depth bias and the blend constant.
    pub numbers: Option<(f32, [f32; 3], [f32; 4])>,
}

impl Encoder {
    pub fn new(device: &Arc<Device>) -> Result<Box<Self>> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.info.queue_family);
        // SAFETY: the device has a queue of this family.
        let pool =
            device.own("vkCreateCommandPool", unsafe { device.raw.create_command_pool(&info, None) })?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        // SAFETY: the pool is new, and ours alone.
        let raw = device
            .check("vkAllocateCommandBuffers", unsafe { device.raw.allocate_command_buffers(&info) })?[0];
        Ok(Box::new(Self {
            pool,
            raw,
            device: device.clone(),
            hazards: Hazards::default(),
            scratch: Scratch::default(),
            pipelines: Pipelines::default(),
            timer: Timer::default(),
            wanted: Wanted::default(),
            bound_key: Vec::new(),
            pipeline: Place::default(),
            dynamic: DynamicState::default(),
            filtering: Vec::new(),
            framebuffers: Framebuffers::default(),
            thread: std::thread::current().id(),
            writes: SetWrites::default(),
            journal: Vec::new(),
            payloads: Vec::new(),
        }))
    }

    /// Starts recording the queue's batch with this serial, or else a user's commands.
    pub(super) fn begin(&mut self, batch_serial: Option<u64>, behind_work: bool) -> Result<()> {
        self.hazards.batch_serial = batch_serial;
        self.hazards.begin(behind_work);
        self.forget_bindings();
        if batch_serial.is_some() { Ok(()) } else { self.restart() }
    }

    /// Assumes nothing of the command buffer's state from here on.
    pub fn forget_bindings(&mut self) {
        self.bound_key.clear();
        self.dynamic = DynamicState::default();
    }

    /// Empties the command buffer, which must not be pending, and records the journal into it.
    fn restart(&mut self) -> Result<()> {
        let device = &*self.device;
        // SAFETY: the pool is ours alone, and its command buffer is not pending.
        device.check("vkResetCommandPool", unsafe {
            device.raw.reset_command_pool(self.pool.raw, Default::default())
        })?;
        let info = vk::CommandBufferBeginInfo::default().flags(match self.hazards.batch_serial {
            Some(_) => vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT,
            // Whether it will be replayed is not known until it is finished.
            None => vk::CommandBufferUsageFlags::SIMULTANEOUS_USE,
        });
        // SAFETY: the command buffer has just been reset.
        device.check("vkBeginCommandBuffer", unsafe { device.raw.begin_command_buffer(self.raw, &info) })?;
        let mut start = 0;
        for &(op, end) in &self.journal {
            // SAFETY: each op was valid in this same order, and all that it uses is still held.
            unsafe {
                op.record(device, self.raw, &self.pipelines, &mut self.writes, &self.payloads[start..end])
            };
            start = end;
        }
        Ok(())
    }

    pub fn end(&mut self) -> Result<()> {
        if self.hazards.batch_serial.is_some() {
            self.restart()?;
        }
        if let Some(barrier) = self.hazards.to_host() {
            // SAFETY: a global barrier is valid anywhere outside a pass.
            unsafe {
                Op::Barrier(barrier).record(&self.device, self.raw, &self.pipelines, &mut self.writes, &[])
            };
        }
        // SAFETY: the command buffer is recording, outside a pass.
        self.device.check("vkEndCommandBuffer", unsafe { self.device.raw.end_command_buffer(self.raw) })
    }

    /// Lets go of what the recording used. It must have finished, or never been submitted.
    pub(super) fn recycle(&mut self) {
        self.hazards.release();
        self.wanted.descriptors.release();
        self.scratch.recycle();
        self.pipelines.recycle();
        self.timer.recycle();
        self.framebuffers.release();
        self.journal.clear();
        self.payloads.clear();
    }

    /// Records `op`.
    ///
    /// # Safety
    /// As [`Op::record`]; and the op's accesses have been committed.
    #[inline(always)]
    pub unsafe fn emit(&mut self, op: Op) {
        let payload = match op {
            Op::PushSet { pipeline, set } => {
                &self.wanted.descriptors.words()[self.pipelines.layout(pipeline).sets[set].words.clone()]
            }
            Op::PushConstants(_) => &self.wanted.push[..],
            _ => &[],
        };
        if self.hazards.batch_serial.is_some() {
            self.payloads.extend_from_slice(payload);
            self.journal.push((op, self.payloads.len()));
        } else {
            // SAFETY: the caller's promise.
            unsafe { op.record(&self.device, self.raw, &self.pipelines, &mut self.writes, payload) };
        }
    }

    /// Stages an access of the next command.
    #[inline]
    pub fn access<T: Send + Sync + 'static>(
        &mut self,
        resource: &Arc<Tracked<T>>,
        region: Region,
        write: bool,
        what: &'static str,
        label: u32,
    ) -> Result<()> {
        let entry = self
            .hazards
            .hold(&self.device, resource)
            .ok_or_else(|| Error::WrongDevice { what: what.into() })?;
        self.hazards.stage(entry, region, write, label);
        Ok(())
    }

    /// Commits the staged accesses, behind a barrier if they need one.
    #[inline]
    pub fn commit(&mut self, scope: Scope, wall: bool) -> Result<()> {
        if let Some(barrier) = self.hazards.commit(scope, wall)? {
            // SAFETY: commands are committed outside passes, where a global barrier is always valid.
            unsafe { self.emit(Op::Barrier(barrier)) };
        }
        Ok(())
    }

    /// Readies a transfer that writes `to`, reading nothing that can change.
    pub fn begin_write<T: Send + Sync + 'static>(
        &mut self,
        to: &Arc<Tracked<T>>,
        region: Region,
    ) -> Result<()> {
        self.hazards.start_command();
        self.access(to, region, true, "the destination", 1)?;
        self.commit(Scope::Transfer, false)
    }

    /// Readies a transfer from one resource to another.
    pub fn begin_copy<A: Send + Sync + 'static, B: Send + Sync + 'static>(
        &mut self,
        from: (&Arc<Tracked<A>>, Region),
        to: (&Arc<Tracked<B>>, Region),
    ) -> Result<()> {
        const NAMES: [&str; 2] = ["the source", "the destination"];
        self.hazards.start_command();
        self.access(from.0, from.1, false, NAMES[0], 0)?;
        self.access(to.0, to.1, true, NAMES[1], 1)?;
        self.hazards
            .check_overlap()
            .map_err(|conflict| conflict.explain(|label| NAMES[label as usize].into()))?;
        self.commit(Scope::Transfer, false)
    }

    /// Copies `size` bytes between two (buffer, offset) pairs.
    pub fn copy_buffer(
        &mut self,
        from: (&SharedBuffer, u64),
        to: (&SharedBuffer, u64),
        size: u64,
    ) -> Result<()> {
        assert!(
            from.1 + size <= from.0.size_bytes && to.1 + size <= to.0.size_bytes,
            "a copy lies within its buffers"
        );
        self.begin_copy((from.0, Region::bytes(from.1, size)), (to.0, Region::bytes(to.1, size)))?;
        if size > 0 {
            let part = vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size };
            // SAFETY: both ranges are held, within their buffers and apart.
            unsafe { self.emit(Op::CopyBuffer(from.0.raw(), to.0.raw(), part)) };
        }
        Ok(())
    }

    #[inline]
    pub fn wants_bound_pipeline(&self) -> bool {
        self.wants_bound_prefix(self.bound_key.len())
    }

    /// Whether the wanted key is the first `len` words of the bound one.
    #[inline]
    pub fn wants_bound_prefix(&self, len: usize) -> bool {
        // Most keys are a word or two, which is not worth a call to `memcmp`.
        match (&self.wanted.key[..], self.bound_key.get(..len)) {
            ([wanted], Some([bound])) => wanted == bound,
            ([program, variant], Some([bound_program, bound_variant])) => {
                (program, variant) == (bound_program, bound_variant)
            }
            (wanted, bound) => Some(wanted) == bound,
        }
    }

    /// Binds the pipeline that `wanted.key` names, which it takes, and sizes `wanted` for it.
    pub fn switch_pipeline(
        &mut self,
        store: &Store,
        create: impl FnOnce(&[u64], &Framebuffers) -> Result<Pipeline>,
    ) -> Result<()> {
        let key = &self.wanted.key;
        let next = match self.pipelines.find(key) {
            Some(place) => place,
            None => self.pipelines.add(key, || store.pipeline(key, || create(key, &self.framebuffers)))?,
        };
        if self.bound_key.is_empty() || !next.shares_layout(self.pipeline) {
            let layout = self.pipelines.layout(next);
            self.wanted.descriptors.reset(layout);
            self.wanted.push.resize(layout.push_bytes.end.div_ceil(8) as usize, 0);
        }
        self.wanted.push.fill(0);
        self.pipeline = next;
        std::mem::swap(&mut self.bound_key, &mut self.wanted.key);
        // SAFETY: the table holds the pipeline, which was made for the current pass if there is one.
        unsafe { self.emit(Op::BindPipeline(next)) };
        Ok(())
    }

    /// Gives the bound pipeline the `wanted` push bytes, and the sets that differ from what it has.
    ///
    /// # Safety
    /// Every wanted descriptor is valid for its slot, and its resource is held.
    #[inline(always)]
    pub unsafe fn apply_bindings(&mut self) -> Result<()> {
        let pipeline = self.pipeline;
        while let stale @ 1.. = self.wanted.descriptors.stale_sets {
            let set = stale.trailing_zeros() as usize;
            // SAFETY: the caller's promise.
            unsafe {
                match self.pipelines.layout(pipeline).sets[set].pushed {
                    true => self.emit(Op::PushSet { pipeline, set }),
                    false => self.bind_pooled(set)?,
                }
            }
            self.wanted.descriptors.stale_sets = stale & (stale - 1);
        }
        if !self.wanted.push.is_empty() {
            // SAFETY: the bytes cover the bound layout's range.
            unsafe { self.emit(Op::PushConstants(pipeline)) };
        }
        Ok(())
    }

    /// # Safety
    /// As [`apply_bindings`](Self::apply_bindings).
    unsafe fn bind_pooled(&mut self, set: usize) -> Result<()> {
        let (supply, layout) = self.pipelines.supply(self.pipeline, set);
        // SAFETY: the caller's promise, and each supply serves one layout.
        let raw = unsafe {
            supply.filled(&self.device, &layout.sets[set], &self.wanted.descriptors, &mut self.writes)?
        };
        // SAFETY: the set has this layout and is fully written.
        unsafe { self.emit(Op::BindSet { pipeline: self.pipeline, set, raw }) };
        Ok(())
    }
}
