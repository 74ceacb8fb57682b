//! Finding, naming, reading and writing files.

use crate::{Error, Result, limits};
use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

pub(crate) fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { action, path: path.into(), source }
}

/// Where relative paths start.
pub(crate) fn bases(root: &Path) -> [PathBuf; 2] {
    [root.join("shaders"), root.into()]
}

pub(crate) fn find(root: &Path, path: &Path, fits: fn(&Path) -> bool) -> Result<PathBuf> {
    first(bases(root).iter().map(|base| &**base), path, fits)
}

/// `path` under the first of `folders` that has it.
pub(crate) fn first<'a>(
    folders: impl Iterator<Item = &'a Path>,
    path: &Path,
    fits: fn(&Path) -> bool,
) -> Result<PathBuf> {
    let mut tried = Vec::new();
    for candidate in folders.map(|folder| folder.join(path)) {
        if fits(&candidate) {
            return Ok(candidate);
        } else if !tried.contains(&candidate) {
            tried.push(candidate);
        }
    }
    Err(Error::NotFound { path: path.into(), tried })
}

/// A path's name from the root, the same on every system.
pub(crate) fn label(root: &Path, path: &Path) -> String {
    let mut parts = Vec::new();
    for component in path.strip_prefix(root).unwrap_or(path).components() {
        match component {
            Component::CurDir => {}
            Component::RootDir => parts.push("".into()),
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => _ = parts.pop(),
            other => parts.push(other.as_os_str().to_string_lossy()),
        }
    }
    parts.join("/")
}

pub(crate) fn is_spirv(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spv"))
}

pub(crate) fn read(path: &Path, what: &'static str, limit: usize) -> Result<Vec<u8>> {
    let len = path.metadata().map_err(io_error("read", path))?.len();
    limits::check(what, len.try_into().unwrap_or(usize::MAX), limit)?;
    fs::read(path).map_err(io_error("read", path))
}

/// Replaces a file in one step, since several compilers may be reading and writing it at once.
pub(crate) fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let (draft, path) = (folder.join(unique_name()), folder.join(name));
    let result = fs::create_dir_all(folder).and_then(|()| fs::write(&draft, bytes));
    result.and_then(|()| fs::rename(&draft, &path)).map_err(|error| {
        _ = fs::remove_file(&draft);
        io_error("write", &path)(error)
    })
}

pub(crate) fn unique_name() -> String {
    format!(".vkrt-{:016x}", RandomState::new().hash_one(std::process::id()))
}
