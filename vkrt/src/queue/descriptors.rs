//! The descriptors that the next dispatch or draw wants, and which of their sets it must bind.

use super::SharedGroup;
use crate::program::{PipelineLayout, Run, Slot};
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Descriptors {
    words: Vec<u64>,
    /// By slot: the group whose descriptors stand in for the slot's words.
    groups: Vec<Option<SharedGroup>>,
    /// A bit for each set that differs from what the command buffer has.
    pub(super) stale_sets: u32,
}

impl Descriptors {
    /// Starts afresh, with no set of `layout` bound.
    #[inline]
    pub fn reset(&mut self, layout: &PipelineLayout) {
        if self.words.len() < layout.words {
            self.words.resize(layout.words, 0);
        }
        self.groups.clear();
        self.stale_sets = layout.used_sets;
    }

    pub(super) fn release(&mut self) {
        self.groups.clear();
    }

    #[inline(always)]
    pub fn set<const N: usize>(&mut self, slot: &Slot, element: usize, words: [u64; N]) {
        let start = slot.first_word + element * N;
        let staged = &mut self.words[start..start + N];
        let mut changes = 0;
        // Word by word: a wider copy would stall on the stores that have just made `words`.
        for index in 0..N {
            changes |= std::mem::replace(&mut staged[index], words[index]) ^ words[index];
        }
        self.stale_sets |= u32::from(changes != 0) << slot.desc.set;
    }

    /// Repeats the first descriptor of `slot` from element `given` on, since none may be left unset.
    pub fn pad(&mut self, slot: &Slot, given: usize) {
        let (first, spare) = self.words[slot.words()].split_at_mut(given * slot.words_each);
        for staged in spare.chunks_exact_mut(slot.words_each) {
            self.stale_sets |= u32::from(*staged != first[..slot.words_each]) << slot.desc.set;
            staged.copy_from_slice(&first[..slot.words_each]);
        }
    }

    /// Takes the descriptors of `slot`, which is number `index`, from `group` or else from its words.
    #[inline]
    pub fn set_group(
        &mut self,
        layout: &PipelineLayout,
        index: usize,
        slot: &Slot,
        group: Option<&SharedGroup>,
    ) {
        if self.group(index).map(Arc::as_ptr) != group.map(Arc::as_ptr) {
            self.groups.resize(self.groups.len().max(index + 1), None);
            self.groups[index] = group.cloned();
            self.stale_sets |= 1 << slot.desc.set;
            // A pushed set is short, and is recorded from its words alone.
            if let Some(group) = group.filter(|_| layout.sets[slot.desc.set as usize].pushed) {
                self.words[slot.words()].copy_from_slice(&group.descriptors);
            }
        }
    }

    #[inline]
    fn group(&self, index: usize) -> Option<&SharedGroup> {
        self.groups.get(index)?.as_ref()
    }

    /// 0 if `run` has no group.
    #[inline]
    pub(super) fn group_number(&self, run: &Run) -> u64 {
        self.group(run.slot).map_or(0, |group| group.number)
    }

    #[inline]
    pub(super) fn of(&self, run: &Run) -> &[u64] {
        self.group(run.slot).map_or_else(|| &self.words[run.words.clone()], |group| &group.descriptors)
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }
}
