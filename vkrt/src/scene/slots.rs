//! A node is a slot in flat arrays. These are the sets of slots, and the way those arrays grow.

/// The slot that no node has. It stands for the root's parent, ends every list, and is in no table.
pub(super) const NONE: u32 = 0;

pub(super) const ROOT: u32 = 1;

/// How many slots share a word.
pub(super) const BLOCK: usize = 64;

/// Grows by a quarter, since doubling would nearly double the memory that a node can cost.
pub(super) fn extend<T: Clone>(array: &mut Vec<T>, len: usize, value: T) {
    if len > array.capacity() {
        array.reserve_exact(len + len / 4 + 16 - array.len());
    }
    array.resize(len, value);
}

/// It yields its slots in memory order.
#[derive(Default)]
pub(super) struct SlotSet {
    words: Vec<u64>,
}

fn locate(slot: u32) -> (usize, u64) {
    (slot as usize / 64, 1 << (slot % 64))
}

impl SlotSet {
    /// Makes room for `slots`. Only slots that have room can be inserted.
    pub fn grow(&mut self, slots: usize) {
        self.words.resize(self.words.len().max(slots.div_ceil(64)), 0);
    }

    #[inline]
    pub fn insert(&mut self, slot: u32) {
        let (word, bit) = locate(slot);
        self.words[word] |= bit;
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        let (word, bit) = locate(slot);
        self.words[word] &= !bit;
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        let (word, bit) = locate(slot);
        self.words[word] & bit != 0
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// Becomes the set `0..slots`.
    pub fn fill(&mut self, slots: usize) {
        self.words.clear();
        self.words.resize(slots / 64, !0);
        self.words.extend((!slots.is_multiple_of(64)).then(|| (1 << (slots % 64)) - 1));
    }

    /// Inserts the slots of a block that are below `slots`, of which there must be some.
    pub fn insert_block(&mut self, block: usize, slots: usize) {
        self.words[block] |= !0 >> ((block + 1) * BLOCK).saturating_sub(slots);
    }

    #[inline]
    pub fn touches_block(&self, block: usize) -> bool {
        self.words[block] != 0
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.grow(other.words.len() * 64);
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    /// Splits it into runs of so many slots, a multiple of [`BLOCK`].
    pub fn parts(&mut self, slots: usize) -> impl Iterator<Item = Part<'_>> {
        let starts = (0..).step_by(slots);
        self.words.chunks_mut(slots / BLOCK).zip(starts).map(|(words, start)| Part { words, start })
    }

    /// The least member that is not below `from`. Unlike an iterator, it lets the set change.
    #[inline]
    pub fn next(&self, from: u32) -> Option<u32> {
        let (mut at, bit) = locate(from);
        let mut word = self.words.get(at)? & !(bit - 1);
        while word == 0 {
            at += 1;
            word = *self.words.get(at)?;
        }
        Some(at as u32 * 64 + word.trailing_zeros())
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u32)) {
        for (at, &word) in self.words.iter().enumerate() {
            bits(word).for_each(|bit| visit(at as u32 * 64 + bit));
        }
    }
}

#[inline]
fn bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}

/// A stretch of a set, for one thread to change.
pub(super) struct Part<'a> {
    words: &'a mut [u64],
    start: u32,
}

impl Part<'_> {
    #[inline]
    pub fn retain(self, keep: impl Fn(u32) -> bool) {
        for (word, start) in self.words.iter_mut().zip((self.start..).step_by(64)) {
            *word = bits(*word).fold(0, |kept, bit| kept | u64::from(keep(start + bit)) << bit);
        }
    }
}
