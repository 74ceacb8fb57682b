//! Chooses the type of a generated image field.

use super::rust::Rust;
use vkshader::link::{SharedBinding, format_name};
use vkshader::{DescriptorKind, Image, ImageShape, Scalar};

/// The image or texel buffer type, or `RawBinding` for an input attachment.
pub fn field_type(image: &Image, shared: &SharedBinding) -> Rust {
    if shared.binding.kind == DescriptorKind::InputAttachment {
        return Rust::Vkrt("RawBinding", Vec::new());
    }
    let format = match (image.format, image.scalar) {
        (Some(qualifier), _) => &format_name(qualifier),
        _ if shared.is_compared() => "Depth32F",
        (_, Scalar::I64) => "R64Sint",
        (_, Scalar::U64) => "R64Uint",
        (_, Scalar::I8 | Scalar::I16 | Scalar::I32) => "R32Sint",
        (_, Scalar::U8 | Scalar::U16 | Scalar::U32) => "R32Uint",
        _ => "Rgba8",
    };
    let name = image.shape.map_or("TexelBuffer", ImageShape::rust_name);
    Rust::Vkrt(name, vec![Rust::Format(format.into())])
}
