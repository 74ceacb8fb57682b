//! How to load a built-in shader again.

use super::linked::Linked;
use super::plan::Plan;
use super::{Arg, ModuleBuilder, ShaderError, Stage, Vulkan, watch};
use crate::layout::VertexLayout;
use std::path::Path;
use vkshader::{Inputs, Source};

/// What an attribute said, so that its shaders can be loaded again.
#[allow(missing_docs)]
pub struct Recipe {
    pub name: &'static str,
    pub root: &'static str,
    pub stages: &'static [StageRecipe],
    pub defines: &'static [(&'static str, Option<&'static str>)],
    pub include_dirs: &'static [&'static str],
    pub vulkan: Vulkan,
    pub optimize: bool,
    pub in_place: bool,
    pub pointers: bool,
    pub subgroup_size: Option<u32>,
    pub buffers: [&'static VertexLayout<'static>; 2],
}

/// One shader of a [`Recipe`].
#[allow(missing_docs)]
pub struct StageRecipe {
    /// A path, or the name of `text`.
    pub name: &'static str,
    pub text: Option<&'static str>,
    pub stage: Stage,
    pub entry: Option<&'static str>,
    /// Of its inputs when the program was built.
    pub digest: u64,
}

/// The digest of each stage's files, or `None` where they cannot be read.
pub(super) type Digests = Vec<Option<u64>>;

impl Recipe {
    /// What each stage would read now, or `None` where it cannot.
    pub(super) fn inputs(&self) -> impl Iterator<Item = Option<Inputs>> {
        self.stages.iter().map(|stage| vkshader::inputs(stage.source(), &self.builder(stage).options).ok())
    }

    pub(super) fn digests(&self) -> Digests {
        self.inputs().map(|inputs| Some(inputs?.digest)).collect()
    }

    /// Loads the stages as they are now, and checks the struct's fields against them.
    pub(super) fn plan(&self, args: &[Arg<'_>]) -> Result<Plan, ShaderError> {
        let modules = self.stages.iter().map(|stage| self.builder(stage).load(stage.name, stage.source()));
        let modules = modules.collect::<Result<_, _>>()?;
        let compute = self.stages[0].stage == Stage::Compute;
        Plan::new(&Linked::new(self.name.into(), modules, compute, self.buffers)?, args)
    }

    fn builder(&self, stage: &StageRecipe) -> ModuleBuilder {
        let options = vkshader::Options {
            root: watch::root(self.root),
            stage: Some(stage.stage),
            entry: stage.entry.map(String::from),
            defines: self.defines.iter().map(|&(name, text)| (name.into(), text.map(String::from))).collect(),
            include_dirs: self.include_dirs.iter().map(Into::into).collect(),
            vulkan: self.vulkan,
            optimize: self.optimize,
            aliased: self.in_place,
            ..Default::default()
        };
        ModuleBuilder { options, subgroup_size: self.subgroup_size, pointers: self.pointers }
    }
}

impl StageRecipe {
    fn source(&self) -> Source<'static> {
        let name = self.name;
        self.text.map_or(Source::File(Path::new(name)), |text| Source::Glsl { name, text })
    }
}
