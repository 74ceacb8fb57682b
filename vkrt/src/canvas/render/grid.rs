//! Which batch last draws on each part of the canvas.

use crate::canvas::geometry::Edges;

/// Overlap is judged on cells of 16 pixels.
const CELL_BITS: u16 = 4;
/// Cells are read and written this many at a time, which compiles to vector instructions.
const LANES: usize = 8;
/// From place `n` on, it masks out the last `n` lanes.
const MASKS: [i16; 2 * LANES] = [-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];

/// For each cell, the number of batches up to the last that draws there, less `floor`.
#[derive(Default)]
pub(super) struct Grid {
    cells: Vec<i16>,
    stride: usize,
    floor: usize,
}

impl Grid {
    pub fn reset(&mut self, [.., width, height]: Edges) {
        self.stride = usize::from(width >> CELL_BITS) + LANES;
        self.cells.clear();
        self.cells.resize(self.stride * (usize::from(height >> CELL_BITS) + 1), 0);
        self.floor = 0;
    }

    /// Calls `visit` with each group of cells within the edges, and a mask of those that belong.
    #[inline(always)]
    fn each(&mut self, [x0, y0, x1, y1]: Edges, mut visit: impl FnMut(&mut [i16; LANES], [i16; LANES])) {
        let [x0, y0, x1, y1] = [x0, y0, x1 - 1, y1 - 1].map(|edge| usize::from(edge >> CELL_BITS));
        let mut x = x0;
        while x <= x1 {
            let mask =
                *MASKS[(x + LANES - 1).saturating_sub(x1)..].first_chunk().expect("one lane is in use");
            let mut y = y0;
            while y <= y1 {
                // A fixed number of rows, with the last repeated, spares small shapes a mispredicted branch.
                for row in [0, 1, 2, 3].map(|offset| y1.min(y + offset)) {
                    let at = row * self.stride + x;
                    visit((&mut self.cells[at..at + LANES]).try_into().expect("the lengths agree"), mask);
                }
                y += 4;
            }
            x += LANES;
        }
    }

    /// The number of batches up to the last that draws near `bounds`.
    #[inline]
    pub fn height(&mut self, bounds: Edges) -> usize {
        let mut most = [0; LANES];
        self.each(bounds, |cells, mask| most = std::array::from_fn(|i| most[i].max(cells[i] & mask[i])));
        self.floor + most.into_iter().fold(0, i16::max) as usize
    }

    #[inline]
    pub fn raise(&mut self, bounds: Edges, height: usize) {
        if let Ok(height) = i16::try_from(height - self.floor) {
            self.each(bounds, |cells, mask| *cells = std::array::from_fn(|i| cells[i].max(height & mask[i])));
        } else {
            self.cells.fill(0);
            self.floor = height;
        }
    }
}
