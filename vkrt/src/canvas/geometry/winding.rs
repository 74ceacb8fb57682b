//! Keeps non-zero fills within what eight bits of stencil can count.

use ab_glyph_rasterizer::{Rasterizer, point};
use kurbo::{Affine, Point, Rect};

use super::extent::{extent_of, transformed_extent};
use super::flatten::Contours;
use crate::canvas::error::{CanvasError, Drawn, require};

const MAX_WINDING: u32 = 255;

/// Lines tried for each pixel: closer than the rows of four samples.
const LINES_PER_PIXEL: f64 = 8.0;

#[derive(Default)]
pub(super) struct WindingCheck {
    crossings: Vec<i32>,
    areas: Option<Rasterizer>,
}

impl WindingCheck {
    /// A quick proof that the winding fits: no row, or no column, is crossed often enough in one direction.
    pub fn surely_fits(&mut self, contours: &Contours, to_pixels: Affine) -> bool {
        if contours.points.len() <= 2 * MAX_WINDING as usize {
            return true;
        }
        let extent = transformed_extent(extent_of(&contours.points), &to_pixels);
        self.few_crossings(contours, extent.width(), |p| (to_pixels * p).x - extent.x0)
            || self.few_crossings(contours, extent.height(), |p| (to_pixels * p).y - extent.y0)
    }

    fn few_crossings(&mut self, contours: &Contours, length: f64, along: impl Fn(Point) -> f64) -> bool {
        let last = (length * LINES_PER_PIXEL) as usize;
        self.crossings.clear();
        self.crossings.resize(last + 1, 0);
        for (from, to) in contours.edges() {
            let [from, to] = [from, to].map(|p| last.min((along(p) * LINES_PER_PIXEL) as usize));
            if from < to {
                self.crossings[from] += 1;
                self.crossings[to] -= 1;
            }
        }
        let mut count = 0;
        self.crossings.iter().all(|change| {
            count += change;
            count <= MAX_WINDING as i32
        })
    }

    /// Measures the winding of every pixel. The contours are in pixels, inside `window`.
    pub fn check(&mut self, contours: &Contours, window: Rect) -> Drawn {
        if self.surely_fits(contours, Affine::IDENTITY) {
            return Ok(());
        }
        let areas = self.areas.get_or_insert_with(|| Rasterizer::new(0, 0));
        areas.reset(window.width() as usize + 3, window.height() as usize + 3);
        let local = |p: Point| point((p.x - window.x0 + 1.0) as f32, (p.y - window.y0 + 1.0) as f32);
        contours.edges().for_each(|(from, to)| areas.draw_line(local(from), local(to)));
        let mut most = 0.0f32;
        areas.for_each_pixel(|_, winding| most = most.max(winding));
        require(most < MAX_WINDING as f32 + 0.5, CanvasError::Winding { limit: MAX_WINDING })
    }
}
