//! Shapes that are one quad, with coverage found by the fragment shader.

use std::f64::consts::SQRT_2;

use kurbo::{Affine, Cap, Ellipse, Join, Line, Rect, Shape, Stroke, Vec2};

use crate::canvas::frame::{Ink, Kind, Quad};
use crate::canvas::geometry::Parallelogram;

/// A rectangle, rounded rectangle or ellipse, with or without a hole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    kind: Kind,
    pub hull: Parallelogram,
    /// See [`Quad::params`].
    params: [f64; 4],
}

impl Form {
    #[inline]
    pub fn rect(rect: Rect) -> Self {
        Self { kind: Kind::Rect, hull: Parallelogram::of_rect(rect), params: [0.0; 4] }
    }

    #[inline]
    pub fn of_fill(shape: &impl Shape) -> Option<Self> {
        let (kind, rect, radius) = outline_of(shape)?;
        let hull = Parallelogram::of_rect(rect);
        let corner = if kind == Kind::Rounded { radius / hull.u.x } else { 0.0 };
        Some(Self { kind, hull, params: [0.0, 0.0, 0.0, corner] })
    }

    #[inline]
    pub fn of_stroke(shape: &impl Shape, style: &Stroke) -> Option<Self> {
        if !style.dash_pattern.is_empty() {
            return None;
        }
        if let Some(line) = shape.as_line() {
            return Self::of_line(line, style);
        }
        let (kind, rect, radius) = outline_of(shape)?;
        let mitred = style.join == Join::Miter && style.miter_limit >= SQRT_2;
        let kind = match kind {
            Kind::Rect if style.join == Join::Round => Kind::Rounded,
            Kind::Rect if !mitred => return None,
            kind => kind,
        };
        let (pen, half) = (0.5 * style.width, 0.5 * rect.size().to_vec2());
        let (outer, hole) = (half + Vec2::splat(pen), half - Vec2::splat(pen));
        let corners = [(radius - pen).max(0.0), radius + pen].map(|corner| corner / outer.x);
        let params = [hole.x / outer.x, hole.y / outer.y, corners[0], corners[1]];
        (half.x > 0.0 && half.y > 0.0).then(|| Self {
            kind,
            hull: Parallelogram::of_rect(rect.inflate(pen, pen)),
            params,
        })
    }

    #[inline]
    fn of_line(line: Line, style: &Stroke) -> Option<Self> {
        let (along, pen) = (line.p1 - line.p0, 0.5 * style.width);
        let length = along.hypot2().sqrt();
        if style.start_cap != style.end_cap || length == 0.0 {
            return None;
        }
        let half_length = 0.5 * length + if style.end_cap == Cap::Butt { 0.0 } else { pen };
        let (u, v) = (along * (half_length / length), along.turn_90() * (pen / length));
        Some(Self {
            kind: if style.end_cap == Cap::Round { Kind::Rounded } else { Kind::Rect },
            hull: Parallelogram { center: line.midpoint().to_vec2(), u, v },
            params: [0.0, 0.0, 0.0, pen / half_length],
        })
    }

    /// With a `width`, only that much inside the rim.
    #[inline]
    pub fn ellipse(ellipse: Ellipse, width: Option<f64>) -> Self {
        // An upright ellipse fills its box to the full, and spares the trigonometry.
        let upright = ellipse.bounding_box();
        let (radii, hull) = if ellipse.area() >= upright.area() * (std::f64::consts::FRAC_PI_4 - 1e-12) {
            (0.5 * upright.size().to_vec2(), Parallelogram::of_rect(upright))
        } else {
            let (radii, angle) = ellipse.radii_and_rotation();
            let (center, along) = (ellipse.center().to_vec2(), Vec2::from_angle(angle));
            (radii, Parallelogram { center, u: along * radii.x, v: along.turn_90() * radii.y })
        };
        let [x, y] = width.map_or([0.0; 2], |width| [1.0 - width / radii.x, 1.0 - width / radii.y]);
        Self { kind: Kind::Ellipse, hull, params: [x, y, 0.0, 0.0] }
    }

    #[inline]
    fn has_hole(&self) -> bool {
        self.params[0] > 0.0 && self.params[1] > 0.0
    }

    /// The same shape in pixels, unless `transform` distorts it beyond what the shader can measure.
    #[inline(always)]
    pub fn in_pixels(self, transform: &Affine) -> Option<Self> {
        let placed = Self { hull: self.hull.transformed(transform), ..self };
        match self.kind {
            Kind::Rounded => is_similarity(transform).then_some(placed),
            Kind::Ellipse if !placed.hull.is_rectangle() => {
                (!self.has_hole()).then(|| Self::ellipse(Ellipse::from_affine(placed.hull.to_affine()), None))
            }
            _ => Some(placed),
        }
    }

    #[inline(always)]
    pub fn quad(&self, ink: &Ink) -> Quad {
        Quad::new(self.kind, self.hull, self.params.map(|value| value as f32), ink).with_hole(self.has_hole())
    }
}

/// The kind, box and corner radius of a shape that says what it is.
#[inline]
fn outline_of(shape: &impl Shape) -> Option<(Kind, Rect, f64)> {
    if let Some(rect) = shape.as_rect() {
        // `Rect::abs` would hide a NaN.
        Some((Kind::Rect, if rect.is_nan() { rect } else { rect.abs() }, 0.0))
    } else if let Some(circle) = shape.as_circle() {
        Some((Kind::Ellipse, circle.bounding_box(), 0.0))
    } else {
        let rounded = shape.as_rounded_rect()?;
        let radius = rounded.radii().as_single_radius()?;
        Some((if radius > 0.0 { Kind::Rounded } else { Kind::Rect }, rounded.rect(), radius))
    }
}

#[inline]
fn is_similarity(map: &Affine) -> bool {
    map.frobenius_norm_squared() <= (2.0 + 1e-9) * map.determinant().abs()
}
