//! What `#[kernel]` and `#[raster]` structs have in common, and how a command takes their fields.

use super::Binder;
use crate::error::{Error, Result};
use crate::layout::ProgramDesc;
use crate::program::{Program, Variant};
use crate::queue::{Conflict, Encoder};

/// What `#[kernel]` and `#[raster]` structs have in common. The attributes implement it.
///
/// # Safety
/// The program's description must be true of its SPIR-V, and `bind` must give each of its bindings
/// a resource of a type that the checker accepts for it.
pub unsafe trait Shader {
    #[doc(hidden)]
    fn program(&self) -> &Program;

    /// Gives each spec value, then the length of each unsized array, in the program's order.
    #[doc(hidden)]
    #[inline]
    fn specialize(&self, _variant: &mut Variant<'_>) {}

    #[doc(hidden)]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()>;

    /// Runs `command` with the reloaded shader that stands in for this one, if there is one.
    #[cfg(feature = "dynamic")]
    #[doc(hidden)]
    #[inline]
    fn substitute(&self, _command: Command<'_>) -> Option<Result<()>> {
        None
    }
}

/// A [`Shader`] that is known by its type alone, as those of the attributes are.
pub trait BuiltIn: Shader {
    #[doc(hidden)]
    fn static_program() -> &'static Program;

    /// The SPIR-V that was embedded for each stage, in pipeline order.
    fn spirv() -> Vec<&'static [u8]> {
        Self::static_program().desc.stages.iter().map(|stage| &*stage.spirv).collect()
    }
}

/// Something to do with a shader. If it fails, it may be tried again with another.
#[cfg(feature = "dynamic")]
pub type Command<'a> = &'a mut dyn FnMut(&dyn Shader) -> Result<()>;

/// Starts the encoder's wanted key with the program and its variant.
#[inline]
pub(crate) fn start_key<S: Shader + ?Sized>(encoder: &mut Encoder, program: &Program, shader: &S) {
    let key = &mut encoder.wanted.key;
    key.clear();
    key.push(program.id());
    shader.specialize(&mut Variant { key, roomy_len: encoder.device.roomy_array_len });
}

/// Checks the staged fields against one another.
#[inline]
pub(crate) fn check_fields(encoder: &mut Encoder, desc: &ProgramDesc) -> Result<()> {
    if !desc.pairs.is_empty() {
        super::images::check_pairs(encoder, &desc.pairs)?;
    }
    if desc.in_place {
        return Ok(());
    }
    encoder.hazards.check_overlap().map_err(|conflict| explain_conflict(conflict, desc))
}

/// Labels past the bindings stand for what a command uses besides them.
#[cold]
pub(crate) fn explain_conflict(conflict: Conflict, desc: &ProgramDesc) -> Error {
    conflict.explain(|label| match desc.bindings.get(label as usize) {
        Some(binding) => format!("`{}`", binding.name),
        None => "the vertex, index or indirect buffer".into(),
    })
}
