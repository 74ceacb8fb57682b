//! The fields of a kernel or raster, in braces or in angle brackets.

use super::{Errors, Glsl};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, GenericParam, Ident, Type, TypeParam, TypeParamBound, parse_quote};
use vkshader::link::{self, Role, Selector};

/// A field of a kernel or raster.
pub struct Field {
    pub ident: Ident,
    pub ty: Type,
    pub link: link::Field,
}

/// Takes our attributes off the struct's fields, and moves fields in angle brackets into braces.
/// `None` for `struct X;`, whose fields are to be generated.
pub fn declared_fields(input: &mut DeriveInput, errors: &mut Errors) -> Option<Vec<Field>> {
    let Data::Struct(data) = &mut input.data else { return None };
    if matches!(data.fields, Fields::Unit) {
        if input.generics.params.is_empty() {
            return None;
        }
        let mut fields: syn::FieldsNamed = parse_quote!({});
        for parameter in std::mem::take(&mut input.generics.params) {
            match parameter {
                GenericParam::Type(parameter) => {
                    fields.named.extend(errors.keep(angle_field(parameter, &input.vis)))
                }
                other => input.generics.params.push(other),
            }
        }
        data.fields = Fields::Named(fields);
    }
    if let Some(parameter) = input.generics.params.iter().find(|it| !matches!(it, GenericParam::Lifetime(_)))
    {
        errors.push(refuse_parameter(parameter));
    }
    if let Fields::Unnamed(fields) = &data.fields {
        errors.at(fields.paren_token.span.join(), "fields bind by name; declare them in braces");
    }
    Some(data.fields.iter_mut().filter_map(|field| take_field(field, errors)).collect())
}

pub fn refuse_parameter(parameter: &GenericParam) -> syn::Error {
    let message =
        "a struct that is checked against a shader cannot be generic\nname the type that the shader has";
    syn::Error::new_spanned(parameter, message)
}

/// `name: Type` between angle brackets, which parses as a parameter with one bound.
fn angle_field(parameter: TypeParam, vis: &syn::Visibility) -> syn::Result<syn::Field> {
    let TypeParam { attrs, ident, bounds, default, .. } = &parameter;
    let (Some(TypeParamBound::Trait(bound)), 1, None) = (bounds.first(), bounds.len(), default) else {
        return Err(syn::Error::new_spanned(&parameter, format!("write this field as `{ident}: Type`")));
    };
    let doc = format!(" What the shader's `{}` is given.", ident.unraw());
    let doc =
        attrs.iter().all(|attribute| !attribute.path().is_ident("doc")).then(|| quote::quote!(#[doc = #doc]));
    Ok(parse_quote!(#doc #(#attrs)* #vis #ident: #bound))
}

fn take_field(field: &mut syn::Field, errors: &mut Errors) -> Option<Field> {
    let mut role = Role::Resource;
    field.attrs.retain(|attribute| {
        let marks = [("push", Role::Push), ("uniform", Role::Uniform), ("spec", Role::Spec)];
        let Some((_, marked)) = marks.into_iter().find(|(name, _)| attribute.path().is_ident(name)) else {
            return true;
        };
        errors.keep(attribute.meta.require_path_only());
        if std::mem::replace(&mut role, marked) != Role::Resource {
            let message = "a field takes only one of `#[push]`, `#[uniform]` and `#[spec]`";
            errors.push(syn::Error::new_spanned(attribute, message));
        }
        false
    });
    let keys: &[_] = match role {
        Role::Resource | Role::Uniform => &["name", "set", "binding"],
        Role::Push => &["name"],
        Role::Spec => &["name", "id"],
    };
    let glsl = Glsl::take(&mut field.attrs, keys, errors);
    let binding = glsl.binding.map(|binding| Selector::Binding { set: glsl.set.unwrap_or(0), binding });
    let selector = binding.or(glsl.id.map(Selector::Id)).or(glsl.name.map(Selector::Name));
    let ident = field.ident.clone()?;
    Some(Field {
        link: link::Field { name: ident.unraw().to_string(), role, selector },
        ident,
        ty: field.ty.clone(),
    })
}
