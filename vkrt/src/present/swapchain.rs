//! The stream of frames for one window, across resizes.

use super::chain::{Chain, Plan, present_queue};
use super::pacing::{MOST_IN_FLIGHT, Pacing};
use super::{Acquired, ColorSpace, Frame, Surface, SwapchainDesc, Vsync, Window, choice};
use crate::error::{Error, Result, check_range};
use crate::queue::{Gpu, Work};
use crate::{Commands, Rect};
use ash::vk;
use std::time::Duration;

/// One a frame is retired while a window is being resized; at this many, the queue is waited for.
const MOST_RETIRED: usize = MOST_IN_FLIGHT as usize + 1;
/// How often one acquire chases a window that keeps changing.
const ATTEMPTS: usize = 4;
/// How often a drop tries to wait for the GPU, a millisecond apart.
const DROP_ATTEMPTS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Good,
    Suboptimal,
    Stale,
}

/// Frames for a window. Its `VkSwapchainKHR` is made at the first acquire, and again whenever the
/// window or the settings have changed.
///
/// Dropping it waits for the GPU, and lets go of the window. If there is no memory even to wait with, it
/// logs that and leaks both its frames and the window.
///
/// ```no_run
/// use vkrt::present::{Acquired, Swapchain};
/// # fn example(gpu: &vkrt::Gpu, swapchain: &mut Swapchain) -> vkrt::Result<()> {
/// if let Acquired::Frame(frame) = swapchain.acquire()? {
///     let mut commands = gpu.commands()?;
///     let pass = commands.pass(frame.clear([0.0, 0.1, 0.2, 1.0]), None)?;
///     // Draw here.
///     frame.present(commands)?;
/// }
/// # Ok(()) }
/// ```
pub struct Swapchain {
    chain: Option<Chain>,
    /// Each with the serial of the first frame after it. When that has finished, so have its presents.
    retired: Vec<(Chain, Option<u64>)>,
    surface: Surface,
    desc: SwapchainDesc,
    vsync: Vsync,
    window_size: [u32; 2],
    health: Health,
    /// Whether the chain replaced a suboptimal one of the same size, so that another would be no better.
    second_try: bool,
    pacing: Pacing,
    /// The next present's damage; `None` if the device takes none.
    damage: Option<Vec<vk::RectLayerKHR>>,
    /// Whether the screen may lack more than the next frame's own changes.
    pub(super) behind: bool,
}

impl Swapchain {
    /// Frames in sRGB with vsync, for a window of `size` physical pixels. It keeps the window alive.
    ///
    /// # Errors
    /// As [`Surface::new`].
    pub fn new(gpu: &Gpu, window: impl Window + Send + Sync, size: impl Into<[u32; 2]>) -> Result<Self> {
        Self::with_desc(Surface::new(gpu, window)?, size, &SwapchainDesc::default())
    }

    /// As [`new`](Self::new), for any surface and with settings.
    ///
    /// # Errors
    /// As [`set_desc`](Self::set_desc).
    pub fn with_desc(surface: Surface, size: impl Into<[u32; 2]>, desc: &SwapchainDesc) -> Result<Self> {
        Ok(Self {
            chain: None,
            retired: Vec::new(),
            desc: *desc,
            vsync: desc.check(&surface)?,
            window_size: size.into(),
            health: Health::Stale,
            second_try: false,
            pacing: Pacing::new(&surface.gpu),
            damage: surface.gpu.info().has("VK_KHR_incremental_present").then(Vec::new),
            behind: true,
            surface,
        })
    }

    /// Changes the settings, from the next frame on.
    ///
    /// # Errors
    /// [`Error::NoOutput`] if the surface lacks the colour space, and an error for a number out of
    /// range. The settings then stay as they were.
    pub fn set_desc(&mut self, desc: &SwapchainDesc) -> Result<()> {
        if *desc != self.desc {
            (self.vsync, self.desc, self.health) = (desc.check(&self.surface)?, *desc, Health::Stale);
        }
        Ok(())
    }

    /// The settings that were asked for.
    pub fn desc(&self) -> &SwapchainDesc {
        &self.desc
    }

    /// The timing that was chosen: the one asked for, or its fallback.
    pub fn vsync(&self) -> Vsync {
        self.vsync
    }

    /// Its surface.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// The device that draws its frames.
    pub fn gpu(&self) -> &Gpu {
        &self.surface.gpu
    }

    /// Tells it the window's size in physical pixels. Call it on every resize: on Wayland nothing else
    /// can tell. A side of 0 means that the window is minimised.
    pub fn resize(&mut self, size: impl Into<[u32; 2]>) {
        let size = size.into();
        if size != self.window_size && self.chain.as_ref().is_some_and(|chain| chain.size != size) {
            self.health = Health::Stale;
        }
        self.window_size = size;
    }

    /// Waits until a frame can be drawn.
    ///
    /// # Errors
    /// [`Error::SurfaceLost`] if the window system withdrew the surface, and [`Error::NoOutput`] if it
    /// has ceased to offer the colour space. After running out of memory it can be called again.
    pub fn acquire(&mut self) -> Result<Acquired<'_>> {
        self.next_frame(true)
    }

    /// As [`acquire`](Self::acquire), but answers [`Acquired::Busy`] in place of waiting for the GPU or
    /// the display.
    pub fn try_acquire(&mut self) -> Result<Acquired<'_>> {
        self.next_frame(false)
    }

    /// The number of the last frame that has reached the screen or been passed over, or 0. It never
    /// blocks. `None` on a device without `VK_KHR_present_wait`.
    ///
    /// # Errors
    /// If the surface or the device is lost.
    pub fn last_shown(&mut self) -> Result<Option<u64>> {
        if self.pacing.present_wait.is_none() {
            return Ok(None);
        }
        self.pacing.poll_shown(&self.surface.gpu, self.raw())?;
        Ok(Some(self.pacing.shown))
    }

    /// Waits until the frame that [`Frame::present`] gave this number has reached the screen or been
    /// passed over; `false` if `timeout` came first.
    ///
    /// # Errors
    /// If the device lacks `VK_KHR_present_wait`, or no frame has this number yet.
    pub fn wait_shown(&mut self, number: u64, timeout: Duration) -> Result<bool> {
        if self.pacing.present_wait.is_none() {
            return Err(Error::missing("VK_KHR_present_wait", "waiting for a frame to be shown"));
        }
        check_range("frames", number, number.saturating_add(1), self.pacing.presented + 1)?;
        self.pacing.wait_shown(&self.surface.gpu, self.raw(), number, timeout)
    }

    /// The `VkSwapchainKHR`, valid until the next acquire; null while there is none.
    pub fn raw(&self) -> vk::SwapchainKHR {
        self.chain.as_ref().map(Chain::raw).unwrap_or_default()
    }

    pub(super) fn chain(&self) -> &Chain {
        self.chain.as_ref().expect("a frame has a chain")
    }

    fn next_frame(&mut self, block: bool) -> Result<Acquired<'_>> {
        self.gpu().device().check_alive()?;
        let paced = self.desc.paced && self.vsync.shows_every_frame() && self.health != Health::Stale;
        let paced_by = paced.then(|| self.raw());
        if !self.pacing.has_room(&self.surface.gpu, self.desc.frames_in_flight, paced_by, block)? {
            return Ok(Acquired::Busy);
        }
        self.free_retired()?;
        for attempt in 1..=ATTEMPTS {
            if self.health != Health::Good && !self.rebuild()? {
                return Ok(Acquired::Minimized);
            }
            let chain = self.chain.as_mut().expect("a healthy swapchain has a chain");
            match chain.acquire(if block { u64::MAX } else { 0 }) {
                Ok(true) if attempt < ATTEMPTS => self.health = Health::Suboptimal,
                Ok(_) => return Ok(Acquired::Frame(Frame::new(self))),
                Err(vk::Result::NOT_READY | vk::Result::TIMEOUT) => break,
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.health = Health::Stale,
                Err(error) => self.gpu().device().check("vkAcquireNextImageKHR", Err(error))?,
            }
        }
        Ok(Acquired::Busy)
    }

    /// Makes the chain fit the window; `false` while that has no area.
    fn rebuild(&mut self) -> Result<bool> {
        let capabilities = self.surface.capabilities()?;
        let Some(size) = choice::extent(&capabilities, self.window_size) else { return Ok(false) };
        let same_again = self.health == Health::Suboptimal && self.chain().size == size;
        if same_again && self.second_try {
            self.health = Health::Good;
            return Ok(true);
        }
        let color_space = self.desc.encoding.color_space;
        let format = choice::format(color_space, &self.surface.formats()?)?;
        self.vsync = self.desc.vsync.or_fallback(&self.surface.vsync_modes()?);
        let (vsync, frames_in_flight) = (self.vsync, self.desc.frames_in_flight);
        let plan = Plan { capabilities, size, format, color_space, vsync, frames_in_flight };

        // With no chain, the last try failed, and what the retired ones hold may be what it lacked.
        if self.retired.len() >= if self.chain.is_some() { MOST_RETIRED } else { 1 } {
            self.drain()?;
        }
        if let Some(chain) = &mut self.chain {
            chain.abandon(&self.surface.gpu.timeline().lock()?)?;
        }
        let made = Chain::new(&self.surface, &plan, self.chain.as_ref());
        self.retired.extend(self.chain.take().map(|old| (old, None)));
        self.pacing.forget();
        (self.health, self.second_try, self.behind) = (Health::Stale, same_again, true);
        let chain = self.chain.insert(made?);
        if color_space == ColorSpace::Hdr10 && self.surface.gpu.info().has("VK_EXT_hdr_metadata") {
            chain.describe(&self.desc.hdr_metadata);
        }
        log::debug!("a swapchain of {size:?} in {:?}, {color_space:?}, vsync {vsync:?}", format.0);
        self.health = Health::Good;
        Ok(true)
    }

    fn free_retired(&mut self) -> Result<()> {
        let (device, timeline) = (self.surface.gpu.device(), self.surface.gpu.timeline());
        let done = |(_, serial): &(Chain, Option<u64>)| serial.is_some_and(|serial| timeline.reached(serial));
        if self.retired.iter().any(done) && device.info.present_family != device.info.queue_family {
            // A serial says nothing of the presents on another queue.
            let queue = timeline.lock()?;
            // SAFETY: the lock guards the queue.
            device.check("vkQueueWaitIdle", unsafe {
                device.raw.queue_wait_idle(present_queue(device, &queue))
            })?;
        }
        self.retired.retain(|retired| !done(retired));
        Ok(())
    }

    /// Waits for all submits and presents, and destroys the retired chains.
    fn drain(&mut self) -> Result<()> {
        // Waits on a lost device still end, and it uses nothing afterwards.
        let unless_lost = |result| match result {
            Err(Error::DeviceLost) => Ok(()),
            other => other,
        };
        let device = self.surface.gpu.device();
        let mut queue = self.surface.gpu.timeline().lock_even_if_lost();
        if let Some(chain) = &mut self.chain {
            unless_lost(chain.abandon(&queue))?;
        }
        for raw in [queue.raw(), present_queue(device, &queue)] {
            // SAFETY: the lock guards both queues.
            unless_lost(device.check("vkQueueWaitIdle", unsafe { device.raw.queue_wait_idle(raw) }))?;
        }
        unless_lost(queue.retire())?;
        drop(queue);
        self.retired.clear();
        Ok(())
    }

    /// Submits `commands` and presents the held image. `changed` is empty if all of it may have.
    pub(super) fn present(
        &mut self,
        mut commands: Commands,
        changed: impl Iterator<Item = Rect>,
    ) -> Result<u64> {
        let (gpu, chain) = (&self.surface.gpu, self.chain.as_mut().expect("a frame has a chain"));
        if let Some(damage) = &mut self.damage {
            let within =
                changed.map(|rect| rect.clipped(Rect::of_size(chain.size))).filter(|rect| !rect.is_empty());
            damage.clear();
            damage.extend(within.map(Rect::raw).map(|vk::Rect2D { offset, extent }| vk::RectLayerKHR {
                offset,
                extent,
                layer: 0,
            }));
        }
        let (serial, queue) = gpu.timeline().submit_frame(Work::Once(commands.end()?), &chain.handover())?;
        let number = self.pacing.count(serial);
        self.retired.iter_mut().for_each(|(_, after)| _ = after.get_or_insert(serial));
        let id = self.pacing.present_wait.as_ref().map(|_| number);
        let presented = chain.present(&queue, id, self.damage.as_deref().unwrap_or_default());
        drop(queue);
        match presented {
            Ok(suboptimal) => {
                self.behind = false;
                self.health = if suboptimal { Health::Suboptimal } else { Health::Good };
            }
            Err(error) => {
                self.health = Health::Stale;
                self.pacing.forget();
                if error != vk::Result::ERROR_OUT_OF_DATE_KHR {
                    return gpu.device().check("vkQueuePresentKHR", Err(error));
                }
            }
        }
        Ok(number)
    }

    /// Whether the window may not be showing the last frame: none has been presented at its present
    /// size, or the last one was dropped, failed or came too late. A program that draws only on change
    /// draws again then.
    pub fn needs_frame(&self) -> bool {
        self.behind || self.health == Health::Stale
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        for _ in 0..DROP_ATTEMPTS {
            if (self.chain.is_none() && self.retired.is_empty()) || self.drain().is_ok() {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        // Nothing may be destroyed while it could be in use.
        log::error!("a swapchain and its window are leaked, since waiting for its frames keeps failing");
        std::mem::forget((self.chain.take(), std::mem::take(&mut self.retired)));
    }
}

impl std::fmt::Debug for Swapchain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Swapchain")
            .field("size", &self.window_size)
            .field("desc", &self.desc)
            .finish_non_exhaustive()
    }
}
