//! Rectangles of whole pixels.

use kurbo::Rect;

use crate::canvas::error::{CanvasError, Drawn, require};

/// The pixels `x0..x1` by `y0..y1`. No device has images that outgrow `u16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub x0: u16,
    pub y0: u16,
    pub x1: u16,
    pub y1: u16,
}

impl Bounds {
    /// Empty, and neutral in a union.
    pub const NONE: Self = Self { x0: u16::MAX, y0: u16::MAX, x1: 0, y1: 0 };

    pub fn of_size([width, height]: [u32; 2]) -> Self {
        crate::Rect { x: 0, y: 0, width, height }.into()
    }

    /// The pixels that `rect` touches. Casts saturate, and are far cheaper than `floor` and `ceil`.
    #[inline]
    pub fn touched_by(rect: Rect) -> Self {
        // An overlap too thin to change a pixel does not count.
        const SLIVER: f64 = 1.0 / 1024.0;
        Self {
            x0: (rect.x0 + SLIVER) as u16,
            y0: (rect.y0 + SLIVER) as u16,
            x1: (rect.x1 + (1.0 - SLIVER)) as u16,
            y1: (rect.y1 + (1.0 - SLIVER)) as u16,
        }
    }

    /// Those of its pixels that `extent` touches, if there are any.
    #[inline(always)]
    pub fn part_under(self, extent: Rect) -> Drawn<Option<Self>> {
        // Scaled first, so that no finite edges add up to infinity.
        let zero = (0.0 * extent.x0 + 0.0 * extent.x1) + (0.0 * extent.y0 + 0.0 * extent.y1);
        require(zero == 0.0, CanvasError::NotFinite)?;
        let part = Self::touched_by(extent).intersect(self);
        Ok((!part.is_empty()).then_some(part))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.x0 >= self.x1 || self.y0 >= self.y1
    }

    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        Self {
            x0: self.x0.max(other.x0),
            y0: self.y0.max(other.y0),
            x1: self.x1.min(other.x1),
            y1: self.y1.min(other.y1),
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            x0: self.x0.min(other.x0),
            y0: self.y0.min(other.y0),
            x1: self.x1.max(other.x1),
            y1: self.y1.max(other.y1),
        }
    }

    /// It must not be empty.
    #[inline]
    pub fn area(self) -> u64 {
        u64::from(self.x1 - self.x0) * u64::from(self.y1 - self.y0)
    }

    pub fn to_rect(self) -> Rect {
        Rect::new(self.x0.into(), self.y0.into(), self.x1.into(), self.y1.into())
    }

    #[inline]
    pub fn to_f32(self) -> [f32; 4] {
        [self.x0, self.y0, self.x1, self.y1].map(f32::from)
    }
}

impl From<crate::Rect> for Bounds {
    fn from(crate::Rect { x, y, width, height }: crate::Rect) -> Self {
        let [x0, y0, x1, y1] = [x, y, x.saturating_add(width), y.saturating_add(height)]
            .map(|edge| edge.try_into().unwrap_or(u16::MAX));
        Self { x0, y0, x1, y1 }
    }
}

impl From<Bounds> for crate::Rect {
    fn from(Bounds { x0, y0, x1, y1 }: Bounds) -> Self {
        let [x, y, width, height] = [x0, y0, x1.saturating_sub(x0), y1.saturating_sub(y0)].map(u32::from);
        Self { x, y, width, height }
    }
}
