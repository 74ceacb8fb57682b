//! The words that name one pipeline: its program, its variant, and for a draw its state and targets.

/// Collects the values that choose among a program's pipelines.
#[derive(Debug)]
pub struct Variant<'a> {
    pub(crate) key: &'a mut Vec<u64>,
    /// The longest array whose length may be rounded up.
    pub(crate) roomy_len: u32,
}

impl Variant<'_> {
    /// Gives the bits of the next specialization constant.
    #[inline]
    pub fn spec(&mut self, bits: u64) {
        self.key.push(bits);
    }

    /// Gives the length of the next unsized descriptor array.
    #[inline]
    pub fn array(&mut self, _binding: usize, len: usize) {
        // Rounded up, so that a growing array needs few pipelines; but never into a limit. An empty one
        // stays empty and is refused, since it has nothing to fill a descriptor with.
        let rounded = len.next_power_of_two();
        self.key.push(if len > 0 && rounded <= self.roomy_len as usize { rounded } else { len } as u64);
    }
}

/// Lets `Hash` types append themselves to a key, eight bytes a word.
pub(crate) struct KeyWriter<'a> {
    key: &'a mut Vec<u64>,
    word: u64,
    bits: u32,
}

impl KeyWriter<'_> {
    #[inline]
    pub fn append(key: &mut Vec<u64>, write: impl FnOnce(&mut KeyWriter<'_>)) {
        let mut writer = KeyWriter { key, word: 0, bits: 0 };
        write(&mut writer);
        writer.key.push(writer.word);
    }
}

impl std::hash::Hasher for KeyWriter<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.bits == u64::BITS {
                self.key.push(self.word);
                (self.word, self.bits) = (0, 0);
            }
            self.word |= u64::from(byte) << self.bits;
            self.bits += 8;
        }
    }

    /// Only the variants of enums come here, and none has more than a byte's worth.
    #[inline]
    fn write_isize(&mut self, variant: isize) {
        self.write(&[u8::try_from(variant).expect("an enum in a key has few variants")]);
    }

    fn finish(&self) -> u64 {
        self.word
    }
}
