//! The commonest shader types, which an expansion names rather than spells out.

use super::builtin::sequence;
use super::{Form, Kind, Type, Value};

macro_rules! types {
    ($($scalar:ident $name:literal $rust:ty: $($vector:ident $vector_name:literal $len:literal),+;)*) => {$(
        #[doc = $name]
        pub const $scalar: Type<'static> = Type { name: $name, ..<$rust>::TYPE };
        $(
            #[doc = $vector_name]
            pub const $vector: Type<'static> = sequence::<[$rust; $len]>($vector_name, Form::Vector, &$scalar, $len);
        )+
    )*};
}

types! {
    FLOAT "float" f32: VEC2 "vec2" 2, VEC3 "vec3" 3, VEC4 "vec4" 4;
    INT "int" i32: IVEC2 "ivec2" 2, IVEC3 "ivec3" 3, IVEC4 "ivec4" 4;
    UINT "uint" u32: UVEC2 "uvec2" 2, UVEC3 "uvec3" 3, UVEC4 "uvec4" 4;
}

/// mat4
pub const MAT4: Type<'static> = Type {
    name: "mat4",
    size: 64,
    kind: Kind::Sequence { form: Form::Matrix, element: &VEC4, len: 4, stride: 16 },
};
