//! From a program's stages and the names of a struct's fields to what each field binds.
//!
//! [`Program::link`] merges the stages, and [`Program::assign`] matches fields with them. The
//! [`Assignment`] then describes the program for vkrt's runtime, and each field's [`Target`] for its checker.

mod assignment;
mod binding;
mod blocks;
mod error;
mod fields;
mod matcher;
mod names;
mod program;
mod targets;
mod unbound;
mod varyings;

pub use assignment::Assignment;
pub use binding::SharedBinding;
pub use error::{FieldError, LinkError};
pub use fields::{Field, Role, Selector};
pub use names::{field_keys, format_name, snake_case};
pub use program::Program;
pub use targets::{POINTER_DEPTH, Target};
pub use unbound::Unbound;
pub use varyings::suits_full_screen;

/// The most bytes of a block that is passed by value, and so copied at each use.
const MAX_VALUE_BYTES: u32 = 65_536;

fn place(binding: &crate::Binding) -> (u32, u32) {
    (binding.set, binding.binding)
}
