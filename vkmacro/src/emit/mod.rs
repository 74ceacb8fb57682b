//! Writes the impls of a kernel or raster. Everything lies in an anonymous constant, where `__vk`
//! names vkrt's hidden module.

mod checks;
mod desc;
mod reload;
mod types;

use crate::Attribute;
use crate::load::Loaded;
use crate::parse::{Field, Options};
use proc_macro2::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use vkshader::Stage;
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

/// The impls are sound because the crate compiles only if each field's check passes, and each plan
/// is made from the description of the very type that it is applied to.
pub fn impls(subject: &Subject<'_>, loaded: &Loaded, assignment: &Assignment<'_>) -> TokenStream {
    let checks::Checked { items, specialize, bind, attributes } =
        checks::check(subject, &loaded.program, assignment);
    let desc = desc::program(subject, loaded, assignment, attributes);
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
    let local_size = first.local_size.each_ref().map(|size| size.default_value().unwrap_or(1));
    assemble(
        subject,
        items,
        quote!(&__PROGRAM),
        methods,
        local_size,
        matches!(first.stage, Stage::Compute | Stage::Vertex),
    )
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

fn assemble(
    subject: &Subject<'_>,
    items: TokenStream,
    program: TokenStream,
    methods: TokenStream,
    local_size: [u32; 3],
    complete: bool,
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
    } else if complete {
        let [vertex, instance] = subject.buffers.each_ref().map(or_unit);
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

fn or_unit(ty: &Option<syn::Type>) -> TokenStream {
    ty.as_ref().map_or_else(|| quote!(()), ToTokens::to_token_stream)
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

pub fn member(
    name: &str,
    keys: [u64; 2],
    padding: bool,
    offset: TokenStream,
    ty: TokenStream,
) -> TokenStream {
    quote!(__vk::Member { name: #name, keys: [#(#keys),*], padding: #padding, offset: #offset, ty: &#ty })
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__vk::None), |value| quote!(__vk::Some(#value)))
}

/// A number that takes whichever integer type its place has.
pub fn number(value: u32) -> Literal {
    Literal::u32_unsuffixed(value)
}

/// A variant of one of vkshader's enums, as the variant of that name in vkrt's enum `ty`.
fn variant(ty: &str, value: impl std::fmt::Debug) -> TokenStream {
    let (ty, value) = (format_ident!("{ty}"), format_ident!("{}", format!("{value:?}")));
    quote!(__vk::#ty::#value)
}
