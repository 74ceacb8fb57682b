//! Any bytes, as what follows the checksum of an entry in `spirv/`. It needs `glslc` to start.
#![no_main]

use std::{fs, path::PathBuf, sync::LazyLock};
use vkshader::{Options, Precompiled, Source};
use xxhash_rust::xxh64::xxh64;

const SOURCE: Source<'_> = Source::Glsl { name: "a.comp", text: "#version 450\nvoid main() {}" };
const BEFORE_CHECKSUM: usize = 12;

/// The cache stands in for the compiler each time that the entry is refused.
fn options(precompiled: Precompiled) -> Options {
    let root = std::env::temp_dir().join(format!("vkrt-fuzz-{}", std::process::id()));
    Options { cache_dir: Some(root.join("cache")), root, precompiled, ..Options::default() }
}

static GOOD: LazyLock<(PathBuf, Vec<u8>)> = LazyLock::new(|| {
    let path = vkshader::load(SOURCE, &options(Precompiled::Write)).unwrap().files.remove(0);
    let bytes = fs::read(&path).unwrap();
    (path, bytes)
});

libfuzzer_sys::fuzz_target!(|changes: &[u8]| {
    let (path, good) = &*GOOD;
    // Laid over a good entry, so that the fuzzer need not guess the hash of the source.
    let mut body = good[BEFORE_CHECKSUM + 8..].to_vec();
    body.resize(body.len().max(changes.len()), 0);
    body.iter_mut().zip(changes).for_each(|(byte, change)| *byte ^= change);
    fs::write(path, [&good[..BEFORE_CHECKSUM], &xxh64(&body, 0).to_le_bytes(), &body].concat()).unwrap();
    _ = vkshader::load(SOURCE, &options(Precompiled::Read));
});
