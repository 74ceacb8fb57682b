//! Typed Vulkan.

#[doc(hidden)]
pub mod layout;

pub use {ash, bytemuck, glam, half};
