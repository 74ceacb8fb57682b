//! The `#[glsl(..)]` attribute of a field.

use super::Errors;
use syn::{Attribute, LitInt, LitStr};

/// What a field says outright about its counterpart in the shader.
#[derive(Default)]
pub struct Glsl {
    pub name: Option<String>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub location: Option<u32>,
    pub id: Option<u32>,
}

impl Glsl {
    /// Takes the attribute out of `attributes`. It may use only `keys`.
    pub fn take(attributes: &mut Vec<Attribute>, keys: &[&str], errors: &mut Errors) -> Self {
        let mut glsl = Self::default();
        for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("glsl")) {
            let parsed = attribute.parse_nested_meta(|meta| {
                let number = match keys.iter().find(|key| meta.path.is_ident(key)).copied() {
                    Some("name") => {
                        glsl.name = Some(meta.value()?.parse::<LitStr>()?.value());
                        return Ok(());
                    }
                    Some("set") => &mut glsl.set,
                    Some("binding") => &mut glsl.binding,
                    Some("location") => &mut glsl.location,
                    Some("id") => &mut glsl.id,
                    _ => {
                        return Err(
                            meta.error(format!("on this field, `#[glsl]` takes `{}`", keys.join("`, `")))
                        );
                    }
                };
                *number = Some(meta.value()?.parse::<LitInt>()?.base10_parse()?);
                Ok(())
            });
            let problem = if glsl.set.is_some() && glsl.binding.is_none() {
                "`set` needs a `binding` beside it"
            } else if glsl.name.is_some() && glsl.binding.or(glsl.id).is_some() {
                "give the name or the number, not both"
            } else {
                errors.keep(parsed);
                continue;
            };
            errors.push(parsed.err().unwrap_or_else(|| syn::Error::new_spanned(&attribute.meta, problem)));
        }
        glsl
    }
}
