//! Meshes kept from frame to frame, for as long as they are drawn.

use foldhash::HashMap;

use super::points::{MAX_POINTS, Points};
use super::tessellate::Packed;

/// Unused meshes are left alone until there are this many points.
pub(super) const MIN_SWEEP: usize = 1 << 18;

struct Entry {
    hash: u64,
    mesh: Packed,
    /// It was found again since the last sweep.
    is_reused: bool,
}

#[derive(Default)]
pub(crate) struct Store {
    pub points: Points,
    entries: Vec<Entry>,
    by_hash: HashMap<u64, u32>,
    /// Frames repeat, so the entry after the last one found is tried before the table.
    next: usize,
    /// Points found in this frame, and those that were there before it.
    found: usize,
    inherited: usize,
    /// Points drawn in the largest frame since the last sweep, and those that the sweep kept.
    most_drawn: usize,
    kept: usize,
}

impl Store {
    /// Drops the meshes that are no longer drawn, once they outweigh the rest.
    pub(super) fn start_frame(&mut self) {
        let count = self.points.len();
        self.most_drawn = self.most_drawn.max(self.found + count - self.inherited);
        let is_crowded = count > MAX_POINTS / 2 && count > self.most_drawn;
        if is_crowded || count > MIN_SWEEP.max(self.kept + 2 * self.most_drawn) {
            self.sweep(|entry| entry.is_reused && !is_crowded);
        }
        (self.next, self.found, self.inherited) = (0, 0, self.points.len());
    }

    fn sweep(&mut self, keep: impl FnMut(&Entry) -> bool) {
        self.entries.retain(keep);
        self.entries.sort_unstable_by_key(|entry| entry.mesh.chunks.first_point);
        self.points.keep(self.entries.iter().map(|entry| entry.mesh.chunks.points()));
        let mut end = 0;
        for Entry { mesh: Packed { chunks, .. }, is_reused, .. } in &mut self.entries {
            (chunks.first_point, *is_reused) = (end as u32, false);
            end += chunks.points().len();
        }
        self.by_hash.clear();
        self.by_hash.extend(self.entries.iter().map(|entry| entry.hash).zip(0..));
        (self.kept, self.most_drawn) = (end, 0);
    }

    #[inline(always)]
    pub(super) fn find(&mut self, hash: u64) -> Option<&Packed> {
        let is_next = self.entries.get(self.next).is_some_and(|entry| entry.hash == hash);
        let at = if is_next { self.next } else { *self.by_hash.get(&hash)? as usize };
        self.next = at + 1;
        let entry = &mut self.entries[at];
        entry.is_reused = true;
        self.found += entry.mesh.chunks.points().len();
        Some(&entry.mesh)
    }

    /// Remembers a mesh that was just added to the points, and gives its number in this frame.
    #[inline]
    pub(super) fn keep(&mut self, hash: u64, mesh: Packed) -> u32 {
        let number = self.entries.len() as u32;
        self.by_hash.insert(hash, number);
        self.entries.push(Entry { hash, mesh, is_reused: false });
        number
    }

    #[inline]
    pub(super) fn get(&self, number: u32) -> &Packed {
        &self.entries[number as usize].mesh
    }
}
