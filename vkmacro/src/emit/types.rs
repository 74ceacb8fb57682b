//! A shader's data types, as the descriptions that the checker reads.

use super::{member, number, option, variant};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashMap;
use vkshader::{Matrix, Scalar, Struct, Type, link};

/// How many buffer references in a row are followed. A type may point to itself, so it must end.
pub const POINTER_DEPTH: u32 = 2;

/// Describes the types of one program.
pub struct Describer<'a> {
    pointees: &'a [Type],
    /// The constants that hold nested structs, so that each is spelled once at each pointer depth.
    named: HashMap<(*const Struct, u32), Ident>,
    pub items: TokenStream,
}

impl<'a> Describer<'a> {
    pub fn new(pointees: &'a [Type]) -> Self {
        Self { pointees, named: HashMap::new(), items: TokenStream::new() }
    }

    /// An expression of type `Type`.
    pub fn describe(&mut self, ty: &Type) -> TokenStream {
        match ty {
            Type::Struct(block) => self.members(block, 0),
            _ => self.nested(ty, 0),
        }
    }

    fn nested(&mut self, ty: &Type, depth: u32) -> TokenStream {
        let kind = match *ty {
            Type::Scalar(Scalar::F32 | Scalar::I32 | Scalar::U32)
            | Type::Vector(Scalar::F32 | Scalar::I32 | Scalar::U32, 2..=4)
            | Type::Matrix(Matrix {
                scalar: Scalar::F32,
                columns: 4,
                rows: 4,
                stride: 16,
                row_major: false,
            }) => {
                let name = format_ident!("{}", ty.to_string().to_uppercase());
                return quote!(__vk::glsl::#name);
            }
            Type::Scalar(inner) => {
                let inner = scalar(inner);
                quote!(Scalar(#inner))
            }
            Type::Vector(inner, len) => {
                sequence("Vector", self.nested(&Type::Scalar(inner), depth), len, inner.bytes())
            }
            Type::Matrix(Matrix { scalar, columns, rows, stride, row_major: false }) => {
                sequence("Matrix", self.nested(&Type::Vector(scalar, rows), depth), columns, stride)
            }
            Type::Matrix(Matrix { scalar, columns, rows, stride, row_major: true }) => {
                let column = sequence("Vector", self.nested(&Type::Scalar(scalar), depth), rows, stride);
                sequence("RowMajor", literal(&Type::Vector(scalar, rows), column), columns, scalar.bytes())
            }
            Type::Array(ref array) => sequence(
                "Array",
                self.nested(&array.element, depth),
                array.default_len().unwrap_or(0),
                array.stride,
            ),
            Type::Struct(ref inner) => {
                let key = (std::sync::Arc::as_ptr(inner), depth);
                if !self.named.contains_key(&key) {
                    let description = self.members(inner, depth);
                    let name = format_ident!("__TYPE{}", self.named.len());
                    self.items.extend(quote!(const #name: __vk::Type<'static> = #description;));
                    self.named.insert(key, name);
                }
                let name = &self.named[&key];
                return quote!(#name);
            }
            Type::Pointer(index) => {
                let pointee = self.pointees.get(index).filter(|_| depth < POINTER_DEPTH);
                let pointee =
                    option(pointee.map(|pointee| self.nested(pointee, depth + 1)).map(|it| quote!(&#it)));
                quote!(Reference(#pointee))
            }
        };
        literal(ty, kind)
    }

    fn members(&mut self, block: &Struct, depth: u32) -> TokenStream {
        let members = in_memory_order(block);
        let keys = link::member_keys(&members.iter().map(|it| &*it.name).collect::<Vec<_>>());
        let members = members.iter().zip(keys).map(|(it, keys)| {
            let offset = number(it.offset);
            member(&it.name, keys, link::is_padding(&it.name), quote!(#offset), self.nested(&it.ty, depth))
        });
        let (name, size) =
            (if block.name.is_empty() { "struct" } else { &block.name }, number(block.extent()));
        quote!(__vk::Type { name: #name, size: #size, kind: __vk::Kind::Struct(&[#(#members),*]) })
    }
}

pub fn in_memory_order(block: &Struct) -> Vec<&vkshader::Member> {
    let mut members: Vec<_> = block.members.iter().collect();
    members.sort_by_key(|member| member.offset);
    members
}

fn literal(ty: &Type, kind: TokenStream) -> TokenStream {
    let (name, size) = (ty.to_string(), number(ty.extent()));
    quote!(__vk::Type { name: #name, size: #size, kind: __vk::Kind::#kind })
}

fn sequence(form: &str, element: TokenStream, len: u32, stride: u32) -> TokenStream {
    let (form, len, stride) = (format_ident!("{form}"), number(len), number(stride));
    quote!(Sequence { form: __vk::Form::#form, element: &#element, len: #len, stride: #stride })
}

/// Rust has no 8-bit floats, so their bits travel as `u8`.
pub fn host_scalar(scalar: Scalar) -> Scalar {
    if matches!(scalar, Scalar::F8E4M3 | Scalar::F8E5M2) { Scalar::U8 } else { scalar }
}

pub fn scalar(scalar: Scalar) -> TokenStream {
    variant("Scalar", host_scalar(scalar))
}

/// What a shader sees when it reads or writes texels as `scalar`.
pub fn numeric(scalar: Scalar) -> TokenStream {
    match scalar {
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => quote!(__vk::Numeric::Sint),
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => quote!(__vk::Numeric::Uint),
        _ => quote!(__vk::Numeric::Float),
    }
}

/// How many scalars and pointers the type holds, which is the most steps that writing it can take.
pub fn leaves(ty: &Type) -> u32 {
    match ty {
        Type::Scalar(_) | Type::Pointer(_) => 1,
        Type::Vector(_, len) => *len,
        Type::Matrix(matrix) => matrix.columns * matrix.rows,
        Type::Array(array) => array.default_len().unwrap_or(0).saturating_mul(leaves(&array.element)),
        Type::Struct(inner) => {
            inner.members.iter().map(|member| leaves(&member.ty)).fold(0, u32::saturating_add)
        }
    }
}
