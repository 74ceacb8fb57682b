//! Rectangles of whole pixels.

use glam::{DVec4, IVec4, Vec4, Vec4Swizzles};
use kurbo::Rect;

use crate::canvas::error::{CanvasError, Drawn, require};

/// The pixels `x0..x1` by `y0..y1`, held as `[x0, y0, -x1, -y1]`: each operation that every shape goes
/// through is then one vector instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds(Vec4);

/// Bounds as they are stored: `[x0, y0, x1, y1]`. No device has images that outgrow `u16`.
pub(crate) type Edges = [u16; 4];

const SIGNS: Vec4 = Vec4::new(1.0, 1.0, -1.0, -1.0);

impl Bounds {
    /// Empty, and neutral in a union.
    pub const NONE: Self = Self(Vec4::new(u16::MAX as f32, u16::MAX as f32, 0.0, 0.0));

    /// To be cut down to the canvas.
    #[inline]
    pub fn at([x, y]: [i32; 2], [width, height]: [i32; 2]) -> Self {
        Self(IVec4::new(x, y, -x - width, -y - height).as_vec4())
    }

    /// Those of its pixels that `extent` touches, if there are any.
    #[inline(always)]
    pub fn part_under(self, Rect { x0, y0, x1, y1 }: Rect) -> Drawn<Option<Self>> {
        // An overlap too thin to change a pixel does not count.
        const SLIVER: f64 = 1.0 / 1024.0;
        // A sum with this has no room for a fraction. That is far cheaper than `floor`.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        // Scaled first, so that no finite edges add up to infinity.
        require((0.0 * x0 + 0.0 * x1) + (0.0 * y0 + 0.0 * y1) == 0.0, CanvasError::NotFinite)?;
        let floors = DVec4::new(x0, y0, -x1, -y1) + (SLIVER - 0.5) + ROUNDER - ROUNDER;
        let part = self.intersect(Self(floors.as_vec4()));
        Ok((!part.is_empty()).then_some(part))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.cmpge(-self.0.zwxy()).any()
    }

    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// It must not be empty.
    #[inline]
    pub fn area(self) -> f32 {
        let sides = self.0 + self.0.zwxy();
        sides.x * sides.y
    }

    #[inline]
    pub fn to_f32(self) -> [f32; 4] {
        (self.0 * SIGNS).into()
    }

    #[inline]
    pub fn edges(self) -> Edges {
        // A sum with this holds a whole number in its low bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        (self.0 * SIGNS + ROUNDER).to_array().map(|edge| edge.to_bits() as u16)
    }

    pub fn to_rect(self) -> Rect {
        let [x0, y0, x1, y1] = self.edges().map(f64::from);
        Rect::new(x0, y0, x1, y1)
    }
}

impl From<Edges> for Bounds {
    #[inline]
    fn from(edges: Edges) -> Self {
        Self(Vec4::from(edges.map(f32::from)) * SIGNS)
    }
}

impl From<crate::Rect> for Bounds {
    fn from(crate::Rect { x, y, width, height }: crate::Rect) -> Self {
        [x, y, x.saturating_add(width), y.saturating_add(height)]
            .map(|edge| edge.try_into().unwrap_or(u16::MAX))
            .into()
    }
}

impl From<Bounds> for crate::Rect {
    fn from(bounds: Bounds) -> Self {
        let [x, y, right, bottom] = bounds.edges().map(u32::from);
        Self { x, y, width: right.saturating_sub(x), height: bottom.saturating_sub(y) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_takes_the_pixels_that_it_can_change() {
        let part = |x0, y0, x1, y1| {
            let part = Bounds::from([2, 2, 32_768, 90]).part_under(Rect::new(x0, y0, x1, y1));
            part.map(|part| part.map(Bounds::edges))
        };
        assert_eq!(part(3.0, 4.0, 32_767.0, 6.0), Ok(Some([3, 4, 32_767, 6])));
        assert_eq!(part(3.99, 4.9999, 7.01, 8.0001), Ok(Some([3, 5, 8, 8])));
        assert_eq!(part(-1e308, -7.5, 1e308, 1e16), Ok(Some([2, 2, 32_768, 90])));
        assert_eq!(part(1e300, 3.0, 2e300, 9.0), Ok(None));
        assert_eq!(part(5.0, 3.0, 5.0, 9.0), Ok(None));
        assert_eq!(part(5.0, f64::NAN, 6.0, 9.0), Err(CanvasError::NotFinite));
    }
}
