//! Parts of a target, in pixels.

use ash::vk;

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// Its first column.
    pub x: u32,
    /// Its first row.
    pub y: u32,
    /// How many columns it has.
    pub width: u32,
    /// How many rows it has.
    pub height: u32,
}

impl Rect {
    /// All of a picture of this size.
    pub const fn of_size([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// Whether it has no pixels.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// The part of it that lies within `bounds`.
    #[must_use]
    pub fn clipped(self, bounds: Self) -> Self {
        let clip = |start: u32, len: u32, low: u32, room: u32| {
            let [start, end] =
                [start, start.saturating_add(len)].map(|at| at.clamp(low, low.saturating_add(room)));
            (start, end - start)
        };
        let (x, width) = clip(self.x, self.width, bounds.x, bounds.width);
        let (y, height) = clip(self.y, self.height, bounds.y, bounds.height);
        Self { x, y, width, height }
    }

    /// It must lie within an image.
    pub(crate) fn raw(self) -> vk::Rect2D {
        let offset = vk::Offset2D { x: self.x as i32, y: self.y as i32 };
        vk::Rect2D { offset, extent: vk::Extent2D { width: self.width, height: self.height } }
    }
}

/// Where clip space lands in a target, in pixels from the top left. As in Vulkan, y = -1 is the top;
/// a negative height flips that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// Where x = -1 lands.
    pub x: f32,
    /// Where y = -1 lands.
    pub y: f32,
    /// How far x = 1 lands from that.
    pub width: f32,
    /// How far y = 1 lands from that.
    pub height: f32,
    /// The depth that z = 0 becomes, within 0 to 1.
    pub min_depth: f32,
    /// The depth that z = 1 becomes, within 0 to 1.
    pub max_depth: f32,
}

impl From<Rect> for Viewport {
    fn from(rect: Rect) -> Self {
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(|value| value as f32);
        Self { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
    }
}
