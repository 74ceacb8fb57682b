//! Which nodes are drawn together, and where each one's instance lies in a buffer.
//!
//! The arrangement lasts from frame to frame, so a frame costs what changed. Nodes with the same mesh,
//! style and bank of textures form a batch, which owns a stretch of the buffer and keeps those in view at its front.
//! All blended nodes form one batch, whose front is sorted.

use super::pictures::{BANK, Selection};
use crate::scene::slots::{NONE, SlotSet, extend};
use std::ops::Range;

/// How a node is drawn, as indices into the scene's tables. Its order keeps changes of pipeline few.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    /// The style's index, above a bit for blending and one for mirroring.
    pipeline: u32,
    texture: u32,
    pub mesh: u32,
}

impl Key {
    /// The key of a node that has no mesh.
    pub const NOTHING: Self = Self { pipeline: 0, texture: 0, mesh: 0 };

    #[inline]
    pub fn new(style: u32, blended: bool, mirrored: bool, texture: u32, mesh: u32) -> Self {
        Self { pipeline: style << 2 | u32::from(blended) << 1 | u32::from(mirrored), texture, mesh }
    }

    pub fn style(self) -> u32 {
        self.pipeline >> 2
    }

    #[inline]
    pub fn blended(self) -> bool {
        self.pipeline & 2 != 0
    }

    pub fn mirrored(self) -> bool {
        self.pipeline & 1 != 0
    }

    /// What nodes must share to be one draw.
    fn of_draw(self) -> Self {
        Self { texture: self.texture / BANK * BANK, ..self }
    }

    fn place_in_bank(self) -> usize {
        (self.texture % BANK) as usize
    }
}

/// Nodes whose instances are consecutive and make one draw.
pub(super) struct Run<'a> {
    pub key: Key,
    pub textures: Selection,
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
    /// How many of those have each texture of its bank, and a bit for each that some have.
    shown_with: [u32; BANK as usize],
    textures: u16,
    start: u32,
    room: u32,
}

impl Batch {
    #[inline]
    fn run(&self, key: Key, Range { start, end }: Range<u32>, textures: u16) -> Run<'_> {
        Run {
            key,
            textures: Selection { bank: key.texture / BANK, members: textures },
            slots: &self.members[start as usize..end as usize],
            instances: self.start + start..self.start + end,
        }
    }
}

/// The index of the batch of all blended nodes.
const BLENDED: u32 = 0;

/// The batches, and each node's place in them.
pub(super) struct Batches {
    places: Vec<Place>,
    batches: Vec<Batch>,
    opaque: foldhash::HashMap<Key, u32>,
    spare: Vec<u32>,
    /// The opaque batches, by key.
    order: Vec<u32>,
    /// All batches, by where their stretches start.
    by_start: Vec<u32>,
    /// The draws of the blended batch: ranges of its members, with a bit for each of their textures.
    blended_runs: Vec<(Range<u32>, u16)>,
    /// Instances that the batches' stretches span.
    len: u32,
    /// Nodes that were given another instance in this update.
    pub moved: SlotSet,
    /// Whether a batch was made, emptied or outgrew its stretch in this update.
    reshaped: bool,
}

impl Default for Batches {
    fn default() -> Self {
        Self {
            places: Vec::new(),
            batches: vec![Batch::default()],
            opaque: Default::default(),
            spare: Vec::new(),
            order: Vec::new(),
            by_start: Vec::new(),
            blended_runs: Vec::new(),
            len: 0,
            moved: SlotSet::default(),
            reshaped: false,
        }
    }
}

impl Batches {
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
        (place.key.mesh != NONE && place.index < batch.shown).then_some((batch.start + place.index) as usize)
    }

    /// Whether [`Self::place`] would change nothing.
    #[inline]
    pub fn has(&self, slot: u32, key: Key, shown: bool) -> bool {
        self.key(slot) == key && self.instance(slot).is_some() == shown
    }

    /// The drawn nodes among these instances, as runs with the instance of the first of each.
    pub fn drawn_in(&self, instances: Range<u32>) -> impl Iterator<Item = (u32, &[u32])> {
        let batch = |&index: &u32| &self.batches[index as usize];
        let first = self.by_start.partition_point(|at| batch(at).start + batch(at).room <= instances.start);
        let overlapping = self.by_start[first..].iter().map(batch);
        overlapping.take_while(move |batch| batch.start < instances.end).map(move |batch| {
            let [from, to] = [instances.start, instances.end].map(|at| at.saturating_sub(batch.start));
            (batch.start + from, &batch.members[from.min(batch.shown) as usize..to.min(batch.shown) as usize])
        })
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
            let place = self.places[slot as usize];
            let (batch, texture) = (&mut self.batches[place.batch as usize], place.key.place_in_bank());
            for count in [&mut batch.shown, &mut batch.shown_with[texture]] {
                *count = if shown { *count + 1 } else { *count - 1 };
            }
            batch.textures &= !(1 << texture);
            batch.textures |= u16::from(batch.shown_with[texture] > 0) << texture;
            let edge = batch.shown - u32::from(shown);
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
            self.batches[batch as usize].key = key.of_draw();
            self.order.push(batch);
            batch
        };
        let batch =
            if key.blended() { BLENDED } else { *self.opaque.entry(key.of_draw()).or_insert_with(open) };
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
        self.by_start.clone_from(&self.order);
        self.by_start.extend(Some(BLENDED).filter(|&index| self.batches[index as usize].room > 0));
        self.by_start.sort_unstable_by_key(|&index| self.batches[index as usize].start);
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
            let key = self.key(slot);
            let texture = 1 << key.place_in_bank();
            match self.blended_runs.last_mut() {
                Some((run, textures)) if key.of_draw() == last => {
                    (run.end, *textures) = (index + 1, *textures | texture)
                }
                _ => self.blended_runs.push((index..index + 1, texture)),
            }
            last = key.of_draw();
        }
    }

    /// The draws, in order.
    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let opaque = self.order.iter().map(|&index| &self.batches[index as usize]);
        let opaque = opaque.filter(|batch| batch.shown > 0);
        let blended = self.blended_runs.iter().map(|(members, textures)| {
            let batch = &self.batches[BLENDED as usize];
            batch.run(self.key(batch.members[members.start as usize]), members.clone(), *textures)
        });
        opaque.map(|batch| batch.run(batch.key, 0..batch.shown, batch.textures)).chain(blended)
    }
}
