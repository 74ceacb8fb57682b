//! Waiting for a fence: spinning when the wait is short or nearly over, and asleep otherwise.
//!
//! Waking from a sleep in the driver adds 25 µs to a short wait, and 150 µs to one of milliseconds.
//! A program tends to wait about as long as it did the last time, so a long wait sleeps until just
//! before then.

use crate::device::{Device, DeviceKind};
use crate::error::Result;
use ash::vk;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const FIRST_SPIN: Duration = Duration::from_micros(150);
/// How long to spin on each side of the expected end.
const MARGIN: Duration = Duration::from_micros(350);
/// Past this, waking costs about a hundredth of the wait and is not worth a spin.
const LONGEST_PREDICTED: Duration = Duration::from_millis(15);

#[derive(Default)]
pub(super) struct Waiter {
    /// The last wait that outlasted the first spin.
    last_ns: AtomicU64,
}

/// Whether `fence` is signalled. The caller keeps it from being reset meanwhile.
#[inline]
pub(super) fn signalled(device: &Device, fence: vk::Fence) -> Result<bool> {
    // SAFETY: the caller's promise.
    device.check("vkGetFenceStatus", unsafe { device.raw.get_fence_status(fence) })
}

/// Whether `fence`, which has been submitted, is signalled in time. The caller keeps it from being reset meanwhile.
pub(super) fn sleep(device: &Device, fence: vk::Fence, timeout_ns: u64) -> Result<bool> {
    // SAFETY: the caller's promise.
    match unsafe { device.raw.wait_for_fences(&[fence], true, timeout_ns) } {
        Err(vk::Result::TIMEOUT) => Ok(false),
        other => device.check("vkWaitForFences", other).map(|()| true),
    }
}

impl Waiter {
    /// `fence` has been submitted, and the caller keeps it from being reset meanwhile.
    pub fn wait(&self, device: &Device, fence: vk::Fence) -> Result<()> {
        let (start, software) = (Instant::now(), device.info.kind == DeviceKind::Software);
        let spin_until = |end: Duration| -> Result<bool> {
            while !signalled(device, fence)? {
                if start.elapsed() >= end {
                    return Ok(false);
                }
                // A software device needs the very core that spinning would take.
                if software { std::thread::yield_now() } else { std::hint::spin_loop() }
            }
            Ok(true)
        };
        if spin_until(FIRST_SPIN)? {
            return Ok(());
        }
        let (expected, mut done) = (Duration::from_nanos(self.last_ns.load(Relaxed)), false);
        if expected < LONGEST_PREDICTED && !software {
            let nap = expected.checked_sub(start.elapsed() + MARGIN);
            done = nap.map_or(Ok(false), |nap| sleep(device, fence, nap.as_nanos() as u64))?
                || spin_until(expected + MARGIN)?;
        }
        while !done {
            done = sleep(device, fence, u64::MAX)?;
        }
        self.last_ns.store(start.elapsed().as_nanos() as u64, Relaxed);
        Ok(())
    }
}
