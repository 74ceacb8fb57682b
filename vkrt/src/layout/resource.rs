//! Descriptions of the Rust types that bind to descriptors.

use super::{ImageShape, Numeric, Type};

/// What a field's type offers to a descriptor binding.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum ResourceType<'a> {
    /// `Buffer<T, Header>`; a header of no bytes stands for none.
    Buffer { element: &'a Type<'a>, header: &'a Type<'a> },
    /// `TexelBuffer<P>`.
    TexelBuffer { format: FormatDesc },
    /// `Image2D<P>` and its kin.
    Image { shape: ImageShape, format: FormatDesc },
    /// `Sampled<I>`.
    Sampled { shape: ImageShape, format: FormatDesc },
    /// `Sampler`.
    Sampler,
    /// `RawBinding`, which fits any descriptor on its maker's word.
    Raw,
    /// `[R; N]`, or `Vec<R>` when there is no length.
    Array { element: &'a ResourceType<'a>, len: Option<u32> },
}

/// A pixel format.
#[derive(Clone, Copy, Debug)]
pub struct FormatDesc {
    /// The Rust type's name, such as `Rgba16F`.
    pub name: &'static str,
    /// GLSL's layout qualifier, such as `rgba16f`, for the formats that have one.
    pub glsl: Option<&'static str>,
    /// What a shader reads from it.
    pub numeric: Numeric,
    /// Whether it holds depth.
    pub depth: bool,
}
