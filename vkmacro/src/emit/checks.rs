//! For each field: the constant that checks its type, and the statement that binds its value.

use super::spell::Spell;
use super::types::Types;
use super::{Subject, spanned_call};
use crate::parse::Field;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use vkdesc::{Input, Kind, Type};
use vkshader::link::{Assignment, Program, Target};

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
    let mut checker = Checker::default();
    for (position, target) in assignment.targets() {
        checker.field(position, &subject.fields[position], target);
    }
    let attribute_count = program.inputs.iter().map(|input| input.slots.len()).sum();
    checker.attributes(subject, &assignment.inputs(), attribute_count);
    checker.out.items.extend(checker.types.constants);
    checker.out
}

#[derive(Default)]
struct Checker<'a> {
    types: Types<'a>,
    out: Checked,
}

impl<'a> Checker<'a> {
    fn field(&mut self, position: usize, field: &Field, target: Target<'a>) {
        let Field { ident, ty, link } = field;
        let (name, fixed) = (&link.name, with_static(ty));
        match target {
            Target::Spec(scalar) => {
                let scalar = scalar.spell();
                self.require(quote!(__vk::check_spec(#name, <#fixed as __vk::Spec>::SCALAR, #scalar)), ty);
                self.out.specialize.extend(quote!(__variant.spec(<#ty as __vk::Spec>::bits(&self.#ident));));
            }
            Target::Resource { index, binding, is_unsized } => {
                let binding = self.types.binding(&binding);
                self.require(
                    quote!(__vk::check_resource(#name, &<#fixed as __vk::Field>::TYPE, &#binding)),
                    ty,
                );
                if is_unsized {
                    let len = quote!(<#ty as __vk::Field>::count(&self.#ident));
                    self.out.specialize.extend(quote!(__variant.array(#index, #len);));
                }
                self.out.bind.extend(quote!(<#ty as __vk::Field>::bind(&self.#ident, __binder, #index)?;));
            }
            Target::Uniform { index, block } => {
                let steps = self.plan(position, field, block, 0);
                self.out.bind.extend(quote!(unsafe { __binder.uniform(#index, &self.#ident, #steps) }?;));
            }
            Target::Push { ty, offset } => {
                let steps = self.plan(position, field, ty, offset as usize);
                self.out.bind.extend(quote!(unsafe { __binder.push(&self.#ident, #steps) }?;));
            }
        }
    }

    fn require(&mut self, check: TokenStream, guilty: &syn::Type) {
        let call = spanned_call(quote!(__vk::require), check, guilty);
        self.out.items.extend(quote!(const _: () = #call;));
    }

    /// Checks a field that is written by value, and gives an expression for its steps.
    fn plan(&mut self, position: usize, field: &Field, shader: &Type<'a>, offset: usize) -> TokenStream {
        let (constant, room) = (format_ident!("__PLAN{position}"), leaves(shader));
        let (name, ty) = (&field.link.name, with_static(&field.ty));
        let shader = self.types.ty(shader);
        self.out.items.extend(quote! {
            const #constant: __vk::Checked<__vk::Step, #room> =
                __vk::Checked::plan(#name, &<#ty as __vk::AsValue>::TYPE, &#shader, #offset);
        });
        self.require(quote!(#constant.result), &field.ty);
        quote!(&const { #constant.items::<{ #constant.count() }>() })
    }

    fn attributes(&mut self, subject: &Subject<'_>, inputs: &[Input<'a>], count: usize) {
        let Some(first) = subject.buffers.iter().flatten().next() else {
            self.out.attributes = quote!([]);
            return;
        };
        let layouts = subject.vertex_layouts();
        let inputs = inputs.iter().map(|input| self.types.input(input));
        self.out.items.extend(quote! {
            const __ATTRIBUTES: __vk::Checked<__vk::AttributeDesc, #count> =
                __vk::Checked::attributes(#layouts, &[#(#inputs),*]);
        });
        for (ty, instance) in subject.buffers.iter().zip([false, true]) {
            self.require(quote!(__ATTRIBUTES.result_for(#instance)), ty.as_ref().unwrap_or(first));
        }
        self.out.attributes = quote!(const { __ATTRIBUTES.items::<#count>() });
    }
}

/// How many scalars and pointers the type holds, which is the most steps that writing it can take.
fn leaves(ty: &Type<'_>) -> usize {
    match ty.kind {
        Kind::Sequence { element, len, .. } => len.saturating_mul(leaves(element)),
        Kind::Struct(members) => {
            members.iter().map(|member| leaves(member.ty)).fold(0, usize::saturating_add)
        }
        _ => 1,
    }
}

/// The type with `'static` for each lifetime, since a constant cannot name the struct's own.
pub(super) fn with_static(ty: &syn::Type) -> TokenStream {
    fn replace(tokens: TokenStream) -> TokenStream {
        let mut after_tick = false;
        let each = |token: TokenTree| {
            let is_tick = matches!(&token, TokenTree::Punct(it) if it.as_char() == '\'');
            let is_lifetime = std::mem::replace(&mut after_tick, is_tick);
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
