//! One stage, loaded from SPIR-V or GLSL.

use super::reflect::{EntryPoint, Interface};
use super::{ModuleBuilder, ShaderError};
use crate::error::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One entry point of a SPIR-V module, on no particular device. Clones are cheap.
#[derive(Clone)]
pub struct Module {
    pub(super) name: String,
    pub(super) shader: Arc<vkshader::Shader>,
    pub(super) subgroup_size: Option<u32>,
    pub(super) in_place: bool,
}

impl Module {
    /// Loads with other settings than the defaults, which are Vulkan 1.1, and the stage and entry point
    /// that the source tells.
    pub fn builder() -> ModuleBuilder {
        ModuleBuilder::default()
    }

    /// Loads a file: SPIR-V if its name ends in `.spv`, and otherwise GLSL.
    ///
    /// # Errors
    /// If it cannot be read, and as [`from_spirv`](Self::from_spirv) or [`from_glsl`](Self::from_glsl).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().open(path)
    }

    /// Loads SPIR-V from any compiler. `name` is what messages and timings call it.
    ///
    /// # Errors
    /// If the module is malformed, or it is not clear which of its entry points is meant.
    pub fn from_spirv(name: &str, spirv: &[u8]) -> Result<Self> {
        Self::builder().load_spirv(name, spirv)
    }

    /// Compiles GLSL, with shaderc if the feature of that name is on, and otherwise with `glslc`
    /// from `PATH`. A `name` such as `blur.comp` also tells the stage.
    ///
    /// # Errors
    /// If it does not compile, or there is no compiler.
    pub fn from_glsl(name: &str, text: &str) -> Result<Self> {
        Self::builder().load_glsl(name, text)
    }

    /// Every entry point of some SPIR-V, from which [`ModuleBuilder::entry`] picks one.
    ///
    /// # Errors
    /// If the module is malformed.
    pub fn entry_points(spirv: &[u8]) -> Result<Vec<EntryPoint>> {
        Ok(vkshader::entry_points(spirv).map_err(ShaderError::Load)?)
    }

    /// What the entry point declares: its stage, bindings, push block, constants, inputs and outputs.
    pub fn interface(&self) -> &Interface {
        &self.shader.interface
    }

    /// The size of a work group with default specialization; ones outside compute.
    pub fn local_size(&self) -> [u32; 3] {
        self.interface().default_local_size()
    }

    /// The files that it was read from, includes too.
    pub fn files(&self) -> &[PathBuf] {
        &self.shader.files
    }

    /// The whole module, in little-endian bytes.
    pub fn spirv(&self) -> &[u8] {
        &self.shader.spirv
    }

    /// Writes [`spirv`](Self::spirv) to a file.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        std::fs::write(path, self.spirv())
            .map_err(|cause| Error::File { path: path.into(), cause: cause.into() })
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Module").field(&self.name).field(&self.interface().stage).finish()
    }
}
