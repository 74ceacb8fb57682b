//! Stages that agree with one another.

use super::{Module, ShaderError, Stage};
use crate::BuiltIn;
use crate::layout::VertexLayout;
use vkshader::{Source, link};

/// Holds the attributes' full-screen vertex stage as SPIR-V, so that using it takes no compiler.
#[crate::raster(frag = "#version 450\nvoid main() {}")]
struct FullScreen {}

pub(super) struct Linked {
    pub name: String,
    /// In pipeline order, and never empty.
    pub modules: Vec<Module>,
    pub program: link::Program,
    /// The vertex type and the instance type.
    pub buffers: [&'static VertexLayout<'static>; 2],
}

impl Linked {
    /// `modules` is not empty.
    pub fn new(
        name: String,
        mut modules: Vec<Module>,
        compute: bool,
        buffers: [&'static VertexLayout<'static>; 2],
    ) -> Result<Self, ShaderError> {
        let misplaced = |module: &Module, needed| ShaderError::Stage {
            name: module.name.clone(),
            stage: module.interface().stage,
            needed,
        };
        if let Some(module) = modules.iter().find(|it| (it.interface().stage == Stage::Compute) != compute) {
            let needed = if compute { "a dispatch needs a compute shader" } else { "a draw cannot run one" };
            return Err(misplaced(module, needed));
        }
        modules.sort_by_key(|module| module.interface().stage);
        if let [lone] = &modules[..]
            && link::suits_full_screen(lone.interface())
        {
            let spirv = Source::Spirv(&FullScreen::static_program().desc.stages[0].spirv);
            let vertex = Module::builder().load("the full-screen triangle", spirv)?;
            modules.insert(0, Module { in_place: lone.in_place, ..vertex });
        }
        if !compute && modules[0].interface().stage != Stage::Vertex {
            return Err(misplaced(&modules[0], "it needs a vertex shader before it"));
        }
        let program = link::Program::link(&modules.iter().map(|module| &*module.shader).collect::<Vec<_>>())?;
        Ok(Self { name, modules, program, buffers })
    }
}
