//! Why a shader could not be loaded.

use crate::{DescriptorKind, Stage, Vulkan};
use std::{fmt, io, path::PathBuf};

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
    /// A file cannot be read or written.
    #[error("cannot {action} `{}`: {source}", .path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    /// GLSL holds a zero byte.
    #[error("`{file}` is not UTF-8 text; save it as UTF-8, or end its name in `.spv` if it is SPIR-V")]
    NotText { file: String },
    /// The shader is larger, or nests deeper, than is allowed.
    #[error("the shader passes the limit of {limit} {what}")]
    Limit { what: &'static str, limit: usize },
    /// Nothing tells the stage of some GLSL.
    #[error("cannot tell the stage of `{file}`; end its name in .comp, .vert, .tesc, .tese, .geom or .frag")]
    UnknownStage { file: String },
    /// The GLSL is for another stage than the one asked for.
    #[error("`{file}` is a {found} shader, but a {wanted} shader is needed here")]
    WrongStage { file: String, found: Stage, wanted: Stage },
    /// A macro's name is no identifier, or its text is not one line.
    #[error("cannot define `{name}`: a macro needs an identifier for its name and one line for its text")]
    BadDefine { name: String },
    /// There is no compiler, and the `spirv/` folder has nothing to use instead.
    #[error(
        "cannot compile `{file}`: {entry}, and there is no GLSL compiler\n\
         turn on vkrt's `shaderc` feature or put `glslc` on PATH{}",
        if matches!(.entry, Unusable::Ignored) { "" } else { "; `VKRT_PRECOMPILE=1 cargo check` then refreshes `spirv/`" }
    )]
    NoCompiler { file: String, entry: Unusable },
    /// The SPIR-V is truncated, corrupt or against the specification.
    #[error("the SPIR-V is not valid: {reason}")]
    InvalidSpirv { reason: String },
    /// The shader uses something that cannot be bound or described.
    #[error("{what} is not supported")]
    Unsupported { what: String },
    /// The module uses something that its Vulkan target lacks.
    #[error("{what} needs a later Vulkan target; compile with `vulkan = \"{needs}\"`")]
    TargetTooLow { what: String, needs: Vulkan },
    /// A length, stride or size is out of range with default specialization.
    #[error("{name} is zero, negative or out of range")]
    BadSize { name: String },
    /// A member of a block runs into what follows it.
    #[error(
        "`{name}` takes {bytes} bytes, but the shader leaves it only {room} before what follows\n\
         offsets do not follow specialization constants: put the array last, or give it a fixed length"
    )]
    Overlap { name: String, bytes: u32, room: u32 },
    /// The shader uses one binding as two kinds of descriptor.
    #[error(
        "set {set}, binding {binding} is used both as a {first:?} and as a {second:?}; give each its own"
    )]
    BindingConflict { set: u32, binding: u32, first: DescriptorKind, second: DescriptorKind },
    /// No entry point, or more than one, has the name and stage that were asked for.
    #[error(
        "need exactly one {}entry point{}; the module has:{}",
        .stage.map_or(String::new(), |stage| format!("{stage} ")),
        .name.as_ref().map_or(", or `entry = \"..\"` to choose".into(), |name| format!(" named `{name}`")),
        if .found.is_empty() { " none".into() } else { lines(.found) }
    )]
    EntryPoint { name: Option<String>, stage: Option<Stage>, found: Vec<EntryPoint> },
    /// The text names no Vulkan version.
    #[error("`{0}` is not a Vulkan target; use \"1.0\", \"1.1\", \"1.2\" or \"1.3\"")]
    UnknownVulkan(String),
}

fn lines(items: impl IntoIterator<Item: fmt::Display>) -> String {
    items.into_iter().map(|item| format!("\n{item}")).collect()
}

/// Why a shader's entry in `spirv/` cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unusable {
    #[error("it is not SPIR-V")]
    Ignored,
    #[error("`{entry}` is missing, so it has not been precompiled from this source with these options")]
    Missing { entry: String },
    #[error("`{entry}` is stale, because `{changed}` has changed")]
    Stale { entry: String, changed: String },
    #[error("`{entry}` is corrupt")]
    Corrupt { entry: String },
    #[error("`{entry}` is in format {version}, from a later release of vkrt")]
    Newer { entry: String, version: u32 },
}

/// One error from the GLSL compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
#[non_exhaustive]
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
