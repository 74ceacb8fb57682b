//! Data types, with the layout that a block gives them.

use crate::Size;
use std::{fmt, sync::Arc};

/// A number or a truth value.
///
/// SPIR-V has no `bool` in memory: in a block, GLSL's `bool` and `bvec` arrive as [`Scalar::U32`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    BF16,
    F8E4M3,
    F8E5M2,
}

impl Scalar {
    /// Its width; 4 for a `bool`.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 | Self::F8E4M3 | Self::F8E5M2 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// GLSL's name for it, and the prefix of its `vec` and `mat` types.
    const fn glsl(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b"),
            Self::I8 => ("int8_t", "i8"),
            Self::U8 => ("uint8_t", "u8"),
            Self::I16 => ("int16_t", "i16"),
            Self::U16 => ("uint16_t", "u16"),
            Self::I32 => ("int", "i"),
            Self::U32 => ("uint", "u"),
            Self::I64 => ("int64_t", "i64"),
            Self::U64 => ("uint64_t", "u64"),
            Self::F16 => ("float16_t", "f16"),
            Self::F32 => ("float", ""),
            Self::F64 => ("double", "d"),
            Self::BF16 => ("bfloat16_t", "bf16"),
            Self::F8E4M3 => ("floate4m3_t", "fe4m3"),
            Self::F8E5M2 => ("floate5m2_t", "fe5m2"),
        }
    }
}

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
            Self::Matrix(Matrix { scalar, columns, rows, stride, row_major }) => {
                let (vectors, len) = if *row_major { (rows, columns) } else { (columns, rows) };
                stride.saturating_mul(vectors - 1).saturating_add(scalar.bytes() * len)
            }
            Self::Array(array) => match array.default_len() {
                None | Some(0) => 0,
                Some(len) => array.stride.saturating_mul(len - 1).saturating_add(array.element.extent()),
            },
            Self::Struct(inner) => inner.extent(),
            Self::Pointer(_) => 8,
        }
    }
}

impl Array {
    /// The length with default specialization; `None` for a runtime array.
    pub fn default_len(&self) -> Option<u32> {
        self.len.as_ref()?.default_value()
    }
}

impl Struct {
    /// See [`Type::extent`].
    pub fn extent(&self) -> u32 {
        self.members.iter().map(|member| member.offset.saturating_add(member.ty.extent())).max().unwrap_or(0)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.glsl().0)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector(scalar, len) => write!(f, "{}vec{len}", scalar.glsl().1),
            Self::Matrix(Matrix { scalar, columns, rows, .. }) if columns == rows => {
                write!(f, "{}mat{columns}", scalar.glsl().1)
            }
            Self::Matrix(Matrix { scalar, columns, rows, .. }) => {
                write!(f, "{}mat{columns}x{rows}", scalar.glsl().1)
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
