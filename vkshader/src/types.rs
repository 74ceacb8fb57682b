//! Data types, with the layout that a block gives them.

use crate::{Scalar, Size};
use std::{fmt, sync::Arc};

/// A data type. Strides and offsets are zero in stage inputs and outputs, which have no layout.
///
/// `Display` gives GLSL's spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One scalar.
    Scalar(Scalar),
    /// A scalar and a number of components.
    Vector(Scalar, u32),
    /// `matCxR`.
    Matrix(Matrix),
    /// `T[N]` or `T[]`.
    Array(Arc<Array>),
    /// A struct. One GLSL name can have several layouts, so compare by value, never by name.
    Struct(Arc<Struct>),
    /// A buffer reference of 8 bytes: an index into [`Interface::pointees`](crate::Interface::pointees).
    Pointer(usize),
}

/// A matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    /// The type of each entry.
    pub scalar: Scalar,
    /// The `C` of `matCxR`.
    pub columns: u32,
    /// The `R` of `matCxR`.
    pub rows: u32,
    /// Bytes from one column to the next, or from row to row when `row_major`.
    pub stride: u32,
    /// Whether rows lie together in memory.
    pub row_major: bool,
}

/// An array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    /// The type of each element.
    pub element: Type,
    /// `None` for a runtime array. A length here always has a [`Size::default_value`].
    pub len: Option<Size>,
    /// Bytes from one element to the next.
    pub stride: u32,
}

/// A struct, or the members of a block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// The struct's or block's name; empty when stripped.
    pub name: String,
    /// In order of declaration, which explicit offsets can make differ from the order in memory.
    pub members: Vec<Member>,
}

/// A member of a struct or block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Empty when stripped.
    pub name: String,
    /// Bytes from the start of the struct.
    pub offset: u32,
    /// Its type.
    pub ty: Type,
}

impl Type {
    /// Where its last byte ends, with default specialization: no tail padding, and nothing for a
    /// runtime array.
    pub fn extent(&self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.bytes(),
            Self::Vector(scalar, len) => scalar.bytes() * len,
            Self::Matrix(matrix) => {
                let last = matrix.stride.saturating_mul(matrix.vector_count() - 1);
                last.saturating_add(matrix.scalar.bytes() * matrix.vector_len())
            }
            Self::Array(array) => match array.default_len() {
                None | Some(0) => 0,
                Some(len) => array.stride.saturating_mul(len - 1).saturating_add(array.element.extent()),
            },
            Self::Struct(inner) => inner.extent(),
            Self::Pointer(_) => 8,
        }
    }

    /// Whether it is or holds a runtime array.
    pub(crate) fn is_endless(&self) -> bool {
        match self {
            Self::Array(array) => array.len.is_none() || array.element.is_endless(),
            Self::Struct(inner) => inner.members.iter().any(|member| member.ty.is_endless()),
            _ => false,
        }
    }
}

impl Matrix {
    /// How many vectors it is stored as: its columns, or its rows when `row_major`.
    pub fn vector_count(&self) -> u32 {
        if self.row_major { self.rows } else { self.columns }
    }

    /// The length of each of those vectors.
    pub fn vector_len(&self) -> u32 {
        if self.row_major { self.columns } else { self.rows }
    }
}

impl Array {
    /// The length with default specialization; `None` for a runtime array.
    pub fn default_len(&self) -> Option<u32> {
        self.len.as_ref()?.default_value()
    }
}

impl Struct {
    /// The members by rising offset.
    pub fn in_memory_order(&self) -> Vec<&Member> {
        let mut members: Vec<_> = self.members.iter().collect();
        members.sort_by_key(|member| member.offset);
        members
    }

    /// See [`Type::extent`].
    pub fn extent(&self) -> u32 {
        self.members.iter().map(|member| member.offset.saturating_add(member.ty.extent())).max().unwrap_or(0)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector(scalar, len) => write!(f, "{}vec{len}", scalar.glsl_prefix()),
            Self::Matrix(Matrix { scalar, columns, rows, .. }) if columns == rows => {
                write!(f, "{}mat{columns}", scalar.glsl_prefix())
            }
            Self::Matrix(Matrix { scalar, columns, rows, .. }) => {
                write!(f, "{}mat{columns}x{rows}", scalar.glsl_prefix())
            }
            Self::Array(_) => {
                let (mut inner, mut lengths) = (self, String::new());
                while let Self::Array(array) = inner {
                    lengths += &array.default_len().map_or("[]".into(), |len| format!("[{len}]"));
                    inner = &array.element;
                }
                write!(f, "{inner}{lengths}")
            }
            Self::Struct(inner) if inner.name.is_empty() => f.write_str("struct"),
            Self::Struct(inner) => f.write_str(&inner.name),
            Self::Pointer(_) => f.write_str("buffer reference"),
        }
    }
}
