//! GLSL to SPIR-V to a description of its interface.

#![forbid(unsafe_code)]

mod error;
mod interface;
mod options;
mod size;
mod types;

pub use error::{Diagnostic, EntryPoint, Error, Result};
pub use interface::*;
pub use options::{Options, Precompiled, Source, Stage, Vulkan};
pub use size::{Node, Operator, Size};
pub use types::{Array, Matrix, Member, Scalar, Struct, Type};

/// A loaded shader.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The module to give to the driver, in little-endian bytes.
    pub spirv: Vec<u8>,
    /// What the chosen entry point declares and needs.
    pub interface: Interface,
    /// Every file that was read, the main one first. An edit to any of them calls for loading again.
    pub files: Vec<std::path::PathBuf>,
}
