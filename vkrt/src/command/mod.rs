//! Recording commands, and binding a struct's fields for them.

mod bind;
mod binder;
mod commands;
mod readback;
mod resource_array;
mod timestamp;
mod transfer;

pub use bind::{Bind, RawBinding, RawDescriptor};
#[cfg(feature = "dynamic")]
pub use binder::Command;
pub use binder::{Binder, BuiltIn, Shader};
pub use commands::{Commands, Recording, Submission};
pub use readback::Readback;
pub use resource_array::ResourceArray;
pub use timestamp::Timestamp;

pub(crate) use binder::{bind_fields, explain_conflict, start_key};
