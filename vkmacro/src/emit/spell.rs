//! Writes a value as the constant expression that makes it again.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::ops::Range;
use vkdesc::*;
use vkshader::Vulkan;

pub trait Spell {
    fn spell(&self) -> TokenStream;
}

macro_rules! spell_literals {
    ($($ty:ty),*) => {$(
        impl Spell for $ty {
            fn spell(&self) -> TokenStream {
                quote!(#self)
            }
        }
    )*};
}

spell_literals!(bool, u32, &str, String);

impl Spell for Range<u32> {
    fn spell(&self) -> TokenStream {
        let Self { start, end } = self;
        quote!(#start..#end)
    }
}

impl<T: Spell> Spell for Option<T> {
    fn spell(&self) -> TokenStream {
        option(self.as_ref().map(T::spell))
    }
}

impl Spell for Name {
    fn spell(&self) -> TokenStream {
        quote!(__vk::Borrowed(#self))
    }
}

impl Spell for List<u8> {
    fn spell(&self) -> TokenStream {
        let bytes = Literal::byte_string(self);
        quote!(__vk::Borrowed(#bytes))
    }
}

impl<T: Spell + Clone> Spell for List<T> {
    fn spell(&self) -> TokenStream {
        let items = array(self);
        quote!(__vk::Borrowed(&#items))
    }
}

impl<T: Spell, const N: usize> Spell for [T; N] {
    fn spell(&self) -> TokenStream {
        array(self)
    }
}

fn array(items: &[impl Spell]) -> TokenStream {
    let items = items.iter().map(Spell::spell);
    quote!([#(#items),*])
}

pub fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(__vk::None), |value| quote!(__vk::Some(#value)))
}

/// Enums whose variants hold nothing, so that `Debug` gives their names.
macro_rules! spell_enums {
    ($($name:ident)*) => {$(
        impl Spell for $name {
            fn spell(&self) -> TokenStream {
                let variant = format_ident!("{}", format!("{self:?}"));
                quote!(__vk::$name::#variant)
            }
        }
    )*};
}

spell_enums!(DescriptorKind Form ImageShape Numeric Operator Primitive Scalar Stage Vulkan);

/// Every field must be listed, or the pattern does not compile.
macro_rules! spell_structs {
    ($($name:ident { $($field:ident)* })*) => {$(
        impl Spell for $name {
            fn spell(&self) -> TokenStream {
                let Self { $($field),* } = self;
                $(let $field = $field.spell();)*
                quote!(__vk::$name { $($field: #$field),* })
            }
        }
    )*};
}

spell_structs! {
    StageDesc {
        stage spirv entry capabilities extensions features input_primitive writes_point_size
        input_components output_components
    }
    BindingDesc { name set binding kind count min_bytes stages written atomic compared shape }
    SpecDesc { id bytes }
    ArrayBound { name len max }
    OutputDesc { location numeric alpha }
}

/// `attributes` is an expression for the array, which only the user's crate can work out.
pub fn program(desc: &ProgramDesc, attributes: &TokenStream) -> TokenStream {
    macro_rules! with_fields {
        ($($field:ident)*) => {{
            let ProgramDesc { $($field,)* attributes: _ } = desc;
            $(let $field = $field.spell();)*
            quote!(__vk::ProgramDesc { $($field: #$field,)* attributes: __vk::Borrowed(&#attributes) })
        }};
    }
    with_fields! {
        name stages bindings pairs push_bytes specs local_size shared_bytes bounds subgroup_size in_place
        pointers outputs
    }
}

impl Spell for Count {
    fn spell(&self) -> TokenStream {
        match self {
            Self::One => quote!(__vk::Count::One),
            Self::Fixed(len) => quote!(__vk::Count::Fixed(#len)),
            Self::Open => quote!(__vk::Count::Open),
        }
    }
}

impl Spell for Size {
    fn spell(&self) -> TokenStream {
        match self {
            Self::Fixed(value) => quote!(__vk::Size::Fixed(#value)),
            Self::Spec(nodes) => {
                let nodes = nodes.spell();
                quote!(__vk::Size::Spec(#nodes))
            }
        }
    }
}

impl Spell for Node {
    fn spell(&self) -> TokenStream {
        let variant = match *self {
            Self::Constant(value) => quote!(Constant(#value)),
            Self::Spec { id, default } => quote!(Spec { id: #id, default: #default }),
            Self::Wrap { node, bits, signed } => quote!(Wrap { node: #node, bits: #bits, signed: #signed }),
            Self::Binary(operator, left, right) => {
                let operator = operator.spell();
                quote!(Binary(#operator, #left, #right))
            }
            Self::Select(condition, yes, no) => quote!(Select(#condition, #yes, #no)),
        };
        quote!(__vk::Node::#variant)
    }
}
