//! Typed Vulkan: GLSL is compiled at build time and checked against plain Rust structs, so a
//! misbinding is a compile error.
//!
//! | To | Start at |
//! | --- | --- |
//! | Open a device | [`Gpu`] |
//! | Hold data | [`Buffer`], [`Image`], [`Sampler`] |
//! | Run a compute shader | [`#[kernel]`](macro@kernel), [`Gpu::run`] |
//! | Record, replay and time work | [`Commands`] |
//! | Draw | [`#[raster]`](macro@raster), [`Commands::pass`] |
//! | Show frames in a window | [`present`] |
//!
//! The modules `scene`, `canvas`, `viewer` and `dynamic` come with the features of those names.

// The attributes name this crate `vkrt`, and it uses them on its own shaders.
extern crate self as vkrt;

#[macro_use]
mod macros;

// Each layer imports only from those above it.
mod error;
mod layout;

mod device;

mod program;

mod queue;

mod resource;

mod command;

mod compute;
mod interop;
mod raster;

#[cfg(feature = "dynamic")]
pub mod dynamic;
pub mod present;

#[cfg(feature = "canvas")]
pub mod canvas;
#[cfg(feature = "scene")]
pub mod scene;

#[cfg(feature = "viewer")]
pub mod viewer;

pub use command::{
    Bind, BuiltIn, Commands, RawBinding, RawDescriptor, Readback, Recording, ResourceArray, Shader,
    Submission, Timestamp,
};
pub use compute::{Grid, Kernel};
pub use device::{DeviceChoice, DeviceInfo, DeviceKind, ForeignDevice, Memory, MemoryReport};
pub use error::{Error, Rejection, Result};
pub use layout::{Data, Normalized, Padded, RowMajor, Spec, Value, Vertex};
pub use queue::{Gpu, GpuBuilder, KernelTiming, RawGpu};
pub use raster::*;
pub use resource::*;
pub use vkmacro::*;
pub use {ash, bytemuck, glam, half};

#[doc(hidden)]
pub mod __private;
