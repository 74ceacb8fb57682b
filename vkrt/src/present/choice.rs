//! Choosing among what a surface offers. Nothing here calls Vulkan.

use super::ColorSpace;
use crate::error::{Error, Result};
use crate::format::{Bgra8, Bgra8Srgb, Format, Rgb10A2, Rgba8, Rgba8Srgb, Rgba16F};
use crate::layout::FormatDesc;
use ash::vk::{self, CompositeAlphaFlagsKHR as Alpha};

vulkan_enum! {
    /// How frames are timed against the display's refresh.
    Vsync: PresentModeKHR {
        /// Every frame is shown, each for at least one refresh.
        #[default]
        On = FIFO,
        /// As `On`, but a late frame is shown at once and may tear. Falls back to `On`.
        Adaptive = FIFO_RELAXED,
        /// Each refresh shows the newest frame, and drawing never waits for one. Falls back to `On`.
        Mailbox = MAILBOX,
        /// Frames are shown at once, and may tear. Falls back to `Mailbox`, then `On`.
        Off = IMMEDIATE,
    }
}

impl Vsync {
    pub(super) const ALL: [Self; 4] = [Self::On, Self::Adaptive, Self::Mailbox, Self::Off];

    pub(super) fn or_fallback(self, offered: &[Self]) -> Self {
        match self {
            _ if offered.contains(&self) => self,
            Self::Off => Self::Mailbox.or_fallback(offered),
            _ => Self::On,
        }
    }

    pub(super) fn shows_every_frame(self) -> bool {
        matches!(self, Self::On | Self::Adaptive)
    }
}

pub(super) type NamedFormat = (vk::Format, FormatDesc);

const fn named<P: Format>() -> NamedFormat {
    (P::RAW[0], P::DESC)
}

/// The best format in which the surface offers `space`.
pub(super) fn format(space: ColorSpace, offered: &[vk::SurfaceFormatKHR]) -> Result<NamedFormat> {
    const EIGHT_BITS: &[NamedFormat] =
        &[named::<Bgra8Srgb>(), named::<Rgba8Srgb>(), named::<Bgra8>(), named::<Rgba8>()];
    const TEN_BITS: &[NamedFormat] =
        &[named::<Rgb10A2>(), (vk::Format::A2R10G10B10_UNORM_PACK32, Rgb10A2::DESC)];
    const HALVES: &[NamedFormat] = &[named::<Rgba16F>()];
    let candidates: &[&[NamedFormat]] = match space {
        // An X server at a depth of 30 has no 8-bit format.
        ColorSpace::Srgb => &[EIGHT_BITS, TEN_BITS],
        ColorSpace::DisplayP3 => &[EIGHT_BITS],
        ColorSpace::ExtendedLinearSrgb | ColorSpace::ExtendedLinearP3 => &[HALVES],
        ColorSpace::Hdr10 => &[TEN_BITS],
    };
    let pair = |format| vk::SurfaceFormatKHR { format, color_space: space.raw() };
    let describe = |pair: &vk::SurfaceFormatKHR| format!("{:?} in {:?}", pair.format, pair.color_space);
    let found = candidates.iter().copied().flatten().find(|(format, _)| offered.contains(&pair(*format)));
    found.copied().ok_or_else(|| Error::NoOutput {
        asked: format!("{space:?} ({})", describe(&pair(candidates[0][0].0))),
        offered: offered.iter().map(describe).collect(),
    })
}

/// The size to draw at, given the window's as its owner knows it; `None` while it has no area.
pub(super) fn extent(surface: &vk::SurfaceCapabilitiesKHR, window: [u32; 2]) -> Option<[u32; 2]> {
    let sides = |extent: vk::Extent2D| [extent.width, extent.height];
    let (least, most) = (sides(surface.min_image_extent), sides(surface.max_image_extent));
    let wanted = match sides(surface.current_extent) {
        // The swapchain decides the window's size, as on Wayland.
        [u32::MAX, u32::MAX] => window,
        fixed => fixed,
    };
    let size = [0, 1].map(|axis| wanted[axis].max(least[axis]).min(most[axis]));
    [window, wanted, size].iter().all(|sides| !sides.contains(&0)).then_some(size)
}

pub(super) fn image_count(surface: &vk::SurfaceCapabilitiesKHR, vsync: Vsync, frames_in_flight: u32) -> u32 {
    // One is on the screen; a mailbox holds another.
    let wanted = (frames_in_flight + 1).max(if vsync == Vsync::Mailbox { 3 } else { 2 });
    let most = if surface.max_image_count == 0 { u32::MAX } else { surface.max_image_count };
    wanted.max(surface.min_image_count).min(most)
}

pub(super) fn alpha(surface: &vk::SurfaceCapabilitiesKHR) -> Alpha {
    let preferred = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED];
    preferred
        .into_iter()
        .find(|&a| surface.supported_composite_alpha.contains(a))
        .unwrap_or(Alpha::POST_MULTIPLIED)
}

/// Leaves the turning of a rotated display to the window system, where that can do it.
pub(super) fn transform(surface: &vk::SurfaceCapabilitiesKHR) -> vk::SurfaceTransformFlagsKHR {
    let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
    if surface.supported_transforms.contains(upright) { upright } else { surface.current_transform }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn surface(current: [u32; 2], least: [u32; 2], most: [u32; 2]) -> vk::SurfaceCapabilitiesKHR {
        let [current_extent, min_image_extent, max_image_extent] =
            [current, least, most].map(|[width, height]| vk::Extent2D { width, height });
        vk::SurfaceCapabilitiesKHR {
            current_extent,
            min_image_extent,
            max_image_extent,
            ..Default::default()
        }
    }

    #[test]
    fn the_surface_decides_the_size_unless_it_leaves_that_open() {
        let open = surface([u32::MAX; 2], [4, 4], [100, 100]);
        assert_eq!(extent(&surface([30, 20], [30, 20], [30, 20]), [7, 7]), Some([30, 20]));
        assert_eq!(extent(&open, [50, 60]), Some([50, 60]));
        assert_eq!(extent(&open, [1, 600]), Some([4, 100]));
    }

    #[test]
    fn a_window_with_no_area_has_no_size() {
        assert_eq!(extent(&surface([0, 0], [0, 0], [0, 0]), [7, 7]), None);
        assert_eq!(extent(&surface([9, 0], [1, 1], [99, 99]), [7, 7]), None);
        assert_eq!(extent(&surface([u32::MAX; 2], [1, 1], [99, 99]), [0, 7]), None);
        assert_eq!(extent(&surface([u32::MAX; 2], [0, 0], [0, 0]), [7, 7]), None);
    }

    #[test]
    fn vsync_never_falls_back_to_tearing() {
        use Vsync::*;
        assert_eq!(Vsync::ALL.map(|vsync| vsync.or_fallback(&Vsync::ALL)), Vsync::ALL);
        assert_eq!(Vsync::ALL.map(|vsync| vsync.or_fallback(&[On, Mailbox])), [On, On, Mailbox, Mailbox]);
        assert_eq!(Vsync::ALL.map(|vsync| vsync.or_fallback(&[On, Off])), [On, On, On, Off]);
    }

    #[test]
    fn the_image_count_stays_within_the_limits() {
        let count = |min_image_count, max_image_count, vsync, frames| {
            let surface =
                vk::SurfaceCapabilitiesKHR { min_image_count, max_image_count, ..Default::default() };
            image_count(&surface, vsync, frames)
        };
        assert_eq!([count(2, 0, Vsync::On, 1), count(2, 0, Vsync::Mailbox, 1)], [2, 3]);
        assert_eq!([count(2, 3, Vsync::On, 3), count(5, 0, Vsync::On, 2)], [3, 5]);
    }

    #[test]
    fn a_format_counts_only_in_its_own_colour_space() {
        let offered = [
            (vk::Format::B8G8R8A8_UNORM, ColorSpace::Srgb),
            (vk::Format::B8G8R8A8_SRGB, ColorSpace::Srgb),
            (vk::Format::R16G16B16A16_SFLOAT, ColorSpace::Srgb),
            (vk::Format::A2R10G10B10_UNORM_PACK32, ColorSpace::Hdr10),
        ]
        .map(|(format, space)| vk::SurfaceFormatKHR { format, color_space: space.raw() });
        let chosen = ColorSpace::ALL.map(|space| format(space, &offered).ok().map(|(format, _)| format));
        assert_eq!(chosen, [Some(offered[1].format), None, None, None, Some(offered[3].format)]);
    }
}
