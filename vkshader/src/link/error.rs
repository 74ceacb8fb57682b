//! Why stages do not fit each other, or a struct's fields do not fit them.

use super::Role;
use crate::Stage;

/// Why stages do not make a program.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LinkError {
    /// Two stages declare one binding, push byte or constant differently.
    #[error(
        "the stages disagree on {what}: the {first} stage has {ours}, but the {stage} stage has {theirs}\n\
         declare it alike in both, or give each its own place"
    )]
    Disagreement { what: String, first: Stage, ours: String, stage: Stage, theirs: String },
    /// A stage takes an input that the one before does not write.
    #[error(
        "the {stage} stage reads `{input}` at location {location}, which the {before} stage does not write\n\
         write `layout(location = {location}) out {input}` there, or remove the input"
    )]
    Unwritten { stage: Stage, before: Stage, input: String, location: u32 },
    /// A stage takes an input that the one before writes as another type.
    #[error(
        "the {stage} stage reads `{input}` at location {location}, but the {before} stage writes `{output}` there\n\
         give both the same type"
    )]
    Mistyped { stage: Stage, before: Stage, input: String, output: String, location: u32 },
    /// A stage is given twice.
    #[error("there are two {stage} shaders; keep one")]
    Repeated { stage: Stage },
    /// A stage is given without one that it depends on.
    #[error("a {stage} shader needs a {missing} shader; add one")]
    Incomplete { stage: Stage, missing: Stage },
    /// A push block is far larger than any device allows.
    #[error("the push constants take {bytes} bytes, and the limit is 64 KiB\nmove them to a buffer")]
    HugePush { stage: Stage, bytes: u32 },
    /// A vertex input starts in the middle of a location.
    #[error(
        "the vertex input `{input}` has a `component` qualifier, which no field can feed\ngive it a location of its own"
    )]
    SharedLocation { input: String },
}

impl LinkError {
    pub(super) fn disagreement(what: String, [(first, ours), (stage, theirs)]: [(Stage, String); 2]) -> Self {
        Self::Disagreement { what, first, ours, stage, theirs }
    }

    /// The stage that is most likely at fault.
    pub fn stage(&self) -> Stage {
        match *self {
            Self::Disagreement { stage, .. }
            | Self::Unwritten { stage, .. }
            | Self::Mistyped { stage, .. }
            | Self::Repeated { stage }
            | Self::HugePush { stage, .. }
            | Self::Incomplete { stage, .. } => stage,
            Self::SharedLocation { .. } => Stage::Vertex,
        }
    }
}

/// Why a field does not fit a program.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum FieldError {
    /// Nothing answers to the field's name or selector.
    #[error("the shader has no {} {wanted}\n{}", .role.noun(), choices(.free))]
    Unknown { role: Role, wanted: String, free: Vec<String> },
    /// The field names something that takes another attribute.
    #[error("`{name}` is a {} in the shader\n{}", .role.noun(), remark(*.role))]
    WrongRole { name: String, role: Role },
    /// The field names two things.
    #[error("`{name}` could be {}\nchoose with {}", .candidates.join(" or "), .role.selectors())]
    Ambiguous { name: String, role: Role, candidates: Vec<String> },
    /// The field names what an earlier one took.
    #[error("`{name}` and `{earlier}` both bind {target}\nremove one of them")]
    Taken { name: String, earlier: String, target: String },
    /// A `#[uniform]` field names what cannot be passed by value.
    #[error("`{name}` is marked `#[uniform]`, but {target} is {found}\nremove `#[uniform]`, and bind {fix}")]
    NotByValue { name: String, target: String, found: &'static str, fix: &'static str },
}

fn choices(free: &[String]) -> String {
    const LISTED: usize = 12;
    let more = if free.len() > LISTED { ", ..." } else { "" };
    match free {
        [] => "remove the field".into(),
        _ => format!(
            "rename the field, or remove it; still without a field: {}{more}",
            free[..free.len().min(LISTED)].join(", ")
        ),
    }
}

fn remark(role: Role) -> &'static str {
    match role {
        Role::Resource | Role::Uniform => {
            "remove the field's attribute, or use `#[uniform]` for a uniform block by value"
        }
        Role::Push => "mark the field `#[push]`",
        Role::Spec => "mark the field `#[spec]`",
    }
}

impl Role {
    fn noun(self) -> &'static str {
        match self {
            Self::Resource | Self::Uniform => "binding",
            Self::Push => "push constant",
            Self::Spec => "specialization constant",
        }
    }

    fn selectors(self) -> &'static str {
        match self {
            Self::Resource | Self::Uniform => "`#[glsl(set = .., binding = ..)]`",
            Self::Push => "`#[glsl(name = \"..\")]`, or name a whole block",
            Self::Spec => "`#[glsl(id = ..)]`",
        }
    }
}
