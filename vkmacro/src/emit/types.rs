//! Spells the shader's types and bindings, for the checker to read.

use super::spell::{Spell, option};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashMap;
use vkdesc::{Binding, Form, Input, Kind, Member, Scalar, Type, View};

/// Gives each nested struct a constant, so that one which many pointers lead to is spelled once.
#[derive(Default)]
pub struct Types<'a> {
    named: HashMap<*const Type<'a>, Ident>,
    pub constants: TokenStream,
}

impl<'a> Types<'a> {
    pub fn binding(&mut self, binding: &Binding<'a>) -> TokenStream {
        let (kind, count) = (binding.kind.spell(), binding.count.spell());
        let views = binding.views.iter().map(|view| match *view {
            View::Block(block) => {
                let block = self.ty(block);
                quote!(Block(&#block))
            }
            View::Texels { glsl, shape, numeric, format, compared } => {
                let (shape, numeric, format) = (shape.spell(), numeric.spell(), format.spell());
                quote!(Texels { glsl: #glsl, shape: #shape, numeric: #numeric, format: #format, compared: #compared })
            }
            View::Sampler => quote!(Sampler),
            View::Other(glsl) => quote!(Other(#glsl)),
        });
        quote!(__vk::Binding { kind: #kind, count: #count, views: &[#(__vk::View::#views),*] })
    }

    pub fn input(&mut self, Input { member, location }: &Input<'a>) -> TokenStream {
        let member = self.member(member);
        quote!(__vk::Input { member: #member, location: #location })
    }

    pub fn ty(&mut self, ty: &Type<'a>) -> TokenStream {
        if is_common(ty) {
            let name = format_ident!("{}", ty.name.to_uppercase());
            return quote!(__vk::glsl::#name);
        }
        let kind = match ty.kind {
            Kind::Scalar(scalar) => {
                let scalar = scalar.spell();
                quote!(Scalar(#scalar))
            }
            Kind::Sequence { form, element, len, stride } => {
                let (form, element) = (form.spell(), self.nested(element));
                quote!(Sequence { form: #form, element: &#element, len: #len, stride: #stride })
            }
            Kind::Struct(members) => {
                let members = members.iter().map(|member| self.member(member));
                quote!(Struct(&[#(#members),*]))
            }
            Kind::Reference(block) => {
                let block = option(block.map(|block| self.nested(block)).map(|block| quote!(&#block)));
                quote!(Reference(#block))
            }
            Kind::Opaque | Kind::Pointer { .. } => unreachable!("only Rust types are of these kinds"),
        };
        let Type { name, size, .. } = ty;
        quote!(__vk::Type { name: #name, size: #size, kind: __vk::Kind::#kind })
    }

    fn member(&mut self, &Member { name, keys, padding, offset, ty }: &Member<'a>) -> TokenStream {
        member(name, keys, padding, offset, self.nested(ty))
    }

    fn nested(&mut self, ty: &'a Type<'a>) -> TokenStream {
        let (Kind::Struct(_), key) = (ty.kind, std::ptr::from_ref(ty)) else { return self.ty(ty) };
        if !self.named.contains_key(&key) {
            let description = self.ty(ty);
            let name = format_ident!("__TYPE{}", self.named.len());
            self.constants.extend(quote!(const #name: __vk::Type<'static> = #description;));
            self.named.insert(key, name);
        }
        self.named[&key].to_token_stream()
    }
}

/// A member of a shader's struct or of a Rust one, whose offset and type are then expressions.
pub fn member(
    name: &str,
    keys: [u64; 2],
    padding: bool,
    offset: impl ToTokens,
    ty: TokenStream,
) -> TokenStream {
    quote!(__vk::Member { name: #name, keys: [#(#keys),*], padding: #padding, offset: #offset, ty: &#ty })
}

/// Whether vkrt has a constant for it.
fn is_common(ty: &Type<'_>) -> bool {
    match ty.kind {
        Kind::Scalar(scalar) => matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32),
        Kind::Sequence { form: Form::Vector, element, len: 2..=4, stride: 4 } => is_common(element),
        Kind::Sequence { form: Form::Matrix, stride: 16, .. } => ty.name == "mat4",
        _ => false,
    }
}
