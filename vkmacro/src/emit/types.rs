//! A shader's data types, as the descriptions that the checker reads.

use super::{member, number, option, variant};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashMap;
use std::rc::Rc;
use vkshader::link::{Form, Outline, Outliner, Part, Parts, Program};
use vkshader::{Scalar, Type};

/// Describes the types of one program.
pub struct Describer<'a> {
    outliner: Outliner<'a>,
    /// The constants that hold nested structs, whose outlines the outliner keeps.
    named: HashMap<*const Outline, Ident>,
    pub items: TokenStream,
}

impl<'a> Describer<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { outliner: Outliner::new(program), named: HashMap::new(), items: TokenStream::new() }
    }

    /// An expression of type `Type`.
    pub fn describe(&mut self, ty: &Type) -> TokenStream {
        let outline = self.outliner.outline(ty);
        self.spell(&outline)
    }

    /// An expression of type `Input` for each vertex input.
    pub fn inputs(&mut self) -> Vec<TokenStream> {
        let inputs = self.outliner.inputs().into_iter().map(|(part, location)| {
            let member = member(&part.name, part.keys, part.padding, quote!(0), self.spell(&part.ty));
            quote!(__vk::Input { member: #member, location: #location })
        });
        inputs.collect()
    }

    fn nested(&mut self, outline: &Rc<Outline>) -> TokenStream {
        let (Parts::Struct(_), key) = (&outline.parts, Rc::as_ptr(outline)) else {
            return self.spell(outline);
        };
        if !self.named.contains_key(&key) {
            let description = self.spell(outline);
            let name = format_ident!("__TYPE{}", self.named.len());
            self.items.extend(quote!(const #name: __vk::Type<'static> = #description;));
            self.named.insert(key, name);
        }
        let name = &self.named[&key];
        quote!(#name)
    }

    fn spell(&mut self, outline: &Outline) -> TokenStream {
        if is_common(outline) {
            let name = format_ident!("{}", outline.name.to_uppercase());
            return quote!(__vk::glsl::#name);
        }
        let kind = match &outline.parts {
            Parts::Scalar(inner) => {
                let inner = scalar(*inner);
                quote!(Scalar(#inner))
            }
            Parts::Sequence { form, element, len, stride } => {
                let (form, element) = (variant("Form", form), self.nested(element));
                let (len, stride) = (number(*len), number(*stride));
                quote!(Sequence { form: #form, element: &#element, len: #len, stride: #stride })
            }
            Parts::Struct(parts) => {
                let members = parts.iter().map(|Part { name, keys, padding, offset, ty }| {
                    let offset = number(*offset);
                    member(name, *keys, *padding, quote!(#offset), self.nested(ty))
                });
                quote!(Struct(&[#(#members),*]))
            }
            Parts::Reference(block) => {
                let block = option(block.as_ref().map(|block| self.nested(block)).map(|it| quote!(&#it)));
                quote!(Reference(#block))
            }
        };
        let (name, size) = (&outline.name, number(outline.size));
        quote!(__vk::Type { name: #name, size: #size, kind: __vk::Kind::#kind })
    }
}

/// Whether vkrt has a constant for it.
fn is_common(outline: &Outline) -> bool {
    match &outline.parts {
        Parts::Scalar(scalar) => matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32),
        Parts::Sequence { form: Form::Vector, element, len: 2..=4, stride: 4 } => is_common(element),
        Parts::Sequence { form: Form::Matrix, stride: 16, .. } => outline.name == "mat4",
        _ => false,
    }
}

pub fn scalar(scalar: Scalar) -> TokenStream {
    variant("Scalar", scalar.on_host())
}

pub fn numeric(scalar: Scalar) -> TokenStream {
    variant("Numeric", scalar.numeric())
}

/// How many scalars and pointers the type holds, which is the most steps that writing it can take.
pub fn leaves(ty: &Type) -> u32 {
    match ty {
        Type::Scalar(_) | Type::Pointer(_) => 1,
        Type::Vector(_, len) => *len,
        Type::Matrix(matrix) => matrix.columns * matrix.rows,
        Type::Array(array) => array.default_len().unwrap_or(0).saturating_mul(leaves(&array.element)),
        Type::Struct(inner) => {
            inner.members.iter().map(|member| leaves(&member.ty)).fold(0, u32::saturating_add)
        }
    }
}
