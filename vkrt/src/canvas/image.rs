//! Images as a source of pixels.

use kurbo::Rect;

use crate::format::ColorFormat;
use crate::{Filter, Image2D};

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

/// An [`Image2D`] of a format that reads as floats, or a [`Canvas`](super::Canvas).
pub trait ImageSource: sealed::ImageSource {}

impl<S: sealed::ImageSource> ImageSource for S {}

pub(super) mod sealed {
    use super::{ColorFormat, Image2D};

    pub trait ImageSource {
        type Format: ColorFormat;
        const IS_PREMULTIPLIED: bool;
        fn pixels(&self) -> &Image2D<Self::Format>;
    }

    impl<P: ColorFormat> ImageSource for Image2D<P> {
        type Format = P;
        const IS_PREMULTIPLIED: bool = false;

        fn pixels(&self) -> &Self {
            self
        }
    }
}
