//! Meshes kept from frame to frame, for as long as they are drawn.

use foldhash::HashMap;

use super::points::{MAX_POINTS, Points};
use super::tessellate::Packed;

/// Unused meshes are left alone until there are this many points.
pub(super) const MIN_SWEEP: usize = 1 << 18;

/// Stands for a mesh that was ordered in this frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket(u32);

pub(super) enum Contents {
    Made(Packed),
    /// The number of its order in the workshop.
    Ordered(usize),
}

struct Entry {
    hash: u64,
    contents: Contents,
    /// It was found again since the last sweep.
    is_reused: bool,
}

#[derive(Default)]
pub(crate) struct Store {
    pub points: Points,
    entries: Vec<Entry>,
    by_hash: HashMap<u64, u32>,
    /// The entries that hold no mesh yet, and the first that is new in this frame.
    open_orders: usize,
    first_new: usize,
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
        if std::mem::take(&mut self.open_orders) > 0 {
            self.forget_orders();
        }
        let count = self.points.len();
        self.most_drawn = self.most_drawn.max(self.found + count - self.inherited);
        let is_crowded = count > MAX_POINTS / 2 && count > self.most_drawn;
        if is_crowded || count > MIN_SWEEP.max(self.kept + 2 * self.most_drawn) {
            self.sweep(|entry| entry.is_reused && !is_crowded);
        }
        (self.next, self.found, self.inherited) = (0, 0, self.points.len());
        self.first_new = self.entries.len();
    }

    /// Drops the entries of orders that came to nothing.
    fn forget_orders(&mut self) {
        self.entries[self.first_new..].iter().for_each(|entry| _ = self.by_hash.remove(&entry.hash));
        self.entries.extract_if(self.first_new.., |entry| entry.mesh().is_none()).for_each(drop);
        self.index_from(self.first_new);
    }

    fn index_from(&mut self, first: usize) {
        self.by_hash.extend(self.entries[first..].iter().map(|entry| entry.hash).zip(first as u32..));
    }

    fn sweep(&mut self, keep: impl FnMut(&Entry) -> bool) {
        self.entries.retain(keep);
        self.entries.sort_unstable_by_key(|entry| entry.mesh().map(|mesh| mesh.chunks.first_point));
        self.points.keep(self.entries.iter().filter_map(Entry::mesh).map(|mesh| mesh.chunks.points()));
        (self.kept, self.most_drawn) = (0, 0);
        for entry in &mut self.entries {
            entry.is_reused = false;
            if let Contents::Made(Packed { chunks, .. }) = &mut entry.contents {
                chunks.first_point = self.kept as u32;
                self.kept = chunks.points().end;
            }
        }
        self.by_hash.clear();
        self.index_from(0);
    }

    #[inline(always)]
    pub(super) fn find(&mut self, hash: u64) -> Option<&Packed> {
        let is_next = self.entries.get(self.next).is_some_and(|entry| entry.hash == hash);
        let at = if is_next { self.next } else { *self.by_hash.get(&hash)? as usize };
        let Entry { contents: Contents::Made(mesh), is_reused, .. } = &mut self.entries[at] else {
            return None;
        };
        (self.next, *is_reused) = (at + 1, true);
        self.found += mesh.chunks.points().len();
        Some(mesh)
    }

    /// Remembers a mesh that was just added to the points.
    pub(super) fn keep(&mut self, hash: u64, mesh: Packed) {
        self.by_hash.insert(hash, self.entries.len() as u32);
        self.entries.push(Entry { hash, contents: Contents::Made(mesh), is_reused: false });
    }

    /// The ticket for `hash`. If it is a new one, `order` is called with it, and gives the order's number.
    #[inline]
    pub(super) fn ticket(&mut self, hash: u64, order: impl FnOnce(Ticket) -> usize) -> Ticket {
        Ticket(*self.by_hash.entry(hash).or_insert_with(|| {
            let at = self.entries.len() as u32;
            self.entries.push(Entry {
                hash,
                contents: Contents::Ordered(order(Ticket(at))),
                is_reused: false,
            });
            self.open_orders += 1;
            at
        }))
    }

    #[inline]
    pub(super) fn deliver(&mut self, Ticket(at): Ticket, mesh: Packed) {
        self.entries[at as usize].contents = Contents::Made(mesh);
        self.open_orders -= 1;
    }

    #[inline]
    pub(super) fn contents(&self, Ticket(at): Ticket) -> &Contents {
        &self.entries[at as usize].contents
    }
}

impl Entry {
    fn mesh(&self) -> Option<&Packed> {
        if let Contents::Made(mesh) = &self.contents { Some(mesh) } else { None }
    }
}
