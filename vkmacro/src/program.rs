//! `#[kernel]` and `#[raster]`: load the shaders, find the fields, match the two, and emit.

use crate::emit::{self, Subject};
use crate::load::{self, Loaded};
use crate::parse::{self, Errors, Options};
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
    let impls = loaded.and_then(|loaded| checked_impls(&subject, &loaded, errors));
    let impls = impls.unwrap_or_else(|| emit::stub(&subject));
    quote!(#input #generated #impls)
}

/// `None` after any mistake.
fn checked_impls(subject: &Subject<'_>, loaded: &Loaded, errors: &mut Errors) -> Option<TokenStream> {
    if !errors.is_empty() {
        return None;
    }
    check_buffers(subject, &loaded.program, errors);
    let fields: Vec<_> = subject.fields.iter().map(|field| field.link.clone()).collect();
    let assignment = loaded.program.assign(&fields);
    report(subject, &assignment, errors);
    errors.is_empty().then(|| emit::impls(subject, loaded, &assignment))
}

fn report(subject: &Subject<'_>, assignment: &Assignment<'_>, errors: &mut Errors) {
    for (field, error) in &assignment.errors {
        errors.at(subject.fields[*field].ident.span(), error);
    }
    // A field with an error was most likely meant for what is left without one.
    if assignment.errors.is_empty() && !assignment.unbound.is_empty() {
        let lines = assignment.unbound.iter().map(|it| format!("\n{}: add `{}`", it.label, it.field));
        let message = format!("no field for what the shader uses:{}", lines.collect::<String>());
        errors.at(subject.input.ident.span(), message);
    }
}

fn check_buffers(subject: &Subject<'_>, program: &Program, errors: &mut Errors) {
    if let (Some(input), [None, None]) = (program.inputs.first(), &subject.buffers) {
        let message = format!(
            "nothing feeds the vertex shader's input `{} {}`\n\
             add `vertex = T` to the attribute, where `T` is a `#[vertex]` struct",
            input.ty, input.name
        );
        errors.at(subject.options.sources[0].text.span(), message);
    }
}
