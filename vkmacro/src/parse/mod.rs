//! From tokens to small models that keep their spans.

mod derives;
mod fields;
mod glsl;
mod options;

pub use derives::{Supplied, take_supplied_derives};
pub use fields::{Field, declared_fields, refuse_parameter};
pub use glsl::Glsl;
pub use options::{Options, Source};

use proc_macro2::{Span, TokenStream};
use std::fmt::Display;

/// The mistakes found so far. Expansion goes on after one, so that what uses the item still compiles.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, span: Span, message: impl Display) {
        self.0.push(syn::Error::new(span, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    /// The value, or else nothing and one more mistake.
    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}
