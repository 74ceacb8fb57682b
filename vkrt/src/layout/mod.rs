//! How Rust types describe themselves, and the checker that compares them with a shader's. No Vulkan calls.
//!
//! The checker is `const`, so that `cargo check` runs it; that is why it has no iterators and no `?`.

// A `const fn` cannot box its error.
#![allow(clippy::result_large_err)]

mod binding;
mod block;
mod builtin;
mod compare;
mod constants;
pub mod glsl;
mod members;
mod message;
mod plan;
mod resource;
mod traits;
mod vertex;
mod wrappers;

pub use binding::*;
pub use constants::*;
pub use message::Mismatch;
pub use plan::*;
pub use resource::*;
pub use traits::*;
pub use vertex::*;
pub use vkdesc::*;
pub use wrappers::*;
