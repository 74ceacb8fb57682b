//! The queue while one thread holds it: the open batch, submitting, and the work in flight.

use super::deferred::{Content, DeferredWrites};
use super::mirror::Mirrors;
use super::timeline::Timeline;
use super::timer::Timings;
use super::waiter::signalled;
use super::{Encoder, Handover, SharedBuffer, Work};
use crate::device::{Owned, Usage};
use crate::error::{Error, Result};
use ash::vk;
use parking_lot::MutexGuard;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::{Duration, Instant};

/// Shared, so that a thread can wait on it without holding the queue's lock. Only its sole holder resets it.
pub(super) type Fence = Arc<Owned<vk::Fence>>;

pub(super) struct InFlight {
    pub serial: u64,
    pub fence: Fence,
    batch: Option<Box<Encoder>>,
    work: Option<Work>,
    weight_bytes: u64,
}

#[derive(Default)]
pub(super) struct State {
    submitted: u64,
    pub in_flight: VecDeque<InFlight>,
    pub weight_bytes: u64,
    /// Signalled ones, and one that is ready for the next submit.
    fences: Vec<Fence>,
    next_fence: Option<Fence>,
    pub batch: Option<Box<Encoder>>,
    /// The last serial whose commands may have reached memory that they did not name.
    wild: u64,
    /// Whether the queue was lent out, so that work we know nothing of may be running.
    pub lent: bool,
    seen_busy: Option<Instant>,
    deferred: DeferredWrites,
    pub mirrors: Mirrors,
    pub timings: Timings,
}

/// The queue, held by one thread.
pub(crate) struct Locked<'a> {
    pub(super) state: MutexGuard<'a, State>,
    /// After `state`, so that it acts once the lock is free.
    sweep: Sweep<'a>,
}

/// Recycles retired work. That is slow and drops what users own, so it must not hold up the queue.
struct Sweep<'a> {
    timeline: &'a Timeline,
    due: bool,
}

impl Drop for Sweep<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.due {
            self.timeline.recycle_retired();
        }
    }
}

impl<'a> Locked<'a> {
    #[inline]
    pub(super) fn new(timeline: &'a Timeline, state: MutexGuard<'a, State>) -> Self {
        Self { state, sweep: Sweep { timeline, due: false } }
    }

    /// No other thread uses it while this lives.
    pub fn raw(&self) -> vk::Queue {
        self.sweep.timeline.raw
    }

    /// The serial that must complete before the host may read, or write, a resource.
    #[inline]
    pub fn blocker(&self, usage: &Usage, write: bool) -> u64 {
        usage.blocker(write).max(self.state.wild)
    }

    /// Whether the host may read, or write, a resource now.
    #[inline]
    pub fn is_free(&mut self, usage: &Usage, write: bool) -> Result<bool> {
        usage.check_unmapped(write)?;
        let blocker = self.blocker(usage, write);
        if !self.sweep.timeline.reached(blocker) {
            self.retire()?;
        }
        Ok(self.sweep.timeline.reached(blocker))
    }

    /// Writes to a mapped buffer, if it is free, before anything can look. Says whether it was.
    #[inline]
    pub fn write_deferred(
        &mut self,
        buffer: &SharedBuffer,
        offset_bytes: u64,
        content: Content<'_>,
    ) -> Result<bool> {
        let free = self.is_free(&buffer.usage, true)?;
        if free {
            buffer.usage.count_host_write();
            // SAFETY: it is free now, and each later use passes through `settle` or `submit_with`.
            unsafe { self.state.deferred.add(buffer, offset_bytes, content) };
        }
        Ok(free)
    }

    /// Makes any writes to a resource that were put off. It comes before each access by the host.
    #[inline]
    pub fn settle(&mut self, usage: &Usage) {
        if usage.has_deferred_write.load(Relaxed) {
            self.state.deferred.make();
        }
    }

    #[inline]
    pub(super) fn record(&mut self, record: impl FnOnce(&mut Encoder) -> Result<()>) -> Result<u64> {
        let serial = self.state.submitted + 1;
        if self.state.batch.is_none() {
            // A fence that the host has seen orders memory as well as any barrier.
            let behind_work = self.state.lent || !self.state.in_flight.is_empty();
            self.state.batch = Some(self.sweep.timeline.begin(Some(serial), behind_work)?);
        }
        let batch = self.state.batch.as_deref_mut().expect("the batch is open");
        record(batch)?;
        if batch.hazards.wild {
            self.state.wild = serial;
        }
        Ok(serial)
    }

    pub(super) fn ensure_submitted(&mut self, serial: u64) -> Result<()> {
        if serial > self.state.submitted { self.submit(None).map(drop) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn submit(&mut self, work: Option<Work>) -> Result<u64> {
        self.submit_with(work, None)
    }

    pub(super) fn submit_with(&mut self, work: Option<Work>, handover: Option<&Handover<'_>>) -> Result<u64> {
        self.state.deferred.make();
        if work.is_none() && self.state.batch.is_none() {
            return Ok(self.state.submitted);
        }
        if let Some(work) = &work {
            work.hazards.check_unmapped(handover.map(|handover| handover.image))?;
        }
        // A replay overwrites its timestamps, so those of the last one are read first.
        if matches!(&work, Some(Work::Replay(recording)) if !recording.timer.is_empty()) {
            self.state
                .in_flight
                .iter()
                .try_for_each(|earlier| self.sweep.timeline.wait_for(&earlier.fence))?;
        }
        self.retire()?;
        let fence = self.state.next_fence.take().map_or_else(|| self.fence(), Ok)?;
        let (state, device) = (&mut *self.state, &self.sweep.timeline.device);
        let (mut buffers, mut count) = ([vk::CommandBuffer::null(); 2], 0);
        if let Some(batch) = &mut state.batch {
            state.mirrors.refresh_written(batch, state.submitted + 1);
            batch.end()?;
            (buffers[0], count) = (batch.raw, 1);
        }
        if let Some(work) = &work {
            buffers[count] = work.raw;
            count += 1;
        }
        let mut infos = [vk::SubmitInfo::default().command_buffers(&buffers[..count]); 2];
        let framed;
        let infos = match handover {
            None => &infos[..1],
            // Apart from the batch, which need not wait for the window system.
            Some(Handover { wait, around, signal, .. }) => {
                framed = [around[0], buffers[count - 1], around[1]];
                infos[0].command_buffer_count -= 1;
                infos[1] = vk::SubmitInfo::default()
                    .wait_semaphores(std::slice::from_ref(wait))
                    .wait_dst_stage_mask(&[vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT])
                    .command_buffers(&framed)
                    .signal_semaphores(std::slice::from_ref(signal));
                &infos[2 - count..]
            }
        };
        // SAFETY: the lock guards the queue; the command buffers are ended, and kept below until the fence signals.
        let sent = unsafe { device.raw.queue_submit(self.sweep.timeline.raw, infos, fence.raw) };
        // A submit that finds the device lost leaves its work pending, so that is kept as well.
        let sent = match device.check("vkQueueSubmit", sent) {
            sent @ (Ok(()) | Err(Error::DeviceLost)) => sent,
            Err(error) => return Err(error),
        };

        state.submitted += count as u64;
        let (serial, batch) = (state.submitted, state.batch.take());
        let mut weight_bytes = self.sweep.timeline.fresh_bytes.swap(0, Relaxed);
        weight_bytes += batch.as_ref().map_or(0, |batch| batch.scratch.taken_bytes);
        if let Some(work) = &work {
            work.hazards.stamp(serial);
            if work.hazards.wild {
                state.wild = serial;
            }
            weight_bytes += work.scratch.taken_bytes;
        }
        state.weight_bytes += weight_bytes;
        state.in_flight.push_back(InFlight { serial, fence, batch, work, weight_bytes });
        sent.map(|()| serial)
    }

    /// Does now what the next submit would have to, for a caller that is about to wait anyway.
    pub(super) fn get_ready(&mut self) {
        if self.state.next_fence.is_none() {
            // A failure comes again at that submit.
            self.state.next_fence = self.fence().ok();
        }
    }

    /// An unsignalled fence that nobody else holds.
    fn fence(&mut self) -> Result<Fence> {
        let device = &self.sweep.timeline.device;
        let Some(free) = self.state.fences.iter_mut().position(|fence| Arc::get_mut(fence).is_some()) else {
            // SAFETY: a fence with no flags is always valid.
            return device
                .own("vkCreateFence", unsafe { device.raw.create_fence(&Default::default(), None) })
                .map(Arc::new);
        };
        let fence = self.state.fences.swap_remove(free);
        // SAFETY: its work has finished, and this is its sole holder.
        device.check("vkResetFences", unsafe { device.raw.reset_fences(&[fence.raw]) })?;
        Ok(fence)
    }

    /// Whether all that was submitted has finished. Asking the driver costs as much as recording a
    /// dispatch, so an answer of no stands for less time than any submit takes.
    #[inline]
    pub(super) fn is_idle(&mut self) -> Result<bool> {
        const BUSY_FOR: Duration = Duration::from_micros(10);
        if !self.state.in_flight.is_empty()
            && self.state.seen_busy.is_none_or(|seen| seen.elapsed() > BUSY_FOR)
        {
            self.retire()?;
            self.state.seen_busy = (!self.state.in_flight.is_empty()).then(Instant::now);
        }
        Ok(self.state.in_flight.is_empty())
    }

    /// Lets go of the work that has finished.
    pub fn retire(&mut self) -> Result<()> {
        while let Some(oldest) = self.state.in_flight.front()
            && signalled(&self.sweep.timeline.device, oldest.fence.raw)?
        {
            let State { in_flight, timings, .. } = &mut *self.state;
            let finished = in_flight[0].batch.as_deref().into_iter().chain(in_flight[0].work.as_deref());
            if finished.clone().any(|encoder| !encoder.timer.is_empty()) {
                timings.collect(finished)?;
            }
            let done = self.state.in_flight.pop_front().expect("it was just seen");
            self.state.weight_bytes -= done.weight_bytes;
            self.state.fences.push(done.fence);
            self.sweep
                .timeline
                .retired
                .lock()
                .extend(done.batch.map(Work::Once).into_iter().chain(done.work));
            self.sweep.due = true;
            self.sweep.timeline.completed.store(done.serial, Release);
        }
        Ok(())
    }
}
