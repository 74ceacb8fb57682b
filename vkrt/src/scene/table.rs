//! Gives each distinct mesh, style or texture a small index for as long as a node uses it.

use super::slots::NONE;
use std::hash::Hash;

pub(super) struct Table<T> {
    /// Values and their users. Index `NONE` stays empty.
    entries: Vec<Option<(T, u32)>>,
    indices: foldhash::HashMap<T, u32>,
    free: Vec<u32>,
    /// The index that was last given out. Nodes tend to be added in runs that share a value.
    last: u32,
    /// Counts the values that lost their last user.
    pub removals: u64,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn new() -> Self {
        Self { entries: vec![None], indices: Default::default(), free: Vec::new(), last: NONE, removals: 0 }
    }

    /// One more than the highest index so far.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.entries[index as usize].as_ref().map(|(value, _)| value)
    }

    pub fn find(&self, value: &T) -> Option<u32> {
        self.indices.get(value).copied()
    }

    /// Makes a node's `index` stand for `value` in place of what it stood for.
    pub fn assign(&mut self, index: &mut u32, value: Option<&T>) {
        if self.get(*index) != value {
            let new = value.map_or(NONE, |value| self.acquire(value));
            self.release(std::mem::replace(index, new));
        }
    }

    fn acquire(&mut self, value: &T) -> u32 {
        let known = if self.get(self.last) == Some(value) { Some(self.last) } else { self.find(value) };
        let index = known.unwrap_or_else(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.entries.push(None);
                self.entries.len() as u32 - 1
            });
            self.indices.insert(value.clone(), index);
            index
        });
        self.entries[index as usize].get_or_insert_with(|| (value.clone(), 0)).1 += 1;
        self.last = index;
        index
    }

    pub fn release(&mut self, index: u32) {
        let unused = self.entries[index as usize].take_if(|(_, users)| {
            *users -= 1;
            *users == 0
        });
        if let Some((value, _)) = unused {
            self.indices.remove(&value);
            self.free.push(index);
            self.removals += 1;
        }
    }
}
