//! The structs to generate, and the module that holds them.

use super::names::{Names, code};
use super::rust::{Rust, Scope};
use crate::parse::{Errors, Options, Supplied};
use crate::structs::{self, Purpose};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse_quote;
use vkshader::{Member, Struct};

/// A struct to generate.
pub struct Item {
    pub ident: Ident,
    pub doc: String,
    pub purpose: Purpose,
    /// Set where a 64-bit member cannot be aligned, which scalar layout allows.
    pub packed: bool,
    /// Bytes in front of the first field.
    pub lead: u32,
    pub fields: Vec<ItemField>,
}

pub struct ItemField {
    pub ident: Ident,
    /// The shader's name for it.
    pub name: String,
    pub doc: String,
    pub ty: Rust,
    pub location: Option<u32>,
    /// From its start to the next field or the end.
    pub room_bytes: u32,
    /// How much of that the type fills.
    pub filled_bytes: u32,
}

impl ItemField {
    /// With no padding after it.
    pub fn of_member(member: &Member, index: usize, ty: Rust, names: &mut Names) -> Self {
        Self {
            ident: names.field(&member.name, &format!("member_{index}")),
            name: member.name.clone(),
            doc: format!(" {}, at byte {}.", code(&format!("{} {}", member.ty, member.name)), member.offset),
            ty,
            location: None,
            room_bytes: 0,
            filled_bytes: 0,
        }
    }
}

/// What docs call a struct.
pub fn title(structure: &Struct) -> String {
    if structure.name.is_empty() { "unnamed struct".into() } else { code(&structure.name) }
}

pub fn module(
    items: &[Item],
    module: &Ident,
    owner: &Ident,
    vis: &syn::Visibility,
    options: &Options,
    errors: &mut Errors,
) -> TokenStream {
    if items.is_empty() {
        return TokenStream::new();
    }
    let scope = Scope { krate: &options.krate, module: None };
    let items = items.iter().map(|item| structure(item, &scope, errors));
    let outer_names = (!options.types.is_empty() || options.krate.leading_colon.is_none()).then(|| {
        quote!(
            use super::*;
        )
    });
    let doc = format!(" The structs of `{}`'s shader.", owner.unraw());
    quote!(#[doc = #doc] #vis mod #module { #outer_names #(#items)* })
}

fn structure(item: &Item, scope: &Scope<'_>, errors: &mut Errors) -> TokenStream {
    let Item { ident, doc, purpose, packed, lead, fields } = item;
    let mut pads = 0u32;
    let mut padding = |len: TokenStream| {
        let name = format_ident!("_pad{pads}");
        pads += 1;
        quote!(#[doc(hidden)] pub #name: [::core::primitive::u8; #len],)
    };
    let mut body = TokenStream::new();
    if *lead > 0 {
        let lead = Literal::u32_unsuffixed(*lead);
        body.extend(padding(quote!(#lead)));
    }
    for ItemField { ident, name, doc, ty: rust, location, room_bytes: room, filled_bytes: filled } in fields {
        let ty = rust.tokens(scope);
        let location = location.map(|location| quote!(, location = #location));
        body.extend(quote!(#[doc = #doc] #[glsl(name = #name #location)] pub #ident: #ty,));
        if matches!(rust, Rust::User(_)) && *purpose == Purpose::Data {
            let room = *room as usize;
            body.extend(padding(quote!(#room.saturating_sub(::core::mem::size_of::<#ty>()))));
        } else if room > filled {
            let len = Literal::u32_unsuffixed(room - filled);
            body.extend(padding(quote!(#len)));
        }
    }

    let krate = scope.reach(scope.krate);
    let comparable = fields.iter().all(|field| field.ty.is_comparable());
    let derives = comparable.then(|| quote!(#[derive(::core::fmt::Debug, ::core::cmp::PartialEq)]));
    let (repr, zero) = match purpose {
        // A user's type need not be `Clone` or have a zero.
        Purpose::Push if !comparable => (None, None),
        Purpose::Push => {
            let names = fields.iter().map(|field| &field.ident);
            let zeros = fields.iter().map(|field| field.ty.zero(&krate));
            (Some(quote!(#[derive(::core::clone::Clone)])), Some(quote!(Self { #(#names: #zeros),* })))
        }
        _ => {
            (packed.then(|| quote!(#[repr(C, packed)])), Some(quote!(#krate::__private::Zeroable::zeroed())))
        }
    };
    let default =
        zero.map(|zero| quote!(impl ::core::default::Default for #ident { fn default() -> Self { #zero } }));
    let input = parse_quote!(#[doc = #doc] #derives #repr pub struct #ident { #body });
    let expanded = structs::expand(*purpose, &parse_quote!(#krate), input, Supplied::default(), errors);
    quote!(#expanded #default)
}
