//! The record that the shaders read for each shape, glyph, image and mesh.

use kurbo::{Affine, Rect};

use super::bounds::Bounds;
use super::paint::Ink;

/// What a quad holds. The values mirror shaders/canvas/kinds.glsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Rect = 0,
    Rounded = 1,
    Ellipse = 2,
    /// Whole pixels: a clear, or the cover of a stencilled mesh.
    Box = 3,
    Glyph = 7,
}

/// Added to the first three kinds for a shape with a hole.
pub(super) const HOLLOW: u32 = 4;

/// The tag holds the order of drawing above this many bits of kind.
pub(super) const KIND_BITS: u32 = 3;

#[crate::vertex]
pub(super) struct Quad {
    /// With `center`, maps the square from -1 to 1 to pixels.
    pub axes: [f32; 4],
    /// For a glyph, the step from its pixels to its texels in the atlas.
    pub center: [f32; 2],
    pub tag: u32,
    /// The place of a gradient, or the bits of an image's opacity.
    pub paint: u32,
    /// For a shape: the hole's size as a share of its own, then the hole's corner radius and its own, in
    /// half widths. For a box or glyph: its edges. For an image: the centre and half size of its texture
    /// coordinates.
    pub params: [f32; 4],
    /// Premultiplied. For an image, the limits of its texture coordinates.
    pub color: [f32; 4],
}

impl Quad {
    /// `frame` maps the square from -1 to 1 to pixels.
    #[inline(always)]
    pub fn new(kind: Kind, frame: Affine, params: [f32; 4], ink: &Ink) -> Self {
        let [a, b, c, d, x, y] = frame.as_coeffs();
        Self {
            axes: [a as f32, b as f32, c as f32, d as f32],
            center: [x as f32, y as f32],
            tag: kind as u32,
            paint: ink.gradient.unwrap_or(0),
            params,
            color: ink.color,
        }
    }

    pub fn of_pixels(bounds: Bounds, ink: &Ink) -> Self {
        Self::new(Kind::Box, Affine::IDENTITY, bounds.to_f32(), ink)
    }
}

/// Maps the square from -1 to 1 onto `rect`.
#[inline]
pub(super) fn frame_of(rect: Rect) -> Affine {
    let [x0, y0, x1, y1] = [rect.x0, rect.y0, rect.x1, rect.y1].map(|edge| 0.5 * edge);
    Affine::new([x1 - x0, 0.0, 0.0, y1 - y0, x0 + x1, y0 + y1])
}

/// The box round the image of the square from -1 to 1.
#[inline]
pub(super) fn extent_of(frame: Affine) -> Rect {
    let [a, b, c, d, x, y] = frame.as_coeffs();
    let (half_width, half_height) = (a.abs() + c.abs(), b.abs() + d.abs());
    Rect::new(x - half_width, y - half_height, x + half_width, y + half_height)
}
