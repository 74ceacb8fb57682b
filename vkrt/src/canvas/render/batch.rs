//! Gathers operations into few draw calls, moving them past each other only where they do not overlap.

use std::ops::Range;

use super::grid::Grid;
use crate::canvas::frame::{Frame, Key, Op, Quad};
use crate::canvas::geometry::CHUNK;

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
        let continues = |[before, op]: &[Op; 2]| before.key == op.key && !op.key.mode.uses_stencil();
        let reorder = frame.ops.array_windows().filter(|pair| !continues(pair)).nth(FEW_RUNS).is_some();
        if reorder {
            self.grid.reset(frame.whole);
        }
        for op in &frame.ops {
            let place = if reorder { self.earliest_place(op) } else { self.last_place(op) };
            if place == self.batches.len() {
                self.batches.push(Batch { key: op.key, quads: 0..0, chunks: 0..0, slot: 0 });
            }
            let batch = &mut self.batches[place];
            batch.slot += 1;
            batch.quads.end += op.quad_count;
            batch.chunks.end += op.chunks.count;
            self.places.push(place as u32);
        }
        self.sort();
    }

    /// The last batch if `op` can join it, or else the number of batches.
    #[inline]
    fn last_place(&self, op: &Op) -> usize {
        let joins = self.batches.last().is_some_and(|last| last.key == op.key) && !op.key.mode.uses_stencil();
        self.batches.len() - usize::from(joins)
    }

    /// The first batch that `op` can join, or the number of batches if it needs its own.
    #[inline]
    fn earliest_place(&mut self, op: &Op) -> usize {
        // A draw call keeps its order, so `op` may join what it overlaps, unless they would share stencil.
        let first = self.grid.height(op.bounds).saturating_sub(usize::from(!op.key.mode.uses_stencil()));
        let count = self.batches.len();
        let near_end = count.min(first + SEARCH);
        let find = |range: Range<usize>| range.into_iter().find(|&at| self.batches[at].key == op.key);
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
    use super::*;
    use crate::canvas::frame::{Ink, Method, Mode, Sources};
    use crate::canvas::geometry::Bounds;

    fn plan(ops: impl Iterator<Item = (Method, Bounds)>) -> (Frame, Plan) {
        let mut frame = Frame::new([1000, 1000], false, Sources::new(Default::default()));
        let mut plan = Plan::default();
        for (method, bounds) in ops {
            frame
                .push(frame.key(Mode::new(method)), bounds, Quad::of_pixels(bounds, &Ink::default()))
                .unwrap();
        }
        plan.make(&frame);
        (frame, plan)
    }

    const METHODS: [Method; 3] = [Method::Shapes, Method::Mesh, Method::Stencil];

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
                assert!(plan.places[earlier] + u32::from(key.mode.uses_stencil()) <= plan.places[later]);
            }
        }
    }

    #[test]
    fn order_holds_past_the_range_of_a_cell() {
        let (_, plan) = plan((0..70_000).map(|i| (METHODS[i % 3], square(5, 5, 5))));
        assert!(plan.places.iter().copied().eq(0..70_000));
    }
}
