//! Writes the impls of a kernel or raster. Everything lies in an anonymous constant, where `__vk`
//! names vkrt's hidden module.

mod checks;
mod reload;
mod spell;
mod types;

pub use spell::Spell;
pub use types::member;

use crate::Attribute;
use crate::load::Loaded;
use crate::parse::{Field, Options};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use vkdesc::{ProgramDesc, Stage};
use vkshader::link::Assignment;

/// The struct that is being expanded.
pub struct Subject<'a> {
    pub attribute: Attribute,
    pub options: &'a Options,
    pub input: &'a syn::DeriveInput,
    pub fields: &'a [Field],
    /// The vertex type and the instance type.
    pub buffers: [Option<syn::Type>; 2],
}

impl Subject<'_> {
    fn name(&self) -> String {
        self.input.ident.unraw().to_string()
    }

    /// The vertex type and the instance type, each `()` if it is not given.
    fn buffer_types(&self) -> [TokenStream; 2] {
        self.buffers.each_ref().map(|ty| ty.as_ref().map_or_else(|| quote!(()), ToTokens::to_token_stream))
    }

    /// An expression for the array of their layouts.
    fn vertex_layouts(&self) -> TokenStream {
        let types = self.buffer_types();
        quote!([#(&<#types as __vk::AsVertex>::LAYOUT),*])
    }
}

/// The impls are sound because the crate compiles only if each field's check passes, and each plan
/// is made from the description of the very type that it is applied to.
pub fn impls(subject: &Subject<'_>, loaded: &Loaded, assignment: &Assignment<'_>) -> TokenStream {
    let checks::Checked { items, specialize, bind, attributes } =
        checks::check(subject, &loaded.program, assignment);
    let desc = ProgramDesc {
        subgroup_size: subject.options.subgroup_size,
        in_place: subject.options.compile.aliased,
        ..assignment.describe(&subject.name())
    };
    let desc = spell::program(&desc, &attributes);
    let specialize = (!specialize.is_empty()).then(|| {
        quote! {
            #[inline]
            fn specialize(&self, __variant: &mut __vk::Variant<'_>) { #specialize }
        }
    });
    let [live, substitute] = reload::items(subject, loaded);
    let methods = quote! {
        #specialize #substitute
        #[inline]
        fn bind(&self, __binder: &mut __vk::Binder<'_>) -> __vk::Result<()> {
            #bind
            ::core::result::Result::Ok(())
        }
    };

    // Naming the files and the variable makes cargo build again when one of them changes.
    let files = loaded.shaders.iter().flat_map(|shader| &shader.files).map(|path| path.to_string_lossy());
    // On the user's own token, so that `forbid(unsafe_code)` refuses the option.
    let pointers =
        subject.options.pointers.map(|span| quote_spanned!(span=> const unsafe fn __pointers() {}));
    let items = quote! {
        const _: () = { #(::core::include_bytes!(#files);)* let _ = ::core::option_env!("VKRT_PRECOMPILE"); };
        static __PROGRAM: __vk::Program = __vk::Program::new(#desc);
        #items #pointers #live
    };
    let first = &loaded.shaders[0].interface;
    let drawable = first.stage == Stage::Vertex;
    assemble(subject, items, quote!(&__PROGRAM), methods, first.default_local_size(), drawable)
}

/// Stands in after an error, so that code which uses the struct adds no errors of its own.
pub fn stub(subject: &Subject<'_>) -> TokenStream {
    let fields = subject.fields.iter().map(|field| &field.ident);
    let methods = quote! {
        fn bind(&self, _: &mut __vk::Binder<'_>) -> __vk::Result<()> {
            #(let _ = &self.#fields;)*
            ::core::unreachable!()
        }
    };
    assemble(subject, TokenStream::new(), quote!(::core::unreachable!()), methods, [1; 3], true)
}

/// A raster is not `drawable` if it is a fragment shader whose inputs nothing feeds.
fn assemble(
    subject: &Subject<'_>,
    items: TokenStream,
    program: TokenStream,
    methods: TokenStream,
    local_size: [u32; 3],
    drawable: bool,
) -> TokenStream {
    let syn::DeriveInput { vis, ident, generics, .. } = subject.input;
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let this = quote!(#ident #arguments #bounds);
    let role = if subject.attribute == Attribute::Kernel {
        quote! {
            unsafe impl #parameters __vk::Kernel for #this {}
            impl #parameters #this {
                /// The size of a work group, with default specialization.
                #vis const LOCAL_SIZE: [::core::primitive::u32; 3] = [#(#local_size),*];
            }
        }
    } else if drawable {
        let [vertex, instance] = subject.buffer_types();
        quote!(unsafe impl #parameters __vk::Raster for #this { type Vertex = #vertex; type Instance = #instance; })
    } else {
        TokenStream::new()
    };
    let krate = &subject.options.krate;
    quote! {
        const _: () = {
            use #krate::__private as __vk;
            #items
            impl #parameters __vk::BuiltIn for #this {
                #[inline]
                fn static_program() -> &'static __vk::Program { #program }
            }
            unsafe impl #parameters __vk::Shader for #this {
                #[inline]
                fn program(&self) -> &__vk::Program { #program }
                #methods
            }
            #role
        };
    }
}

/// `function(arguments)`, placed so that a panic in it is reported across the tokens of `guilty`.
pub fn spanned_call(function: TokenStream, arguments: TokenStream, guilty: &impl ToTokens) -> TokenStream {
    let spans: Vec<Span> = guilty.to_token_stream().into_iter().map(|token| token.span()).collect();
    let [first, last] =
        [spans.first(), spans.last()].map(|span| span.copied().unwrap_or_else(Span::call_site));
    let place = |mut token: TokenTree, span| {
        token.set_span(span);
        token
    };
    let arguments = place(Group::new(Delimiter::Parenthesis, arguments).into(), last);
    function.into_iter().map(|token| place(token, first)).chain([arguments]).collect()
}
