//! Submitting and waiting. Each command buffer that is submitted takes the next serial number.
//!
//! Calls that take effect at once (`run`, writes, zero-fills) are recorded into the open *batch*,
//! which goes to the queue before anything else does. So the order of serials is the order of calls.

use super::locked::{Fence, Locked, State};
use super::waiter::{Waiter, sleep};
use super::{Encoder, Handover, SharedBuffer, Work};
use crate::device::Device;
use crate::error::{Error, Result};
use ash::vk;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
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

pub(crate) struct Timeline {
    pub(super) device: Arc<Device>,
    /// Used only with `state` locked.
    pub(super) raw: vk::Queue,
    state: Mutex<State>,
    pub(super) completed: AtomicU64,
    waiter: Waiter,
    /// Whether new command buffers time their dispatches.
    timed: AtomicBool,
    /// Memory allocated since the last submit. If it is dropped, it waits for the next one to finish.
    pub(super) fresh_bytes: AtomicU64,
    /// Finished work that is yet to be recycled.
    pub(super) retired: Mutex<Vec<Work>>,
    /// Apart by use, so that a batch does not inherit the large pools of a user's recordings.
    #[allow(clippy::vec_box, reason = "encoders are large, and move in and out")]
    idle: [Mutex<Vec<Box<Encoder>>>; 2],
}

impl Timeline {
    pub(super) fn new(device: &Arc<Device>) -> Self {
        Self {
            device: device.clone(),
            // SAFETY: the device was opened with this queue.
            raw: unsafe { device.raw.get_device_queue(device.info.queue_family, device.queue_index) },
            state: Mutex::default(),
            retired: Mutex::default(),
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
        Locked::new(self, self.state.lock())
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

    pub(super) fn begin(&self, batch_serial: Option<u64>, behind_work: bool) -> Result<Box<Encoder>> {
        let thread = std::thread::current().id();
        let idle = {
            let mut idle = self.idle[usize::from(batch_serial.is_some())].lock();
            let own = idle.iter().rposition(|encoder| encoder.thread == thread);
            own.or(idle.len().checked_sub(1)).map(|place| idle.remove(place))
        };
        let mut encoder = idle.map_or_else(|| Encoder::new(&self.device), Ok)?;
        encoder.thread = thread;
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

    pub(super) fn recycle_retired(&self) {
        std::iter::from_fn(|| self.retired.lock().pop()).for_each(|work| self.recycle(work));
    }

    /// Records into the batch, and returns the serial under which that runs.
    #[inline]
    pub fn batch(&self, flush: Flush, record: impl FnOnce(&mut Encoder) -> Result<()>) -> Result<u64> {
        let mut queue = self.lock_with_room()?;
        let serial = queue.record(record)?;
        let sent = match flush {
            Flush::Later => Ok(()),
            Flush::IfIdle => queue.is_idle().and_then(|idle| match idle {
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
        Ok(call(self.raw))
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
                queue.get_ready();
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

    pub(super) fn wait_for(&self, fence: &Fence) -> Result<()> {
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

impl Drop for Timeline {
    fn drop(&mut self) {
        // What is batched may write memory that outlives us, such as an imported buffer's.
        _ = self.flush();
        loop {
            // SAFETY: no other handle to the queue is left.
            let idle =
                self.device.check("vkQueueWaitIdle", unsafe { self.device.raw.queue_wait_idle(self.raw) });
            // Nothing may be destroyed while it is in use, and a lost device uses nothing.
            match idle {
                Err(Error::OutOfMemory { .. }) => std::thread::sleep(Duration::from_millis(1)),
                _ => break,
            }
        }
    }
}
