//! Descriptions of Rust types and of shaders, and the checker that compares them. No Vulkan calls.

mod program;
mod resource;
mod types;

pub use program::*;
pub use resource::*;
pub use types::*;
