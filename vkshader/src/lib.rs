//! GLSL to SPIR-V to a description of its interface. This is the part of [vkrt](https://docs.rs/vkrt)
//! that knows shaders; it makes no Vulkan calls.
//!
//! ```
//! use vkshader::{Options, Source};
//!
//! let text = "#version 450
//!     layout(local_size_x = 64) in;
//!     layout(binding = 2) buffer Data { float x[]; };
//!     void main() { x[gl_GlobalInvocationID.x] *= 2.0; }";
//! let shader = vkshader::load(Source::Glsl { name: "double.comp", text }, &Options::default())?;
//! let data = &shader.interface.bindings[0];
//! assert_eq!((data.binding, data.access.written), (2, true));
//! # Ok::<(), vkshader::Error>(())
//! ```

#![forbid(unsafe_code)]

mod entry;
mod error;
mod files;
mod glsl;
mod interface;
mod limits;
pub mod link;
mod load;
mod options;
mod reflect;
mod spirv;
mod types;

pub use error::{Diagnostic, EntryPoint, Error, Result, Unusable};
pub use interface::*;
pub use load::{Inputs, Shader, entry_points, inputs, load};
pub use options::{Options, Precompiled, Source, Vulkan};
pub use types::{Array, Matrix, Member, Struct, Type};
pub use vkdesc::{ArrayBound, DescriptorKind, ImageShape, Node, Operator, Primitive, Scalar, Size, Stage};
