//! Boxes round points: as kurbo finds them, but without the cost of its care for NaN.

use kurbo::{Affine, Point, Rect, Vec2};

/// The box round no points.
pub(super) const NOWHERE: Rect =
    Rect::new(f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);

#[inline]
fn ordered(a: f64, b: f64) -> (f64, f64) {
    (if a < b { a } else { b }, if a > b { a } else { b })
}

#[inline]
pub(super) fn include(Rect { x0, y0, x1, y1 }: Rect, Point { x, y }: Point) -> Rect {
    Rect::new(ordered(x, x0).0, ordered(y, y0).0, ordered(x, x1).1, ordered(y, y1).1)
}

pub(super) fn extent_of(points: &[Point]) -> Rect {
    points.iter().copied().fold(NOWHERE, include)
}

/// Each edge is as exact as the corner that it comes from, however far away the others are.
#[inline]
pub(super) fn transformed_extent(rect: Rect, transform: &Affine) -> Rect {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let span = |per_x: f64, per_y: f64, offset: f64| {
        let (x, y) = (ordered(per_x * rect.x0, per_x * rect.x1), ordered(per_y * rect.y0, per_y * rect.y1));
        (x.0 + y.0 + offset, x.1 + y.1 + offset)
    };
    let Vec2 { x, y } = transform.translation();
    let ((x0, x1), (y0, y1)) = (span(a, c, x), span(b, d, y));
    Rect::new(x0, y0, x1, y1)
}
