//! Shaders that are loaded while the program runs, and hot reload of those that were built in.
//!
//! ```no_run
//! use vkrt::dynamic::{Arg, Compute, Module, Options};
//!
//! # let gpu = vkrt::Gpu::new()?;
//! # let values = vkrt::Buffer::from_slice(&gpu, &[1.0f32, 2.0])?;
//! let scale = Compute::new(Module::open("scale.comp", &Options::new())?)?;
//! let args = [Arg::resource("values", &values), Arg::push("factor", &2.0f32)];
//! gpu.run(&scale.bind(&args)?, values.len())?;
//! # Ok::<(), vkrt::Error>(())
//! ```
//!
//! Names and types are matched as the attributes match a struct's fields, by the same checker. A
//! shader is code, and is trusted like a library that the program loads.

mod arg;
mod check;
mod describe;
mod error;
mod linked;
mod module;
mod program;
pub(crate) mod reload;
mod watch;

pub use arg::Arg;
pub use error::ShaderError;
pub use module::{Module, Options};
pub use program::{Bound, Compute, Graphics};
pub use watch::{reload, relocate, watch};

/// What a [`Module`] declares, and why one cannot be loaded.
pub mod reflect {
    pub use vkshader::link::LinkError;
    pub use vkshader::{
        Access, Array, Binding, Count, DescriptorKind, Diagnostic, EntryPoint, Error as LoadError, Image,
        ImageShape, Interface, Matrix, Member, Push, Resource, Scalar, Size, SpecConstant, Struct, Type,
        Varying, View,
    };
}
pub use vkshader::{Stage, Vulkan};
