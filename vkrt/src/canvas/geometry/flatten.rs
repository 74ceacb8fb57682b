//! Curves as polylines.

use kurbo::{Affine, CubicBez, PathEl, Point, QuadBez, Vec2};

use super::strip::check_point_count;
use crate::canvas::error::Drawn;

/// The most, in pixels, that a polyline strays from its curve.
pub(crate) const TOLERANCE: f64 = 0.15;

/// A cubic as a polynomial, which is cheaper to evaluate.
pub(super) struct Cubic {
    start: Point,
    /// Of `t`, its square and its cube.
    terms: [Vec2; 3],
}

impl Cubic {
    #[inline]
    pub fn new(&CubicBez { p0, p1, p2, p3 }: &CubicBez) -> Self {
        let (first, second, third) = (p1 - p0, p2 - p1, p3 - p2);
        Self { start: p0, terms: [3.0 * first, 3.0 * (second - first), (third - second) - (second - first)] }
    }

    #[inline]
    pub fn at(&self, t: f64) -> Point {
        let [a, b, c] = self.terms;
        self.start + (a + (b + c * t) * t) * t
    }

    #[inline]
    pub fn velocity(&self, t: f64) -> Vec2 {
        let [a, b, c] = self.terms;
        a + (2.0 * b + 3.0 * c * t) * t
    }

    /// How many equal steps follow it within the tolerance once `to_pixels` maps it (Wang's bound).
    #[inline]
    pub fn step_count(&self, to_pixels: &Affine) -> usize {
        let ([a, b, c, d, ..], [_, square, cube]) = (to_pixels.as_coeffs(), self.terms);
        let squared = |v: Vec2| Vec2::new(a * v.x + c * v.y, b * v.x + d * v.y).hypot2();
        let bend = squared(square).max(squared(square + 3.0 * cube)).sqrt();
        (((bend * (0.25 / TOLERANCE)).sqrt() as u32) as usize).saturating_add(1)
    }
}

/// The closed polygons of a path.
#[derive(Default)]
pub(crate) struct Contours {
    pub(super) points: Vec<Point>,
    ends: Vec<usize>,
}

impl Contours {
    /// Flattens `path`, which stays in its own coordinates; `to_pixels` only sets how finely.
    pub fn flatten(&mut self, path: &[PathEl], to_pixels: &Affine) -> Drawn {
        self.clear();
        let (mut start, mut last) = (Point::ZERO, Point::ZERO);
        for element in path {
            match *element {
                PathEl::MoveTo(to) => {
                    self.close(last);
                    start = to;
                }
                PathEl::ClosePath => self.close(last),
                PathEl::LineTo(to) if to == last => {}
                PathEl::LineTo(_) => self.points.push(last),
                PathEl::QuadTo(a, to) => self.curve(QuadBez::new(last, a, to).raise(), to_pixels)?,
                PathEl::CurveTo(a, b, to) => self.curve(CubicBez::new(last, a, b, to), to_pixels)?,
            }
            last = element.end_point().unwrap_or(start);
        }
        self.close(last);
        check_point_count(self.points.len())
    }

    /// Adds all of the curve's points but its last.
    fn curve(&mut self, curve: CubicBez, to_pixels: &Affine) -> Drawn {
        let curve = Cubic::new(&curve);
        let steps = curve.step_count(to_pixels);
        check_point_count(steps.saturating_add(self.points.len()))?;
        let step = (steps as f64).recip();
        self.points.extend((0..steps as u32).map(|index| curve.at(f64::from(index) * step)));
        Ok(())
    }

    fn close(&mut self, last: Point) {
        if let Some(&first) = self.points.get(self.ends.last().copied().unwrap_or(0)) {
            self.points.extend((last != first).then_some(last));
            self.ends.push(self.points.len());
        }
    }

    pub(super) fn clear(&mut self) {
        self.points.clear();
        self.ends.clear();
    }

    pub(super) fn push(&mut self, polygon: &[Point]) {
        self.points.extend_from_slice(polygon);
        self.ends.push(self.points.len());
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[Point]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.points[std::mem::replace(&mut start, end)..end])
    }

    pub fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        self.iter().flat_map(edges)
    }
}

/// Each side of a closed polygon.
pub(super) fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    let mut last = polygon.last().copied().unwrap_or_default();
    polygon.iter().map(move |&point| (std::mem::replace(&mut last, point), point))
}
