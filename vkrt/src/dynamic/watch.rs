//! Hearing of edits to the files of built-in shaders.

use super::ShaderError;
use crate::error::Result;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Rises whenever a file may have changed. While it is zero, nobody has asked for reloading.
static EPOCH: AtomicU64 = AtomicU64::new(0);
static WATCHER: Mutex<Option<RecommendedWatcher>> = Mutex::new(None);
static FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static ROOTS: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
static LAST_EVENT: Mutex<Option<Instant>> = Mutex::new(None);

/// Saving takes an editor several steps, and a file is read only once they have paused this long.
const QUIET: Duration = Duration::from_millis(15);

/// Turns hot reload on for the rest of the process: once a file behind a `#[kernel]` or `#[raster]`
/// struct is saved, the struct's next use takes the new shader.
///
/// A shader that does not compile, or no longer fits its struct or the device, is reported to [`log`]
/// under the target `vkrt::reload`, and the last good one stays.
///
/// # Errors
/// If the system refuses to report changes to files.
pub fn watch() -> Result<()> {
    let mut watcher = WATCHER.lock();
    if watcher.is_none() {
        let started = notify::recommended_watcher(hear);
        *watcher = Some(started.map_err(|cause| ShaderError::Watch { cause: cause.to_string() })?);
        reload();
    }
    Ok(())
}

/// Has each `#[kernel]` and `#[raster]` struct read its files again at its next use, and take them as
/// [`watch`] would. It serves a reload key, and file systems that report no changes.
pub fn reload() {
    EPOCH.fetch_add(1, Relaxed);
}

/// Reloads a crate's shaders from `root` in place of the folder that it was built in, which is its
/// `env!("CARGO_MANIFEST_DIR")`. It serves a program that was built on another machine.
pub fn relocate(built_in: impl Into<PathBuf>, root: impl Into<PathBuf>) {
    ROOTS.lock().insert(built_in.into(), root.into());
    if epoch() != 0 {
        reload();
    }
}

pub(super) fn root(built_in: &str) -> PathBuf {
    ROOTS.lock().get(Path::new(built_in)).cloned().unwrap_or_else(|| built_in.into())
}

#[inline]
pub(super) fn epoch() -> u64 {
    EPOCH.load(Relaxed)
}

fn hear(event: notify::Result<Event>) {
    let matters = |event: Event| {
        // A path at or above a file sorts just before it, and a moved folder takes its files along.
        let holds_file = |path: &PathBuf| {
            FILES.lock().range(path.clone()..).next().is_some_and(|file| file.starts_with(path))
        };
        event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(holds_file))
    };
    if event.map_or(true, matters) {
        *LAST_EVENT.lock() = Some(Instant::now());
        reload();
    }
}

/// Waits, for a moment at most, until the files have stopped changing.
pub(super) fn settle() {
    for _ in 0..8 {
        let Some(rest) = LAST_EVENT.lock().and_then(|last| QUIET.checked_sub(last.elapsed())) else { return };
        std::thread::sleep(rest);
    }
}

/// Asks to hear of `files`, if watching is on, and says whether it is.
pub(super) fn follow(files: impl Iterator<Item = PathBuf>) -> bool {
    let Some(watcher) = &mut *WATCHER.lock() else { return false };
    // Saving by rename replaces a file, so its folder is what is watched; a link has two.
    let mut folders = BTreeSet::new();
    for file in files.flat_map(|file| [file.canonicalize().ok(), Some(file)]).flatten() {
        let folder = file.parent().and_then(|folder| folder.canonicalize().ok());
        let (Some(folder), Some(name)) = (folder, file.file_name()) else { continue };
        FILES.lock().insert(folder.join(name));
        folders.insert(folder);
    }
    for folder in folders {
        if let Err(error) = watcher.watch(&folder, RecursiveMode::NonRecursive) {
            log::warn!(target: "vkrt::reload", "cannot watch {}: {error}", folder.display());
        }
    }
    true
}
