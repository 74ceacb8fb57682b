//! Paints in the form that the shaders read.

use kurbo::{Affine, Vec2};
use peniko::color::{self, ColorSpaceTag, LinearSrgb, Srgb};
use peniko::{Color, ColorStop, Extend, Gradient, GradientKind, InterpolationAlphaSpace};

use crate::canvas::error::{CanvasError, Drawn, require};
use crate::canvas::paint::Paint;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ink {
    /// Premultiplied, in the target's encoding; transparent for a gradient.
    pub color: [f32; 4],
    /// The place of a gradient in [`Inks::gradients`].
    pub gradient: Option<u32>,
}

impl Ink {
    #[inline]
    pub fn is_opaque(&self) -> bool {
        self.color[3] == 1.0
    }
}

/// Keeps the gradients within the range that every device can bind.
const MAX_GRADIENT_WORDS: usize = 1 << 23;

/// Turns the paints of one frame into inks.
pub(crate) struct Inks {
    /// Whether the target holds linear light rather than sRGB-encoded values.
    pub is_linear: bool,
    /// For each gradient: the map from pixels to its own plane, its extension and number of spans, its
    /// shape, and three words for each span. shaders/canvas/paint.glsl reads them.
    pub gradients: Vec<[f32; 4]>,
}

impl Inks {
    #[inline(always)]
    pub fn ink(&mut self, paint: Paint<'_>, transform: &Affine) -> Drawn<Ink> {
        match paint {
            Paint::Solid(color) => self.solid(color),
            Paint::Gradient(gradient) => self.gradient(gradient, transform),
        }
    }

    #[inline(always)]
    pub fn solid(&self, color: Color) -> Drawn<Ink> {
        require(color.components.iter().sum::<f32>().is_finite(), CanvasError::NotFinite)?;
        let [r, g, b, a] = if self.is_linear {
            let [r, g, b, a] = color.convert::<LinearSrgb>().components;
            let largest = half::f16::MAX.to_f32();
            let [r, g, b] = [r, g, b].map(|value| value.clamp(-largest, largest));
            [r, g, b, a.clamp(0.0, 1.0)]
        } else {
            color.components.map(|value| value.clamp(0.0, 1.0))
        };
        Ok(Ink { color: [r * a, g * a, b * a, a], gradient: None })
    }

    fn gradient(&mut self, gradient: &Gradient, transform: &Affine) -> Drawn<Ink> {
        let stops = gradient.stops.as_slice();
        let finite = |stop: &ColorStop| (stop.offset + stop.color.components.iter().sum::<f32>()).is_finite();
        require(stops.iter().all(finite), CanvasError::NotFinite)?;
        let (plane, shape) = plane_and_shape(&gradient.kind)?;
        let [a, b, c, d, x, y] = (*transform * plane).inverse().as_coeffs().map(|value| value as f32);
        let Some(last) = stops.last() else { return Ok(Ink::default()) };
        let has_extent = (a + b + c + d + x + y + shape.iter().sum::<f32>()).is_finite();
        if stops.len() == 1 || !has_extent {
            return self.solid(last.color.to_alpha_color());
        }

        let at = self.gradients.len();
        let extend = match gradient.extend {
            Extend::Pad => 0.0,
            Extend::Repeat => 1.0,
            Extend::Reflect => 2.0,
        };
        self.gradients.extend([[a, b, c, d], [x, y, extend, 0.0], shape]);
        let mut start = stops[0].offset.clamp(0.0, 1.0);
        for pair in stops.windows(2) {
            // As in CSS, a stop never lies before the one that precedes it.
            let end = pair[1].offset.clamp(start, 1.0);
            self.push_spans(gradient, [pair[0], pair[1]], start, end);
            start = end;
        }
        self.gradients[at + 1][3] = ((self.gradients.len() - at) / 3 - 1) as f32;
        let too_many = CanvasError::TooMany { what: "gradient stops", limit: MAX_GRADIENT_WORDS / 6 };
        require(self.gradients.len() <= MAX_GRADIENT_WORDS, too_many)?;
        Ok(Ink { color: [0.0; 4], gradient: Some(at as u32) })
    }

    /// The shader mixes in sRGB, so other colour spaces are cut into pieces that it follows closely.
    fn push_spans(&mut self, gradient: &Gradient, [from, to]: [ColorStop; 2], start: f32, end: f32) {
        const TOLERANCE: f32 = 0.001;
        const MAX_PIECES: usize = 256;
        let straight = gradient.interpolation_alpha_space == InterpolationAlphaSpace::Unpremultiplied;
        let mut previous = None;
        let mut reach = |share: f32, color: [f32; 4]| {
            let offset = start + (end - start) * share;
            if let Some((before, first)) = previous.replace((offset, color)) {
                let slope = (offset - before).max(1e-20).recip();
                self.gradients.extend([[before, slope, straight.into(), 0.0], first, color]);
            }
        };
        let (space, hue) = (gradient.interpolation_cs, gradient.hue_direction);
        if space == ColorSpaceTag::Srgb {
            for (share, stop) in [(0.0, from), (1.0, to)] {
                let color = stop.color.to_alpha_color::<Srgb>();
                reach(share, if straight { color.components } else { color.premultiply().components });
            }
        } else if straight {
            let pieces = color::gradient_unpremultiplied::<Srgb>(from.color, to.color, space, hue, TOLERANCE);
            pieces.take(MAX_PIECES).for_each(|(share, color)| reach(share, color.components));
        } else {
            let pieces = color::gradient::<Srgb>(from.color, to.color, space, hue, TOLERANCE);
            pieces.take(MAX_PIECES).for_each(|(share, color)| reach(share, color.components));
        }
    }
}

/// The map from a gradient's own plane to user space, and its shape there. Either is singular or
/// infinite for a gradient without extent.
fn plane_and_shape(kind: &GradientKind) -> Drawn<(Affine, [f32; 4])> {
    let (origin, axis, shape) = match *kind {
        GradientKind::Linear(line) => (line.start, line.end - line.start, [0.0; 4]),
        GradientKind::Radial(cone) => {
            require((cone.start_radius + cone.end_radius).is_finite(), CanvasError::NotFinite)?;
            require(cone.start_radius >= 0.0 && cone.end_radius >= 0.0, CanvasError::Negative)?;
            let between = cone.end_center - cone.start_center;
            let (shift, growth) = (between.hypot(), f64::from(cone.end_radius - cone.start_radius));
            let unit = shift.max(growth.abs());
            let direction = if shift == 0.0 { Vec2::new(1.0, 0.0) } else { between / shift };
            let [shift, start, growth] = [shift, cone.start_radius.into(), growth].map(|v| (v / unit) as f32);
            (cone.start_center, direction * unit, [shift, start, growth, 1.0])
        }
        GradientKind::Sweep(sweep) => {
            let angle = sweep.end_angle - sweep.start_angle;
            require(angle.is_finite(), CanvasError::NotFinite)?;
            (sweep.center, Vec2::new(1.0, 0.0), [sweep.start_angle, angle.recip(), 0.0, 2.0])
        }
    };
    require(origin.is_finite() && axis.is_finite(), CanvasError::NotFinite)?;
    Ok((Affine::new([axis.x, axis.y, -axis.y, axis.x, origin.x, origin.y]), shape))
}
