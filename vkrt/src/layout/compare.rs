//! Compares a Rust type with a shader's, to any depth.

use super::message::Arg::{self, At, Counterpart, Number, Ty};
use super::message::Path;
use super::plan::Plan;
use super::{Action, Form, Kind, Mismatch, Scalar, Type};

/// The state of one check. Its methods return whether the two sides fit.
pub(super) struct Checker<'s> {
    /// Present when the value is written member by member. Without it, offsets must be equal.
    pub plan: Option<Plan<'s>>,
    pub mismatch: Option<Mismatch>,
    /// Set while trying alternatives, since wording a message is the slow part.
    pub quiet: bool,
}

impl Checker<'_> {
    pub const fn new() -> Self {
        Self { plan: None, mismatch: None, quiet: false }
    }

    pub const fn fail(&mut self, template: &str, args: &[Arg<'_>]) -> bool {
        if !self.quiet {
            self.mismatch = Some(Mismatch::new(template, args));
        }
        false
    }

    /// Goes on with the message that [`fail`](Self::fail) began.
    pub const fn add(&mut self, template: &str, args: &[Arg<'_>]) -> bool {
        if let Some(mismatch) = &mut self.mismatch {
            mismatch.write(template, args);
        }
        false
    }

    const fn step(&mut self, from: usize, to: usize, action: Action) -> bool {
        if let Some(plan) = &mut self.plan {
            plan.add(from, to, action);
        }
        true
    }

    /// Compares `rust`, at byte `from` of the field, with `shader`, at byte `to` of the block.
    pub const fn compare(
        &mut self,
        at: &Path<'_>,
        rust: &Type<'_>,
        from: usize,
        shader: &Type<'_>,
        to: usize,
    ) -> bool {
        match (rust.kind, shader.kind) {
            // A block holds a `bool` as a `uint`, and the module does not say which it was.
            (Kind::Scalar(Scalar::Bool), Kind::Scalar(Scalar::U32 | Scalar::Bool)) => {
                self.step(from, to, Action::Bool)
            }
            (Kind::Scalar(ours), Kind::Scalar(theirs)) if same_scalar(ours, theirs) => {
                self.step(from, to, Action::Copy(ours.bytes()))
            }
            (Kind::Sequence { form: Form::Normalized, .. }, Kind::Scalar(Scalar::U32)) if rust.size == 4 => {
                self.step(from, to, Action::Copy(4))
            }
            (Kind::Sequence { form: Form::Normalized, element, len: 1, .. }, Kind::Scalar(_)) => {
                self.compare(at, element, from, shader, to)
            }
            (Kind::Sequence { .. }, Kind::Sequence { .. }) => self.sequence(at, rust, from, shader, to),
            (Kind::Struct(fields), Kind::Struct(members)) => self.members(at, fields, from, members, to),
            (Kind::Opaque, Kind::Struct(_)) if rust.size >= shader.size => true,
            (Kind::Pointer { owning, element, header }, Kind::Reference(_) | Kind::Scalar(Scalar::U64)) => {
                // What a pointer leads to is in a buffer, however the pointer itself is written.
                let plan = self.plan.take();
                let fits = match shader.kind {
                    Kind::Reference(Some(block)) => self.block(at, rust.name, element, header, block),
                    _ => true,
                };
                self.plan = plan;
                fits && self.step(from, to, if owning { Action::Pointer } else { Action::Copy(8) })
            }
            _ => self.differ(at, rust, shader),
        }
    }

    const fn differ(&mut self, at: &Path<'_>, rust: &Type<'_>, shader: &Type<'_>) -> bool {
        let template = "`{}` is `{}` in Rust, but `{}` in the shader\nuse {}";
        self.fail(template, &[At(at), Ty(rust), Ty(shader), Counterpart(shader)])
    }

    const fn sequence(
        &mut self,
        at: &Path<'_>,
        rust: &Type<'_>,
        from: usize,
        shader: &Type<'_>,
        to: usize,
    ) -> bool {
        let (
            Kind::Sequence { form, element, len, stride },
            Kind::Sequence { form: their_form, element: their_element, len: their_len, stride: their_stride },
        ) = (rust.kind, shader.kind)
        else {
            return false;
        };
        let forms_agree = matches!(
            (form, their_form),
            (Form::Array, _)
                | (Form::Vector | Form::Normalized, Form::Vector)
                | (Form::Matrix | Form::RowMajor, Form::Matrix | Form::RowMajor)
        );
        if self.plan.is_none() && holds_matrix(rust, shader) {
            return true;
        }
        let by_rows = matches!(their_form, Form::RowMajor);
        if forms_agree && self.plan.is_none() && by_rows != matches!(form, Form::RowMajor) {
            let template = if by_rows {
                "`{}` is `{}` in Rust, stored by columns, but the shader's `{}` is `row_major`\n\
                 use `RowMajor<Row, N>`, which holds `N` rows"
            } else {
                "`{}` is `{}` in Rust, but the shader's `{}` is stored by columns\nuse a plain matrix"
            };
            return self.fail(template, &[At(at), Ty(rust), Ty(shader)]);
        }
        let parts_agree = matches!(their_form, Form::Array) || same_shape(element, their_element);
        if !forms_agree || !parts_agree || len != their_len {
            return self.differ(at, rust, shader);
        }

        let inner = &Path { parent: Some(at), name: "" };
        if !self.compare(inner, element, from, their_element, to) {
            return false;
        }
        let Some(plan) = &mut self.plan else {
            if matches!(form, Form::Matrix) && stride != their_stride {
                return self.column_stride(at, rust, element, len, their_stride);
            }
            return len == 1 || self.stride(at, element, stride, their_stride);
        };
        if stride == their_stride && plan.ends_with(from, to, stride) {
            plan.add(from + stride, to + stride, Action::Copy(((len - 1) * stride) as u32));
            return true;
        }
        let mut index = 1;
        while index < len {
            self.compare(inner, element, from + index * stride, their_element, to + index * their_stride);
            index += 1;
        }
        true
    }

    const fn column_stride(
        &mut self,
        at: &Path<'_>,
        rust: &Type<'_>,
        column: &Type<'_>,
        len: usize,
        theirs: usize,
    ) -> bool {
        let sides = "the columns of `{}` are {} bytes apart in `{}`, but {} in the shader\nuse ";
        self.fail(sides, &[At(at), Number(column.size), Ty(rust), Number(theirs)]);
        match (column.size, theirs, len) {
            (12, 16, 3) => self.add("`Mat3A`", &[]),
            (12, 16, _) => self.add("`[Vec3A; {}]`", &[Number(len)]),
            _ if theirs < column.size => self.add("`[Vec3; {}]`", &[Number(len)]),
            _ => self.add("`[Padded<{}, {}>; {}]`", &[Ty(column), Number(theirs - column.size), Number(len)]),
        }
    }

    /// Checks that elements of type `rust` in a buffer are as far apart as the shader's.
    pub const fn stride(&mut self, at: &Path<'_>, rust: &Type<'_>, ours: usize, theirs: usize) -> bool {
        if ours == theirs {
            return true;
        }
        let sides = "the elements of `{}` are {} bytes apart in Rust, but {} in the shader\n";
        self.fail(sides, &[At(at), Number(ours), Number(theirs)]);
        let gap = Number(ours.abs_diff(theirs));
        match rust.kind {
            _ if ours > theirs => self.add("take {} bytes of padding off `{}`", &[gap, Ty(rust)]),
            Kind::Struct(_) | Kind::Opaque => self.add("end `{}` with `_pad: [u8; {}]`", &[Ty(rust), gap]),
            Kind::Sequence { element: Type { kind: Kind::Scalar(Scalar::F32), .. }, .. }
                if ours == 12 && theirs == 16 =>
            {
                self.add("use `Vec3A` for each", &[])
            }
            _ => self.add("use `Padded<{}, {}>` for each", &[Ty(rust), gap]),
        }
    }
}

/// Whether Rust's scalar holds the shader's.
pub(super) const fn same_scalar(rust: Scalar, shader: Scalar) -> bool {
    rust as u8 == shader.on_host() as u8
}

/// Whether a plain array is the vectors that a matrix is stored as, with or without lanes for their
/// padding. The rows of a square matrix do not count, since they could be meant as its columns.
const fn holds_matrix(rust: &Type<'_>, shader: &Type<'_>) -> bool {
    let (
        Kind::Sequence { form: Form::Array, element: vector, len, stride },
        Kind::Sequence { form, element: column, len: columns, stride: column_stride },
    ) = (rust.kind, shader.kind)
    else {
        return false;
    };
    let (
        Kind::Sequence { form: Form::Array | Form::Vector, element: lane, len: lanes, stride: lane_stride },
        Kind::Sequence { element: entry, len: rows, stride: row_stride, .. },
    ) = (vector.kind, column.kind)
    else {
        return false;
    };
    let (Kind::Scalar(ours), Kind::Scalar(theirs)) = (lane.kind, entry.kind) else { return false };
    same_scalar(ours, theirs)
        && match form {
            Form::Matrix => {
                len == columns && stride == column_stride && lanes >= rows && lane_stride == row_stride
            }
            Form::RowMajor => {
                rows != columns
                    && len == rows
                    && stride == row_stride
                    && lanes >= columns
                    && lane_stride == column_stride
            }
            _ => false,
        }
}

/// Whether the parts of a vector or matrix have the same scalars and lengths, wherever they lie.
const fn same_shape(rust: &Type<'_>, shader: &Type<'_>) -> bool {
    match (rust.kind, shader.kind) {
        (Kind::Scalar(Scalar::Bool), Kind::Scalar(Scalar::U32)) => true,
        (Kind::Scalar(ours), Kind::Scalar(theirs)) => same_scalar(ours, theirs),
        (Kind::Sequence { element, len, .. }, Kind::Sequence { element: theirs, len: their_len, .. }) => {
            len == their_len && same_shape(element, theirs)
        }
        _ => false,
    }
}
