//! Compares a field's type with a descriptor binding or a specialization constant.

use super::compare::{Checker, wraps};
use super::message::Arg::{At, Number, Resource, Text, Ty};
use super::message::Path;
use super::{
    DescriptorKind, Form, FormatDesc, ImageShape, Kind, Mismatch, Numeric, ResourceType, Scalar, Type,
};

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
            let (template, len) =
                ("`{}` is `{}`, but the shader has an array of {}\nuse `[{}; {}]`", Number(theirs as usize));
            return Err(Mismatch::new(template, &[At(at), Resource(rust), len, Resource(element), len]));
        }
        (ResourceType::Array { element, .. }, _) => element,
        (_, Count::One) => rust,
        (_, Count::Fixed(theirs)) => {
            let (template, len) = (
                "`{}` is one `{}`, but the shader has an array of {}\nuse `[{}; {}]`",
                Number(theirs as usize),
            );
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

/// Checks a `#[spec]` field against its constant, whose GLSL type is `glsl`.
pub const fn check_spec(field: &str, rust: Scalar, shader: Scalar, glsl: &str) -> Result<(), Mismatch> {
    if rust.is(shader) {
        return Ok(());
    }
    Err(Mismatch::new(
        "`{}` is `{}` in Rust, but `{}` in the shader\nuse `{}`",
        &[Text(field), Text(rust.rust_name()), Text(glsl), Text(shader.rust_name())],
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
        let storage = matches!(kind, DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer);
        let wanted = match (format, ours.glsl) {
            (Some([theirs, _]), Some(ours)) if ours.eq_ignore_ascii_case(theirs) => return true,
            (Some([theirs, fix]), _) => {
                self.fail(
                    "`{}` is `{}` in Rust, but the shader's `{}` has the format `{}`\n",
                    &[At(at), Resource(rust), Text(glsl), Text(theirs)],
                );
                if let Some(mismatch) = &mut self.mismatch {
                    mismatch.write("use `vkrt::format::{}`", &[Text(fix)]);
                    if let Some(ours) = ours.glsl {
                        mismatch.write(", or write `{}` in the shader", &[Text(ours)]);
                    }
                }
                return false;
            }
            _ if storage && ours.depth => "a colour format, such as `R32F`",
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

    /// Compares `wrapper<element, header>`, a buffer or a pointer to one, with a block.
    pub(super) const fn block(
        &mut self,
        at: &Path<'_>,
        wrapper: &str,
        element: &Type<'_>,
        header: &Type<'_>,
        block: &Type<'_>,
    ) -> bool {
        let Kind::Struct(members @ [head @ .., last]) = block.kind else {
            return self.compare(at, element, 0, block, 0);
        };
        let Kind::Sequence { form: Form::Array, element: theirs, len, stride } = last.ty.kind else {
            return self.whole(at, wrapper, element, header, block);
        };
        let takes_all = members.len() > 1
            || last.offset > 0
            || wraps(element, last)
            || element.depth() >= last.ty.depth();
        if len > 0 && header.size == 0 && takes_all {
            return self.whole(at, wrapper, element, header, block);
        }

        if header.size == 0 && last.offset > 0 {
            return self.fail(
                "`{}` has no header, but the shader's `{}` has {} bytes in front of `{}`\n\
                 use `{}<{}, Header>`, where `Header` is a `#[data]` struct of those bytes",
                &[At(at), Ty(block), Number(last.offset), Text(last.name), Text(wrapper), Ty(element)],
            );
        }
        let header_fits = match (header.kind, head) {
            (_, []) | (Kind::Opaque, _) => true,
            (_, [only]) if only.offset == 0 && !wraps(header, only) => self.compare(at, header, 0, only.ty, 0),
            (Kind::Struct(fields), _) => self.members(at, fields, 0, head, 0),
            _ => self.fail(
                "the header of `{}` is `{}`, but the shader has {} members in front of `{}`\nuse a `#[data]` struct of them",
                &[At(at), Ty(header), Number(head.len()), Text(last.name)],
            ),
        };
        if !header_fits {
            return false;
        }
        if header.size != last.offset {
            let fix = match header.kind {
                _ if header.size > last.offset => "take {} bytes off the header",
                Kind::Struct(_) => "end the header with `_pad: [u8; {}]`",
                _ => "use `Padded<_, {}>` for the header",
            };
            self.fail(
                "the header of `{}` is {} bytes in Rust, but the shader's `{}` starts at byte {}\n",
                &[At(at), Number(header.size), Text(last.name), Number(last.offset)],
            );
            if let Some(mismatch) = &mut self.mismatch {
                mismatch.write(fix, &[Number(header.size.abs_diff(last.offset))]);
            }
            return false;
        }
        self.compare(&Path { parent: Some(at), name: "" }, element, 0, theirs, 0)
            && self.stride(at, element, element.size, stride)
    }

    /// Compares a block that is one value.
    const fn whole(
        &mut self,
        at: &Path<'_>,
        wrapper: &str,
        element: &Type<'_>,
        header: &Type<'_>,
        block: &Type<'_>,
    ) -> bool {
        if header.size > 0 {
            return self.fail(
                "`{}` has a header, but the shader's `{}` does not end in an array\nuse `{}<T>`, where `T` is the whole block",
                &[At(at), Ty(block), Text(wrapper)],
            );
        }
        match block.kind {
            Kind::Struct([only])
                if only.offset == 0 && !wraps(element, only) && !matches!(element.kind, Kind::Opaque) =>
            {
                self.compare(at, element, 0, only.ty, 0)
            }
            _ => self.compare(at, element, 0, block, 0),
        }
    }
}
