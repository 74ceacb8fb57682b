//! The show pass: scales a picture to a target, and encodes it.

use super::color::{Curve, is_float, is_srgb};
use super::{ColorSpace, Encoding};
use crate::error::{Error, Result};
use crate::{ColorTarget, Commands, Filter, Rect, Texture};
use ash::vk::Format;
use glam::Mat3;

/// What the values of an image stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Texels {
    /// Float formats hold linear light. All others hold sRGB, as a PNG file does, so their bytes reach
    /// an sRGB display unchanged.
    #[default]
    ByFormat,
    /// What a shader reads is linear light.
    Linear,
    /// What is stored is sRGB.
    Srgb,
}

/// How an image is shown. It always keeps its aspect, between black bars; one with a single channel is
/// grey, and alpha is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShowDesc {
    /// How it is scaled.
    pub filter: Filter,
    /// What its values stand for.
    pub texels: Texels,
}

#[crate::raster("show.frag")]
pub(super) struct Show {
    picture: Texture,
    #[push]
    to_output: Mat3,
    #[spec]
    nearest: bool,
    #[spec]
    grey: bool,
    #[spec]
    decode_srgb: bool,
    #[spec]
    pub opaque: bool,
    #[spec]
    curve: u32,
}

fn has_one_channel(picture: &Texture) -> bool {
    let info = picture.view.info();
    info.desc.depth
        || matches!(
            info.format,
            Format::R8_UNORM
                | Format::R8_SNORM
                | Format::R8_SRGB
                | Format::R16_UNORM
                | Format::R16_SNORM
                | Format::R16_SFLOAT
                | Format::R32_SFLOAT
        )
}

/// The largest centred part of `target` that has the aspect of `picture`.
pub(super) fn fit(picture: [u32; 2], target: [u32; 2]) -> Rect {
    let scale = [0, 1].map(|axis| f64::from(target[axis]) / f64::from(picture[axis]));
    let side = |axis: usize| (f64::from(picture[axis]) * scale[0].min(scale[1])).round().max(1.0) as u32;
    let (width, height) = (side(0), side(1));
    Rect { x: (target[0] - width) / 2, y: (target[1] - height) / 2, width, height }
}

/// The pixels that the texels in `changed` can reach when `picture` is shown in `place`.
pub(super) fn reach(changed: Rect, picture: [u32; 2], place: Rect) -> Rect {
    let changed = changed.clipped(Rect::of_size(picture));
    let span = |start: u32, len: u32, texels: u32, pixels: u32| {
        // A filter reaches a texel further, and through a mip level up to three pixels.
        let at = |texel: u32| (u64::from(texel) * u64::from(pixels) / u64::from(texels)) as u32;
        let first = at(start.saturating_sub(1)).saturating_sub(3);
        (first, (at(start + len + 1) + 4).min(pixels) - first)
    };
    let (x, width) = span(changed.x, changed.width, picture[0], place.width);
    let (y, height) = span(changed.y, changed.height, picture[1], place.height);
    Rect { x: place.x + x, y: place.y + y, width, height }
}

impl Show {
    pub(super) fn new(
        picture: Texture,
        target: &ColorTarget<'_>,
        desc: &ShowDesc,
        encoding: Encoding,
    ) -> Result<Self> {
        encoding.check()?;
        let curve = match encoding.color_space.curve() {
            curve if !is_srgb(target.raw_format()) => curve,
            Curve::Srgb => Curve::Linear,
            _ => {
                let what = format!("{:?} in {:?}", encoding.color_space, target.raw_format());
                return Err(Error::invalid(what, "an sRGB format cannot hold this colour space"));
            }
        };
        let (format, place) = (picture.raw_format(), fit(picture.size(), target.size()));
        Ok(Self {
            to_output: encoding.matrix(),
            nearest: desc.filter == Filter::Nearest || picture.size() == [place.width, place.height],
            grey: has_one_channel(&picture),
            decode_srgb: !is_srgb(format)
                && (desc.texels == Texels::Srgb || (desc.texels == Texels::ByFormat && !is_float(format))),
            opaque: true,
            curve: curve as u32,
            picture,
        })
    }

    pub(super) fn record(&self, commands: &mut Commands, target: ColorTarget<'_>) -> Result<()> {
        let place = fit(self.picture.size(), target.size());
        let has_bars = place != Rect::of_size(target.size());
        let mut pass =
            commands.pass(if has_bars { target.cleared([0.0, 0.0, 0.0, 1.0]) } else { target }, None)?;
        pass.set_viewport(place)?;
        pass.set_scissor(place);
        pass.draw(self, 3)
    }
}

impl Commands {
    /// Fills `target` with `image`, scaled to fit between black bars. A float target gets linear
    /// light, and any other sRGB.
    ///
    /// # Errors
    /// If the image is the target or of another `Gpu`, or the target has an integer format.
    pub fn show(
        &mut self,
        image: impl Into<Texture>,
        target: ColorTarget<'_>,
        desc: &ShowDesc,
    ) -> Result<()> {
        let space =
            if is_float(target.raw_format()) { ColorSpace::ExtendedLinearSrgb } else { ColorSpace::Srgb };
        self.show_encoded(image, target, desc, space)
    }

    /// As [`show`](Self::show), in any colour space: for a video encoder, say.
    ///
    /// # Errors
    /// As `show`, and if the SDR white is out of range, or an HDR space is given an sRGB format.
    pub fn show_encoded(
        &mut self,
        image: impl Into<Texture>,
        target: ColorTarget<'_>,
        desc: &ShowDesc,
        encoding: impl Into<Encoding>,
    ) -> Result<()> {
        Show::new(image.into(), &target, desc, encoding.into())?.record(self, target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_keeps_its_aspect_and_at_least_a_pixel() {
        assert_eq!(fit([4, 3], [100, 30]), Rect { x: 30, y: 0, width: 40, height: 30 });
        assert_eq!(fit([4, 3], [40, 100]), Rect { x: 0, y: 35, width: 40, height: 30 });
        assert_eq!(fit([16384, 1], [7, 5]), Rect { x: 0, y: 2, width: 7, height: 1 });
    }

    #[test]
    fn damage_grows_by_the_filter_and_stays_in_the_picture() {
        let place = Rect { x: 50, y: 0, width: 100, height: 100 };
        let texel = |x, y| reach(Rect { x, y, width: 1, height: 1 }, [10, 10], place);
        assert_eq!(texel(4, 0), Rect { x: 77, y: 0, width: 37, height: 24 });
        assert_eq!(texel(u32::MAX, 9).clipped(place), texel(u32::MAX, 9));
    }
}
