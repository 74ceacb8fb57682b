//! A Rust type, before it is known whether it is written inside the generated module or beside it.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use vkshader::Scalar;

#[derive(Clone)]
pub enum Rust {
    Scalar(Scalar),
    Glam(String),
    /// One of vkrt's types, with its arguments.
    Vkrt(&'static str, Vec<Rust>),
    /// One of vkrt's pixel formats.
    Format(String),
    Number(u32),
    Array(Box<Rust>, u32),
    Vec(Box<Rust>),
    /// A generated struct, and whether it derives `Debug` and `PartialEq`.
    Generated(Ident, bool),
    /// A type given in `types(..)`.
    User(Box<syn::Type>),
}

/// Where a type is written.
pub struct Scope<'a> {
    pub krate: &'a syn::Path,
    /// The generated module, for a place beside it.
    pub module: Option<&'a Ident>,
}

impl Scope<'_> {
    /// A path that the user wrote beside the module. A glob import brings in its other starts.
    pub fn reach(&self, path: &impl ToTokens) -> TokenStream {
        let mut tokens = path.to_token_stream().into_iter().peekable();
        let relative = |token: &proc_macro2::TokenTree| {
            self.module.is_none() && ["self", "super"].contains(&&*token.to_string())
        };
        let start = match tokens.next_if(relative) {
            Some(start) if start.to_string() == "self" => quote!(super),
            Some(_) => quote!(super::super),
            None => quote!(),
        };
        quote!(#start #(#tokens)*)
    }
}

impl Rust {
    pub fn array(self, len: u32) -> Self {
        Self::Array(Box::new(self), len)
    }

    /// Whether it is sure to be `Debug` and `PartialEq`.
    pub fn is_comparable(&self) -> bool {
        match self {
            Self::User(_) => false,
            Self::Vkrt("Ptr" | "Address", _) => true,
            Self::Generated(_, comparable) => *comparable,
            Self::Vkrt(_, parts) => parts.iter().all(Self::is_comparable),
            Self::Array(element, _) => element.is_comparable(),
            _ => true,
        }
    }

    /// An expression for its value with every number zero.
    pub fn zero(&self, krate: &TokenStream) -> TokenStream {
        match self {
            Self::Array(element, _) => {
                let element = element.zero(krate);
                quote!(::core::array::from_fn(|_| #element))
            }
            Self::Generated(..) | Self::Vkrt("Ptr", _) => quote!(::core::default::Default::default()),
            _ => quote!(#krate::__private::Zeroable::zeroed()),
        }
    }

    pub fn tokens(&self, scope: &Scope<'_>) -> TokenStream {
        let krate = scope.reach(scope.krate);
        let ident = |name: &str| format_ident!("{name}");
        match self {
            Self::Scalar(scalar) => {
                let name = ident(scalar.rust_name());
                let home = if matches!(scalar, Scalar::F16 | Scalar::BF16) {
                    quote!(#krate::half)
                } else {
                    quote!(::core::primitive)
                };
                quote!(#home::#name)
            }
            Self::Glam(name) => {
                let name = ident(name);
                quote!(#krate::glam::#name)
            }
            Self::Vkrt(name, arguments) => {
                let (name, arguments) =
                    (ident(name), arguments.iter().map(|argument| argument.tokens(scope)));
                quote!(#krate::#name<#(#arguments),*>)
            }
            Self::Format(name) => {
                let name = ident(name);
                quote!(#krate::format::#name)
            }
            Self::Number(number) => Literal::u32_unsuffixed(*number).into_token_stream(),
            Self::Array(element, len) => {
                let (element, len) = (element.tokens(scope), Literal::u32_unsuffixed(*len));
                quote!([#element; #len])
            }
            Self::Vec(element) => {
                let element = element.tokens(scope);
                quote!(::std::vec::Vec<#element>)
            }
            Self::Generated(name, _) => {
                scope.module.map_or_else(|| quote!(#name), |module| quote!(#module::#name))
            }
            Self::User(ty) => scope.reach(ty),
        }
    }
}
