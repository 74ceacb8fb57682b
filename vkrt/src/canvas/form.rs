//! Shapes that are one quad, with coverage found by the fragment shader.

use std::f64::consts::SQRT_2;

use kurbo::{Affine, Cap, Ellipse, Join, Line, Rect, Shape, Stroke, Vec2};

use super::bounds::Bounds;
use super::paint::Ink;
use super::quad::{HOLLOW, Kind, Quad, frame_of};

/// The most, in pixels, that a quad's width and height add up to while 32 bits place its edges well.
pub(super) const HUGE: f64 = 65536.0;

/// A rectangle, rounded rectangle or ellipse, with or without a hole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    kind: Kind,
    /// Maps the square from -1 to 1 onto its box.
    pub frame: Affine,
    /// See [`Quad::params`].
    params: [f64; 4],
}

impl Form {
    #[inline]
    pub fn rect(rect: Rect) -> Self {
        Self { kind: Kind::Rect, frame: frame_of(rect), params: [0.0; 4] }
    }

    #[inline]
    pub fn of_fill(shape: &impl Shape) -> Option<Self> {
        let (kind, rect, radius) = outline_of(shape)?;
        let frame = frame_of(rect);
        let corner = if kind == Kind::Rounded { radius / frame.as_coeffs()[0] } else { 0.0 };
        Some(Self { kind, frame, params: [0.0, 0.0, 0.0, corner] })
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
        (half.x > 0.0 && half.y > 0.0).then(|| Self { kind, frame: frame_of(rect.inflate(pen, pen)), params })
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
        let center = line.midpoint();
        Some(Self {
            kind: if style.end_cap == Cap::Round { Kind::Rounded } else { Kind::Rect },
            frame: Affine::new([u.x, u.y, v.x, v.y, center.x, center.y]),
            params: [0.0, 0.0, 0.0, pen / half_length],
        })
    }

    /// With a `width`, only that much inside the rim.
    #[inline]
    pub fn ellipse(ellipse: Ellipse, width: Option<f64>) -> Self {
        // An upright ellipse fills its box to the full, and spares the trigonometry.
        let upright = ellipse.bounding_box();
        let (radii, frame) = if ellipse.area() >= upright.area() * (std::f64::consts::FRAC_PI_4 - 1e-12) {
            (0.5 * upright.size().to_vec2(), frame_of(upright))
        } else {
            let (radii, angle) = ellipse.radii_and_rotation();
            let turned = Affine::rotate(angle).pre_scale_non_uniform(radii.x, radii.y);
            (radii, turned.with_translation(ellipse.center().to_vec2()))
        };
        let [x, y] = width.map_or([0.0; 2], |width| [1.0 - width / radii.x, 1.0 - width / radii.y]);
        Self { kind: Kind::Ellipse, frame, params: [x, y, 0.0, 0.0] }
    }

    #[inline]
    fn is_hollow(&self) -> bool {
        self.params[0] > 0.0 && self.params[1] > 0.0
    }

    /// The same shape in pixels, unless `transform` distorts it beyond what the shader can measure.
    #[inline(always)]
    pub fn in_pixels(self, transform: &Affine) -> Option<Self> {
        let placed = Self { frame: *transform * self.frame, ..self };
        match self.kind {
            Kind::Rounded => is_similarity(transform).then_some(placed),
            Kind::Ellipse if !is_orthogonal(&placed.frame) => {
                (!self.is_hollow()).then(|| Self::ellipse(Ellipse::from_affine(placed.frame), None))
            }
            _ => Some(placed),
        }
    }

    #[inline(always)]
    pub fn quad(&self, ink: &Ink) -> Quad {
        let mut quad = Quad::new(self.kind, self.frame, self.params.map(|value| value as f32), ink);
        quad.tag += HOLLOW * u32::from(self.is_hollow());
        quad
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
fn is_orthogonal(map: &Affine) -> bool {
    let [a, b, c, d, ..] = map.as_coeffs();
    (a * c + b * d).abs() <= 1e-6 * map.determinant().abs()
}

#[inline]
fn is_similarity(map: &Affine) -> bool {
    map.frobenius_norm_squared() <= (2.0 + 1e-9) * map.determinant().abs()
}

/// Whether a quad with this extent in pixels is too large to be drawn, or even culled, as it is.
#[inline]
pub(super) fn is_huge(extent: Rect) -> bool {
    extent.width() + extent.height() > HUGE
}

/// Whether a quad covers enough to show. The shaders divide by its size.
#[inline]
pub(super) fn has_area(frame: &Affine) -> bool {
    frame.determinant().abs() > 1e-6
}

/// A part of `rect` that looks the same within `window`, and is not much larger than it.
pub(super) fn crop(rect: Rect, transform: &Affine, window: Bounds) -> Rect {
    rect.abs().intersect(transform.inverse().transform_rect_bbox(window.to_rect().inflate(2.0, 2.0)))
}
