//! Which nodes are drawn together, and where each one's instance lies in a buffer.
//!
//! The arrangement lasts from frame to frame, so a frame costs what changed. Nodes with the same mesh
//! and style form a batch, which owns a stretch of the buffer and keeps those in view at its front.
//! All blended nodes form one batch, whose front is sorted.

use super::bits::SlotSet;
use super::nodes::extend;
use std::ops::Range;

/// What nodes must share to be one draw. Its order keeps changes of pipeline few.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(u64);

impl Key {
    /// The key of a node that has no mesh.
    pub const NOTHING: Self = Self(0);

    #[inline]
    pub fn new(style: u32, blended: bool, mesh: u32) -> Self {
        Self(u64::from(style) << 34 | u64::from(blended) << 33 | u64::from(mesh))
    }

    #[inline]
    pub fn with_mirrored(self, mirrored: bool) -> Self {
        Self(self.0 | u64::from(mirrored) << 32)
    }

    pub fn style(self) -> u32 {
        (self.0 >> 34) as u32
    }

    #[inline]
    pub fn blended(self) -> bool {
        self.0 >> 33 & 1 != 0
    }

    pub fn mirrored(self) -> bool {
        self.0 >> 32 & 1 != 0
    }

    pub fn mesh(self) -> u32 {
        self.0 as u32
    }
}

/// Nodes whose instances are consecutive and make one draw.
pub(super) struct Run<'a> {
    pub key: Key,
    pub slots: &'a [u32],
    pub instances: Range<u32>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    key: Key,
    batch: u32,
    index: u32,
}

#[derive(Default)]
struct Batch {
    key: Key,
    members: Vec<u32>,
    /// How many members are drawn. They come first.
    shown: u32,
    start: u32,
    room: u32,
}

const BLENDED: u32 = 0;

/// The batches, and each node's place in them.
#[derive(Default)]
pub(super) struct Batches {
    places: Vec<Place>,
    batches: Vec<Batch>,
    opaque: foldhash::HashMap<Key, u32>,
    spare: Vec<u32>,
    /// The opaque batches, by key.
    order: Vec<u32>,
    /// The draws of the blended batch, as ranges of its members.
    blended_runs: Vec<Range<u32>>,
    /// Instances that the batches' stretches span.
    len: u32,
    /// Nodes that were given another instance in this update.
    pub moved: SlotSet,
    /// Whether a batch was made, emptied or outgrew its stretch in this update.
    reshaped: bool,
}

impl Batches {
    pub fn new() -> Self {
        Self { batches: vec![Batch::default()], ..Self::default() }
    }

    /// How many instances a buffer must hold.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Starts an update of a scene with so many slots. [`Self::settle`] ends it.
    pub fn begin(&mut self, slots: usize) {
        extend(&mut self.places, slots, Place::default());
        self.moved.grow(slots);
        self.moved.clear();
    }

    #[inline]
    pub fn key(&self, slot: u32) -> Key {
        self.places[slot as usize].key
    }

    /// Where a node's instance lies, if it is drawn.
    #[inline]
    pub fn instance(&self, slot: u32) -> Option<usize> {
        let place = &self.places[slot as usize];
        let batch = &self.batches[place.batch as usize];
        (place.key != Key::NOTHING && place.index < batch.shown)
            .then_some((batch.start + place.index) as usize)
    }

    fn put(&mut self, batch: u32, index: u32, slot: u32) {
        self.batches[batch as usize].members[index as usize] = slot;
        self.places[slot as usize].index = index;
        self.moved.insert(slot);
    }

    /// Makes a node change places with another member of its batch.
    fn swap(&mut self, slot: u32, to: u32) {
        let Place { batch, index, .. } = self.places[slot as usize];
        self.put(batch, index, self.batches[batch as usize].members[to as usize]);
        self.put(batch, to, slot);
    }

    fn show(&mut self, slot: u32, shown: bool) {
        if self.instance(slot).is_some() != shown {
            let count = &mut self.batches[self.places[slot as usize].batch as usize].shown;
            *count = if shown { *count + 1 } else { *count - 1 };
            let edge = *count - u32::from(shown);
            self.swap(slot, edge);
        }
    }

    fn leave(&mut self, slot: u32) {
        self.show(slot, false);
        let batch = self.places[slot as usize].batch as usize;
        self.swap(slot, self.batches[batch].members.len() as u32 - 1);
        self.batches[batch].members.pop();
        self.reshaped |= self.batches[batch].members.is_empty();
        self.places[slot as usize] = Place::default();
    }

    fn join(&mut self, slot: u32, key: Key) {
        let open = || {
            let batch = self.spare.pop().unwrap_or_else(|| {
                self.batches.push(Batch::default());
                self.batches.len() as u32 - 1
            });
            self.batches[batch as usize].key = key;
            self.order.push(batch);
            batch
        };
        let batch = if key.blended() { BLENDED } else { *self.opaque.entry(key).or_insert_with(open) };
        let Batch { members, room, .. } = &mut self.batches[batch as usize];
        self.places[slot as usize] = Place { key, batch, index: members.len() as u32 };
        self.reshaped |= members.len() as u32 >= *room;
        members.push(slot);
    }

    /// Puts a node in the batch for `key`, among those drawn or not. Other nodes that are drawn can
    /// only move towards the front, so they stay within their stretches until [`Self::settle`].
    #[inline(never)]
    pub fn place(&mut self, slot: u32, key: Key, shown: bool) {
        let old = self.places[slot as usize].key;
        if old != key && old != Key::NOTHING {
            self.leave(slot);
        }
        if old != key && key != Key::NOTHING {
            self.join(slot, key);
        }
        self.show(slot, shown);
    }

    /// Drops empty batches, and moves those that outgrew their stretches to the end. Once half of the
    /// buffer is waste, it moves them all.
    pub fn settle(&mut self) {
        if !std::mem::take(&mut self.reshaped) {
            return;
        }
        self.order.retain(|&index| {
            let batch = &mut self.batches[index as usize];
            let used = !batch.members.is_empty();
            if !used {
                self.opaque.remove(&std::mem::take(batch).key);
                self.spare.push(index);
            }
            used
        });
        self.order.sort_unstable_by_key(|&index| self.batches[index as usize].key);
        let members: usize = self.batches.iter().map(|batch| batch.members.len()).sum();
        let compact = self.len as usize > 2 * members + 1024;
        if compact {
            self.len = 0;
        }
        for &index in self.order.iter().chain(&[BLENDED]) {
            let batch = &mut self.batches[index as usize];
            let members = batch.members.len() as u32;
            if compact || members > batch.room {
                (batch.start, batch.room) = (self.len, members + members / 4);
                self.len += batch.room;
                batch.members.iter().for_each(|&slot| self.moved.insert(slot));
            }
        }
    }

    /// The blended nodes that are drawn.
    pub fn blended(&self) -> &[u32] {
        let batch = &self.batches[BLENDED as usize];
        &batch.members[..batch.shown as usize]
    }

    /// Arranges the blended nodes that are drawn in this order.
    pub fn order_blended(&mut self, slots: impl Iterator<Item = u32>) {
        self.blended_runs.clear();
        let mut last = Key::NOTHING;
        for (index, slot) in (0..).zip(slots) {
            if self.places[slot as usize].index != index {
                self.put(BLENDED, index, slot);
            }
            let key = self.places[slot as usize].key;
            match self.blended_runs.last_mut() {
                Some(run) if key == last => run.end += 1,
                _ => self.blended_runs.push(index..index + 1),
            }
            last = key;
        }
    }

    /// The draws, in order.
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let opaque = self.order.iter().map(|&index| (index, 0..self.batches[index as usize].shown));
        let blended = self.blended_runs.iter().map(|members| (BLENDED, members.clone()));
        opaque.chain(blended).filter(|(_, members)| !members.is_empty()).map(
            |(index, Range { start, end })| {
                let batch = &self.batches[index as usize];
                let slots = &batch.members[start as usize..end as usize];
                let key = if index == BLENDED { self.key(slots[0]) } else { batch.key };
                Run { key, slots, instances: batch.start + start..batch.start + end }
            },
        )
    }
}
