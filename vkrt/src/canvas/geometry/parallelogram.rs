//! Where a shape, image or mesh lies.

use kurbo::{Affine, Rect, Size, Vec2};

/// The points `center + x * u + y * v`, for `x` and `y` from -1 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Parallelogram {
    pub center: Vec2,
    pub u: Vec2,
    pub v: Vec2,
}

impl Parallelogram {
    /// The most, in pixels, that the width and height add up to while 32 bits place the edges well.
    pub const MAX_SPAN: f64 = 65536.0;

    #[inline(always)]
    pub fn of_rect(rect: Rect) -> Self {
        // Halved first, so that no finite edges add up to infinity.
        let [x0, y0, x1, y1] = [rect.x0, rect.y0, rect.x1, rect.y1].map(|edge| 0.5 * edge);
        Self { center: Vec2::new(x0 + x1, y0 + y1), u: Vec2::new(x1 - x0, 0.0), v: Vec2::new(0.0, y1 - y0) }
    }

    /// As `of_rect(rect).transformed(transform)`, with fewer multiplications.
    #[inline(always)]
    pub fn of_rect_in(rect: Rect, transform: &Affine) -> Self {
        let ([a, b, c, d, ..], Self { center, u, v }) = (transform.as_coeffs(), Self::of_rect(rect));
        let center = (*transform * center.to_point()).to_vec2();
        Self { center, u: Vec2::new(a, b) * u.x, v: Vec2::new(c, d) * v.y }
    }

    /// As [`of_rect_in`](Self::of_rect_in), for a rectangle that starts at the origin.
    #[inline(always)]
    pub fn from_corner(size: Size, transform: &Affine) -> Self {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let (u, v) = (Vec2::new(a, b) * (0.5 * size.width), Vec2::new(c, d) * (0.5 * size.height));
        Self { center: transform.translation() + u + v, u, v }
    }

    #[inline(always)]
    pub fn transformed(self, transform: &Affine) -> Self {
        let [a, b, c, d, x, y] = (*transform * self.to_affine()).as_coeffs();
        Self { center: Vec2::new(x, y), u: Vec2::new(a, b), v: Vec2::new(c, d) }
    }

    #[inline(always)]
    pub fn to_affine(self) -> Affine {
        Affine::new([self.u.x, self.u.y, self.v.x, self.v.y, self.center.x, self.center.y])
    }

    #[inline(always)]
    fn half_extent(&self) -> Vec2 {
        Vec2::new(self.u.x.abs() + self.v.x.abs(), self.u.y.abs() + self.v.y.abs())
    }

    /// The upright box round it.
    #[inline(always)]
    pub fn extent(&self) -> Rect {
        let (low, high) = (self.center - self.half_extent(), self.center + self.half_extent());
        Rect::new(low.x, low.y, high.x, high.y)
    }

    /// Whether it is too large, in pixels, to be drawn or even culled as it is.
    #[inline(always)]
    pub fn is_huge(&self) -> bool {
        self.half_extent().x + self.half_extent().y > 0.5 * Self::MAX_SPAN
    }

    /// Whether it covers enough of a pixel to show. The shaders divide by its size.
    #[inline(always)]
    pub fn has_area(&self) -> bool {
        self.u.cross(self.v).abs() > 1e-6
    }

    #[inline(always)]
    pub fn is_rectangle(&self) -> bool {
        self.u.dot(self.v).abs() <= 1e-6 * self.u.cross(self.v).abs()
    }
}
