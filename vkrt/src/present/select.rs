//! Choosing a device that can present to a window.

use super::surface::RawSurface;
use super::window::{handles, needed_extensions};
use crate::error::Result;
use crate::queue::{Gpu, GpuBuilder};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

impl GpuBuilder {
    /// Opens the best device that can draw and can present to `window`, from a second queue family if
    /// need be. Other windows on the same display can share it.
    ///
    /// [`build`](Self::build) also gives a device that can present, unless the best of several GPUs does
    /// not reach the display, or on Linux the window system's `DISPLAY` or `WAYLAND_DISPLAY` is not set.
    ///
    /// # Errors
    /// As `build`, and if the window has no handle or is of a system that the loader does not know.
    pub fn build_for(self, window: &(impl HasWindowHandle + HasDisplayHandle + ?Sized)) -> Result<Gpu> {
        let mut builder = self.graphics().extension("VK_KHR_swapchain");
        for name in needed_extensions(handles(window)?.0)? {
            builder = builder.instance_extension(&name.to_string_lossy());
        }
        builder.build_screened(|instance, devices| {
            // SAFETY: the surface is dropped while the window is still borrowed.
            let surface = unsafe { RawSurface::of_window(instance, window) }?;
            for device in devices.iter_mut().filter(|device| device.lacks.is_empty()) {
                let presents = |family| surface.is_reached_by(device.raw, family);
                match present_family(device.queue_family, device.queue_families.len() as u32, presents)? {
                    Some(family) => device.present_family = family,
                    None => device.lacks.push("a queue that presents to the window".into()),
                }
            }
            Ok(())
        })
    }
}

/// The family that draws, if it can present too, and else the first that can.
fn present_family(draws: u32, families: u32, presents: impl Fn(u32) -> Result<bool>) -> Result<Option<u32>> {
    for family in std::iter::once(draws).chain(0..families) {
        if presents(family)? {
            return Ok(Some(family));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::present_family;

    #[test]
    fn the_family_that_draws_is_preferred() {
        let among = |able: &[u32]| present_family(1, 3, |family| Ok(able.contains(&family))).unwrap();
        assert_eq!([among(&[0, 1, 2]), among(&[2]), among(&[])], [Some(1), Some(2), None]);
    }
}
