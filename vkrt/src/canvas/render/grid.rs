//! Which batch last draws on each part of the canvas.

use crate::canvas::geometry::Edges;

/// Overlap is judged on cells of 16 pixels.
const CELL_BITS: u16 = 4;
/// Cells are read and written this many at a time, which compiles to vector instructions.
const LANES: usize = 8;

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
    #[inline]
    fn each(&mut self, [x0, y0, x1, y1]: Edges, mut visit: impl FnMut(&mut [i16; LANES], [i16; LANES])) {
        let [x0, y0, x1, y1] = [x0, y0, x1 - 1, y1 - 1].map(|edge| usize::from(edge >> CELL_BITS));
        for x in (x0..x1 + 1).step_by(LANES) {
            let mask = std::array::from_fn(|lane| -i16::from(lane as i16 <= (x1 - x) as i16));
            for y in y0..y1 + 1 {
                let cells = self.cells[y * self.stride + x..].first_chunk_mut();
                visit(cells.expect("rows are padded"), mask);
            }
        }
    }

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
