//! Reads that stand from one command to the next, so that binding the same large array again is free.
//!
//! The first command that binds an array stages each of its reads as usual. Those after it only *renew*
//! the array. When something writes a member, every standing read *falls*: it is put into its resource's
//! history as of the last renewal, and the next bind stages the array afresh.

use super::{Hazards, Staged};

#[derive(Default)]
pub(super) struct Standing {
    arrays: Vec<Array>,
    reads: Vec<Staged>,
    /// Counts the dispatches and draws that were bound.
    binding: u64,
    /// The last command that read any of the arrays.
    pub last: u64,
    /// Whether the staged command has added an array, or renewed one.
    added: bool,
    pub renewed: bool,
}

struct Array {
    label: u32,
    id: u64,
    /// The binding that added it, and the last that used it.
    first: u64,
    latest: u64,
    /// What the binder learnt of its members.
    notes: [bool; 2],
}

impl Standing {
    #[inline]
    pub fn commit(&mut self, command: u64) {
        if std::mem::take(&mut self.added) || self.renewed {
            self.last = command;
        }
    }

    fn renews(&self, label: u32) -> bool {
        let renewed = |array: &Array| {
            array.label == label && array.first < self.binding && array.latest == self.binding
        };
        self.renewed && self.arrays.iter().any(renewed)
    }
}

impl Hazards {
    /// Starts the command of a dispatch or a draw.
    #[inline]
    pub fn start_binding(&mut self) {
        self.start_command();
        self.standing.binding += 1;
    }

    #[inline]
    pub(super) fn start_standing(&mut self) {
        self.standing.renewed = false;
        // The command that added them failed, so they were never ordered.
        if self.standing.added {
            self.fall();
        }
    }

    /// Renews array `id` if the binding before this one had it under `label`, and returns its notes.
    pub fn renew(&mut self, label: u32, id: u64) -> Option<[bool; 2]> {
        let Standing { arrays, binding, renewed, .. } = &mut self.standing;
        let array = arrays.iter_mut().find(|a| (a.label, a.id, a.latest + 1) == (label, id, *binding))?;
        (array.latest, *renewed) = (*binding, true);
        Some(array.notes)
    }

    /// Whether the staged command has renewed the array under `label`, whose descriptors are then bound already.
    #[inline]
    pub fn renews(&self, label: u32) -> bool {
        self.standing.renews(label)
    }

    /// Lets the reads that were just staged under `label` stand, as array `id`.
    pub fn stand(&mut self, label: u32, id: u64, notes: [bool; 2]) {
        if self.standing.arrays.iter().any(|array| array.label == label) {
            self.fall();
        }
        for access in self.staged.iter().filter(|access| access.label == label) {
            self.entries[access.entry as usize].standing = true;
            self.standing.reads.push(*access);
        }
        let binding = self.standing.binding;
        self.standing.arrays.push(Array { label, id, first: binding, latest: binding, notes });
        self.standing.added = true;
    }

    /// Ends all standing reads, if there are any.
    #[inline]
    pub fn forget_arrays(&mut self) {
        self.standing.renewed = false;
        if !self.standing.arrays.is_empty() {
            self.fall();
        }
    }

    #[cold]
    pub(super) fn fall(&mut self) {
        let (mut reads, last) = (std::mem::take(&mut self.standing.reads), self.standing.last);
        for access in reads.drain(..) {
            let entry = &mut self.entries[access.entry as usize];
            entry.standing = false;
            let history = &mut entry.reads;
            if last >= history.latest {
                history.in_pass =
                    if last == history.latest { history.in_pass.hull(access.region) } else { access.region };
            }
            (history.latest, history.hull) = (history.latest.max(last), history.hull.hull(access.region));
            if self.standing.renews(access.label) {
                self.stage(access.entry, access.region, false, access.label);
            }
        }
        self.standing.reads = reads;
        self.standing.arrays.clear();
        (self.standing.added, self.standing.renewed) = (false, false);
    }
}
