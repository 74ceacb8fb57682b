//! What hot reload needs: how to load the shaders again, and the fields as arguments by name.

use super::checks::with_static;
use super::{Spell, Subject};
use crate::load::{Loaded, Origin};
use crate::parse::Field;
use proc_macro2::TokenStream;
use quote::quote;
use vkshader::link::{Role, Selector};

/// A static, and the method that consults it. Both are empty if no file could change.
pub fn items(subject: &Subject<'_>, loaded: &Loaded) -> [TokenStream; 2] {
    let Some(Origin { options, .. }) = loaded.origins.iter().find(|origin| !origin.inputs.files.is_empty())
    else {
        return Default::default();
    };
    let stages = loaded.origins.iter().map(|Origin { name, text, options, inputs }| {
        let stage = options.stage.map(|stage| stage.spell());
        let (text, entry, digest) = (text.spell(), options.entry.spell(), inputs.digest);
        quote!(__vk::StageRecipe { name: #name, text: #text, stage: #stage, entry: #entry, digest: #digest })
    });
    let defines = options.defines.iter().map(|(name, text)| {
        let text = text.spell();
        quote!((#name, #text))
    });
    let root = options.root.to_string_lossy();
    let include_dirs = options.include_dirs.iter().map(|dir| dir.to_string_lossy());
    let (vulkan, optimize, in_place) = (options.vulkan.spell(), options.optimize, options.aliased);
    let (pointers, subgroup_size) =
        (subject.options.pointers.is_some(), subject.options.subgroup_size.spell());
    let (name, buffers) = (subject.name(), subject.vertex_layouts());
    let live = quote! {
        static __LIVE: __vk::Live = __vk::Live::new(__vk::Recipe {
            name: #name,
            root: #root,
            stages: &[#(#stages),*],
            defines: &[#(#defines),*],
            include_dirs: &[#(#include_dirs),*],
            vulkan: #vulkan,
            optimize: #optimize,
            in_place: #in_place,
            pointers: #pointers,
            subgroup_size: #subgroup_size,
            buffers: #buffers,
        });
    };
    let args = subject.fields.iter().map(argument);
    let substitute = quote! {
        #[inline]
        fn substitute(&self, __command: __vk::Command<'_>) -> ::core::option::Option<__vk::Result<()>> {
            __vk::Live::unless_off(|| unsafe { __LIVE.substitute(self, &[#(#args),*], __command) })
        }
    };
    [live, substitute].map(|item| quote!(__vk::if_dynamic! { #item }))
}

/// It names the traits that the field's check names, so that a type which lacks one gives one error.
fn argument(Field { ident, ty, link }: &Field) -> TokenStream {
    let (name, fixed) = (&link.name, with_static(ty));
    let value = quote!(#name, &self.#ident, const { &<#fixed as __vk::AsValue>::TYPE });
    let arg = match link.role {
        Role::Resource => quote!(<#ty as __vk::Field>::arg(&self.#ident, #name)),
        Role::Uniform => quote!(__vk::uniform_arg(#value)),
        Role::Push => quote!(__vk::push_arg(#value)),
        Role::Spec => {
            quote!(__vk::spec_arg(#name, <#fixed as __vk::Spec>::SCALAR, <#ty as __vk::Spec>::bits(&self.#ident)))
        }
    };
    match &link.selector {
        None => arg,
        Some(Selector::Name(name)) => quote!(#arg.glsl_name(#name)),
        Some(Selector::Binding { set, binding }) => quote!(#arg.binding(#set, #binding)),
        Some(Selector::Id(id)) => quote!(#arg.id(#id)),
        Some(Selector::Push(index)) => quote!(__vk::at_push_block(#arg, #index)),
    }
}
