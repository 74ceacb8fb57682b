//! The types of single numbers.

use std::fmt;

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
    /// Its width in a shader; 4 for a `bool`.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 | Self::F8E4M3 | Self::F8E5M2 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// The scalar that holds it in Rust, where the bits of 8-bit floats travel as `u8`.
    pub const fn on_host(self) -> Self {
        if matches!(self, Self::F8E4M3 | Self::F8E5M2) { Self::U8 } else { self }
    }

    /// The kind of texel that it is a component of.
    pub const fn numeric(self) -> Numeric {
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Numeric::Sint,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Numeric::Uint,
            _ => Numeric::Float,
        }
    }

    /// The name of the Rust type that holds it.
    pub const fn rust_name(self) -> &'static str {
        self.names()[0]
    }

    /// GLSL's name for it.
    pub const fn glsl_name(self) -> &'static str {
        self.names()[1]
    }

    /// What stands before `vec` and `mat` in GLSL's types of it.
    pub const fn glsl_prefix(self) -> &'static str {
        self.names()[2]
    }

    const fn names(self) -> [&'static str; 3] {
        match self {
            Self::Bool => ["bool", "bool", "b"],
            Self::I8 => ["i8", "int8_t", "i8"],
            Self::U8 => ["u8", "uint8_t", "u8"],
            Self::I16 => ["i16", "int16_t", "i16"],
            Self::U16 => ["u16", "uint16_t", "u16"],
            Self::I32 => ["i32", "int", "i"],
            Self::U32 => ["u32", "uint", "u"],
            Self::I64 => ["i64", "int64_t", "i64"],
            Self::U64 => ["u64", "uint64_t", "u64"],
            Self::F16 => ["f16", "float16_t", "f16"],
            Self::F32 => ["f32", "float", ""],
            Self::F64 => ["f64", "double", "d"],
            Self::BF16 => ["bf16", "bfloat16_t", "bf16"],
            Self::F8E4M3 => ["u8", "floate4m3_t", "fe4m3"],
            Self::F8E5M2 => ["u8", "floate5m2_t", "fe5m2"],
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.glsl_name())
    }
}

/// What a shader sees when it reads a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    /// Floats: also unorm, snorm, sRGB and depth formats.
    Float,
    /// Signed integers.
    Sint,
    /// Unsigned integers.
    Uint,
}
