//! One stage, loaded from SPIR-V or GLSL.

use super::reflect::{EntryPoint, Interface};
use super::{ShaderError, Stage, Vulkan};
use crate::error::{Error, Result};
use std::path::{Path, PathBuf};
use vkshader::Source;

/// How to load a [`Module`]. The methods match the options of [`#[kernel]`](crate::kernel).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) load: vkshader::Options,
    pub(super) subgroup_size: Option<u32>,
    pub(super) pointers: bool,
}

impl Options {
    /// The defaults: Vulkan 1.1, and the stage and entry point that the source tells.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the stage of GLSL whose name does not tell it, or narrows the choice of entry point.
    pub fn stage(mut self, stage: Stage) -> Self {
        self.load.stage = Some(stage);
        self
    }

    /// Picks an entry point. Without this: the only one, or else `main`.
    pub fn entry(mut self, name: &str) -> Self {
        self.load.entry = Some(name.into());
        self
    }

    /// Defines a GLSL macro.
    pub fn define(mut self, name: &str, text: impl ToString) -> Self {
        self.load.defines.push((name.into(), Some(text.to_string())));
        self
    }

    /// Makes `#include "name"` find `text`, before it looks for a file.
    pub fn include_source(mut self, name: &str, text: &str) -> Self {
        self.load.named_sources.retain(|(known, _)| known != name);
        self.load.named_sources.push((name.into(), text.into()));
        self
    }

    /// Adds a folder for `#include`, which looks beside the including file first.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.load.include_dirs.push(as_given(folder.as_ref()));
        self
    }

    /// Sets the Vulkan version that GLSL is compiled for.
    pub fn vulkan(mut self, version: Vulkan) -> Self {
        self.load.vulkan = version;
        self
    }

    /// Runs the SPIR-V optimiser on compiled GLSL. That drops names, so a saved copy binds by number.
    pub fn optimize(mut self) -> Self {
        self.load.optimize = true;
        self
    }

    /// Lets written ranges overlap other bound ranges. A draw needs it on every stage.
    pub fn in_place(mut self) -> Self {
        self.load.aliased = true;
        self
    }

    /// Requires this many invocations in each subgroup of a compute shader.
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.subgroup_size = Some(size);
        self
    }

    /// Allows buffer references.
    ///
    /// # Safety
    /// Every shader loaded with these options must reach only the memory of live buffers.
    pub unsafe fn pointers(mut self) -> Self {
        self.pointers = true;
        self
    }
}

/// Keeps a relative path from being tried under `shaders/` first, as an attribute's is.
fn as_given(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// One entry point of a SPIR-V module, on no particular device.
#[derive(Clone)]
pub struct Module {
    pub(super) name: String,
    pub(super) shader: vkshader::Shader,
    pub(super) subgroup_size: Option<u32>,
    pub(super) in_place: bool,
}

impl Module {
    /// Loads a file: SPIR-V if its name ends in `.spv`, and otherwise GLSL.
    ///
    /// # Errors
    /// If it cannot be read, and as [`from_spirv`](Self::from_spirv) or [`from_glsl`](Self::from_glsl).
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let (path, mut options) = (path.as_ref(), options.clone());
        options.load.root = std::env::current_dir().unwrap_or_default();
        Ok(Self::load(&path.display().to_string(), Source::File(&as_given(path)), &options)?)
    }

    /// Loads SPIR-V from any compiler. `name` is what messages and timings call it.
    ///
    /// # Errors
    /// If the module is malformed, or the options do not settle on one of its entry points.
    pub fn from_spirv(name: &str, spirv: &[u8], options: &Options) -> Result<Self> {
        Ok(Self::load(name, Source::Spirv(spirv), options)?)
    }

    /// Compiles GLSL, with shaderc if the feature of that name is on, and otherwise with `glslc`
    /// from `PATH`. A `name` such as `blur.comp` also tells the stage.
    ///
    /// # Errors
    /// If it does not compile, or there is no compiler.
    pub fn from_glsl(name: &str, text: &str, options: &Options) -> Result<Self> {
        Ok(Self::load(name, Source::Glsl { name, text }, options)?)
    }

    pub(super) fn load(name: &str, source: Source<'_>, options: &Options) -> Result<Self, ShaderError> {
        let shader = vkshader::load(source, &options.load)?;
        if shader.interface.pointers && !options.pointers {
            return Err(ShaderError::Pointers { name: name.into() });
        }
        let subgroup_size = options.subgroup_size.filter(|_| shader.interface.stage == Stage::Compute);
        Ok(Self { name: name.into(), shader, subgroup_size, in_place: options.load.aliased })
    }

    /// Every entry point of some SPIR-V, from which [`Options::entry`] picks one.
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
        self.interface().local_size.each_ref().map(|size| size.default_value().unwrap_or(1))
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
