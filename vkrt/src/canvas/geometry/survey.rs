//! What one pass over a path's control points tells of it.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use kurbo::{PathEl, Point, Rect, Vec2};

use super::extent::{NOWHERE, include};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    pub(super) hash: u64,
    /// The box round the control points; NaN if one of them is not finite.
    pub(super) extent: Rect,
}

impl Survey {
    pub fn of(path: &[PathEl]) -> Self {
        let (mut hasher, mut extent, mut sum) = (hasher(), NOWHERE, Vec2::ZERO);
        // The verbs gather in a word of their own, which halves the multiplications.
        for elements in path.chunks(16) {
            let mut verbs = 0;
            for element in elements {
                let mut visit = |verb, points: &[Point]| {
                    for &point in points {
                        write_pair(&mut hasher, point.x, point.y);
                        (extent, sum) = (include(extent, point), sum + point.to_vec2());
                    }
                    verbs = verbs << 3 | verb;
                };
                match *element {
                    PathEl::MoveTo(to) => visit(1, &[to]),
                    PathEl::LineTo(to) => visit(2, &[to]),
                    PathEl::QuadTo(a, to) => visit(3, &[a, to]),
                    PathEl::CurveTo(a, b, to) => visit(4, &[a, b, to]),
                    PathEl::ClosePath => visit(5, &[]),
                }
            }
            write_pair(&mut hasher, f64::from_bits(verbs), 0.0);
        }
        if !sum.is_finite() && !path.iter().all(PathEl::is_finite) {
            extent = Rect::new(f64::NAN, f64::NAN, f64::NAN, f64::NAN);
        }
        Self { hash: hasher.finish(), extent }
    }
}

/// Seeded at random and 64 bits wide, so a hash stands for what went into it without a comparison.
#[inline(always)]
pub(super) fn hasher() -> impl Hasher {
    static SEED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);
    SEED.build_hasher()
}

#[inline(always)]
pub(super) fn write_pair(hasher: &mut impl Hasher, a: f64, b: f64) {
    hasher.write_u128(u128::from(a.to_bits()) << 64 | u128::from(b.to_bits()));
}
