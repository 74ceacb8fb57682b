//! `#[cfg]` and `#[cfg_attr]` on fields, which reach an attribute unevaluated.

use crate::Attribute;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Fields, GenericParam, Meta, Token, parse_quote};

/// If a field has a condition: two copies of the struct, one for each outcome, each marked with the
/// attribute again. The compiler drops one unexpanded, so the conditions are settled one at a time.
pub fn fork(
    input: &DeriveInput,
    attribute: Attribute,
    krate: &syn::Path,
    options: &TokenStream,
) -> Option<TokenStream> {
    let fields = if let Data::Struct(data) = &input.data { Some(&data.fields) } else { None };
    let of_fields = fields.into_iter().flatten().flat_map(|field| &field.attrs);
    let of_parameters = input.generics.type_params().flat_map(|parameter| &parameter.attrs);
    let (predicate, _) = of_fields.chain(of_parameters).find_map(condition)?;

    let name = format_ident!("{}", attribute.name());
    let [yes, no] = [true, false].map(|holds| settle(input.clone(), &predicate.to_string(), holds));
    Some(quote! {
        #[cfg(#predicate)] #[#krate::#name(#options)] #yes
        #[cfg(not(#predicate))] #[#krate::#name(#options)] #no
    })
}

/// An attribute's predicate, and for `cfg_attr` the attributes that depend on it.
fn condition(attribute: &syn::Attribute) -> Option<(TokenStream, Option<TokenStream>)> {
    let list = attribute.meta.require_list().ok()?;
    let mut tokens = list.tokens.clone().into_iter();
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
    let predicate = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
    match list.path.get_ident()? {
        name if name == "cfg" => Some((predicate, None)),
        name if name == "cfg_attr" => Some((predicate, Some(tokens.collect()))),
        _ => None,
    }
}

fn settle(mut input: DeriveInput, predicate: &str, holds: bool) -> DeriveInput {
    // Rewrites a field's attributes, and says whether the field stays.
    let stays = |attributes: &mut Vec<syn::Attribute>| {
        for attribute in std::mem::take(attributes) {
            match condition(&attribute).filter(|(other, _)| other.to_string() == predicate) {
                None => attributes.push(attribute),
                Some((_, None)) if !holds => return false,
                Some((_, Some(added))) if holds => {
                    let added =
                        syn::parse::Parser::parse2(Punctuated::<Meta, Token![,]>::parse_terminated, added);
                    attributes.extend(added.into_iter().flatten().map(|meta| parse_quote!(#[#meta])));
                }
                Some(_) => {}
            }
        }
        true
    };
    let parameters = std::mem::take(&mut input.generics.params).into_iter();
    input.generics.params = parameters
        .filter_map(|mut parameter| match &mut parameter {
            GenericParam::Type(field) => stays(&mut field.attrs).then_some(parameter),
            _ => Some(parameter),
        })
        .collect();
    if let Data::Struct(data) = &mut input.data {
        let fields = match &mut data.fields {
            Fields::Named(fields) => &mut fields.named,
            Fields::Unnamed(fields) => &mut fields.unnamed,
            // With its last field gone, `struct X<>;` would ask for generated ones.
            Fields::Unit if input.generics.params.is_empty() => {
                data.fields = Fields::Named(parse_quote!({}));
                return input;
            }
            Fields::Unit => return input,
        };
        let kept = std::mem::take(fields)
            .into_iter()
            .filter_map(|mut field| stays(&mut field.attrs).then_some(field));
        *fields = kept.collect();
    }
    input
}
