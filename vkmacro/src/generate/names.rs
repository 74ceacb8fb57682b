//! Rust names for what a shader names.

use proc_macro2::{Ident, Span};
use std::collections::HashSet;
use vkshader::link::snake_case;

/// The names that one namespace has given out.
#[derive(Clone, Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// A namespace in which `name` is taken.
    pub fn beside(name: &str) -> Self {
        Self([name.into()].into())
    }

    /// A name for a field or a module, or `fallback` if `name` has no letters.
    pub fn field(&mut self, name: &str, fallback: &str) -> Ident {
        let name = snake_case(name);
        self.unique(if name.is_empty() { fallback } else { name.trim_end_matches('_') }, "_")
    }

    /// A name for a struct: its words, each with a capital, so that `UBO` stays as it is.
    pub fn structure(&mut self, name: &str, fallback: &str) -> Ident {
        let name = name.trim_start_matches(|first: char| !first.is_ascii_alphabetic());
        let words =
            name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        self.unique(if name.is_empty() { fallback } else { &name }, "")
    }

    fn unique(&mut self, stem: &str, separator: &str) -> Ident {
        // These keywords cannot be raw identifiers.
        let mut name = match stem {
            "self" | "super" | "crate" | "Self" => format!("{stem}_"),
            _ => stem.to_owned(),
        };
        let mut number = 1;
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}{separator}{number}");
        }
        // A raw identifier is the same name as a plain one, and serves whether or not it is a keyword.
        Ident::new_raw(&name, Span::call_site())
    }
}

/// Text from a shader as a code span that stays one, whatever the text holds.
pub fn code(text: &str) -> String {
    format!("`{}`", text.trim().replace(|letter: char| letter == '`' || letter.is_control(), "?"))
}
