//! Data types. One vocabulary serves the Rust side and the shader's side.

use crate::Scalar;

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
    pub const fn names(&self, member: &Member<'_>) -> bool {
        let ([loose, exact], [key, alias]) = (self.keys, member.keys);
        loose == key || loose == alias || exact == key
    }

    /// Whether the shader does not say what it is called.
    pub const fn is_stripped(&self) -> bool {
        self.keys[0] == 0
    }
}

impl Type<'_> {
    /// How many sequences are nested at the top of this type.
    pub const fn depth(&self) -> usize {
        match self.kind {
            Kind::Sequence { element, .. } => element.depth() + 1,
            _ => 0,
        }
    }
}

/// An input of a vertex shader.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// Its name and type. An input that the shader never reads counts as padding.
    pub member: Member<'a>,
    /// Its first location.
    pub location: u32,
}
