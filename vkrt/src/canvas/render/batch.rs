//! Gathers operations into few draw calls, moving them past each other only where they do not overlap.

use std::ops::Range;

use super::grid::Grid;
use super::upload::{FrameBuffers, mapped};
use crate::Result;
use crate::canvas::frame::{Frame, Key, Op};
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
    /// While sorting: first the number of its operations, then the place of the next one in the order.
    slot: u32,
}

/// The draw calls of a frame, in order.
#[derive(Default)]
pub(super) struct Plan {
    pub batches: Vec<Batch>,
    /// The batch of each operation, and the operations by batch. Both are empty if none has moved.
    places: Vec<u32>,
    order: Vec<u32>,
    grid: Grid,
}

impl Plan {
    pub fn make(&mut self, frame: &Frame) {
        self.batches.clear();
        self.places.clear();
        self.order.clear();
        for run in frame.ops.chunk_by(|before, op| before.key == op.key && !op.key.mode.uses_stencil()) {
            if self.batches.len() == FEW_RUNS {
                return self.reorder(frame);
            }
            let (quad, chunk) = self.batches.last().map_or((0, 0), |last| (last.quads.end, last.chunks.end));
            let quads = quad..quad + run.iter().map(|op| op.quad_count).sum::<u32>();
            let chunks = chunk..chunk + run.iter().map(|op| op.chunks.count).sum::<u32>();
            self.batches.push(Batch { key: run[0].key, quads, chunks, slot: 0 });
        }
    }

    fn reorder(&mut self, frame: &Frame) {
        self.batches.clear();
        self.grid.reset(frame.whole.edges());
        for op in &frame.ops {
            let place = self.earliest_place(op);
            if place == self.batches.len() {
                self.batches.push(Batch { key: op.key, quads: 0..0, chunks: 0..0, slot: 0 });
            }
            self.grid.raise(op.bounds, place + 1);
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
    fn earliest_place(&mut self, op: &Op) -> usize {
        // A draw call keeps its order, so `op` may join what it overlaps, unless they would share stencil.
        let first = self.grid.height(op.bounds).saturating_sub(usize::from(!op.key.mode.uses_stencil()));
        let count = self.batches.len();
        let near_end = count.min(first + SEARCH);
        let find = |range: Range<usize>| range.into_iter().find(|&at| self.batches[at].key == op.key);
        let place = find(first..near_end).or_else(|| find(near_end.max(count.saturating_sub(SEARCH))..count));
        place.unwrap_or(count)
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
    pub fn write(&self, frame: &Frame, buffers: &mut FrameBuffers) -> Result<()> {
        if self.order.is_empty() {
            write_chunks(frame, frame.ops.iter(), buffers)?;
            return buffers.write_quads(&frame.quads);
        }
        let ops = self.order.iter().map(|&index| &frame.ops[index as usize]);
        write_chunks(frame, ops.clone(), buffers)?;
        let quads = ops.flat_map(|op| &frame.quads[op.first_quad as usize..][..op.quad_count as usize]);
        let slots = &mut mapped(&mut buffers.quads, frame.quads.len())?[..];
        quads.enumerate().for_each(|(at, quad)| slots[at] = *quad);
        Ok(())
    }
}

fn write_chunks<'a>(
    frame: &Frame,
    ops: impl Iterator<Item = &'a Op>,
    buffers: &mut FrameBuffers,
) -> Result<()> {
    let mut slots = mapped(&mut buffers.chunks, frame.totals.chunk_count)?;
    let (mut quad, mut slots) = (0, slots.iter_mut());
    if frame.totals.chunk_count == 0 {
        return Ok(());
    }
    for op in ops {
        for (offset, slot) in (0..op.chunks.count).zip(&mut slots) {
            *slot = [op.chunks.first_point + offset * CHUNK as u32, quad];
        }
        quad += op.quad_count;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::frame::{Ink, Method, Mode, Quad, Sources};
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
        [x, y, x + side, y + side].map(|edge| edge as u16).into()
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
            for earlier in (0..later)
                .filter(|&i| !Bounds::from(frame.ops[i].bounds).intersect(op.bounds.into()).is_empty())
            {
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
