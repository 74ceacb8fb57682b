//! Images as a source of pixels.

use foldhash::HashMap;
use kurbo::{Affine, Rect};

use super::Canvas;
use super::error::{CanvasError, Drawn, require};
use super::form::{HUGE, crop, has_area, is_huge};
use super::frame::{Frame, Key, Method};
use super::geometry::Chunks;
use super::paint::{Ink, Transfer};
use super::quad::{Kind, Quad, extent_of, frame_of};
use crate::ash::vk;
use crate::format::ColorFormat;
use crate::{Filter, Image2D, Texture};

/// How an image is drawn.
#[derive(Clone, Copy, Debug)]
pub struct ImageStyle {
    /// The texels to draw, such as one sprite of a sheet; the whole image by default. Its top-left corner
    /// is what the placement moves, and texels outside it never show.
    pub region: Option<Rect>,
    /// Nearest or bilinear; bilinear by default.
    pub filter: Filter,
    /// From 0 to 1; 1 by default.
    pub opacity: f32,
    /// Says that the image's colours are already multiplied by its alpha, which a PNG's are not. A canvas
    /// given as the source always counts as premultiplied.
    pub premultiplied: bool,
}

impl Default for ImageStyle {
    fn default() -> Self {
        Self { region: None, filter: Filter::Linear, opacity: 1.0, premultiplied: false }
    }
}

/// The variant of the image shader that a source needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sampling {
    pub nearest: bool,
    pub straight_alpha: bool,
    pub part: bool,
    pub transfer: Transfer,
    /// It overwrites, to bring the canvas's contents into the samples.
    pub replace: bool,
}

impl Sampling {
    pub const COPY: Self =
        Self { nearest: true, straight_alpha: false, part: false, transfer: Transfer::Keep, replace: true };
}

/// An [`Image2D`] of a format that reads as floats, or a [`Canvas`].
pub trait ImageSource: Sized {
    #[doc(hidden)]
    type Format: ColorFormat;
    #[doc(hidden)]
    const PREMULTIPLIED: bool;
    #[doc(hidden)]
    fn pixels(&self) -> &Image2D<Self::Format>;
}

impl<P: ColorFormat> ImageSource for Image2D<P> {
    type Format = P;
    const PREMULTIPLIED: bool = false;

    fn pixels(&self) -> &Self {
        self
    }
}

impl<P: ColorFormat> ImageSource for Canvas<P> {
    type Format = P;
    const PREMULTIPLIED: bool = true;

    fn pixels(&self) -> &Image2D<P> {
        self.image()
    }
}

/// Whether shaders see linear light in an image of this format, rather than sRGB-encoded values.
#[inline]
pub(super) fn is_linear<P: ColorFormat>() -> bool {
    use vk::Format as F;
    let encoded = [F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM, F::R16G16B16A16_UNORM, F::A2B10G10R10_UNORM_PACK32];
    let partial = [F::R8_UNORM, F::R8G8_UNORM, F::R16_UNORM, F::R16G16_UNORM];
    !encoded.contains(&P::RAW[0]) && !partial.contains(&P::RAW[0])
}

/// The images that a frame draws. Operations name them by a number from 1.
pub(super) struct Sources {
    pub textures: Vec<Texture>,
    /// Whether an operation draws the canvas's own image, which is source [`Self::OWN`].
    pub draws_own: bool,
    own: vk::ImageView,
    numbers: HashMap<vk::ImageView, u32>,
    last: (vk::ImageView, u32),
}

impl Sources {
    pub const OWN: u32 = 0;

    pub fn new(own: vk::ImageView) -> Self {
        Self {
            textures: Vec::new(),
            draws_own: false,
            own,
            numbers: HashMap::default(),
            last: (own, Self::OWN),
        }
    }

    pub fn clear(&mut self) {
        self.textures.clear();
        self.numbers.clear();
        (self.draws_own, self.last) = (false, (self.own, Self::OWN));
    }

    #[inline]
    fn number<P: ColorFormat>(&mut self, image: &Image2D<P>) -> u32 {
        let mut add = || {
            self.textures.push(image.into());
            self.textures.len() as u32
        };
        // Without memory for a view, the draw call fails in turn and says so.
        let Ok(view) = image.raw_view() else { return add() };
        if view == self.own {
            self.draws_own = true;
            return Self::OWN;
        }
        if view != self.last.0 {
            self.last = (view, *self.numbers.entry(view).or_insert_with(add));
        }
        self.last.1
    }
}

impl Frame {
    #[inline]
    pub fn image<S: ImageSource>(&mut self, source: &S, placement: Affine, style: &ImageStyle) -> Drawn {
        let size = source.pixels().size();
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

        let to_pixels = self.transform * placement;
        let mut shown = region.size().to_rect();
        let mut frame = to_pixels * frame_of(shown);
        if is_huge(extent_of(frame)) && frame.is_finite() {
            shown = crop(shown, &to_pixels, self.visible);
            frame = to_pixels * frame_of(shown);
            require(!is_huge(extent_of(frame)), CanvasError::TooFar { limit: HUGE as u64 })?;
        }
        let Some(bounds) = self.visible_part(extent_of(frame))?.filter(|_| has_area(&frame)) else {
            return Ok(());
        };

        let number = self.sources.number(source.pixels());
        let sampling = Sampling {
            nearest: style.filter == Filter::Nearest,
            straight_alpha: !(S::PREMULTIPLIED || style.premultiplied || number == Sources::OWN),
            part: style.region.is_some(),
            transfer: Transfer::between(is_linear::<S::Format>(), self.inks.linear),
            replace: false,
        };
        let mut quad = image_quad(frame, shown + region.origin().to_vec2(), region, size);
        quad.paint = style.opacity.clamp(0.0, 1.0).to_bits();
        let key = Key { source: number, ..self.key(Method::Images(sampling), &Ink::default()) };
        self.push(key, bounds, quad, Chunks::NONE)
    }
}

/// An opaque quad that shows the texels `shown`, filtered among those of `region` alone.
#[inline]
pub(super) fn image_quad(frame: Affine, shown: Rect, region: Rect, size: [u32; 2]) -> Quad {
    let per_texel = size.map(|side| (side as f32).recip());
    let normalized = |values: [f64; 4]| std::array::from_fn(|i| values[i] as f32 * per_texel[i % 2]);
    let [half_width, _, _, half_height, x, y] = frame_of(shown).as_coeffs();
    let inset = |length: f64| if length < 1.0 { 0.5 * length } else { 0.5 };
    let (dx, dy) = (inset(region.width()), inset(region.height()));
    Quad {
        paint: 1f32.to_bits(),
        color: normalized([region.x0 + dx, region.y0 + dy, region.x1 - dx, region.y1 - dy]),
        ..Quad::new(Kind::Rect, frame, normalized([x, y, half_width, half_height]), &Ink::default())
    }
}
