//! Reproducible inputs.

pub(crate) const MIB: usize = 1 << 20;

pub(crate) fn hash(index: usize) -> u32 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

/// Small whole numbers, so that sums of many stay exact and results can be compared with `==`.
pub(crate) fn floats(seed: usize, len: usize) -> Vec<f32> {
    (0..len).map(|i| (hash(seed * len + i) % 8 + 1) as f32).collect()
}

/// `len` is a multiple of four.
pub(crate) fn bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    for (i, word) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        *word = hash(i).to_le_bytes();
    }
    bytes
}
