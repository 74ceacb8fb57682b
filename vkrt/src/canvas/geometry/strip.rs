//! Many triangle strips as one, joined by triangles without area.

use std::ops::Range;

use kurbo::Point;

use crate::canvas::error::{CanvasError, Drawn, require};

/// A mesh is a whole number of runs of this many points; shaders/canvas/mesh.vert agrees.
pub(crate) const CHUNK: usize = 8;

/// The most points that one path may turn into.
const MAX_POINTS: usize = 1 << 23;

pub(super) fn check_point_count(count: usize) -> Drawn {
    require(count <= MAX_POINTS, CanvasError::TooMany { what: "vertices", limit: MAX_POINTS })
}

/// Where a mesh lies among the points of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Chunks {
    pub first_point: u32,
    pub count: u32,
}

impl Chunks {
    pub const NONE: Self = Self { first_point: 0, count: 0 };

    #[inline]
    pub(super) fn points(self) -> Range<usize> {
        self.first_point as usize..self.first_point as usize + self.count as usize * CHUNK
    }
}

#[derive(Default)]
pub(super) struct Strip {
    pub points: Vec<Point>,
}

impl Strip {
    /// Starts a piece at `first`. Every piece starts at an even place, so that all face the same way.
    pub fn start(&mut self, first: Point) {
        self.end_piece(2);
        self.points.extend([first, first]);
    }

    /// Adds a polygon as a zigzag, whose triangles' signed areas add up to its winding at every point.
    pub fn polygon(&mut self, corners: &[Point]) {
        let [first, rest @ ..] = corners else { return };
        if rest.len() < 2 {
            return;
        }
        self.start(*first);
        let (front, back) = rest.split_at(rest.len().div_ceil(2));
        self.points.extend(front.iter().zip(back.iter().rev()).flat_map(|(a, b)| [*a, *b]));
        self.points.extend(front.get(back.len()));
    }

    /// Repeats the last point at least once, up to a multiple of `multiple`.
    pub fn end_piece(&mut self, multiple: usize) {
        if let Some(&last) = self.points.last() {
            self.points.resize((self.points.len() + 1).next_multiple_of(multiple), last);
        }
    }
}
