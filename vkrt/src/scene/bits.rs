//! A set of node slots, which yields them in memory order.

/// How many slots share a word.
pub(super) const BLOCK: usize = 64;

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

    pub fn remove_all(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= !other);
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
        for (at, mut word) in self.words.iter().copied().enumerate() {
            while word != 0 {
                visit(at as u32 * 64 + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }
}
