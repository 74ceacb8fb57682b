//! Descriptions of the primitive, `half` and `glam` types.

use super::{Form, Kind, Scalar, Spec, Type, Value};
use glam::*;
use half::{bf16, f16};

/// Describes `T`, which is `len` values of `element` with nothing between them.
pub(super) const fn sequence<T>(
    name: &'static str,
    form: Form,
    element: &'static Type<'static>,
    len: usize,
) -> Type<'static> {
    let kind = Kind::Sequence { form, element, len, stride: element.size };
    Type { name, size: size_of::<T>(), kind }
}

macro_rules! scalars {
    ($($ty:ident $scalar:ident $bits:expr;)*) => {$(
        // SAFETY: each type is paired with the scalar of its width and meaning.
        unsafe impl Value for $ty {
            const TYPE: Type<'static> =
                Type { name: stringify!($ty), size: size_of::<Self>(), kind: Kind::Scalar(Scalar::$scalar) };
        }

        #[diagnostic::do_not_recommend]
        impl Spec for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline]
            fn bits(&self) -> u64 {
                $bits(*self).into()
            }
        }
    )*};
}

scalars! {
    bool Bool u32::from;
    u8 U8 u8::from;
    i8 I8 i8::cast_unsigned;
    u16 U16 u16::from;
    i16 I16 i16::cast_unsigned;
    u32 U32 u32::from;
    i32 I32 i32::cast_unsigned;
    u64 U64 u64::from;
    i64 I64 i64::cast_unsigned;
    f16 F16 f16::to_bits;
    bf16 BF16 bf16::to_bits;
    f32 F32 f32::to_bits;
    f64 F64 f64::to_bits;
}

macro_rules! sequences {
    ($form:ident: $($element:ident => $($ty:ident $len:literal),+;)*) => {$($(
        // SAFETY: glam lays each of these out as an array of its elements.
        unsafe impl Value for $ty {
            const TYPE: Type<'static> = sequence::<Self>(stringify!($ty), Form::$form, &$element::TYPE, $len);
        }
    )+)*};
}

sequences! { Vector:
    f32 => Vec2 2, Vec3 3, Vec3A 3, Vec4 4, Quat 4;
    f64 => DVec2 2, DVec3 3, DVec4 4, DQuat 4;
    bool => BVec2 2, BVec3 3, BVec4 4;
    u8 => U8Vec2 2, U8Vec3 3, U8Vec4 4;
    i8 => I8Vec2 2, I8Vec3 3, I8Vec4 4;
    u16 => U16Vec2 2, U16Vec3 3, U16Vec4 4;
    i16 => I16Vec2 2, I16Vec3 3, I16Vec4 4;
    u32 => UVec2 2, UVec3 3, UVec4 4;
    i32 => IVec2 2, IVec3 3, IVec4 4;
    u64 => U64Vec2 2, U64Vec3 3, U64Vec4 4;
    i64 => I64Vec2 2, I64Vec3 3, I64Vec4 4;
}

sequences! { Matrix:
    Vec2 => Mat2 2, Affine2 3;
    Vec3 => Mat3 3, Affine3 4;
    Vec3A => Mat3A 3, Affine3A 4;
    Vec4 => Mat4 4;
    DVec2 => DMat2 2, DAffine2 3;
    DVec3 => DMat3 3, DAffine3 4;
    DVec4 => DMat4 4;
}

// SAFETY: an array's elements are `size_of::<T>()` apart.
unsafe impl<T: Value, const N: usize> Value for [T; N] {
    const TYPE: Type<'static> = sequence::<Self>("", Form::Array, &T::TYPE, N);
    const OUTLINE: Type<'static> = sequence::<Self>("", Form::Array, &T::OUTLINE, N);
}

// SAFETY: it has no bytes.
unsafe impl Value for () {
    const TYPE: Type<'static> = Type { name: "()", size: 0, kind: Kind::Struct(&[]) };
}
