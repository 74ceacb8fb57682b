//! The record that the shaders read for each shape, glyph, image and mesh.

use glam::{DVec4, Vec4, Vec4Swizzles};
use kurbo::Rect;

use super::ink::Ink;
use super::sources::Source;
use crate::canvas::geometry::{Bounds, Mesh, Parallelogram};

/// What a quad holds. The values mirror shaders/canvas/kinds.glsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Rect = 0,
    Rounded = 1,
    Ellipse = 2,
    /// Whole pixels: a clear, or the cover of a stencilled mesh.
    Box = 3,
    Glyph = 7,
}

/// Added to the first three kinds for a shape with a hole.
const HOLLOW: u32 = 4;

/// The tag holds the order of drawing above this many bits of kind.
const KIND_BITS: u32 = 3;

#[crate::vertex]
pub(crate) struct Quad {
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
    #[inline(always)]
    pub fn new(
        kind: Kind,
        Parallelogram { center, u, v }: Parallelogram,
        params: [f32; 4],
        ink: &Ink,
    ) -> Self {
        Self {
            axes: [u.x as f32, u.y as f32, v.x as f32, v.y as f32],
            center: [center.x as f32, center.y as f32],
            tag: kind as u32,
            paint: ink.gradient.unwrap_or(0),
            params,
            color: ink.color,
        }
    }

    #[inline]
    pub fn of_pixels(bounds: Bounds, ink: &Ink) -> Self {
        Self::new(Kind::Box, Parallelogram::default(), bounds.to_f32(), ink)
    }

    #[inline(always)]
    pub fn of_mesh(mesh: &Mesh, bounds: Bounds, ink: &Ink) -> Self {
        Self::new(Kind::Box, mesh.hull, bounds.to_f32(), ink)
    }

    /// Shows the texels `shown` of an image, filtered among those of `region` alone.
    #[inline(always)]
    pub fn of_image(hull: Parallelogram, shown: Rect, region: Rect, source: &Source, opacity: f32) -> Self {
        let edges = |Rect { x0, y0, x1, y1 }| DVec4::new(x0, y0, x1, y1).as_vec4();
        let (shown, region) = (edges(shown), edges(region));
        let middle_and_half = 0.5 * (shown.zwzw() + shown.xyxy() * Vec4::new(1.0, 1.0, -1.0, -1.0));
        let inset = 0.5 * (region.zwxy() - region).max(Vec4::NEG_ONE).min(Vec4::ONE);
        Self {
            paint: opacity.to_bits(),
            color: ((region + inset) * source.per_texel).into(),
            ..Self::new(Kind::Rect, hull, (middle_and_half * source.per_texel).into(), &Ink::default())
        }
    }

    #[inline(always)]
    pub fn with_hole(self, has_hole: bool) -> Self {
        Self { tag: self.tag + HOLLOW * u32::from(has_hole), ..self }
    }

    /// Its place in the order of drawing counts from 1. A clip's is that of the last quad within it.
    #[inline(always)]
    pub(super) fn with_order(self, order: usize) -> Self {
        Self { tag: self.tag & ((1 << KIND_BITS) - 1) | (order as u32) << KIND_BITS, ..self }
    }
}
