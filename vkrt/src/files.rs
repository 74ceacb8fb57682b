//! Writing a file in one step.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::{fs, io};

/// Readers see the old contents or the new, and a failure leaves the old.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft =
        path.with_file_name(format!(".vkrt-{:016x}", RandomState::new().hash_one(std::process::id())));
    fs::write(&draft, bytes)
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}
