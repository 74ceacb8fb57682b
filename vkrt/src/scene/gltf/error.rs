//! What can be wrong with a glTF file.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) type Result<T> = std::result::Result<T, GltfError>;

/// Why a model was not loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum GltfError {
    /// The file, or one that it names, could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    /// The JSON is malformed, or a value has the wrong type.
    #[error("not valid glTF: {message}")]
    Json { message: String },
    /// The file is not of version 2.
    #[error("the glTF version is `{version}`, but only 2.0 can be read")]
    Version { version: String },
    /// The file cannot be shown without an extension that is not implemented.
    #[error("the model requires the extension {name}, which is not supported")]
    Extension { name: String },
    /// An index names an object that the file lacks.
    #[error("the model refers to {list}[{index}], but has only {len}")]
    Missing { list: &'static str, index: usize, len: usize },
    /// An object breaks a rule of the format.
    #[error("{list}[{index}] {problem}")]
    Invalid { list: &'static str, index: usize, problem: String },
    /// A `.glb` is cut short or its chunks are out of order.
    #[error("not a valid .glb: {problem}")]
    Container { problem: &'static str },
    /// A URI leads to something other than a file in the folder that may be read.
    #[error("the model refers to `{uri}`, which is neither embedded nor a file in the folder it may read")]
    Outside { uri: String },
    /// The model is past one of the limits that [`Model`](super::Model) states.
    #[error("the model has more than {allowed} {what}")]
    Limit { what: &'static str, allowed: u64 },
}

/// An object of the file, to blame.
#[derive(Clone, Copy)]
pub(super) struct At(pub &'static str, pub usize);

impl At {
    pub fn find<T>(self, list: &[T]) -> Result<&T> {
        list.get(self.1).ok_or(GltfError::Missing { list: self.0, index: self.1, len: list.len() })
    }

    #[cold]
    pub fn invalid(self, problem: impl std::fmt::Display) -> GltfError {
        GltfError::Invalid { list: self.0, index: self.1, problem: problem.to_string() }
    }
}

/// A limit, charged before the memory is taken.
pub(super) struct Budget {
    what: &'static str,
    allowed: u64,
    spent: AtomicU64,
}

impl Budget {
    pub fn new(what: &'static str, allowed: u64) -> Self {
        Self { what, allowed, spent: 0.into() }
    }

    pub fn charge(&self, amount: u64) -> Result<()> {
        let Self { what, allowed, .. } = *self;
        let within = |spent: u64| spent.checked_add(amount).filter(|&spent| spent <= allowed);
        self.spent
            .fetch_update(Relaxed, Relaxed, within)
            .map(drop)
            .map_err(|_| GltfError::Limit { what, allowed })
    }
}
