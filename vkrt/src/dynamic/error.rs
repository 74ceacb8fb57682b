//! Why a shader cannot be used.

use super::Stage;
use super::reflect::{LinkError, LoadError};

/// Why a shader that is loaded at run time cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum ShaderError {
    /// The source cannot be read, compiled or understood.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The stages do not fit one another.
    #[error(transparent)]
    Link(#[from] LinkError),
    /// A stage was given where it cannot run.
    #[error("`{name}` is a {stage} shader, but {needed}")]
    Stage { name: String, stage: Stage, needed: &'static str },
    /// The shader uses buffer references, and nobody has vouched for it.
    #[error(
        "`{name}` uses buffer references, which can reach any memory\n\
         allow them with `ModuleBuilder::pointers`, or with `unsafe(pointers)` in an attribute"
    )]
    Pointers { name: String },
    /// The arguments do not fit the shader. Each list holds all of its kind.
    #[error("the arguments do not fit `{name}`:{}", list(unbound, unknown, mistyped))]
    Arguments {
        name: String,
        /// What the shader uses and was not given.
        unbound: Vec<String>,
        /// Arguments that name nothing, two things, or what another one binds.
        unknown: Vec<String>,
        /// Arguments of the wrong type, each with both sides and the fix.
        mistyped: Vec<String>,
    },
    /// The system refuses to report changes to files.
    #[error("cannot watch shader files: {cause}")]
    Watch { cause: String },
}

fn list(unbound: &[String], unknown: &[String], mistyped: &[String]) -> String {
    let unbound = unbound.iter().map(|what| format!("nothing is bound to {what}"));
    let all = unbound.chain(unknown.iter().chain(mistyped).cloned());
    all.map(|problem| format!("\n- {}", problem.replace('\n', "\n  "))).collect()
}

impl From<ShaderError> for crate::Error {
    fn from(error: ShaderError) -> Self {
        Self::Shader(Box::new(error))
    }
}
