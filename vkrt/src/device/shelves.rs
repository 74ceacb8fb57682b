//! Small buffers that were dropped, kept whole for the next of the same size. That saves four
//! calls to the driver.

use super::Memory;
use super::heaps::Piece;
use foldhash::HashMap;

const MOST_BUFFERS: usize = 4096;
const MOST_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Shelves {
    /// No shelf is empty.
    by_size: HashMap<(u64, Memory), Vec<Piece>>,
    /// The last shelf to be emptied, so that one buffer which comes and goes allocates nothing.
    empty: Vec<Piece>,
    count: usize,
    bytes: u64,
}

impl Shelves {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn is_full(&self) -> bool {
        self.count >= MOST_BUFFERS || self.bytes >= MOST_BYTES
    }

    pub fn put(&mut self, piece: Piece) {
        (self.count, self.bytes) = (self.count + 1, self.bytes + piece.size_bytes);
        let shelf = self.by_size.entry((piece.buffer_bytes, piece.memory));
        shelf.or_insert_with(|| std::mem::take(&mut self.empty)).push(piece);
    }

    pub fn take(&mut self, size_bytes: u64, memory: Memory) -> Option<Piece> {
        let shelf = self.by_size.get_mut(&(size_bytes, memory))?;
        let piece = shelf.pop()?;
        if shelf.is_empty() {
            self.empty = self.by_size.remove(&(size_bytes, memory))?;
        }
        (self.count, self.bytes) = (self.count - 1, self.bytes - piece.size_bytes);
        Some(piece)
    }

    pub fn into_pieces(self) -> impl Iterator<Item = Piece> {
        self.by_size.into_values().flatten()
    }
}
