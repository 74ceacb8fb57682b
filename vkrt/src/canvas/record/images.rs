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
    pub fn image<S: ImageSource>(&mut self, image: &S, placement: Affine, style: &ImageStyle) -> Drawn {
        let (frame, pixels) = (&mut self.frame, image.pixels());
        let source = frame.sources.describe(pixels);
        let region @ Rect { x0, y0, x1, y1 } = style.region.unwrap_or(source.size.to_rect());
        let is_inside = (0.0 <= x0) & (0.0 <= y0) & (x1 <= source.size.width) & (y1 <= source.size.height);
        if !(is_inside & (x0 <= x1) & (y0 <= y1)) {
            require(region.is_finite(), CanvasError::NotFinite)?;
            return Err(CanvasError::Region { size: pixels.size() });
        }
        require(style.opacity.is_finite(), CanvasError::NotFinite)?;

        let (to_pixels, visible) = (frame.state.transform * placement, frame.state.visible);
        let (mut shown, mut hull) = (region, Parallelogram::from_corner(region.size(), &to_pixels));
        if hull.is_huge() {
            (shown, hull) = cropped(region, to_pixels, visible)?;
        }
        let Some(bounds) = visible.part_under(hull.extent())?.filter(|_| hull.has_area()) else {
            return Ok(());
        };
        let quad = Quad::of_image(hull, shown, region, source, style.opacity.clamp(0.0, 1.0));

        let number = frame.sources.number(pixels);
        let mode = Mode::new(Method::Images)
            .with(Mode::NEAREST, style.filter == Filter::Nearest)
            .with(
                Mode::STRAIGHT_ALPHA,
                !(S::IS_PREMULTIPLIED || style.premultiplied || number == Sources::OWN),
            )
            .with(Mode::PART, style.region.is_some())
            .with_transfer(Transfer::between(is_linear::<S::Format>(), frame.inks.is_linear));
        frame.push(Key { source: number, ..frame.key(mode) }, bounds, quad)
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
