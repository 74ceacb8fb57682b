//! Ranges that are cut into equal slots for small buffers, which is several times quicker than a general allocator.

use super::blocks::{BlockRange, BlockSize, Blocks, Request, SMALLEST_SPARE_BYTES};
use crate::error::Result;
use ash::vk;
use foldhash::HashMap;
use std::collections::BTreeSet;

pub(super) const LARGEST_SLOT_BYTES: u64 = 16 << 10;
/// So that an empty one is kept for a while.
const SLAB_BYTES: u64 = SMALLEST_SPARE_BYTES;

/// A kind of memory, and the size of a slot: a power of two.
type Class = (Request, u64);

#[derive(Default)]
pub(super) struct Slabs {
    by_number: HashMap<u64, Slab>,
    /// The oldest of a class fills first, which lets the newer ones empty.
    with_room: BTreeSet<(Class, u64)>,
    last_number: u64,
}

struct Slab {
    range: BlockRange,
    class: Class,
    /// The offsets of slots that were given back, and of the first that was never taken.
    free: Vec<u64>,
    untouched: u64,
}

pub(super) struct Slot {
    slab: u64,
    pub offset_bytes: u64,
}

impl Slab {
    fn is_full(&self) -> bool {
        self.free.is_empty() && self.untouched == SLAB_BYTES
    }
}

impl Slabs {
    /// The size and the alignment that it `needs` are at most [`LARGEST_SLOT_BYTES`].
    pub fn take(
        &mut self,
        blocks: &mut Blocks,
        request: Request,
        needs: vk::MemoryRequirements,
    ) -> Result<(Slot, &BlockRange)> {
        let class = (request, needs.size.max(needs.alignment).next_power_of_two());
        let number = match self.with_room.range((class, 0)..=(class, u64::MAX)).next() {
            Some(&(_, number)) => number,
            None => {
                let range = blocks.take(
                    request,
                    needs.size(SLAB_BYTES).alignment(LARGEST_SLOT_BYTES),
                    BlockSize::Small,
                )?;
                self.last_number += 1;
                self.by_number
                    .insert(self.last_number, Slab { range, class, free: Vec::new(), untouched: 0 });
                self.with_room.insert((class, self.last_number));
                self.last_number
            }
        };
        let slab = self.by_number.get_mut(&number).expect("a slab with room exists");
        let offset_bytes = slab.free.pop().unwrap_or_else(|| {
            slab.untouched += class.1;
            slab.untouched - class.1
        });
        if slab.is_full() {
            self.with_room.remove(&(class, number));
        }
        Ok((Slot { slab: number, offset_bytes }, &slab.range))
    }

    pub fn give_back(&mut self, blocks: &mut Blocks, slot: Slot) {
        let slab = self.by_number.get_mut(&slot.slab).expect("a slab outlives its slots");
        if slab.is_full() {
            self.with_room.insert((slab.class, slot.slab));
        }
        slab.free.push(slot.offset_bytes);
        if slab.free.len() as u64 * slab.class.1 == slab.untouched
            && let Some(empty) = self.by_number.remove(&slot.slab)
        {
            self.with_room.remove(&(empty.class, slot.slab));
            blocks.give_back(empty.range);
        }
    }
}
