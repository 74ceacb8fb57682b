//! Shaders that are loaded while the program runs, and hot reload of those that were built in.
//!
//! ```no_run
//! use vkrt::dynamic::{Arg, Compute, Module};
//!
//! # let gpu = vkrt::Gpu::new()?;
//! # let values = vkrt::Buffer::from_slice(&gpu, &[1.0f32, 2.0])?;
//! let scale = Compute::new(Module::open("scale.comp")?)?;
//! let args = [Arg::resource("values", &values), Arg::push("factor", &2.0f32)];
//! gpu.run(&scale.bind(&args)?, values.len())?;
//! # Ok::<(), vkrt::Error>(())
//! ```
//!
//! Names and types are matched as the attributes match a struct's fields, by the same checker. A
//! shader is code, and is trusted like a library that the program loads.

pub(crate) mod arg;
mod builder;
mod error;
mod linked;
pub(crate) mod live;
mod module;
mod plan;
mod planner;
mod program;
pub(crate) mod recipe;
mod watch;

pub use arg::Arg;
pub use builder::ModuleBuilder;
pub use error::ShaderError;
pub use module::Module;
pub use program::{Bound, Compute, Graphics};
pub use vkshader::{Stage, Vulkan};
pub use watch::{reload, relocate, watch};

/// What a [`Module`] declares, and why one cannot be loaded.
pub mod reflect {
    pub use vkshader::link::LinkError;
    pub use vkshader::{
        Access, Array, ArrayBound, Binding, Count, DescriptorKind, Diagnostic, EntryPoint,
        Error as LoadError, Image, ImageShape, Interface, Matrix, Member, Node, Operator, Primitive, Push,
        Resource, Scalar, Size, Slot, SpecConstant, Struct, Type, Unusable, Varying, View,
    };
}
