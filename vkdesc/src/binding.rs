//! What a shader declares at a descriptor binding.

use crate::{Numeric, Type};

/// What a shader declares at one set and binding.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    /// The kind of descriptor.
    pub kind: DescriptorKind,
    /// How many descriptors.
    pub count: Count,
    /// Its declarations, of which a field must fit one. A mismatch is reported against the first.
    pub views: &'a [View<'a>],
}

/// The length of a descriptor array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Not an array.
    One,
    /// This many.
    Fixed(u32),
    /// Unsized, or sized by specialization constants: known only at the dispatch.
    Open,
}

/// One declaration of a binding.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum View<'a> {
    Block(&'a Type<'a>),
    /// An image, or with no shape a texel buffer. `glsl` is its type, and `format` its
    /// qualifier, then the Rust type for that.
    Texels {
        glsl: &'a str,
        shape: Option<ImageShape>,
        numeric: Numeric,
        format: Option<[&'a str; 2]>,
        compared: bool,
    },
    Sampler,
    /// Something that only a `RawBinding` can give, by its GLSL type.
    Other(&'a str),
}

/// A Vulkan descriptor type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DescriptorKind {
    StorageBuffer,
    UniformBuffer,
    StorageImage,
    SampledImage,
    CombinedImageSampler,
    Sampler,
    StorageTexelBuffer,
    UniformTexelBuffer,
    InputAttachment,
    AccelerationStructure,
}

impl DescriptorKind {
    /// Whether a shader can write through it.
    pub const fn is_storage(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::StorageImage | Self::StorageTexelBuffer)
    }
}

/// The part of an image's type that GLSL spells after `image`, `texture` or `sampler`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ImageShape {
    D1,
    D1Array,
    D2,
    D2Array,
    D2Multisampled,
    D2MultisampledArray,
    D3,
    Cube,
    CubeArray,
}

impl ImageShape {
    /// GLSL's spelling, such as `2DArray`.
    pub const fn glsl_suffix(self) -> &'static str {
        ["1D", "1DArray", "2D", "2DArray", "2DMS", "2DMSArray", "3D", "Cube", "CubeArray"][self as usize]
    }

    /// The name of vkrt's image type of this shape.
    pub const fn rust_name(self) -> &'static str {
        match self {
            Self::D1 => "Image1D",
            Self::D1Array => "Image1DArray",
            Self::D2 => "Image2D",
            Self::D2Array => "Image2DArray",
            Self::D2Multisampled => "Image2DMultisampled",
            Self::D2MultisampledArray => "Image2DMultisampledArray",
            Self::D3 => "Image3D",
            Self::Cube => "ImageCube",
            Self::CubeArray => "ImageCubeArray",
        }
    }
}
