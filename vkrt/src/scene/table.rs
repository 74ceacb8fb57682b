//! Gives each distinct mesh or style a small index for as long as a node uses it.

use super::tree::NONE;
use std::hash::Hash;

pub(super) struct Table<T> {
    /// Values and their users. Index `NONE` stays empty.
    entries: Vec<Option<(T, u32)>>,
    indices: foldhash::HashMap<T, u32>,
    free: Vec<u32>,
    /// Counts the values that lost their last user.
    pub removals: u64,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn new() -> Self {
        Self { entries: vec![None], indices: Default::default(), free: Vec::new(), removals: 0 }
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
        let index = self.find(value).unwrap_or_else(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.entries.push(None);
                self.entries.len() as u32 - 1
            });
            self.indices.insert(value.clone(), index);
            index
        });
        self.entries[index as usize].get_or_insert_with(|| (value.clone(), 0)).1 += 1;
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

/// An `Arc` that equals only its own clones.
pub(super) struct Shared<T: ?Sized>(pub std::sync::Arc<T>);

impl<T: ?Sized> Shared<T> {
    pub fn address(&self) -> usize {
        std::sync::Arc::as_ptr(&self.0).addr()
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl<T: ?Sized> Eq for Shared<T> {}

impl<T: ?Sized> Hash for Shared<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl<T: ?Sized> std::fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#x}", self.address())
    }
}

impl<T: ?Sized> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
