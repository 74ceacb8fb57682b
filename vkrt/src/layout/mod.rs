//! Descriptions of Rust types and of shaders, and the checker that compares them. No Vulkan calls.
//!
//! The checker is `const`, so that `cargo check` runs it; that is why it has no iterators and no `?`.

// A `const fn` cannot box its error.
#![allow(clippy::result_large_err)]

mod binding;
mod builtin;
mod compare;
mod constants;
pub mod glsl;
mod message;
mod program;
mod resource;
mod size;
mod types;
mod vertex;
mod wrappers;

pub use binding::*;
pub use compare::plan;
pub use constants::*;
pub use message::Mismatch;
pub use program::*;
pub use resource::*;
pub use size::*;
pub use types::*;
pub use vertex::*;
pub use wrappers::*;
