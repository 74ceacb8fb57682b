//! What the attributes' output refers to. Not part of the API.

#![allow(missing_docs)]

pub use crate::command::Binder;
pub use crate::layout::*;
pub use crate::program::{Program, Variant};
pub use crate::{BuiltIn, Kernel, Raster, Result, Shader};
pub use Option::{None, Some};
pub use bytemuck::{Pod, Zeroable};
pub use std::borrow::Cow::Borrowed;
#[cfg(feature = "dynamic")]
pub use {
    crate::command::Command,
    crate::dynamic::Vulkan,
    crate::dynamic::arg::{Arg, at_push_block, push_arg, spec_arg, uniform_arg},
    crate::dynamic::live::Live,
    crate::dynamic::recipe::{Recipe, StageRecipe},
};

/// Keeps what it is given only with the `dynamic` feature. The attributes cannot tell: a build script
/// and its crate share them, but may each have a vkrt with features of its own.
#[cfg(feature = "dynamic")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_dynamic { ($($item:tt)*) => { $($item)* }; }

#[cfg(not(feature = "dynamic"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_dynamic {
    ($($item:tt)*) => {};
}

pub use __if_dynamic as if_dynamic;

/// `Bind`, with every use an item of one trait, so that a type which lacks it gives one error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be bound to a descriptor",
    label = "not an image, a sampler, or a buffer of plain data",
    note = "a plain value takes `#[push]`, `#[uniform]` or `#[spec]` on its field",
    note = "a struct in a `Buffer` takes `#[data]`, and a `bool` there is a `u32`"
)]
pub trait Field {
    const TYPE: ResourceType<'static>;
    fn count(&self) -> usize;
    fn bind(&self, binder: &mut Binder<'_>, index: usize) -> Result<()>;
    #[cfg(feature = "dynamic")]
    fn arg<'a>(&'a self, name: &'a str) -> Arg<'a>;
}

#[diagnostic::do_not_recommend]
impl<R: crate::Bind> Field for R {
    const TYPE: ResourceType<'static> = R::TYPE;

    #[inline]
    fn count(&self) -> usize {
        R::count(self)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>, index: usize) -> Result<()> {
        binder.resource(index, self)
    }

    #[cfg(feature = "dynamic")]
    #[inline]
    fn arg<'a>(&'a self, name: &'a str) -> Arg<'a> {
        Arg::resource(name, self)
    }
}
