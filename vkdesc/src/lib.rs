//! Descriptions of shaders and of data types: the words that the parts of [vkrt](https://docs.rs/vkrt)
//! share. `vkshader` makes them, the attributes spell them out as constants, and the runtime reads them.
//!
//! It is a crate of its own so that a program has them without the code that reads shaders.

#![forbid(unsafe_code)]

mod binding;
mod program;
mod scalar;
mod size;
mod stage;
mod types;

pub use binding::*;
pub use program::*;
pub use scalar::*;
pub use size::*;
pub use stage::*;
pub use types::*;
