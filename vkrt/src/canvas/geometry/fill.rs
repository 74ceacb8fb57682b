//! Which polygons can be filled without the stencil.

use kurbo::{Point, Vec2};

use super::flatten::edges;

/// Whether the polygon always turns the same way, and goes round only once.
pub(super) fn is_convex(polygon: &[Point]) -> bool {
    let [.., before, last] = polygon else { return true };
    let mut previous = *last - *before;
    let (mut left, mut right, mut reversals, mut heading) = (false, false, 0, 0.0);
    for (from, to) in edges(polygon) {
        let side = to - from;
        let turn = previous.cross(side);
        // Rounding bends a straight run slightly either way.
        if turn * turn > 1e-18 * previous.hypot2() * side.hypot2() {
            left |= turn < 0.0;
            right |= turn > 0.0;
        } else if previous.dot(side) <= 0.0 {
            return false;
        }
        if side.x != 0.0 {
            reversals += u32::from(side.x * heading < 0.0);
            heading = side.x;
        }
        previous = side;
    }
    !(left && right) && reversals <= 2
}

/// The polygon's centroid, if the rim goes once round it and never turns back: as in a star, gear or blob.
pub(super) fn hub(polygon: &[Point]) -> Option<Point> {
    let origin = *polygon.first()?;
    let (area, moment) = edges(polygon).fold((0.0, Vec2::ZERO), |(area, moment), (from, to)| {
        let (from, to) = (from - origin, to - origin);
        (area + from.cross(to), moment + (from + to) * from.cross(to))
    });
    let hub = origin + moment / (3.0 * area);
    let mut rounds = 0;
    let advances = edges(polygon).all(|(from, to)| {
        rounds += u32::from((from.y < hub.y) & (to.y >= hub.y));
        (from - hub).cross(to - hub) * area.signum() > 0.0
    });
    (advances && rounds == 1).then_some(hub)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polygon(points: &[(f64, f64)]) -> Vec<Point> {
        points.iter().map(|&point| point.into()).collect()
    }

    fn star(corners: u32, stride: u32) -> Vec<Point> {
        let angle = |i| f64::from(i * stride) * std::f64::consts::TAU / f64::from(corners);
        (0..corners).map(|i| Vec2::from_angle(angle(i)).to_point()).collect()
    }

    #[test]
    fn a_pentagon_is_convex_and_a_pentagram_is_not() {
        assert!(is_convex(&star(5, 1)));
        assert!(is_convex(&star(5, 4)));
        assert!(!is_convex(&star(5, 2)));
    }

    #[test]
    fn a_star_has_a_hub_and_a_pentagram_and_a_hook_have_none() {
        let mut spiky = star(10, 1);
        spiky.iter_mut().step_by(2).for_each(|point| *point = point.lerp(Point::ZERO, 0.6));
        assert!(hub(&spiky).unwrap().distance(Point::ZERO) < 1e-9);
        spiky.reverse();
        assert!(hub(&spiky).is_some());
        assert_eq!(hub(&star(5, 2)), None);
        assert_eq!(hub(&polygon(&[(0., 0.), (9., 0.), (9., 1.), (1., 1.), (1., 9.), (0., 9.)])), None);
    }

    #[test]
    fn dents_and_spikes_are_not_convex() {
        assert!(is_convex(&polygon(&[(0., 0.), (2., 0.), (4., 0.), (4., 4.)])));
        assert!(!is_convex(&polygon(&[(0., 0.), (4., 0.), (1., 1.), (0., 4.)])));
        assert!(!is_convex(&polygon(&[(0., 0.), (4., 0.), (4., 9.), (4., 4.), (0., 4.)])));
    }
}
