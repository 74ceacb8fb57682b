//! `struct X;`: the fields, and a module of the shader's structs.

mod generator;
mod images;
mod items;
mod names;
mod padded;
mod rust;
mod values;
mod vertex;

use crate::parse::{Errors, Field, Options};
use generator::{Generator, Overlap};
use names::{Names, code};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use rust::{Rust, Scope};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, parse_quote};
use vkshader::link::{self, Program, Role, Selector, SharedBinding};
use vkshader::{Count, Resource, Scalar, Size};

#[derive(Default)]
pub struct Generated {
    pub fields: Vec<Field>,
    /// The module, and the defaults of the specialization constants.
    pub items: TokenStream,
    /// The generated vertex type, for a shader with inputs and an attribute that names no buffer.
    pub vertex: Option<syn::Type>,
}

/// A field before it is spelled.
struct Draft {
    ident: Ident,
    doc: String,
    ty: Rust,
    role: Role,
    selector: Selector,
}

/// Gives `input` a field for everything that the program uses, and for each specialization constant.
pub fn fields(
    program: &Program,
    options: &Options,
    input: &mut DeriveInput,
    errors: &mut Errors,
) -> Generated {
    let mut generator = Generator::new(&program.pointees, &options.types);
    let wants_vertex = !program.inputs.is_empty() && options.vertex.is_none() && options.instance.is_none();
    let drafted = draft(program, &mut generator).and_then(|drafts| {
        Ok((drafts, wants_vertex.then(|| generator.vertex(&program.inputs)).transpose()?))
    });
    let (drafts, vertex) = match drafted {
        Ok(drafted) => drafted,
        Err(Overlap(what)) => {
            let message = format!(
                "no Rust type has the layout of `{what}`: what follows it starts inside its padding\n\
                 pad its elements in the shader, or move what follows"
            );
            errors.at(input.ident.span(), message);
            return Generated::default();
        }
    };
    for ((name, _), _) in options.types.iter().zip(&generator.met).filter(|(_, met)| !**met) {
        let fix = "name one that it does, or remove this";
        errors.at(name.span(), format!("the shader uses no struct or block named `{name}`\n{fix}"));
    }

    let DeriveInput { vis, ident: name, data, .. } = input;
    let module = module_name(name);
    let scope = Scope { krate: &options.krate, module: Some(&module) };
    let spell = |ty: &Rust| syn::Type::Verbatim(ty.tokens(&scope));
    let mut items = items::module(&generator.items, &module, name, vis, options, errors);
    items.extend(defaults(program, &drafts, name, vis, &scope));

    let mut named: syn::FieldsNamed = parse_quote!({});
    let mut fields = Vec::new();
    for Draft { ident, doc, ty, role, selector } in drafts {
        let ty = spell(&ty);
        named.named.push(parse_quote!(#[doc = #doc] #vis #ident: #ty));
        fields.push(Field {
            link: link::Field { name: ident.unraw().to_string(), role, selector: Some(selector) },
            ident,
            ty,
        });
    }
    if let (Data::Struct(data), false) = (data, fields.is_empty()) {
        data.fields = Fields::Named(named);
    }
    Generated { fields, items, vertex: vertex.as_ref().map(spell) }
}

/// Stands in when the fields cannot be known. The compiler says nothing of names that are missing
/// from a module with an error in it, nor of any use of them.
pub fn stub(DeriveInput { vis, ident, .. }: &DeriveInput, errors: TokenStream) -> TokenStream {
    let module = module_name(ident);
    quote!(#vis mod #module { #errors } #vis use #module::#ident;)
}

fn module_name(owner: &Ident) -> Ident {
    let owner = owner.unraw().to_string();
    Names::beside(&owner).field(&owner, "types")
}

fn draft(program: &Program, generator: &mut Generator<'_>) -> Result<Vec<Draft>, Overlap> {
    let (mut drafts, mut names) = (Vec::new(), Names::default());
    // Buffers go first, so that a struct with two layouts keeps its own name for the one in a buffer.
    let mut used: Vec<_> = program.bindings.iter().filter(|shared| shared.binding.access.used).collect();
    used.sort_by_key(|shared| shared.by_value(shared.main_view()).is_ok());
    for shared in used {
        let (vkshader::Binding { set, binding, kind, .. }, view) = (&shared.binding, shared.main_view());
        let (role, ty) = match shared.by_value(view) {
            Ok(block) => (Role::Uniform, generator.value(block)?),
            Err(_) => (Role::Resource, resource(shared, generator)?),
        };
        let view = &shared.binding.views[view];
        let declaration = code(&format!("{} {}", view.resource.glsl(*kind), view.name));
        drafts.push(Draft {
            ident: names.field(shared.name().unwrap_or(""), &format!("binding_{set}_{binding}")),
            doc: format!(" {declaration}, at set {set}, binding {binding}."),
            ty,
            role,
            selector: Selector::Binding { set: *set, binding: *binding },
        });
    }

    for (index, block) in program.push_fields() {
        let push = &program.pushes[index];
        drafts.push(Draft {
            ident: names.field(if push.name.is_empty() { &block.name } else { &push.name }, "push"),
            doc: " The push constants.".into(),
            ty: generator.value(&block)?,
            role: Role::Push,
            selector: Selector::Push(index),
        });
    }

    for spec in &program.specs {
        drafts.push(Draft {
            ident: names
                .field(spec.names.first().map_or("", String::as_str), &format!("constant_{}", spec.id)),
            doc: format!(" The specialization constant with id {}.", spec.id),
            ty: Rust::Scalar(spec.scalar),
            role: Role::Spec,
            selector: Selector::Id(spec.id),
        });
    }
    Ok(drafts)
}

fn resource(shared: &SharedBinding, generator: &mut Generator<'_>) -> Result<Rust, Overlap> {
    let one = match &shared.binding.views[shared.main_view()].resource {
        Resource::Block(block) => Rust::Vkrt("Buffer", generator.contents(block)?),
        Resource::Image(image) => images::field_type(image, shared),
        Resource::Sampler => Rust::Vkrt("Sampler", Vec::new()),
        Resource::AccelerationStructure => Rust::Vkrt("RawBinding", Vec::new()),
    };
    Ok(match shared.count() {
        Count::One => one,
        Count::Array(Size::Fixed(len)) => one.array(*len),
        _ => Rust::Vec(Box::new(one)),
    })
}

/// An associated constant for the default of each specialization constant.
fn defaults(
    program: &Program,
    drafts: &[Draft],
    name: &Ident,
    vis: &syn::Visibility,
    scope: &Scope<'_>,
) -> Option<TokenStream> {
    let fields = drafts.iter().filter(|draft| draft.role == Role::Spec);
    let constants = program.specs.iter().zip(fields).map(|(spec, Draft { ident, ty, .. })| {
        let (ty, bits) = (ty.tokens(scope), spec.defaults.first().copied().unwrap_or(0));
        let value = match spec.scalar {
            Scalar::Bool => quote!(#bits != 0),
            Scalar::F16 | Scalar::BF16 | Scalar::F32 | Scalar::F64 => quote!(<#ty>::from_bits(#bits as _)),
            _ => quote!(#bits as #ty),
        };
        let field = ident.unraw().to_string();
        let constant = format_ident!("DEFAULT_{}", field.to_uppercase());
        let doc = format!(" The shader's own value for `{field}`.");
        quote!(#[doc = #doc] #vis const #constant: #ty = #value;)
    });
    (!program.specs.is_empty()).then(|| quote!(impl #name { #(#constants)* }))
}
