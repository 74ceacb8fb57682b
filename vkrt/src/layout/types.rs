//! Descriptions of data types. One vocabulary serves the Rust side and the shader's side.

/// The layout of a data type.
#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    /// Its name in messages; empty for a Rust array, which is spelled from its parts.
    pub name: &'a str,
    /// The bytes that a Rust value takes, or that a shader's type reaches.
    pub size: usize,
    /// What it is made of.
    pub kind: Kind<'a>,
}

/// The structure of a [`Type`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Kind<'a> {
    Scalar(Scalar),
    /// Arrays, vectors and matrices. A matrix is a sequence of columns however it is stored: the
    /// columns of a row-major one are a scalar apart, and their elements a row apart. A `len` of
    /// zero in a shader is a runtime array.
    Sequence {
        form: Form,
        element: &'a Type<'a>,
        len: usize,
        stride: usize,
    },
    Struct(&'a [Member<'a>]),
    /// A Rust struct behind a stored address, known by its size alone so that it can point to itself.
    Opaque,
    /// A Rust `Ptr`, which is `owning`, or an `Address`.
    Pointer {
        owning: bool,
        element: &'a Type<'a>,
        header: &'a Type<'a>,
    },
    /// A shader's buffer reference. The block is left out where following it would never end.
    Reference(Option<&'a Type<'a>>),
}

/// What a [`Kind::Sequence`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An array. A Rust array may also stand for a vector or a matrix.
    Array,
    /// A vector.
    Vector,
    /// A vector of integers that a vertex shader reads as fractions.
    Normalized,
    /// A matrix stored column by column.
    Matrix,
    /// A matrix stored row by row.
    RowMajor,
}

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

impl Scalar {
    /// The Rust type that holds it.
    pub const fn rust_name(self) -> &'static str {
        ["bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "bf16", "f32", "f64"]
            [self as usize]
    }

    pub(super) const fn bytes(self) -> usize {
        [1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8][self as usize]
    }

    pub(super) const fn is(self, other: Self) -> bool {
        self as u8 == other as u8
    }
}

/// A field of a Rust struct, or a member of a shader's.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// Its name in messages.
    pub name: &'a str,
    /// Hashes that stand for the name, since constant evaluation compares text slowly: `vkshader`'s
    /// `field_keys` for a field and `member_keys` for a member. Zeros for a stripped member.
    pub keys: [u64; 2],
    /// Whether it is named as padding, and so needs no counterpart.
    pub padding: bool,
    /// Bytes from the start of the struct.
    pub offset: usize,
    /// Its type.
    pub ty: &'a Type<'a>,
}

impl Member<'_> {
    /// Whether this Rust field has the name of the shader's `member`.
    pub(super) const fn names(&self, member: &Member<'_>) -> bool {
        let ([loose, exact], [key, alias]) = (self.keys, member.keys);
        loose == key || loose == alias || exact == key
    }

    pub(super) const fn is_stripped(&self) -> bool {
        self.keys[0] == 0
    }
}

impl Type<'_> {
    /// How many sequences are nested at the top of this type.
    pub(super) const fn depth(&self) -> usize {
        match self.kind {
            Kind::Sequence { element, .. } => element.depth() + 1,
            _ => 0,
        }
    }
}

/// A type that can be written to a shader member by member, as `#[push]` and `#[uniform]` fields are.
///
/// # Safety
/// `TYPE` and `OUTLINE` must describe `Self` truly.
pub unsafe trait Value {
    /// The layout of `Self`.
    const TYPE: Type<'static>;
    /// The layout with structs left [`Kind::Opaque`].
    #[doc(hidden)]
    const OUTLINE: Type<'static> = Self::TYPE;
}

/// A type that a shader can read from a buffer as it is.
///
/// # Safety
/// `TYPE` must describe `Self` truly.
pub unsafe trait Data: bytemuck::Pod {
    /// The layout of `Self`.
    const TYPE: Type<'static>;
}

// SAFETY: `Value` makes the same promise.
#[diagnostic::do_not_recommend]
unsafe impl<T: Value + bytemuck::Pod> Data for T {
    const TYPE: Type<'static> = <T as Value>::TYPE;
}

/// The type of a `#[spec]` field.
#[diagnostic::on_unimplemented(
    message = "a specialization constant cannot be a `{Self}`",
    label = "not a scalar",
    note = "use `bool`, or the integer or float type of the shader's constant"
)]
pub trait Spec: Copy {
    /// Which scalar it is.
    const SCALAR: Scalar;
    /// The value's bits, zero-extended.
    fn bits(&self) -> u64;
}
