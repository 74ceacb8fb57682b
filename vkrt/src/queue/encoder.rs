//! A command buffer, with all that it needs to stay valid. Encoders are recycled whole.

use super::pipelines::Pipelines;
use super::timer::Timer;
use super::{Hazards, Op, Region, Scope, Scratch, SharedBuffer};
use crate::device::{Device, Owned, Tracked};
use crate::error::{Error, Result};
use crate::program::{Pipeline, Store};
use ash::vk;
use std::sync::Arc;

pub(crate) struct Encoder {
    /// First, so that the command buffer goes before what it refers to.
    pool: Owned<vk::CommandPool>,
    pub raw: vk::CommandBuffer,
    pub device: Arc<Device>,
    pub hazards: Hazards,
    pub scratch: Scratch,
    pub pipelines: Pipelines,
    pub timer: Timer,
    /// What the next dispatch or draw wants, and what the command buffer has now.
    pub wanted: Bindings,
    pub bound: Bindings,
    /// The place of the pipeline that `bound.key` names.
    pub pipeline: usize,
    pub dynamic: DynamicState,
    /// For each texture binding, whether it cannot be filtered; for each sampler, whether it blends and compares.
    pub separate: Vec<[bool; 2]>,
    /// Objects in use that need no ordering.
    pub retained: Vec<Arc<dyn Send + Sync>>,
    writes: Vec<vk::WriteDescriptorSet<'static>>,
    /// Kept only for the queue's batch: each op, with the end of its payload.
    journal: Vec<(Op, usize)>,
    payloads: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct Bindings {
    /// The program, its variant, then for a draw its state and targets.
    pub key: Vec<u64>,
    pub descriptors: Vec<u64>,
    pub push: Vec<u64>,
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
            wanted: Bindings::default(),
            bound: Bindings::default(),
            pipeline: 0,
            dynamic: DynamicState::default(),
            separate: Vec::new(),
            retained: Vec::new(),
            writes: Vec::new(),
            journal: Vec::new(),
            payloads: Vec::new(),
        }))
    }

    /// Starts recording the queue's batch with this serial, or else a user's commands.
    pub(super) fn begin(&mut self, batch_serial: Option<u64>, behind_work: bool) -> Result<()> {
        self.hazards.batch_serial = batch_serial;
        self.hazards.begin(behind_work);
        self.forget_bindings();
        self.restart()
    }

    /// Assumes nothing of the command buffer's state from here on.
    pub fn forget_bindings(&mut self) {
        self.bound.key.clear();
        self.dynamic = DynamicState::default();
    }

    /// Empties the command buffer, which must not be pending, and records the journal into it.
    pub(super) fn restart(&mut self) -> Result<()> {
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
        self.scratch.recycle();
        self.pipelines.recycle();
        self.timer.recycle();
        self.retained.clear();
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
                &self.wanted.descriptors[self.pipelines.get(pipeline).signature.sets[set].words.clone()]
            }
            Op::PushConstants(_) => &self.wanted.push[..],
            _ => &[],
        };
        // SAFETY: the caller's promise.
        unsafe { op.record(&self.device, self.raw, &self.pipelines, &mut self.writes, payload) };
        if self.hazards.batch_serial.is_some() {
            self.payloads.extend_from_slice(payload);
            self.journal.push((op, self.payloads.len()));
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

    /// Keys are a word or two, for which a loop beats a call to `memcmp`.
    #[inline]
    pub fn wants_bound_pipeline(&self) -> bool {
        self.wanted.key.iter().eq(&self.bound.key)
    }

    /// Binds the pipeline that `wanted.key` names, and sizes `wanted` for it.
    pub fn switch_pipeline(
        &mut self,
        store: &Store,
        create: impl FnOnce(&[u64]) -> Result<Pipeline>,
    ) -> Result<()> {
        let key = &self.wanted.key;
        let next = self.pipelines.find(key, || store.pipeline(key, || create(key)))?;
        let (last, signature) =
            (std::mem::replace(&mut self.pipeline, next), &self.pipelines.get(next).signature);
        let compatible = !self.bound.key.is_empty()
            && self.pipelines.get(last).signature.definition == signature.definition;
        if !compatible || self.bound.key[0] != key[0] {
            self.hazards.forget_arrays();
        }
        self.bound.key.clone_from(key);
        if !compatible {
            self.wanted.descriptors.resize(signature.words, 0);
            // No descriptor is all ones, so every set will differ from these.
            self.bound.descriptors.clear();
            self.bound.descriptors.resize(signature.words, !0);
        }
        self.wanted.push.clear();
        self.wanted.push.resize(signature.push_bytes.end.div_ceil(8) as usize, 0);
        // SAFETY: the table holds the pipeline, which was made for the current pass if there is one.
        unsafe { self.emit(Op::BindPipeline(self.pipeline)) };
        Ok(())
    }

    /// Gives the bound pipeline the `wanted` push bytes, and the sets that differ from what it has.
    ///
    /// # Safety
    /// Every wanted descriptor is valid for its slot, and its resource is held.
    #[inline]
    pub unsafe fn apply_bindings(&mut self) -> Result<()> {
        if !self.wanted.descriptors.is_empty() {
            // SAFETY: the caller's promise.
            unsafe { self.apply_sets() }.inspect_err(|_| self.hazards.forget_arrays())?;
        }
        if !self.wanted.push.is_empty() {
            // SAFETY: the bytes cover the bound layout's range.
            unsafe { self.emit(Op::PushConstants(self.pipeline)) };
        }
        Ok(())
    }

    unsafe fn apply_sets(&mut self) -> Result<()> {
        let pipeline = self.pipeline;
        for set in 0..self.pipelines.get(pipeline).signature.sets.len() {
            let signature = &self.pipelines.get(pipeline).signature;
            let (layout, words) = (&signature.sets[set], signature.sets[set].words.clone());
            let unchanged = |index: usize| {
                let words = signature.slots[index].words();
                self.hazards.renews(index as u32)
                    || self.wanted.descriptors[words.clone()].iter().eq(&self.bound.descriptors[words])
            };
            if layout.slots.clone().all(unchanged) {
                continue;
            }
            if layout.pushed {
                // SAFETY: the descriptors are valid, by the caller's promise.
                unsafe { self.emit(Op::PushSet { pipeline, set }) };
            } else {
                let raw = self.pipelines.take_set(&self.device, pipeline, set)?;
                let signature = &self.pipelines.get(pipeline).signature;
                signature.write_set(
                    set,
                    raw,
                    &self.wanted.descriptors[words.clone()],
                    &mut self.writes,
                    |writes| {
                        // SAFETY: as above, and no recorded or pending command uses this set.
                        unsafe { self.device.raw.update_descriptor_sets(writes, &[]) }
                    },
                );
                // SAFETY: the set has this layout and is fully written.
                unsafe { self.emit(Op::BindSet { pipeline, set, raw }) };
            }
            self.bound.descriptors[words.clone()].copy_from_slice(&self.wanted.descriptors[words]);
        }
        Ok(())
    }
}
