//! Images, each as one quad.

use kurbo::{Affine, Rect};

use super::Recorder;
use crate::Filter;
use crate::canvas::error::{CanvasError, Drawn, require};
use crate::canvas::frame::{Key, Method, Mode, Quad, Sources, Transfer, is_linear};
use crate::canvas::geometry::{Bounds, Parallelogram, crop_rect};
use crate::canvas::image::{ImageSource, ImageStyle};

impl Recorder {
    #[inline(always)]
    pub fn image<S: ImageSource>(&mut self, source: &S, placement: Affine, style: &ImageStyle) -> Drawn {
        let (frame, size) = (&mut self.frame, source.pixels().size());
        let all = Rect::new(0.0, 0.0, size[0].into(), size[1].into());
        let region = style.region.unwrap_or(all);
        if !(all.contains_rect(region) && region.x0 <= region.x1 && region.y0 <= region.y1) {
            return Err(if region.is_finite() {
                CanvasError::Region { size }
            } else {
                CanvasError::NotFinite
            });
        }
        require(style.opacity.is_finite(), CanvasError::NotFinite)?;

        let (to_pixels, visible) = (frame.state.transform * placement, frame.state.visible);
        let (mut shown, mut hull) = (region, Parallelogram::of_rect_in(region.size().to_rect(), &to_pixels));
        if hull.is_huge() {
            (shown, hull) = cropped(region, to_pixels, visible)?;
        }
        let Some(bounds) = visible.part_under(hull.extent())?.filter(|_| hull.has_area()) else {
            return Ok(());
        };
        let quad = Quad::of_image(hull, shown, region, size, style.opacity.clamp(0.0, 1.0));

        let number = frame.sources.number(source.pixels());
        let mode = Mode::new(Method::Images)
            .with(Mode::NEAREST, style.filter == Filter::Nearest)
            .with(
                Mode::STRAIGHT_ALPHA,
                !(S::IS_PREMULTIPLIED || style.premultiplied || number == Sources::OWN),
            )
            .with(Mode::PART, style.region.is_some())
            .with_transfer(Transfer::between(is_linear::<S::Format>(), frame.inks.is_linear));
        frame.push(Key { mode, source: number, scissor: visible }, bounds, quad)
    }
}

/// The texels of a vastly enlarged region that lie about `window`, and where they go.
#[cold]
fn cropped(region: Rect, to_pixels: Affine, window: Bounds) -> Drawn<(Rect, Parallelogram)> {
    let whole = region.size().to_rect();
    require(Parallelogram::of_rect_in(whole, &to_pixels).to_affine().is_finite(), CanvasError::NotFinite)?;
    let part = crop_rect(whole, &to_pixels, window);
    let hull = Parallelogram::of_rect_in(part, &to_pixels);
    require(!hull.is_huge(), CanvasError::TooFar { limit: Parallelogram::MAX_SPAN as u64 })?;
    Ok((part + region.origin().to_vec2(), hull))
}
