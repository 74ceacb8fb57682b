//! Types for buffer contents that no plain Rust type lays out as a shader does.

use super::builtin::sequence;
use super::{Form, Kind, Type, Value};
use bytemuck::{Pod, Zeroable};
use glam::{Mat2, Mat3, Mat4, Vec2, Vec3, Vec3A, Vec4};

/// A value followed by `PAD` unused bytes, for arrays whose stride is more than their element:
/// `float w[4]` under std140 is `[Padded<f32, 12>; 4]`.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Padded<T, const PAD: usize> {
    value: T,
    padding: [u8; PAD],
}

impl<T: Copy, const PAD: usize> Padded<T, PAD> {
    /// Pads `value` with zeros.
    pub const fn new(value: T) -> Self {
        Self { value, padding: [0; PAD] }
    }

    /// The value.
    pub const fn get(self) -> T {
        self.value
    }
}

impl<T: Copy, const PAD: usize> From<T> for Padded<T, PAD> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Copy + Default, const PAD: usize> Default for Padded<T, PAD> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Copy + PartialEq, const PAD: usize> PartialEq for Padded<T, PAD> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Copy + std::fmt::Debug, const PAD: usize> std::fmt::Debug for Padded<T, PAD> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(f)
    }
}

// SAFETY: both fields may be zero.
unsafe impl<T: Zeroable, const PAD: usize> Zeroable for Padded<T, PAD> {}
// SAFETY: both fields are `Pod`, and `packed` leaves no byte outside them.
unsafe impl<T: Pod, const PAD: usize> Pod for Padded<T, PAD> {}
// SAFETY: the value is at offset 0.
unsafe impl<T: Value, const PAD: usize> Value for Padded<T, PAD> {
    const TYPE: Type<'static> = Type { size: size_of::<Self>(), ..T::TYPE };
    const OUTLINE: Type<'static> = Type { size: size_of::<Self>(), ..T::OUTLINE };
}

/// A `row_major` matrix in a buffer, as `N` rows of type `R`: a `mat4x3` is `RowMajor<Vec4, 3>`.
/// The square ones convert from and to glam's matrices.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct RowMajor<R, const N: usize> {
    /// The rows, top to bottom.
    pub rows: [R; N],
}

impl<R: Pod, const N: usize> Default for RowMajor<R, N> {
    fn default() -> Self {
        Self::zeroed()
    }
}

macro_rules! convert_rows {
    ($($matrix:ident $row:ident $n:literal;)*) => {$(
        impl From<$matrix> for RowMajor<$row, $n> {
            fn from(matrix: $matrix) -> Self {
                Self { rows: matrix.transpose().to_cols_array_2d().map($row::from_array) }
            }
        }

        impl From<RowMajor<$row, $n>> for $matrix {
            fn from(matrix: RowMajor<$row, $n>) -> Self {
                Self::from_cols_array_2d(&matrix.rows.map(|row| row.to_array())).transpose()
            }
        }
    )*};
}

convert_rows! {
    Mat2 Vec2 2;
    Mat3 Vec3 3;
    Mat3 Vec3A 3;
    Mat4 Vec4 4;
}

impl<R: Value, const N: usize> RowMajor<R, N> {
    /// A row's element and its length.
    const ROW: (&'static Type<'static>, usize) = match R::TYPE.kind {
        Kind::Sequence { element, len, .. } => (element, len),
        _ => panic!("the rows of a `RowMajor` must be vectors or arrays"),
    };
    const COLUMN: Type<'static> = Type {
        name: "",
        size: size_of::<Self>(),
        kind: Kind::Sequence { form: Form::Vector, element: Self::ROW.0, len: N, stride: size_of::<R>() },
    };
}

// SAFETY: it is transparent over an array of `R`.
unsafe impl<R: Zeroable, const N: usize> Zeroable for RowMajor<R, N> {}
// SAFETY: it is transparent over an array of `R`.
unsafe impl<R: Pod, const N: usize> Pod for RowMajor<R, N> {}
// SAFETY: column `c` is element `c` of each row.
unsafe impl<R: Value, const N: usize> Value for RowMajor<R, N> {
    const TYPE: Type<'static> = Type {
        name: "RowMajor",
        size: size_of::<Self>(),
        kind: Kind::Sequence {
            form: Form::RowMajor,
            element: &Self::COLUMN,
            len: Self::ROW.1,
            stride: Self::ROW.0.size,
        },
    };
}

/// 8- or 16-bit integers that a vertex shader reads as floats: unsigned ones from 0 to 1, signed
/// ones from -1 to 1. `Normalized<[u8; 4]>` feeds a `vec4`; to a kernel it is the integers, or one
/// `uint` for `unpackUnorm4x8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Normalized<T>(pub T);

// SAFETY: it is transparent over `T`.
unsafe impl<T: Zeroable> Zeroable for Normalized<T> {}
// SAFETY: it is transparent over `T`.
unsafe impl<T: Pod> Pod for Normalized<T> {}
// SAFETY: it is transparent over `T`, and a scalar is a sequence of one.
unsafe impl<T: Value + Pod> Value for Normalized<T> {
    const TYPE: Type<'static> = match T::TYPE.kind {
        Kind::Sequence { form: Form::Array | Form::Vector, element, len, .. } => {
            sequence::<Self>("", Form::Normalized, element, len)
        }
        _ => sequence::<Self>("", Form::Normalized, &T::TYPE, 1),
    };
}
