//! The shape of a scene: parents, children and siblings as links between slots. Nothing recurses.

use super::slots::{NONE, SlotSet, extend};
use std::iter::successors;

#[derive(Clone, Copy, Default)]
struct Links {
    parent: u32,
    first_child: u32,
    next: u32,
    /// The first child's is the last child, so that appending takes one step.
    previous: u32,
}

#[derive(Default)]
pub(super) struct Tree {
    links: Vec<Links>,
    /// The slots with children. Posing a node asks this, and its links would be one more cache miss.
    parents: SlotSet,
    /// Counts changes of shape.
    pub revision: u64,
}

fn some(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

impl Tree {
    pub fn grow(&mut self, slots: usize) {
        extend(&mut self.links, slots, Links::default());
        self.parents.grow(slots);
    }

    /// Unlinks a slot of a subtree that is being removed whole.
    pub fn reset(&mut self, slot: u32) {
        *self.at(slot) = Links::default();
        self.parents.remove(slot);
    }

    fn at(&mut self, slot: u32) -> &mut Links {
        &mut self.links[slot as usize]
    }

    #[inline]
    pub fn parent(&self, slot: u32) -> u32 {
        self.links[slot as usize].parent
    }

    #[inline]
    pub fn has_children(&self, slot: u32) -> bool {
        self.parents.contains(slot)
    }

    /// Makes a slot that has no parent the last child of `parent`.
    pub fn attach(&mut self, slot: u32, parent: u32) {
        let previous = match some(self.at(parent).first_child) {
            Some(first) => {
                let last = std::mem::replace(&mut self.at(first).previous, slot);
                self.at(last).next = slot;
                last
            }
            None => {
                self.at(parent).first_child = slot;
                self.parents.insert(parent);
                slot
            }
        };
        *self.at(slot) = Links { parent, next: NONE, previous, ..*self.at(slot) };
        self.revision += 1;
    }

    pub fn detach(&mut self, slot: u32) {
        let Links { parent, next, previous, .. } = *self.at(slot);
        let first = self.at(parent).first_child;
        if first == slot {
            self.at(parent).first_child = next;
            if next == NONE {
                self.parents.remove(parent);
            }
        } else {
            self.at(previous).next = next;
        }
        self.at(some(next).unwrap_or(first)).previous = previous;
        self.at(slot).parent = NONE;
        self.revision += 1;
    }

    /// The node after `slot` when the subtree of `top` is walked parents first. Without `descend`,
    /// the descendants of `slot` are skipped.
    #[inline]
    pub fn step(&self, mut slot: u32, top: u32, descend: bool) -> Option<u32> {
        if descend && self.has_children(slot) {
            return Some(self.links[slot as usize].first_child);
        }
        while slot != top {
            match self.links[slot as usize] {
                Links { next: NONE, parent, .. } => slot = parent,
                Links { next, .. } => return Some(next),
            }
        }
        None
    }

    /// `top` and its descendants, parents first.
    pub fn subtree(&self, top: u32) -> impl Iterator<Item = u32> {
        successors(Some(top), move |&slot| self.step(slot, top, true))
    }

    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(some(self.links[slot as usize].first_child), |&child| {
            some(self.links[child as usize].next)
        })
    }

    /// `slot` and its ancestors.
    #[inline]
    pub fn ancestry(&self, slot: u32) -> impl Iterator<Item = u32> {
        successors(Some(slot), |&up| some(self.parent(up)))
    }

    /// Whether `slot` is `top` or lies under it.
    pub fn is_within(&self, slot: u32, top: u32) -> bool {
        // An ancestor k steps up has more than k nodes in its subtree, so the shorter walk decides.
        self.ancestry(slot).zip(self.subtree(top)).any(|(up, _)| up == top)
    }
}
