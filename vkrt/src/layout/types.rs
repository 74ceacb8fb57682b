//! Descriptions of data types.

/// The layout of a data type.
#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    /// Its name in messages.
    pub name: &'a str,
}

/// A type that a shader can read from a buffer as it is.
///
/// # Safety
/// `TYPE` must describe `Self` truly.
pub unsafe trait Data: bytemuck::Pod {
    /// The layout of `Self`.
    const TYPE: Type<'static>;
}
