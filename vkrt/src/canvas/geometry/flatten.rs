//! Curves as polylines.

use kurbo::{Affine, CubicBez, ParamCurve, PathEl, Point, QuadBez, Vec2};

use super::strip::check_point_count;
use crate::canvas::error::Drawn;

/// The most, in pixels, that a polyline strays from its curve.
pub(in crate::canvas) const TOLERANCE: f64 = 0.15;

/// How many equal steps follow `curve` within the tolerance once `to_pixels` maps it (Wang's bound).
pub(super) fn step_count(curve: &CubicBez, to_pixels: &Affine) -> usize {
    let [a, b, c, d, ..] = to_pixels.as_coeffs();
    let squared = |v: Vec2| Vec2::new(a * v.x + c * v.y, b * v.x + d * v.y).hypot2();
    let (first, second, third) = (curve.p1 - curve.p0, curve.p2 - curve.p1, curve.p3 - curve.p2);
    let bend = squared(second - first).max(squared(third - second)).sqrt();
    ((bend * (0.75 / TOLERANCE)).sqrt() as u32) as usize + 1
}

/// The closed polygons of a path.
#[derive(Default)]
pub(in crate::canvas) struct Contours {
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
        let steps = step_count(&curve, to_pixels);
        check_point_count(self.points.len() + steps)?;
        let step = (steps as f64).recip();
        self.points.extend((0..steps as u32).map(|index| curve.eval(f64::from(index) * step)));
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
