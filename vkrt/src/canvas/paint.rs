//! Colours and gradients.

use peniko::color::{AlphaColor, ColorSpace, OpaqueColor};
use peniko::{Color, Gradient};

/// What a shape is painted with: any of peniko's colours, or a reference to a gradient.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Paint<'a> {
    /// One colour, with straight alpha.
    Solid(Color),
    /// A linear, radial or sweep gradient, in the same coordinates as the shape.
    Gradient(&'a Gradient),
}

impl<S: ColorSpace> From<AlphaColor<S>> for Paint<'_> {
    #[inline]
    fn from(color: AlphaColor<S>) -> Self {
        Self::Solid(color.convert())
    }
}

impl<S: ColorSpace> From<OpaqueColor<S>> for Paint<'_> {
    #[inline]
    fn from(color: OpaqueColor<S>) -> Self {
        color.with_alpha(1.0).into()
    }
}

impl<'a> From<&'a Gradient> for Paint<'a> {
    fn from(gradient: &'a Gradient) -> Self {
        Self::Gradient(gradient)
    }
}
