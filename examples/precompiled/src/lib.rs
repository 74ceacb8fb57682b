//! A library that ships its kernel as SPIR-V, in `spirv/`. After an edit under `shaders/`,
//! `VKRT_PRECOMPILE=1 cargo check` in this folder writes the entry again.

use vkrt::{Buffer, Gpu, kernel};

#[kernel("primes.comp", optimize)]
struct CountPrimes<'a> {
    total: &'a Buffer<u32>,
    #[push]
    below: u32,
}

/// How many primes are less than `below`.
pub fn count_primes(gpu: &Gpu, below: u32) -> vkrt::Result<u32> {
    let total = Buffer::zeroed(gpu, 1)?;
    gpu.run(&CountPrimes { total: &total, below }, below)?;
    Ok(total.to_vec()?[0])
}
