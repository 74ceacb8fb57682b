//! Reading a model's file, and those that it names.

use super::error::{At, Budget, GltfError, Result};
use base64::Engine;
use std::path::{Path, PathBuf};

/// The files that a model may read.
pub struct Files {
    /// The folder that URIs start from and the one that they must stay in, or `None` for no files.
    folders: Option<(PathBuf, PathBuf)>,
    bytes: Budget,
}

fn unreadable(path: &Path) -> impl FnOnce(std::io::Error) -> GltfError {
    move |cause| GltfError::Read { path: path.into(), cause }
}

impl Files {
    pub fn none() -> Self {
        Self { folders: None, bytes: Budget::new("bytes of files", super::MAX_FILE_BYTES) }
    }

    pub fn within(self, base: &Path, root: &Path) -> Result<Self> {
        // Joining turns the empty parent of a bare file name into the working directory.
        let root = Path::new(".").join(root).canonicalize().map_err(unreadable(root))?;
        Ok(Self { folders: Some((base.into(), root)), ..self })
    }

    pub fn charge(&self, bytes: u64) -> Result<()> {
        self.bytes.charge(bytes)
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let metadata = path.metadata().map_err(unreadable(path))?;
        if !metadata.is_file() {
            return Err(unreadable(path)(std::io::Error::other("it is not a regular file")));
        }
        self.charge(metadata.len())?;
        read_whole(path, metadata.len() as usize).map_err(unreadable(path))
    }

    pub fn fetch(&self, uri: &str, at: At) -> Result<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) =
                data.split_once(";base64,").ok_or_else(|| at.invalid("has data that is not base64"))?;
            let decoded = base64::prelude::BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('='));
            return decoded.map_err(|error| at.invalid(format!("has broken base64: {error}")));
        }
        let outside = || GltfError::Outside { uri: uri.into() };
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let relative = !name.contains("://") && !Path::new(&*name).has_root();
        let (base, root) = self.folders.as_ref().filter(|_| relative).ok_or_else(outside)?;
        let path = base.join(&*name);
        let real = path.canonicalize().map_err(unreadable(&path))?;
        if real.starts_with(root) { self.read(&real) } else { Err(outside()) }
    }
}

/// Most of the time goes into the first touch of each page, which threads can share.
#[cfg(unix)]
fn read_whole(path: &Path, len: usize) -> std::io::Result<Vec<u8>> {
    use std::os::unix::fs::FileExt;
    const SHARE_BYTES: usize = 2 << 20;
    let (file, mut bytes) = (std::fs::File::open(path)?, vec![0; len]);
    let shares = bytes.chunks_mut(SHARE_BYTES).zip((0..).step_by(SHARE_BYTES));
    super::workers_for(len / SHARE_BYTES).try_map(shares, |(share, at)| file.read_exact_at(share, at))?;
    Ok(bytes)
}

#[cfg(not(unix))]
fn read_whole(path: &Path, _len: usize) -> std::io::Result<Vec<u8>> {
    std::fs::read(path)
}
