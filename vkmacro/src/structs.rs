//! `#[data]`, `#[vertex]`, `#[push]` and `#[uniform]`: a struct describes itself to the checker.

use crate::emit::{self, Spell, spanned_call};
use crate::parse::{self, Errors, Glsl, Supplied};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Path, parse_quote};

/// An incremental build takes time that grows with the square of the `offset_of!`s in one constant.
const OFFSETS_PER_CONSTANT: usize = 32;

/// What a struct is marked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Data,
    Vertex,
    Push,
    Uniform,
}

impl Purpose {
    fn is_pod(self) -> bool {
        matches!(self, Self::Data | Self::Vertex)
    }
}

/// Expands a struct from the user's source.
pub fn expand_written(
    purpose: Purpose,
    krate: &Path,
    mut input: DeriveInput,
    errors: &mut Errors,
) -> TokenStream {
    let mut supplied = Supplied::default();
    if let Some(parameter) = input.generics.params.first() {
        errors.push(parse::refuse_parameter(parameter));
    } else if purpose.is_pod() {
        supplied = parse::take_supplied_derives(&mut input.attrs);
    }
    expand(purpose, krate, input, supplied, errors)
}

/// Expands a struct, the user's or a generated one.
pub fn expand(
    purpose: Purpose,
    krate: &Path,
    mut input: DeriveInput,
    supplied: Supplied,
    errors: &mut Errors,
) -> TokenStream {
    let Data::Struct(data) = &mut input.data else { return quote!(#input) };
    let keys: &[_] = if purpose == Purpose::Vertex { &["name", "location"] } else { &["name"] };
    let marks: Vec<Glsl> =
        data.fields.iter_mut().map(|field| Glsl::take(&mut field.attrs, keys, errors)).collect();
    let fields = data.fields.clone();
    let newtype = matches!(fields, Fields::Unnamed(_));
    if let (Fields::Unnamed(unnamed), true) = (&fields, fields.len() != 1 || purpose == Purpose::Vertex) {
        let message = "fields match the shader's by name; declare them in braces";
        errors.at(unnamed.paren_token.span.join(), message);
        return quote!(#input);
    }
    if !input.generics.params.is_empty() {
        return quote!(#input);
    }
    // For a `#[push]` struct too, since fields in the shader's order are then written in one copy.
    let repr = if newtype { "transparent" } else { "C" };
    if !input.attrs.iter().any(|attribute| has_repr(attribute, repr)) {
        let repr = format_ident!("{repr}");
        input.attrs.push(parse_quote!(#[repr(#repr)]));
    }

    let ident = &input.ident;
    let value = describe(purpose, ident, &fields, &marks);
    let pod = purpose.is_pod().then(|| pod(ident, &fields, supplied));
    let vertex = (purpose == Purpose::Vertex).then(|| {
        let locations = marks.iter().map(|mark| mark.location.spell());
        quote! {
            impl __vk::Vertex for #ident {
                const LAYOUT: __vk::VertexLayout<'static> =
                    __vk::VertexLayout { ty: &<Self as __vk::Value>::TYPE, locations: &[#(#locations),*] };
            }
        }
    });
    quote! {
        #input
        const _: () = {
            use #krate::__private as __vk;
            #value #pod #vertex
        };
    }
}

fn has_repr(attribute: &syn::Attribute, repr: &str) -> bool {
    let list = attribute.meta.require_list().ok().filter(|list| list.path.is_ident("repr"));
    list.is_some_and(|list| list.tokens.clone().into_iter().any(|token| token.to_string() == repr))
}

/// The `Value` impl. It is true because the compiler supplies the offsets and each field its own type.
fn describe(purpose: Purpose, ident: &syn::Ident, fields: &Fields, marks: &[Glsl]) -> TokenStream {
    let source = if purpose.is_pod() { quote!(__vk::AsData) } else { quote!(__vk::AsValue) };
    if let Some(syn::Field { ident: None, ty, .. }) = fields.iter().next() {
        return quote! {
            unsafe impl __vk::Value for #ident {
                const TYPE: __vk::Type<'static> = <#ty as #source>::TYPE;
                const OUTLINE: __vk::Type<'static> = <#ty as __vk::Value>::OUTLINE;
            }
        };
    }
    let named: Vec<_> = fields
        .iter()
        .zip(marks)
        .filter_map(|(field, mark)| Some((field.ident.as_ref()?, &field.ty, mark)))
        .collect();
    let (mut offsets, mut members) = (TokenStream::new(), Vec::new());
    for (chunk, fields) in named.chunks(OFFSETS_PER_CONSTANT).enumerate() {
        let (constant, len) = (format_ident!("__OFFSETS{chunk}"), fields.len());
        let idents = fields.iter().map(|(field, ..)| field);
        offsets.extend(quote! {
            const #constant: [::core::primitive::usize; #len] = [#(::core::mem::offset_of!(#ident, #idents)),*];
        });
        for (index, (field, ty, mark)) in fields.iter().enumerate() {
            let name = field.unraw().to_string();
            let keys = vkshader::link::field_keys(mark.name.as_ref().unwrap_or(&name));
            let padding = name.starts_with('_') && mark.name.is_none();
            members.push(emit::member(
                &name,
                keys,
                padding,
                quote!(#constant[#index]),
                quote!(<#ty as #source>::TYPE),
            ));
        }
    }
    let name = ident.unraw().to_string();
    quote! {
        #offsets
        unsafe impl __vk::Value for #ident {
            const TYPE: __vk::Type<'static> = __vk::Type { kind: __vk::Kind::Struct(&[#(#members),*]), ..<Self as __vk::Value>::OUTLINE };
            const OUTLINE: __vk::Type<'static> =
                __vk::Type { name: #name, size: ::core::mem::size_of::<Self>(), kind: __vk::Kind::Opaque };
        }
    }
}

/// The impls of plain data. They are sound because the `Value` impl compiles only if each field is
/// `Data`, and the constant here only if no byte lies outside the fields.
fn pod(ident: &syn::Ident, fields: &Fields, supplied: Supplied) -> TokenStream {
    let impls = [
        quote!(#[automatically_derived] impl ::core::clone::Clone for #ident { #[inline] fn clone(&self) -> Self { *self } }),
        quote!(impl ::core::marker::Copy for #ident {}),
        quote!(unsafe impl __vk::Zeroable for #ident {}),
        quote!(unsafe impl __vk::Pod for #ident {}),
    ];
    let impls = impls.into_iter().zip(supplied).filter(|(_, supplied)| !supplied).map(|(tokens, _)| tokens);
    let checks = fields.iter().enumerate().filter_map(|(index, field)| {
        let index = Literal::usize_unsuffixed(index);
        Some(spanned_call(quote!(__vk::require_packed), quote!(__ty, #index), field.ident.as_ref()?))
    });
    quote! {
        #(#impls)*
        const _: () = {
            let __ty = &<#ident as __vk::Value>::TYPE;
            #(#checks;)*
        };
    }
}
