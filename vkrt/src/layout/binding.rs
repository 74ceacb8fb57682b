//! Compares a field's type with a descriptor binding or a specialization constant.

use super::compare::{Checker, same_scalar};
use super::message::Arg::{At, Number, Resource, Text};
use super::message::Path;
use super::{Binding, Count, DescriptorKind, FormatDesc, Mismatch, Numeric, ResourceType, Scalar, View};

/// Checks the field named `field`, of type `rust`, against `binding`.
pub const fn check_resource(
    field: &str,
    rust: &ResourceType<'_>,
    binding: &Binding<'_>,
) -> Result<(), Mismatch> {
    let at = &Path { parent: None, name: field };
    let element = match (*rust, binding.count) {
        (ResourceType::Array { element: ResourceType::Array { .. }, .. }, _)
        | (ResourceType::Array { .. }, Count::One) => {
            let template =
                "`{}` is `{}`, but the shader has no such array of descriptors\nremove the outer array";
            return Err(Mismatch::new(template, &[At(at), Resource(rust)]));
        }
        (ResourceType::Array { element, len: Some(ours) }, Count::Fixed(theirs)) if ours != theirs => {
            let template = "`{}` is `{}`, but the shader has an array of {}\nuse `[{}; {}]`";
            let len = Number(theirs as usize);
            return Err(Mismatch::new(template, &[At(at), Resource(rust), len, Resource(element), len]));
        }
        (ResourceType::Array { element, .. }, _) => element,
        (_, Count::One) => rust,
        (_, Count::Fixed(theirs)) => {
            let template = "`{}` is one `{}`, but the shader has an array of {}\nuse `[{}; {}]`";
            let len = Number(theirs as usize);
            return Err(Mismatch::new(template, &[At(at), Resource(rust), len, Resource(rust), len]));
        }
        (_, Count::Open) => {
            let template = "`{}` is one `{}`, but the shader has an array of no fixed length\nuse `Vec<{}>`";
            return Err(Mismatch::new(template, &[At(at), Resource(rust), Resource(rust)]));
        }
    };

    let mut checker = Checker::new();
    checker.quiet = true;
    let mut views = binding.views;
    while let [view, rest @ ..] = views {
        if checker.view(at, element, binding.kind, view) {
            return Ok(());
        }
        views = rest;
    }
    checker.quiet = false;
    checker.view(at, element, binding.kind, &binding.views[0]);
    let Some(mut mismatch) = checker.mismatch else { return Ok(()) };
    if binding.views.len() > 1 {
        mismatch.write(
            "\nnor does it fit another of the {} declarations of this binding",
            &[Number(binding.views.len())],
        );
    }
    Err(mismatch)
}

/// Checks a `#[spec]` field against its constant.
pub const fn check_spec(field: &str, rust: Scalar, shader: Scalar) -> Result<(), Mismatch> {
    if same_scalar(rust, shader) {
        return Ok(());
    }
    Err(Mismatch::new(
        "`{}` is `{}` in Rust, but `{}` in the shader\nuse `{}`",
        &[Text(field), Text(rust.rust_name()), Text(shader.glsl_name()), Text(shader.rust_name())],
    ))
}

impl Checker<'_> {
    const fn view(
        &mut self,
        at: &Path<'_>,
        rust: &ResourceType<'_>,
        kind: DescriptorKind,
        view: &View<'_>,
    ) -> bool {
        let (glsl, fix) = match (*rust, *view) {
            (ResourceType::Raw, _) => return true,
            (ResourceType::Sampler, View::Sampler) if matches!(kind, DescriptorKind::Sampler) => return true,
            (ResourceType::Buffer { element, header }, View::Block(block)) => {
                return self.block(at, "Buffer", element, header, block);
            }
            (ResourceType::TexelBuffer { format }, View::Texels { shape: None, .. }) => {
                return self.format(at, rust, &format, kind, view);
            }
            (ResourceType::Image { shape, format }, View::Texels { shape: Some(theirs), .. })
                if shape as u8 == theirs as u8 =>
            {
                return self.format(at, rust, &format, kind, view);
            }
            (ResourceType::Sampled { shape, format }, View::Texels { shape: Some(theirs), .. })
                if shape as u8 == theirs as u8 && matches!(kind, DescriptorKind::CombinedImageSampler) =>
            {
                return self.format(at, rust, &format, kind, view);
            }
            (_, View::Block(block)) => (block.name, "Buffer"),
            (_, View::Texels { glsl, shape: Some(shape), .. }) => (glsl, shape.rust_name()),
            (_, View::Texels { glsl, shape: None, .. }) => (glsl, "TexelBuffer"),
            (_, View::Sampler) if matches!(kind, DescriptorKind::Sampler) => ("sampler", "Sampler"),
            // A texture and a sampler on one binding are one combined descriptor.
            (_, View::Sampler) => ("sampler` beside `texture", "Sampled"),
            (_, View::Other(glsl)) => (glsl, "RawBinding"),
        };
        let block = if let View::Block(_) = view { "the block " } else { "" };
        self.fail(
            "`{}` is `{}` in Rust, but {}`{}` in the shader\nuse `{}`",
            &[At(at), Resource(rust), Text(block), Text(glsl), Text(fix)],
        )
    }

    const fn format(
        &mut self,
        at: &Path<'_>,
        rust: &ResourceType<'_>,
        ours: &FormatDesc,
        kind: DescriptorKind,
        view: &View<'_>,
    ) -> bool {
        let View::Texels { glsl, numeric, format, compared, .. } = *view else { return false };
        let wanted = match (format, ours.glsl) {
            (Some([theirs, _]), Some(ours)) if ours.eq_ignore_ascii_case(theirs) => return true,
            (Some([theirs, fix]), _) => {
                self.fail(
                    "`{}` is `{}` in Rust, but the shader's `{}` has the format `{}`\nuse `vkrt::format::{}`",
                    &[At(at), Resource(rust), Text(glsl), Text(theirs), Text(fix)],
                );
                let Some(ours) = ours.glsl else { return false };
                return self.add(", or write `{}` in the shader", &[Text(ours)]);
            }
            _ if kind.is_storage() && ours.depth => "a colour format, such as `R32F`",
            _ if compared && !ours.depth => "a depth format, such as `Depth32F`",
            _ if numeric as u8 == ours.numeric as u8 => return true,
            _ => match numeric {
                Numeric::Float => "a float or normalized format, such as `Rgba8`",
                Numeric::Sint => "a signed integer format, such as `R32Sint`",
                Numeric::Uint => "an unsigned integer format, such as `R32Uint`",
            },
        };
        self.fail(
            "`{}` is `{}` in Rust, but `{}` in the shader\nuse {}",
            &[At(at), Resource(rust), Text(glsl), Text(wanted)],
        )
    }
}
