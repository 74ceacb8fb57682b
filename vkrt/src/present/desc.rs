//! A swapchain's settings.

use super::pacing::MOST_IN_FLIGHT;
use super::{Encoding, HdrMetadata, Surface, Vsync, choice};
use crate::error::{Error, Result};

/// Settings for a [`Swapchain`](super::Swapchain).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SwapchainDesc {
    /// The timing to ask for; [`Swapchain::vsync`](super::Swapchain::vsync) tells what was chosen.
    pub vsync: Vsync,
    /// How many frames may be unfinished, from 1 to 3. Fewer cut latency, and more keep the GPU busy.
    /// 2 by default.
    pub frames_in_flight: u32,
    /// Whether a frame counts as unfinished until it is on the screen. It applies under
    /// [`Vsync::On`] and [`Vsync::Adaptive`], on devices with `VK_KHR_present_wait`. On by default.
    pub paced: bool,
    /// What the display is sent; sRGB by default.
    pub encoding: Encoding,
    /// Goes with [`Hdr10`](super::ColorSpace::Hdr10), on devices with `VK_EXT_hdr_metadata`.
    pub hdr_metadata: HdrMetadata,
}

impl Default for SwapchainDesc {
    fn default() -> Self {
        Self {
            vsync: Vsync::On,
            frames_in_flight: 2,
            paced: true,
            encoding: Encoding::default(),
            hdr_metadata: HdrMetadata::default(),
        }
    }
}

impl SwapchainDesc {
    /// Checks them against a surface, and chooses the timing.
    pub(super) fn check(&self, surface: &Surface) -> Result<Vsync> {
        if !(1..=MOST_IN_FLIGHT).contains(&self.frames_in_flight) {
            let what = format!("{} frames in flight", self.frames_in_flight);
            return Err(Error::invalid(what, "there can be 1 to 3"));
        }
        self.encoding.check()?;
        self.hdr_metadata.check()?;
        choice::format(self.encoding.color_space, &surface.formats()?)?;
        Ok(self.vsync.or_fallback(&surface.vsync_modes()?))
    }
}
