//! Chooses the type of a generated image field.

use super::rust::Rust;
use vkshader::link::SharedBinding;
use vkshader::{DescriptorKind, Image, ImageShape, Scalar};

/// GLSL's format qualifiers, and the types in `vkrt::format` that have them.
const FORMATS: &[(&str, &str)] = &[];

/// The image or texel buffer type, or `RawBinding` for what vkrt has no type for.
pub fn field_type(image: &Image, shared: &SharedBinding) -> Rust {
    let format = match (image.format, image.scalar) {
        (Some(glsl), _) => FORMATS.iter().find(|(other, _)| *other == glsl).map(|&(_, name)| name),
        _ if shared.compared() => Some("Depth32F"),
        (_, Scalar::I64 | Scalar::U64) => None,
        (_, Scalar::I8 | Scalar::I16 | Scalar::I32) => Some("R32I"),
        (_, Scalar::U8 | Scalar::U16 | Scalar::U32) => Some("R32U"),
        _ => Some("Rgba8"),
    };
    let Some(format) = format.filter(|_| shared.binding.kind != DescriptorKind::InputAttachment) else {
        return Rust::Vkrt("RawBinding", Vec::new());
    };
    let name = image.shape.map_or("TexelBuffer", |shape| match shape {
        ImageShape::D1 => "Image1D",
        ImageShape::D1Array => "Image1DArray",
        ImageShape::D2 => "Image2D",
        ImageShape::D2Array => "Image2DArray",
        ImageShape::D2Multisampled => "Image2DMultisampled",
        ImageShape::D2MultisampledArray => "Image2DMultisampledArray",
        ImageShape::D3 => "Image3D",
        ImageShape::Cube => "ImageCube",
        ImageShape::CubeArray => "ImageCubeArray",
    });
    Rust::Vkrt(name, vec![Rust::Format(format)])
}
