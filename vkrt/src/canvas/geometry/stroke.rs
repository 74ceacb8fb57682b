//! Strokes as triangle strips, whose union is the stroke. Triangles may overlap, so no stencil is needed.

use kurbo::{Affine, Cap, CubicBez, Join, PathEl, Point, QuadBez, Stroke, Vec2};

use super::flatten::{Cubic, TOLERANCE};
use super::strip::{Strip, check_point_count};
use crate::canvas::error::Drawn;

/// How often a step of a curve is halved before the turn in it counts as a cusp.
const MAX_HALVINGS: u32 = 6;
/// The least that a chord strays from the pen's rim, in radii: well above a dot product's rounding error.
const MIN_SAG: f64 = 1e-13;

/// How far a stroke can reach from its path.
pub(super) fn reach(style: &Stroke) -> f64 {
    let miter = if style.join == Join::Miter { style.miter_limit } else { 0.0 };
    0.5 * style.width * miter.max(std::f64::consts::SQRT_2)
}

pub(super) fn stroke(path: &[PathEl], style: &Stroke, to_pixels: &Affine, strip: &mut Strip) -> Drawn {
    let radius = 0.5 * style.width;
    let pixel_radius = radius * to_pixels.spectral_norm();
    // The cosine of half the angle whose chord strays from the pen's rim by the tolerance.
    let half_cos = 1.0 - (TOLERANCE / pixel_radius).clamp(MIN_SAG, 0.5);
    let mut stroker = Stroker {
        style,
        strip,
        to_pixels,
        radius,
        pixel_radius,
        step_cos: 2.0 * half_cos * half_cos - 1.0,
        start: Point::ZERO,
        last: Point::ZERO,
        first_direction: None,
        direction: Vec2::ZERO,
        dot: false,
    };
    if style.dash_pattern.is_empty() {
        path.iter().try_for_each(|element| stroker.element(*element))?;
    } else {
        let dashes = kurbo::dash(path.iter().copied(), style.dash_offset, &style.dash_pattern);
        for (count, element) in dashes.enumerate() {
            check_point_count(count)?;
            stroker.element(element)?;
        }
    }
    stroker.end_open();
    check_point_count(strip.points.len())
}

struct Stroker<'a> {
    style: &'a Stroke,
    strip: &'a mut Strip,
    to_pixels: &'a Affine,
    radius: f64,
    pixel_radius: f64,
    /// The cosine of the widest turn that one step may take.
    step_cos: f64,
    start: Point,
    last: Point,
    /// Unit tangents: at the start of the subpath once it has length, and at `last`.
    first_direction: Option<Vec2>,
    direction: Vec2,
    /// The subpath has a segment, so it shows its caps even without length.
    dot: bool,
}

impl Stroker<'_> {
    fn element(&mut self, element: PathEl) -> Drawn {
        match element {
            PathEl::MoveTo(to) => {
                self.end_open();
                (self.start, self.last) = (to, to);
            }
            PathEl::LineTo(to) => self.line(to),
            PathEl::QuadTo(a, to) => self.curve(QuadBez::new(self.last, a, to).raise())?,
            PathEl::CurveTo(a, b, to) => self.curve(CubicBez::new(self.last, a, b, to))?,
            PathEl::ClosePath => {
                self.line(self.start);
                if let Some(first) = self.first_direction.take() {
                    self.join(first, self.style.join);
                    self.rib(self.start, first);
                    self.dot = false;
                }
            }
        }
        check_point_count(self.strip.points.len())
    }

    /// The direction of `vector`, unless it is only the rounding error of coordinates near `last`.
    fn unit(&self, vector: Vec2) -> Option<Vec2> {
        let squared = vector.hypot2();
        (squared.is_normal() && squared > 1e-28 * self.last.to_vec2().hypot2())
            .then(|| vector * squared.sqrt().recip())
    }

    fn line(&mut self, to: Point) {
        self.dot = true;
        if let Some(direction) = self.unit(to - self.last) {
            self.leave(direction);
            self.rib(to, direction);
        }
    }

    fn curve(&mut self, curve: CubicBez) -> Drawn {
        self.dot = true;
        let CubicBez { p0, p1, p2, p3 } = curve;
        let tangent = |candidates: [Vec2; 3]| candidates.into_iter().find_map(|v| self.unit(v));
        let tangents = tangent([p1 - p0, p2 - p0, p3 - p0]).zip(tangent([p3 - p2, p3 - p1, p3 - p0]));
        let Some((leaving, arriving)) = tangents else { return Ok(()) };
        self.leave(leaving);
        let curve = Cubic::new(&curve);
        let steps = curve.step_count(self.to_pixels);
        check_point_count(steps.saturating_add(self.strip.points.len()))?;
        let step = (steps as f64).recip();
        for index in 1..steps as u32 {
            let t = f64::from(index) * step;
            self.follow(&curve, [t - step, t], curve.at(t), self.tangent(&curve, t), 0)?;
        }
        self.follow(&curve, [1.0 - step, 1.0], p3, arriving, 0)
    }

    #[inline]
    fn tangent(&self, curve: &Cubic, t: f64) -> Vec2 {
        self.unit(curve.velocity(t)).unwrap_or(self.direction)
    }

    /// Goes along a span of `curve` to `end`, where it heads in `direction`.
    #[inline(always)]
    fn follow(&mut self, curve: &Cubic, span: [f64; 2], end: Point, direction: Vec2, halvings: u32) -> Drawn {
        if self.direction.dot(direction) < self.step_cos {
            return self.follow_bend(curve, span, end, direction, halvings);
        }
        self.rib(end, direction);
        Ok(())
    }

    /// As [`follow`](Self::follow), where the curve turns too far for one step.
    fn follow_bend(
        &mut self,
        curve: &Cubic,
        span: [f64; 2],
        end: Point,
        direction: Vec2,
        halvings: u32,
    ) -> Drawn {
        if halvings < MAX_HALVINGS {
            let t = span[0].midpoint(span[1]);
            self.follow(curve, [span[0], t], curve.at(t), self.tangent(curve, t), halvings + 1)?;
            self.follow(curve, [t, span[1]], end, direction, halvings + 1)?;
        } else {
            self.join(direction, Join::Round);
            self.rib(end, direction);
        }
        check_point_count(self.strip.points.len())
    }

    /// Starts a segment at `last`.
    fn leave(&mut self, direction: Vec2) {
        if self.first_direction.is_some() {
            return self.join(direction, self.style.join);
        }
        self.first_direction = Some(direction);
        self.strip.start(self.last + direction.turn_90() * self.radius);
        self.strip.points.push(self.last - direction.turn_90() * self.radius);
        self.direction = direction;
    }

    /// Adds the pen's two ends at `point`: first the side that `turn_90` points to.
    fn rib(&mut self, point: Point, direction: Vec2) {
        let side = direction.turn_90() * self.radius;
        self.strip.points.extend([point + side, point - side]);
        (self.last, self.direction) = (point, direction);
    }

    /// Turns to `next` at `last`.
    fn join(&mut self, next: Vec2, join: Join) {
        let (at, previous) = (self.last, self.direction);
        if (next - previous).hypot2() * self.pixel_radius.powi(2) < (0.25 * TOLERANCE).powi(2) {
            self.direction = next;
            return;
        }
        let (sin, cos) = (previous.cross(next), previous.dot(next));
        let outward = if sin > 0.0 { -self.radius } else { self.radius };
        let (from, to) = (previous.turn_90() * outward, next.turn_90() * outward);
        // A fan round the pen's inner end takes fewer points, but can show past a short segment.
        let thin = self.pixel_radius <= 1.0;
        let pivot = if thin { at - from } else { at };
        let points = &mut self.strip.points;
        let mut spoke =
            |offset| points.extend(if sin > 0.0 { [pivot, at + offset] } else { [at + offset, pivot] });
        if !thin {
            spoke(from);
        }
        match join {
            Join::Miter if (1.0 + cos) * self.style.miter_limit.powi(2) >= 2.0 => {
                spoke((from + to) / (1.0 + cos))
            }
            Join::Round => {
                let mut between = |direction: Vec2| spoke(direction.turn_90() * outward);
                arc([previous, next], sin > 0.0, self.step_cos, &mut between);
            }
            _ => {}
        }
        if !thin {
            spoke(to);
        }
        self.rib(at, next);
    }

    fn end_open(&mut self) {
        let dot = std::mem::take(&mut self.dot).then_some(Vec2::new(1.0, 0.0));
        if self.first_direction.is_none()
            && let Some(direction) = dot
        {
            self.leave(direction);
        }
        let Some(first) = self.first_direction.take() else { return };
        self.cap(self.last, self.direction, self.style.end_cap);
        if self.style.start_cap != Cap::Butt {
            self.strip.start(self.start - first.turn_90() * self.radius);
            self.strip.points.push(self.start + first.turn_90() * self.radius);
            self.cap(self.start, -first, self.style.start_cap);
        }
    }

    /// Goes on from a rib at `at`.
    fn cap(&mut self, at: Point, direction: Vec2, cap: Cap) {
        let (ahead, side) = (direction * self.radius, direction.turn_90() * self.radius);
        let points = &mut self.strip.points;
        match cap {
            Cap::Butt => {}
            Cap::Square => points.extend([at + ahead + side, at + ahead - side]),
            Cap::Round => {
                let mut pair = |Vec2 { x: cos, y: sin }| {
                    points.extend([at + ahead * sin + side * cos, at + ahead * sin - side * cos]);
                };
                arc([Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0)], true, self.step_cos, &mut pair);
                points.push(at + ahead);
            }
        }
    }
}

/// Visits directions strictly between two, which are at most half a turn apart, until no step is too wide.
/// Halving needs no trigonometry. A `positive` arc turns as `turn_90` does.
fn arc([from, to]: [Vec2; 2], positive: bool, step_cos: f64, visit: &mut impl FnMut(Vec2)) {
    if from.dot(to) < step_cos {
        let across = (if positive { from - to } else { to - from }).turn_90();
        let middle = across * across.hypot2().sqrt().recip();
        arc([from, middle], positive, step_cos, visit);
        visit(middle);
        arc([middle, to], positive, step_cos, visit);
    }
}
