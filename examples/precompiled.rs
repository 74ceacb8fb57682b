//! Uses the library in `precompiled/`, whose kernel needs no GLSL compiler to build.

fn main() -> vkrt::Result<()> {
    let gpu = vkrt::Gpu::new()?;
    let below = 1_000_000;
    println!("{} primes below {below}", precompiled_kernels::count_primes(&gpu, below)?);
    Ok(())
}
