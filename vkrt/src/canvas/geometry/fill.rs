//! Which polygons can be filled without the stencil.

use kurbo::Point;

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

#[cfg(test)]
mod tests {
    use super::*;

    fn star(corners: u32, stride: u32) -> Vec<Point> {
        let angle = |i| f64::from(i * stride) * std::f64::consts::TAU / f64::from(corners);
        (0..corners).map(|i| kurbo::Vec2::from_angle(angle(i)).to_point()).collect()
    }

    #[test]
    fn a_pentagon_is_convex_and_a_pentagram_is_not() {
        assert!(is_convex(&star(5, 1)));
        assert!(is_convex(&star(5, 4)));
        assert!(!is_convex(&star(5, 2)));
    }

    #[test]
    fn dents_and_spikes_are_not_convex() {
        let polygon = |points: &[(f64, f64)]| points.iter().map(|&p| p.into()).collect::<Vec<Point>>();
        assert!(is_convex(&polygon(&[(0., 0.), (2., 0.), (4., 0.), (4., 4.)])));
        assert!(!is_convex(&polygon(&[(0., 0.), (4., 0.), (1., 1.), (0., 4.)])));
        assert!(!is_convex(&polygon(&[(0., 0.), (4., 0.), (4., 9.), (4., 4.), (0., 4.)])));
    }
}
