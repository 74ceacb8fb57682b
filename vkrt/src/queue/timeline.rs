//! Submitting and waiting. Each command buffer that is submitted takes the next serial number.
//!
//! Calls that take effect at once (`run`, writes, zero-fills) are recorded into the open *batch*,
//! which goes to the queue before anything else does. So the order of serials is the order of calls.

use super::mirror::Mirrors;
use super::timer::Timings;
use super::waiter::{Waiter, signalled, sleep};
use super::{Encoder, SharedBuffer};
use crate::device::{Device, Owned, Usage};
use crate::error::{Error, Result};
use ash::vk;
use parking_lot::{Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

/// A batch this long keeps the GPU busy for far longer than the gap between two submits.
const BATCH_COMMANDS: u64 = 256;
const BATCH_SCRATCH_BYTES: u64 = 1 << 20;
const BATCH_BYTES: u64 = 64 << 20;
/// Bounds on work in flight, past which new work waits for the oldest.
const SUBMITS_IN_FLIGHT: usize = 32;
const BYTES_IN_FLIGHT: u64 = 256 << 20;

/// When a batch goes to the queue, besides when it is full or something waits for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flush {
    Later,
    IfIdle,
    Now,
}

/// A user's finished command buffer.
pub(crate) enum Work {
    Once(Box<Encoder>),
    Replay(Arc<Encoder>),
}

impl std::ops::Deref for Work {
    type Target = Encoder;

    fn deref(&self) -> &Encoder {
        match self {
            Self::Once(encoder) => encoder,
            Self::Replay(encoder) => encoder,
        }
    }
}

/// What goes round work that draws into a swapchain's image. Its owner keeps it valid until that has finished.
pub(crate) struct Handover<'a> {
    pub image: &'a Usage,
    pub wait: vk::Semaphore,
    /// Command buffers that take the image from the window system, and give it back.
    pub around: [vk::CommandBuffer; 2],
    pub signal: vk::Semaphore,
}

/// Shared, so that a thread can wait on it without holding the queue's lock. Only its sole holder resets it.
type Fence = Arc<Owned<vk::Fence>>;

struct InFlight {
    serial: u64,
    fence: Fence,
    batch: Option<Box<Encoder>>,
    work: Option<Work>,
    weight_bytes: u64,
}

pub(crate) struct Timeline {
    device: Arc<Device>,
    state: Mutex<State>,
    completed: AtomicU64,
    waiter: Waiter,
    /// Whether new command buffers time their dispatches.
    timed: AtomicBool,
    /// Memory allocated since the last submit. If it is dropped, it waits for the next one to finish.
    fresh_bytes: AtomicU64,
    /// Apart by use, so that a batch does not inherit the large pools of a user's recordings.
    #[allow(clippy::vec_box, reason = "encoders are large, and move in and out")]
    idle: [Mutex<Vec<Box<Encoder>>>; 2],
}

struct State {
    queue: vk::Queue,
    submitted: u64,
    in_flight: VecDeque<InFlight>,
    weight_bytes: u64,
    fences: Vec<Fence>,
    batch: Option<Box<Encoder>>,
    /// Whether a failed submit left the batch's command buffer unusable.
    batch_spoiled: bool,
    /// The last serial whose commands may have reached memory that they did not name.
    wild: u64,
    /// Whether the queue was lent out, so that work we know nothing of may be running.
    lent: bool,
    mirrors: Mirrors,
    timings: Timings,
}

/// The queue, held by one thread.
pub(crate) struct Locked<'a> {
    timeline: &'a Timeline,
    state: MutexGuard<'a, State>,
}

impl Timeline {
    pub(super) fn new(device: &Arc<Device>) -> Self {
        let state = State {
            // SAFETY: the device was opened with this queue.
            queue: unsafe { device.raw.get_device_queue(device.info.queue_family, device.queue_index) },
            submitted: 0,
            in_flight: VecDeque::new(),
            weight_bytes: 0,
            fences: Vec::new(),
            batch: None,
            batch_spoiled: false,
            wild: 0,
            lent: false,
            mirrors: Mirrors::default(),
            timings: Timings::default(),
        };
        Self {
            device: device.clone(),
            state: Mutex::new(state),
            completed: AtomicU64::new(0),
            waiter: Waiter::default(),
            timed: AtomicBool::new(false),
            fresh_bytes: AtomicU64::new(0),
            idle: Default::default(),
        }
    }

    #[inline]
    pub fn lock(&self) -> Result<Locked<'_>> {
        self.device.check_alive()?;
        Ok(self.lock_even_if_lost())
    }

    #[inline]
    pub fn lock_even_if_lost(&self) -> Locked<'_> {
        Locked { timeline: self, state: self.state.lock() }
    }

    /// Locks the queue once there is room for more work.
    #[inline]
    fn lock_with_room(&self) -> Result<Locked<'_>> {
        loop {
            let mut queue = self.lock()?;
            if queue.state.batch.as_ref().is_some_and(|batch| {
                batch.hazards.commands() >= BATCH_COMMANDS
                    || batch.scratch.taken_bytes >= BATCH_SCRATCH_BYTES
                    || self.fresh_bytes.load(Relaxed) >= BATCH_BYTES
            }) {
                queue.submit(None)?;
            }
            let State { in_flight, weight_bytes, .. } = &*queue.state;
            if in_flight.len() < 2
                || (in_flight.len() < SUBMITS_IN_FLIGHT && *weight_bytes <= BYTES_IN_FLIGHT)
            {
                return Ok(queue);
            }
            let oldest = in_flight[0].serial;
            drop(queue);
            self.sleep_until(oldest)?;
        }
    }

    pub fn set_timed(&self, on: bool) -> Result<()> {
        let mut queue = self.lock()?;
        queue.submit(None).map(|_| self.timed.store(on, Relaxed))
    }

    /// Counts a new resource towards the bound on memory in flight.
    pub fn count_fresh(&self, size_bytes: u64) {
        self.fresh_bytes.fetch_add(size_bytes, Relaxed);
    }

    /// An encoder that is recording, for a user's commands.
    pub fn encoder(&self) -> Result<Box<Encoder>> {
        self.device.check_alive()?;
        self.begin(None, true)
    }

    fn begin(&self, batch_serial: Option<u64>, behind_work: bool) -> Result<Box<Encoder>> {
        let idle = self.idle[usize::from(batch_serial.is_some())].lock().pop();
        let mut encoder = idle.map_or_else(|| Encoder::new(&self.device), Ok)?;
        encoder.timer.on = self.timed.load(Relaxed);
        encoder.begin(batch_serial, behind_work)?;
        Ok(encoder)
    }

    /// Takes back work that is not pending. A recording comes back once its last holder does this.
    pub fn recycle(&self, work: Work) {
        let encoder = match work {
            Work::Once(encoder) => Some(encoder),
            Work::Replay(shared) => Arc::into_inner(shared).map(Box::new),
        };
        if let Some(mut encoder) = encoder {
            encoder.recycle();
            let mut idle = self.idle[usize::from(encoder.hazards.batch_serial.is_some())].lock();
            if idle.len() <= SUBMITS_IN_FLIGHT {
                idle.push(encoder);
            }
        }
    }

    /// Records into the batch, and returns the serial under which that runs.
    #[inline]
    pub fn batch(&self, flush: Flush, record: impl FnOnce(&mut Encoder) -> Result<()>) -> Result<u64> {
        let mut queue = self.lock_with_room()?;
        let serial = queue.record(record)?;
        let sent = match flush {
            Flush::Later => Ok(()),
            Flush::IfIdle => queue.retire().and_then(|()| match queue.state.in_flight.is_empty() {
                true => queue.submit(None).map(drop),
                false => Ok(()),
            }),
            Flush::Now => queue.submit(None).map(drop),
        };
        match sent {
            // The command is in the batch and will run, so its call has not failed.
            Ok(()) | Err(Error::OutOfMemory { .. }) => Ok(serial),
            Err(error) => Err(error),
        }
    }

    /// Submits the batch, and returns the last serial.
    pub fn flush(&self) -> Result<u64> {
        self.lock()?.submit(None)
    }

    /// Submits the batch and then `work`.
    pub fn submit(&self, work: Work) -> Result<u64> {
        self.lock_with_room()?.submit(Some(work))
    }

    /// As [`submit`](Self::submit), with the queue still locked afterwards.
    pub fn submit_frame(&self, work: Work, handover: &Handover<'_>) -> Result<(u64, Locked<'_>)> {
        let mut queue = self.lock_with_room()?;
        Ok((queue.submit_with(Some(work), Some(handover))?, queue))
    }

    pub fn with_queue<T>(&self, call: impl FnOnce(vk::Queue) -> T) -> Result<T> {
        let mut queue = self.lock()?;
        queue.submit(None)?;
        queue.state.lent = true;
        Ok(call(queue.state.queue))
    }

    /// Whether `serial` was seen to be complete; [`poll`](Self::poll) looks again.
    #[inline]
    pub fn reached(&self, serial: u64) -> bool {
        self.completed.load(Acquire) >= serial
    }

    /// Whether `serial` is complete. If it is still batched, it is sent on its way.
    pub fn poll(&self, serial: u64) -> Result<bool> {
        if !self.reached(serial) {
            let mut queue = self.lock()?;
            queue.ensure_submitted(serial)?;
            queue.retire()?;
        }
        Ok(self.reached(serial))
    }

    pub fn wait(&self, serial: u64) -> Result<()> {
        self.wait_by(serial, |fence| self.wait_for(fence))
    }

    /// As [`wait`](Self::wait), with no spinning: for when later work keeps the GPU busy anyway.
    pub fn sleep_until(&self, serial: u64) -> Result<()> {
        self.wait_by(serial, |fence| sleep(&self.device, fence.raw, u64::MAX).map(drop))
    }

    fn wait_by(&self, serial: u64, wait_for: impl Fn(&Fence) -> Result<()>) -> Result<()> {
        while !self.reached(serial) {
            let fence = {
                let mut queue = self.lock()?;
                queue.ensure_submitted(serial)?;
                let Some(work) = queue.state.in_flight.iter().find(|work| work.serial >= serial) else {
                    break;
                };
                work.fence.clone()
            };
            wait_for(&fence)?;
            drop(fence);
            self.lock()?.retire()?;
        }
        self.device.check_alive()
    }

    fn wait_for(&self, fence: &Fence) -> Result<()> {
        self.waiter.wait(&self.device, fence.raw)
    }

    /// Reads a few bytes of a buffer that the host cannot reach.
    pub fn read_small(&self, source: &SharedBuffer, offset_bytes: u64, out: &mut [u8]) -> Result<()> {
        let mirror = {
            let mut queue = self.lock()?;
            source.usage.check_unmapped(false)?;
            let (range, written) =
                (offset_bytes..offset_bytes + out.len() as u64, queue.blocker(&source.usage, false));
            if queue.state.mirrors.watches(source, &range) {
                queue.ensure_submitted(written)?;
            }
            let mut mirror = queue.state.mirrors.take(&self.device, source, range)?;
            if !mirror.is_current(written) {
                mirror.serial = queue.record(|batch| mirror.refresh(source, batch))?;
                queue.submit(None)?;
            }
            mirror
        };
        self.wait(mirror.serial)?;
        // SAFETY: the copy has finished, and a mirror is not refreshed while it is out of the list.
        unsafe { mirror.read(offset_bytes, out) };
        self.lock()?.state.mirrors.put_back(mirror);
        Ok(())
    }
}

impl Locked<'_> {
    pub(super) fn timings(&mut self) -> &mut Timings {
        &mut self.state.timings
    }

    /// No other thread uses it while this lives.
    pub fn raw(&self) -> vk::Queue {
        self.state.queue
    }

    /// The serial that must complete before the host may read, or write, a resource.
    pub fn blocker(&self, usage: &Usage, write: bool) -> u64 {
        usage.blocker(write).max(self.state.wild)
    }

    #[inline]
    fn record(&mut self, record: impl FnOnce(&mut Encoder) -> Result<()>) -> Result<u64> {
        let serial = self.state.submitted + 1;
        if self.state.batch.is_none() {
            // A fence that the host has seen orders memory as well as any barrier.
            let behind_work = self.state.lent || !self.state.in_flight.is_empty();
            self.state.batch = Some(self.timeline.begin(Some(serial), behind_work)?);
        }
        let batch = self.state.usable_batch()?.expect("the batch is open");
        record(batch)?;
        if batch.hazards.wild {
            self.state.wild = serial;
        }
        Ok(serial)
    }

    fn ensure_submitted(&mut self, serial: u64) -> Result<()> {
        if serial > self.state.submitted { self.submit(None).map(drop) } else { Ok(()) }
    }

    fn submit(&mut self, work: Option<Work>) -> Result<u64> {
        self.submit_with(work, None)
    }

    fn submit_with(&mut self, work: Option<Work>, handover: Option<&Handover<'_>>) -> Result<u64> {
        if work.is_none() && self.state.batch.is_none() {
            return Ok(self.state.submitted);
        }
        for (usage, write) in work.iter().flat_map(|work| work.hazards.usages()) {
            if !handover.is_some_and(|handover| std::ptr::eq(handover.image, usage)) {
                usage.check_unmapped(write)?;
            }
        }
        // A replay overwrites its timestamps, so those of the last one are read first.
        if matches!(&work, Some(Work::Replay(recording)) if !recording.timer.is_empty()) {
            self.state.in_flight.iter().try_for_each(|earlier| self.timeline.wait_for(&earlier.fence))?;
        }
        self.retire()?;
        let fence = self.fence()?;
        let (state, device) = (&mut *self.state, &self.timeline.device);
        let (mut buffers, mut count) = ([vk::CommandBuffer::null(); 2], 0);
        state.usable_batch()?;
        if let Some(batch) = &mut state.batch {
            state.mirrors.refresh_written(batch, state.submitted + 1);
            state.batch_spoiled = true;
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
        let sent = unsafe { device.raw.queue_submit(state.queue, infos, fence.raw) };
        // A submit that finds the device lost leaves its work pending, so that is kept as well.
        let sent = match device.check("vkQueueSubmit", sent) {
            sent @ (Ok(()) | Err(Error::DeviceLost)) => sent,
            Err(error) => return Err(error),
        };

        state.submitted += count as u64;
        let (serial, batch) = (state.submitted, state.batch.take());
        state.batch_spoiled = false;
        let mut weight_bytes = self.timeline.fresh_bytes.swap(0, Relaxed);
        weight_bytes += batch.as_ref().map_or(0, |batch| batch.scratch.taken_bytes);
        if let Some(work) = &work {
            work.hazards.usages().for_each(|(usage, write)| usage.stamp(serial, write));
            if work.hazards.wild {
                state.wild = serial;
            }
            weight_bytes += work.scratch.taken_bytes;
        }
        state.weight_bytes += weight_bytes;
        state.in_flight.push_back(InFlight { serial, fence, batch, work, weight_bytes });
        sent.map(|()| serial)
    }

    /// An unsignalled fence that nobody else holds.
    fn fence(&mut self) -> Result<Fence> {
        let device = &self.timeline.device;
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

    /// Lets go of the work that has finished.
    #[inline]
    pub fn retire(&mut self) -> Result<()> {
        while let Some(oldest) = self.state.in_flight.front()
            && signalled(&self.timeline.device, oldest.fence.raw)?
        {
            let State { in_flight, timings, .. } = &mut *self.state;
            let finished = in_flight[0].batch.as_deref().into_iter().chain(in_flight[0].work.as_deref());
            if finished.clone().any(|encoder| !encoder.timer.is_empty()) {
                timings.collect(finished)?;
            }
            let done = self.state.in_flight.pop_front().expect("it was just seen");
            self.state.weight_bytes -= done.weight_bytes;
            self.state.fences.push(done.fence);
            done.batch
                .map(Work::Once)
                .into_iter()
                .chain(done.work)
                .for_each(|work| self.timeline.recycle(work));
            self.timeline.completed.store(done.serial, Release);
        }
        Ok(())
    }
}

impl State {
    #[inline]
    fn usable_batch(&mut self) -> Result<Option<&mut Encoder>> {
        if let (true, Some(batch)) = (self.batch_spoiled, &mut self.batch) {
            batch.restart()?;
            self.batch_spoiled = false;
        }
        Ok(self.batch.as_deref_mut())
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // What is batched may write memory that outlives us, such as an imported buffer's.
        _ = self.flush();
        let state = self.state.get_mut();
        loop {
            // SAFETY: no other handle to the queue is left.
            let idle =
                self.device.check("vkQueueWaitIdle", unsafe { self.device.raw.queue_wait_idle(state.queue) });
            // Nothing may be destroyed while it is in use, and a lost device uses nothing.
            match idle {
                Err(Error::OutOfMemory { .. }) => std::thread::sleep(Duration::from_millis(1)),
                _ => break,
            }
        }
    }
}
