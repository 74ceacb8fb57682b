//! Why a shader could not be loaded.

use crate::Stage;
use std::{fmt, path::PathBuf};

/// The result of loading a shader.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a shader could not be loaded. `Display` gives a whole message, with the fix where there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    /// The file or include folder is in none of the places that were tried.
    #[error("cannot find `{}`; tried:{}", .path.display(), lines(.tried.iter().map(|path| path.display())))]
    NotFound { path: PathBuf, tried: Vec<PathBuf> },
    /// The GLSL does not compile.
    #[error("{}", lines(.0).trim_start())]
    Glsl(Vec<Diagnostic>),
    /// No entry point, or more than one, has the name and stage that were asked for.
    #[error("cannot choose {wanted}; the module has:{}", lines(.found))]
    EntryPoint { wanted: String, found: Vec<EntryPoint> },
    /// The text names no Vulkan version.
    #[error("`{0}` is not a Vulkan target; use \"1.0\", \"1.1\", \"1.2\" or \"1.3\"")]
    UnknownVulkan(String),
}

fn lines(items: impl IntoIterator<Item: fmt::Display>) -> String {
    items.into_iter().map(|item| format!("\n{item}")).collect()
}

/// One error from the GLSL compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The file, relative to the root where it lies under it, or the name of a source in memory.
    pub file: String,
    /// The line's number, from 1, and its text.
    pub line: Option<(u32, String)>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, message } = self;
        match line {
            Some((number, text)) => write!(f, "{file}:{number}: {message}\n{number:>4} | {text}"),
            None => write!(f, "{file}: {message}"),
        }
    }
}

/// An entry point of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    /// Its name.
    pub name: String,
    /// `None` for mesh, task and ray tracing stages, which cannot be loaded.
    pub stage: Option<Stage>,
}

impl fmt::Display for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stage {
            Some(stage) => write!(f, "`{}` ({stage})", self.name),
            None => write!(f, "`{}` (an unsupported stage)", self.name),
        }
    }
}
