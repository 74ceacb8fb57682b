//! The traits by which a Rust type describes itself.

use super::{Scalar, Type};

/// A type that can be written to a shader member by member, as `#[push]` and `#[uniform]` fields are.
///
/// # Safety
/// `TYPE` and `OUTLINE` must describe `Self` truly.
pub unsafe trait Value {
    /// The layout of `Self`.
    const TYPE: Type<'static>;
    /// The layout with structs left opaque.
    #[doc(hidden)]
    const OUTLINE: Type<'static> = Self::TYPE;
}

/// A type that a shader can read from a buffer as it is.
///
/// # Safety
/// `TYPE` must describe `Self` truly.
pub unsafe trait Data: bytemuck::Pod {
    /// The layout of `Self`.
    const TYPE: Type<'static>;
}

// SAFETY: `Value` makes the same promise.
#[diagnostic::do_not_recommend]
unsafe impl<T: Value + bytemuck::Pod> Data for T {
    const TYPE: Type<'static> = <T as Value>::TYPE;
}

/// The type of a `#[spec]` field: `bool`, an integer or a float.
#[diagnostic::on_unimplemented(
    message = "a specialization constant cannot be a `{Self}`",
    label = "not a scalar",
    note = "use `bool`, or the integer or float type of the shader's constant"
)]
pub trait Spec: Copy {
    /// Which scalar it is.
    const SCALAR: Scalar;
    /// The value's bits, zero-extended.
    fn bits(&self) -> u64;
}
