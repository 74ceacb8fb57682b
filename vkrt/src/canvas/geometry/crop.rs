//! Cuts shapes down to a window, for shapes too large for the device's 32-bit coordinates.

use kurbo::{Affine, Point, Rect};

use super::bounds::Bounds;
use super::flatten::edges;

/// A part of `rect` that looks the same within `window`, and is not much larger than it.
pub(crate) fn crop_rect(rect: Rect, transform: &Affine, window: Bounds) -> Rect {
    rect.abs().intersect(transform.inverse().transform_rect_bbox(window.to_rect().inflate(2.0, 2.0)))
}

#[derive(Default)]
pub(super) struct Cropper {
    polygon: Vec<Point>,
    next: Vec<Point>,
}

impl Cropper {
    /// The part of `polygon` inside `window`, with the same winding at every point there.
    pub fn crop(&mut self, polygon: &[Point], window: Rect) -> &[Point] {
        self.polygon.clear();
        self.polygon.extend_from_slice(polygon);
        self.keep(|point| point.x - window.x0);
        self.keep(|point| window.x1 - point.x);
        self.keep(|point| point.y - window.y0);
        self.keep(|point| window.y1 - point.y);
        &self.polygon
    }

    fn keep(&mut self, inside: impl Fn(Point) -> f64) {
        self.next.clear();
        for (from, to) in edges(&self.polygon) {
            let (from_inside, to_inside) = (inside(from) >= 0.0, inside(to) >= 0.0);
            if from_inside != to_inside {
                // Always measured from the inner end, so that neighbours cut a shared side alike.
                let (inner, outer) = if to_inside { (to, from) } else { (from, to) };
                self.next.push(inner.lerp(outer, inside(inner) / (inside(inner) - inside(outer))));
            }
            self.next.extend(to_inside.then_some(to));
        }
        std::mem::swap(&mut self.polygon, &mut self.next);
    }
}
