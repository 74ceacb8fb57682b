//! What the attributes' output refers to. Not part of the API.

#![allow(missing_docs)]

pub use crate::command::Binder;
pub use crate::layout::*;
pub use crate::program::{Program, Variant};
pub use crate::{Kernel, Raster, Result, Shader};
pub use Option::{None, Some};
pub use bytemuck::{Pod, Zeroable};
pub use std::borrow::Cow::Borrowed;

/// `Bind`, as the attributes call it.
pub trait Field {
    const TYPE: ResourceType<'static>;
    fn count(&self) -> usize;
    fn bind(&self, binder: &mut Binder<'_>, index: usize) -> Result<()>;
}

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
}
