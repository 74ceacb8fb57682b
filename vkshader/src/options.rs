//! What to load, and how.

use crate::{Error, Stage};
use std::{fmt, path::Path, path::PathBuf, str::FromStr};

/// Where a shader comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A GLSL file, or SPIR-V if it ends in `.spv`. A relative path is tried under `shaders/` in
    /// [`Options::root`], then in the root itself.
    File(&'a Path),
    /// GLSL text.
    Glsl {
        /// What messages call it.
        name: &'a str,
        /// The source.
        text: &'a str,
    },
    /// A SPIR-V module of either endianness.
    Spirv(&'a [u8]),
}

/// How to compile and reflect a shader.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder that relative paths start from: a crate's root. Empty for the working directory.
    pub root: PathBuf,
    /// The stage. GLSL needs it unless its file's name (`.comp`, `.frag.glsl`) or a
    /// `#pragma shader_stage` tells; in SPIR-V it narrows the choice of entry point.
    pub stage: Option<Stage>,
    /// The entry point. Without it: the only one of the stage, or else `main`.
    pub entry: Option<String>,
    /// Macros and their text. One with none is `1`.
    pub defines: Vec<(String, Option<String>)>,
    /// Folders for `#include`, which looks beside the including file, then in these, then in `shaders/`
    /// and the root. They are found as a [`Source::File`] is.
    pub include_dirs: Vec<PathBuf>,
    /// Names and texts that `#include` finds before any file.
    pub named_sources: Vec<(String, String)>,
    /// The Vulkan version to compile for.
    pub vulkan: Vulkan,
    /// Whether to run the SPIR-V optimiser on compiled GLSL. The interface stays the unoptimised one.
    pub optimize: bool,
    /// Whether to mark storage bindings `Aliased`, so that they may be bound to overlapping memory.
    pub aliased: bool,
    /// What to do with the root's `spirv/` folder.
    pub precompiled: Precompiled,
    /// A folder in which to keep compiled modules from one build to the next.
    pub cache_dir: Option<PathBuf>,
}

/// The use of a crate's `spirv/` folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precompiled {
    /// Leave it alone.
    #[default]
    Ignore,
    /// Take a matching entry in place of compiling.
    Read,
    /// As `Read`, and write the entry if it is missing or stale.
    Write,
}

/// A Vulkan version. It parses from and displays as `1.2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Vulkan {
    V1_0,
    #[default]
    V1_1,
    V1_2,
    V1_3,
}

impl FromStr for Vulkan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut versions = [Self::V1_0, Self::V1_1, Self::V1_2, Self::V1_3].into_iter();
        versions.find(|version| version.to_string() == text).ok_or_else(|| Error::UnknownVulkan(text.into()))
    }
}

impl fmt::Display for Vulkan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", *self as u32)
    }
}
