//! Numbers frames, bounds how many are in flight, and learns when they reach the screen.

use crate::error::Result;
use crate::queue::Gpu;
use ash::{khr, vk};
use std::time::{Duration, Instant};

pub(super) const MOST_IN_FLIGHT: u32 = 3;
/// A hidden window shows nothing, so pacing waits no longer than this after a present.
const PATIENCE: Duration = Duration::from_millis(100);
/// More frames than any window system queues.
const DEEPEST_QUEUE: u64 = 8;

pub(super) struct Pacing {
    /// The number of the last frame, counted from 1.
    pub presented: u64,
    /// The last frame that is known to have been shown, or that never will be.
    pub shown: u64,
    /// The serial and the time of the last frames, each at its number modulo the length.
    recent: [(u64, Instant); MOST_IN_FLIGHT as usize],
    pub present_wait: Option<khr::present_wait::Device>,
}

impl Pacing {
    pub fn new(gpu: &Gpu) -> Self {
        let device = gpu.device();
        let offered = device.info.has("presentId") && device.info.has("presentWait");
        Self {
            presented: 0,
            shown: 0,
            recent: [(0, Instant::now()); _],
            present_wait: offered.then(|| khr::present_wait::Device::new(device.instance(), &device.raw)),
        }
    }

    fn place(number: u64) -> usize {
        (number % u64::from(MOST_IN_FLIGHT)) as usize
    }

    /// Numbers the frame that was submitted under `serial`.
    pub fn count(&mut self, serial: u64) -> u64 {
        self.presented += 1;
        self.recent[Self::place(self.presented)] = (serial, Instant::now());
        self.presented
    }

    /// Stops asking about the frames so far, whose swapchain can no longer tell.
    pub fn forget(&mut self) {
        self.shown = self.presented;
    }

    /// Whether the next frame may begin: the one `in_flight` before it has been drawn and, if
    /// `paced_by` names a swapchain, shown. With `block` it waits for that.
    pub fn has_room(
        &mut self,
        gpu: &Gpu,
        in_flight: u32,
        paced_by: Option<vk::SwapchainKHR>,
        block: bool,
    ) -> Result<bool> {
        let oldest = (self.presented + 1).saturating_sub(in_flight.into());
        if oldest == 0 {
            return Ok(true);
        }
        let (serial, presented_at) = self.recent[Self::place(oldest)];
        if block {
            gpu.timeline().sleep_until(serial)?;
        } else if !gpu.timeline().poll(serial)? {
            return Ok(false);
        }
        let Some(swapchain) = paced_by.filter(|_| self.present_wait.is_some()) else { return Ok(true) };
        let left = PATIENCE.saturating_sub(presented_at.elapsed());
        let shown = self.wait_shown(gpu, swapchain, oldest, if block { left } else { Duration::ZERO })?;
        Ok(shown || block || left.is_zero())
    }

    /// `number` was presented, and to `swapchain` unless it has been [forgotten](Self::forget).
    pub fn wait_shown(
        &mut self,
        gpu: &Gpu,
        swapchain: vk::SwapchainKHR,
        number: u64,
        timeout: Duration,
    ) -> Result<bool> {
        if let Some(functions) = self.present_wait.as_ref().filter(|_| number > self.shown) {
            let timeout_ns = timeout.as_nanos().try_into().unwrap_or(u64::MAX);
            // SAFETY: frames are forgotten when their swapchain is retired, so this one is not.
            match unsafe { functions.wait_for_present(swapchain, number, timeout_ns) } {
                Ok(()) | Err(vk::Result::SUBOPTIMAL_KHR) => self.shown = number,
                Err(vk::Result::TIMEOUT) => {}
                // The next acquire hears the same, and rebuilds.
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.forget(),
                failed => gpu.device().check("vkWaitForPresentKHR", failed)?,
            }
        }
        Ok(number <= self.shown)
    }

    /// Brings `shown` up to date, without waiting.
    pub fn poll_shown(&mut self, gpu: &Gpu, swapchain: vk::SwapchainKHR) -> Result<()> {
        for number in (self.presented.saturating_sub(DEEPEST_QUEUE)..=self.presented).rev() {
            if self.wait_shown(gpu, swapchain, number, Duration::ZERO)? {
                break;
            }
        }
        Ok(())
    }
}
