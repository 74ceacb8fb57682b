//! For each field: the constant that checks its type, and the statement that binds its value.

use super::types::{self, Describer};
use super::{Subject, number, option, or_unit, spanned_call, variant};
use crate::parse::Field;
use proc_macro2::{Group, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use vkshader::link::{self, Assignment, BoundField, Program};
use vkshader::{Count, Resource, Size, SpecConstant, Type};

/// The parts of an expansion that depend on the types of the fields.
#[derive(Default)]
pub struct Checked {
    pub items: TokenStream,
    pub specialize: TokenStream,
    pub bind: TokenStream,
    /// An expression for the array of vertex attributes.
    pub attributes: TokenStream,
}

pub fn check(subject: &Subject<'_>, program: &Program, assignment: &Assignment<'_>) -> Checked {
    let mut checker = Checker { describer: Describer::new(program), out: Checked::default() };
    for &(field, spec) in &assignment.specs {
        checker.spec(&subject.fields[field], spec);
    }
    for (index, bound) in assignment.bindings.iter().enumerate() {
        let (field, index) = (&subject.fields[bound.field], Literal::usize_unsuffixed(index));
        let Some(block) = &bound.by_value else {
            checker.resource(field, bound, &index);
            continue;
        };
        let (ident, plan) = (&field.ident, checker.plan(bound.field, field, block, 0));
        checker.out.bind.extend(quote!(unsafe { __binder.uniform(#index, &self.#ident, #plan) }?;));
    }
    for pushed in &assignment.pushes {
        let field = &subject.fields[pushed.field];
        let (ident, plan) = (&field.ident, checker.plan(pushed.field, field, &pushed.ty, pushed.offset));
        checker.out.bind.extend(quote!(unsafe { __binder.push(&self.#ident, #plan) }?;));
    }
    checker.attributes(subject, program);
    checker.out.items.extend(checker.describer.items);
    checker.out
}

struct Checker<'a> {
    describer: Describer<'a>,
    out: Checked,
}

impl Checker<'_> {
    fn require(&mut self, check: TokenStream, guilty: &syn::Type) {
        let call = spanned_call(quote!(__vk::require), check, guilty);
        self.out.items.extend(quote!(const _: () = #call;));
    }

    fn spec(&mut self, field: &Field, spec: &SpecConstant) {
        let Field { ident, ty, link: link::Field { name, .. } } = field;
        let (fixed, scalar, glsl) = (with_static(ty), types::scalar(spec.scalar), spec.scalar.to_string());
        self.require(quote!(__vk::check_spec(#name, <#fixed as __vk::Spec>::SCALAR, #scalar, #glsl)), ty);
        self.out.specialize.extend(quote!(__variant.spec(<#ty as __vk::Spec>::bits(&self.#ident));));
    }

    fn resource(&mut self, field: &Field, bound: &BoundField<'_>, index: &Literal) {
        let Field { ident, ty, link: link::Field { name, .. } } = field;
        let binding = &bound.shared.binding;
        let count = match bound.shared.count() {
            Count::One => quote!(One),
            Count::Array(Size::Fixed(len)) => quote!(Fixed(#len)),
            Count::Array(Size::Spec(_)) => quote!(Open),
            Count::Unsized => {
                self.out
                    .specialize
                    .extend(quote!(__variant.array(#index, <#ty as __vk::Field>::count(&self.#ident));));
                quote!(Open)
            }
        };
        let views = bound.views().into_iter().map(|resource| {
            let glsl = resource.glsl(binding.kind);
            match resource {
                Resource::Block(block) => {
                    let block = self.describer.describe(&Type::Struct(block.clone()));
                    quote!(Block(&#block))
                }
                Resource::Image(image) if binding.kind != vkshader::DescriptorKind::InputAttachment => {
                    let shape = option(image.shape.map(|shape| variant("ImageShape", shape)));
                    let numeric = types::numeric(image.scalar);
let format = option(image.format.map(|glsl| { let rust = link::format_name(glsl); quote!([#glsl, #rust]) }));
                    let compared = bound.shared.compared();
                    quote!(Texels { glsl: #glsl, shape: #shape, numeric: #numeric, format: #format, compared: #compared })
                }
                Resource::Sampler => quote!(Sampler),
                _ => quote!(Other(#glsl)),
            }
        });
        let kind = variant("DescriptorKind", binding.kind);
        let binding = quote!(__vk::Binding { kind: #kind, count: __vk::Count::#count, views: &[#(__vk::View::#views),*] });
        let fixed = with_static(ty);
        self.require(quote!(__vk::check_resource(#name, &<#fixed as __vk::Field>::TYPE, &#binding)), ty);
        self.out.bind.extend(quote!(<#ty as __vk::Field>::bind(&self.#ident, __binder, #index)?;));
    }

    /// Checks a field that is written by value, and gives an expression for its steps.
    fn plan(&mut self, index: usize, field: &Field, shader: &Type, offset: u32) -> TokenStream {
        let (constant, room) = (format_ident!("__PLAN{index}"), number(types::leaves(shader)));
        let (name, ty, shader, offset) =
            (&field.link.name, with_static(&field.ty), self.describer.describe(shader), number(offset));
        let arguments = quote!(#name, &<#ty as __vk::AsValue>::TYPE, &#shader, #offset);
        self.out.items.extend(
            quote!(const #constant: __vk::Checked<__vk::Step, #room> = __vk::Checked::plan(#arguments);),
        );
        self.require(quote!(#constant.result), &field.ty);
        quote!(&const { #constant.items::<{ #constant.count() }>() })
    }

    fn attributes(&mut self, subject: &Subject<'_>, program: &Program) {
        let Some(first) = subject.buffers.iter().flatten().next() else {
            self.out.attributes = quote!([]);
            return;
        };
        let inputs = self.describer.inputs();
        let [vertex, instance] = subject.buffers.each_ref().map(or_unit);
        let arguments = quote!([&<#vertex as __vk::AsVertex>::LAYOUT, &<#instance as __vk::AsVertex>::LAYOUT], &[#(#inputs),*]);

        let len: usize = program.inputs.iter().map(|input| input.slots.len()).sum();
        self.out.items.extend(quote!(const __ATTRIBUTES: __vk::Checked<__vk::AttributeDesc, #len> = __vk::Checked::attributes(#arguments);));
        for (ty, instance) in subject.buffers.iter().zip([false, true]) {
            self.require(quote!(__ATTRIBUTES.result_for(#instance)), ty.as_ref().unwrap_or(first));
        }
        self.out.attributes = quote!(const { __ATTRIBUTES.items::<#len>() });
    }
}

/// The type with `'static` for each lifetime, since a constant cannot name the struct's own.
pub(super) fn with_static(ty: &syn::Type) -> TokenStream {
    fn replace(tokens: TokenStream) -> TokenStream {
        let mut after_tick = false;
        let each = |token: TokenTree| {
            let is_lifetime = std::mem::replace(
                &mut after_tick,
                matches!(&token, TokenTree::Punct(it) if it.as_char() == '\''),
            );
            match token {
                TokenTree::Ident(name) if is_lifetime => Ident::new("static", name.span()).into(),
                TokenTree::Group(group) => {
                    let mut replaced = Group::new(group.delimiter(), replace(group.stream()));
                    replaced.set_span(group.span());
                    replaced.into()
                }
                other => other,
            }
        };
        tokens.into_iter().map(each).collect()
    }
    replace(ty.to_token_stream())
}
