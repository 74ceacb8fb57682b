//! Recording commands, and binding a struct's fields for them.

mod bind;
mod binder;
mod commands;
mod images;
mod readback;
mod resource_array;
mod shader;
mod timestamp;
mod transfer;

pub use bind::{Bind, RawBinding, RawDescriptor};
pub use binder::Binder;
pub use commands::{Commands, Recording, Submission};
pub use readback::Readback;
pub use resource_array::ResourceArray;
#[cfg(feature = "dynamic")]
pub use shader::Command;
pub use shader::{BuiltIn, Shader};
pub use timestamp::Timestamp;

pub(crate) use shader::{check_fields, explain_conflict, start_key};
