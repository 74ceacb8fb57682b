//! Gathers operations into few draw calls, moving them past each other only where they do not overlap.

use std::ops::Range;

use super::bounds::Bounds;
use super::frame::{Frame, Key, Op};
use super::geometry::CHUNK;
use super::quad::Quad;

/// Overlap is judged on cells of 16 pixels.
const CELL_BITS: u16 = 4;
/// Cells are read and written this many at a time, which compiles to vector instructions.
const LANES: usize = 8;
/// With so few runs of equal keys, looking for overlaps costs more than the draw calls it saves.
const FEW_RUNS: usize = 12;
/// How many batches an operation looks through for one to join.
const SEARCH: usize = 48;

/// Operations that are drawn together.
#[derive(Clone, Debug)]
pub(super) struct Batch {
    pub key: Key,
    pub quads: Range<u32>,
    pub chunks: Range<u32>,
    /// First the number of its operations, then the place of the next one in the order.
    slot: u32,
}

/// For each cell, the number of batches up to the last that draws there, less `floor`.
#[derive(Default)]
struct Grid {
    cells: Vec<i16>,
    stride: usize,
    floor: usize,
}

impl Grid {
    fn reset(&mut self, whole: Bounds) {
        self.stride = usize::from(whole.x1 >> CELL_BITS) + LANES;
        self.cells.clear();
        self.cells.resize(self.stride * (usize::from(whole.y1 >> CELL_BITS) + 1), 0);
        self.floor = 0;
    }

    /// Calls `visit` with each group of cells under `bounds`, and a mask of those that belong.
    #[inline]
    fn each(&mut self, bounds: Bounds, mut visit: impl FnMut(&mut [i16; LANES], [i16; LANES])) {
        let [x0, y0, x1, y1] =
            [bounds.x0, bounds.y0, bounds.x1 - 1, bounds.y1 - 1].map(|edge| usize::from(edge >> CELL_BITS));
        for x in (x0..x1 + 1).step_by(LANES) {
            let mask = std::array::from_fn(|lane| -i16::from(lane as i16 <= (x1 - x) as i16));
            for y in y0..y1 + 1 {
                let cells = self.cells[y * self.stride + x..].first_chunk_mut();
                visit(cells.expect("rows are padded"), mask);
            }
        }
    }

    #[inline]
    fn height(&mut self, bounds: Bounds) -> usize {
        let mut most = [0; LANES];
        self.each(bounds, |cells, mask| most = std::array::from_fn(|i| most[i].max(cells[i] & mask[i])));
        self.floor + most.into_iter().fold(0, i16::max) as usize
    }

    #[inline]
    fn raise(&mut self, bounds: Bounds, height: usize) {
        if let Ok(height) = i16::try_from(height - self.floor) {
            self.each(bounds, |cells, mask| *cells = std::array::from_fn(|i| cells[i].max(height & mask[i])));
        } else {
            self.cells.fill(0);
            self.floor = height;
        }
    }
}

/// The draw calls of a frame, in order.
#[derive(Default)]
pub(super) struct Plan {
    pub batches: Vec<Batch>,
    /// The batch of each operation.
    places: Vec<u32>,
    /// Operations, by batch.
    order: Vec<u32>,
    grid: Grid,
}

impl Plan {
    pub fn make(&mut self, frame: &Frame) {
        self.batches.clear();
        self.places.clear();
        let continues = |[before, op]: &[Op; 2]| before.key == op.key && !op.key.method.uses_stencil();
        let reorder = frame.ops.array_windows().filter(|pair| !continues(pair)).nth(FEW_RUNS).is_some();
        if reorder {
            self.grid.reset(frame.whole);
        }
        for op in &frame.ops {
            let key = &op.key;
            let place = if reorder {
                self.earliest_place(op, key)
            } else {
                self.batches.len()
                    - usize::from(
                        self.batches.last().is_some_and(|last| last.key == *key)
                            && !key.method.uses_stencil(),
                    )
            };
            if place == self.batches.len() {
                self.batches.push(Batch { key: *key, quads: 0..0, chunks: 0..0, slot: 0 });
            }
            let batch = &mut self.batches[place];
            batch.slot += 1;
            batch.quads.end += op.quad_count;
            batch.chunks.end += op.chunks.count;
            self.places.push(place as u32);
        }
        self.sort();
    }

    /// The first batch that `op` can join, or the number of batches if it needs its own.
    #[inline]
    fn earliest_place(&mut self, op: &Op, key: &Key) -> usize {
        // A draw call keeps its order, so `op` may join what it overlaps, unless they would share stencil.
        let first = self.grid.height(op.bounds).saturating_sub(usize::from(!key.method.uses_stencil()));
        let count = self.batches.len();
        let near_end = count.min(first + SEARCH);
        let find = |range: Range<usize>| range.into_iter().find(|&at| self.batches[at].key == *key);
        let place = find(first..near_end).or_else(|| find(near_end.max(count.saturating_sub(SEARCH))..count));
        let place = place.unwrap_or(count);
        self.grid.raise(op.bounds, place + 1);
        place
    }

    /// Turns the batches' counts into ranges, and sorts the operations by counting.
    fn sort(&mut self) {
        let (mut ops, mut quads, mut chunks) = (0, 0, 0);
        for batch in &mut self.batches {
            (batch.slot, ops) = (ops, ops + batch.slot);
            batch.quads = quads..quads + batch.quads.end;
            batch.chunks = chunks..chunks + batch.chunks.end;
            (quads, chunks) = (batch.quads.end, batch.chunks.end);
        }
        self.order.resize(self.places.len(), 0);
        for (op, &place) in (0..).zip(&self.places) {
            let slot = &mut self.batches[place as usize].slot;
            self.order[*slot as usize] = op;
            *slot += 1;
        }
    }

    /// Writes strictly forwards, which is what memory mapped from a device is fast at.
    pub fn write(&self, frame: &Frame, quads: &mut [Quad], chunks: &mut [[u32; 2]]) {
        let (mut quad_at, mut chunks) = (0, chunks.iter_mut());
        for &index in &self.order {
            let op = &frame.ops[index as usize];
            for (offset, chunk) in (0..op.chunks.count).zip(&mut chunks) {
                *chunk = [op.chunks.first_point + offset * CHUNK as u32, quad_at as u32];
            }
            let (first, count) = (op.first_quad as usize, op.quad_count as usize);
            if count == 1 {
                quads[quad_at] = frame.quads[first];
            } else {
                quads[quad_at..][..count].copy_from_slice(&frame.quads[first..][..count]);
            }
            quad_at += count;
        }
    }
}

#[cfg(test)]
mod tests {
    use peniko::Fill;

    use super::super::frame::Method;
    use super::super::geometry::Chunks;
    use super::super::image::Sources;
    use super::super::paint::Ink;
    use super::*;

    fn plan(ops: impl Iterator<Item = (Method, Bounds)>) -> (Frame, Plan) {
        let (mut frame, mut plan, ink) = (
            Frame::new([1000, 1000], false, Sources::new(Default::default())),
            Plan::default(),
            Ink::default(),
        );
        for (method, bounds) in ops {
            frame.push(frame.key(method, &ink), bounds, Quad::of_pixels(bounds, &ink), Chunks::NONE).unwrap();
        }
        plan.make(&frame);
        (frame, plan)
    }

    const METHODS: [Method; 3] = [Method::Shapes, Method::Mesh, Method::Stencil(Fill::NonZero)];

    fn square(x: usize, y: usize, side: usize) -> Bounds {
        Bounds { x0: x as u16, y0: y as u16, x1: (x + side) as u16, y1: (y + side) as u16 }
    }

    #[test]
    fn separate_operations_take_one_batch_for_each_method() {
        let (_, plan) = plan((0..900).map(|i| (METHODS[i % 3], square(i % 30 * 32, i / 30 * 32, 30))));
        assert_eq!(plan.batches.len(), 3);
    }

    #[test]
    fn overlapping_operations_keep_their_order_and_their_own_stencil() {
        let scattered = |i: usize| square(i * 7919 % 700, i * 104_729 % 701, 1 + i * 31 % 290);
        let (frame, plan) = plan((0..600).map(|i| (METHODS[i * i / 7 % 3], scattered(i))));
        assert!(plan.batches.len() < 300);
        for (later, op) in frame.ops.iter().enumerate() {
            let key = op.key;
            assert_eq!(plan.batches[plan.places[later] as usize].key, key);
            for earlier in (0..later).filter(|&i| !frame.ops[i].bounds.intersect(op.bounds).is_empty()) {
                assert!(plan.places[earlier] + u32::from(key.method.uses_stencil()) <= plan.places[later]);
            }
        }
    }

    #[test]
    fn order_holds_past_the_range_of_a_cell() {
        let (_, plan) = plan((0..70_000).map(|i| (METHODS[i % 3], square(5, 5, 5))));
        assert!(plan.places.iter().copied().eq(0..70_000));
    }
}
