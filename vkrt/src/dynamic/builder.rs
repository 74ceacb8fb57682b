//! The settings with which modules are loaded.

use super::{Module, ShaderError, Stage, Vulkan};
use crate::error::Result;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use vkshader::Source;

/// Loads any number of [`Module`]s. Its settings match the options of [`#[kernel]`](crate::kernel).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModuleBuilder {
    pub(super) options: vkshader::Options,
    pub(super) subgroup_size: Option<u32>,
    pub(super) pointers: bool,
}

impl ModuleBuilder {
    /// Gives the stage of GLSL whose name does not tell it, or narrows the choice of entry point.
    pub fn stage(mut self, stage: Stage) -> Self {
        self.options.stage = Some(stage);
        self
    }

    /// Picks an entry point. Without this: the only one, or else `main`.
    pub fn entry(mut self, name: &str) -> Self {
        self.options.entry = Some(name.into());
        self
    }

    /// Defines a GLSL macro.
    pub fn define(mut self, name: &str, text: impl ToString) -> Self {
        self.options.defines.push((name.into(), Some(text.to_string())));
        self
    }

    /// Makes `#include "name"` find `text`, before it looks for a file.
    pub fn include_source(mut self, name: &str, text: &str) -> Self {
        self.options.named_sources.retain(|(known, _)| known != name);
        self.options.named_sources.push((name.into(), text.into()));
        self
    }

    /// Adds a folder for `#include`, which looks beside the including file first.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.options.include_dirs.push(as_given(folder.as_ref()));
        self
    }

    /// Sets the Vulkan version that GLSL is compiled for.
    pub fn vulkan(mut self, version: Vulkan) -> Self {
        self.options.vulkan = version;
        self
    }

    /// Runs the SPIR-V optimiser on compiled GLSL. That drops names, so a saved copy binds by number.
    pub fn optimize(mut self) -> Self {
        self.options.optimize = true;
        self
    }

    /// Lets written ranges overlap other bound ranges. A draw needs it on every stage.
    pub fn in_place(mut self) -> Self {
        self.options.aliased = true;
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
    /// Every shader loaded by this builder must reach only the memory of live buffers.
    pub unsafe fn pointers(mut self) -> Self {
        self.pointers = true;
        self
    }

    /// As [`Module::open`], with these settings.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Module> {
        let (path, mut rooted) = (path.as_ref(), self.clone());
        rooted.options.root = std::env::current_dir().unwrap_or_default();
        Ok(rooted.load(&path.display().to_string(), Source::File(&as_given(path)))?)
    }

    /// As [`Module::from_spirv`], with these settings.
    pub fn load_spirv(&self, name: &str, spirv: &[u8]) -> Result<Module> {
        Ok(self.load(name, Source::Spirv(spirv))?)
    }

    /// As [`Module::from_glsl`], with these settings.
    pub fn load_glsl(&self, name: &str, text: &str) -> Result<Module> {
        Ok(self.load(name, Source::Glsl { name, text })?)
    }

    pub(super) fn load(&self, name: &str, source: Source<'_>) -> Result<Module, ShaderError> {
        let shader = vkshader::load(source, &self.options)?;
        if shader.interface.pointers && !self.pointers {
            return Err(ShaderError::Pointers { name: name.into() });
        }
        let subgroup_size = self.subgroup_size.filter(|_| shader.interface.stage == Stage::Compute);
        Ok(Module {
            name: name.into(),
            shader: Arc::new(shader),
            subgroup_size,
            in_place: self.options.aliased,
        })
    }
}

/// Keeps a relative path from being tried under `shaders/` first, as an attribute's is.
fn as_given(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}
