//! `#[kernel]` and `#[raster]`: load the shaders, find the fields, match the two, and emit.

use crate::emit::{self, Subject};
use crate::load::{self, Loaded};
use crate::parse::{self, Errors, Field, Options};
use crate::{Attribute, generate};
use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;
use vkshader::link::{Assignment, Program};

pub fn expand(
    attribute: Attribute,
    options: &Options,
    mut input: DeriveInput,
    errors: &mut Errors,
) -> TokenStream {
    let loaded = errors.is_empty().then(|| load::load(attribute, &input.ident, options, errors)).flatten();
    let mut buffers = [options.vertex.clone(), options.instance.clone()];
    let mut generated = TokenStream::new();
    let fields = match (parse::declared_fields(&mut input, errors), &loaded) {
        (Some(fields), _) => {
            if let Some((name, _)) = options.types.first() {
                errors.at(
                    name.span(),
                    "`types` replaces generated structs, but these fields are declared; remove it",
                );
            }
            fields
        }
        (None, Some(Loaded { program, .. })) => {
            let output = generate::fields(program, options, &mut input, errors);
            buffers[0] = buffers[0].take().or(output.vertex);
            generated = output.items;
            output.fields
        }
        (None, None) => return generate::stub(&input, std::mem::take(errors).into_tokens()),
    };

    let subject = Subject { attribute, options, input: &input, fields: &fields, buffers };
    let assigned = loaded.as_ref().filter(|_| errors.is_empty()).and_then(|loaded| {
        check_buffers(&subject, &loaded.program, errors);
        Some((loaded, assign(&loaded.program, &input.ident, &fields, errors)?))
    });
    let impls = match assigned {
        Some((loaded, assignment)) if errors.is_empty() => emit::impls(&subject, loaded, &assignment),
        _ => emit::stub(&subject),
    };
    quote!(#input #generated #impls)
}

fn assign<'a>(
    program: &'a Program,
    name: &syn::Ident,
    fields: &[Field],
    errors: &mut Errors,
) -> Option<Assignment<'a>> {
    let report = |found: Vec<vkshader::link::FieldError>| {
        for error in found {
            errors.at(error.field().map_or(name, |index| &fields[index].ident).span(), error);
        }
    };
    program.assign(&fields.iter().map(|field| field.link.clone()).collect::<Vec<_>>()).map_err(report).ok()
}

fn check_buffers(subject: &Subject<'_>, program: &Program, errors: &mut Errors) {
    if let (Some(input), [None, None]) = (program.inputs.first(), &subject.buffers) {
        let message = format!(
            "nothing feeds the vertex shader's input `{} {}`\nadd `vertex = T` to the attribute, where `T` is a `#[vertex]` struct",
            input.ty, input.name
        );
        errors.at(subject.options.sources[0].text.span(), message);
    }
}
