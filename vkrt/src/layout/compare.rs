//! Compares a Rust type with a shader's, to any depth, and plans how to write one as the other.

use super::message::Arg::{self, At, Number, Text, Ty};
use super::message::Path;
use super::{Action, Form, Kind, Member, Mismatch, Scalar, Step, Type};

/// Plans writing a `#[push]` or `#[uniform]` field of type `rust` as the block or member `shader`,
/// which starts at byte `to`. Returns the number of steps, of which `steps` gets as many as fit.
pub const fn plan(
    field: &str,
    rust: &Type<'_>,
    shader: &Type<'_>,
    to: usize,
    steps: &mut [Step],
) -> Result<usize, Mismatch> {
    let mut checker = Checker::new();
    checker.plan = Some(Plan { steps, len: 0, last: NO_STEP });
    let (shader, to) = match shader.kind {
        Kind::Struct([only]) if !wraps(rust, only) => (only.ty, to + only.offset),
        _ => (shader, to),
    };
    checker.compare(&Path { parent: None, name: field }, rust, 0, shader, to);
    match (checker.mismatch, checker.plan) {
        (Some(mismatch), _) => Err(mismatch),
        (None, Some(plan)) => Ok(plan.len),
        (None, None) => Ok(0),
    }
}

pub(super) const NO_STEP: Step = Step { from: 0, to: 0, action: Action::Bool };

struct Plan<'s> {
    steps: &'s mut [Step],
    len: usize,
    last: Step,
}

impl Plan<'_> {
    /// Adds a step, or lengthens the last one where this continues it on both sides.
    const fn add(&mut self, from: usize, to: usize, action: Action) {
        let (from, to) = (from as u32, to as u32);
        match (self.last.action, action) {
            (Action::Copy(done), Action::Copy(more))
                if self.last.from + done == from && self.last.to + done == to =>
            {
                self.last.action = Action::Copy(done + more);
            }
            _ => {
                self.last = Step { from, to, action };
                self.len += 1;
            }
        }
        if self.len <= self.steps.len() {
            self.steps[self.len - 1] = self.last;
        }
    }

    /// Whether the last step ends by copying exactly `bytes` from `from` to `to`.
    const fn ends_with(&self, from: usize, to: usize, bytes: usize) -> bool {
        let Step { from: start, to: target, action: Action::Copy(done) } = self.last else { return false };
        done as usize >= bytes
            && (start + done) as usize == from + bytes
            && (target + done) as usize == to + bytes
    }
}

/// The state of one check. Its methods return whether the two sides fit.
pub(super) struct Checker<'s> {
    /// Present when the value is written member by member. Without it, offsets must be equal.
    plan: Option<Plan<'s>>,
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
            (Kind::Scalar(Scalar::Bool), Kind::Scalar(Scalar::U32)) => self.step(from, to, Action::Bool),
            (Kind::Scalar(ours), Kind::Scalar(theirs)) if ours.is(theirs) => {
                self.step(from, to, Action::Copy(ours.bytes() as u32))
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
        self.fail("`{}` is `{}` in Rust, but `{}` in the shader\nuse ", &[At(at), Ty(rust), Ty(shader)]);
        if let Some(mismatch) = &mut self.mismatch {
            mismatch.suggest(shader);
        }
        false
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
        let Some(mismatch) = &mut self.mismatch else { return false };
        match (column.size, theirs, len) {
            (12, 16, 3) => mismatch.write("`Mat3A`", &[]),
            (12, 16, _) => mismatch.write("`[Vec3A; {}]`", &[Number(len)]),
            _ if theirs < column.size => mismatch.write("`[Vec3; {}]`", &[Number(len)]),
            _ => mismatch
                .write("`[Padded<{}, {}>; {}]`", &[Ty(column), Number(theirs - column.size), Number(len)]),
        }
        false
    }

    /// Checks that elements of type `rust` in a buffer are as far apart as the shader's.
    pub const fn stride(&mut self, at: &Path<'_>, rust: &Type<'_>, ours: usize, theirs: usize) -> bool {
        if ours == theirs {
            return true;
        }
        let sides = "the elements of `{}` are {} bytes apart in Rust, but {} in the shader\n";
        self.fail(sides, &[At(at), Number(ours), Number(theirs)]);
        let Some(mismatch) = &mut self.mismatch else { return false };
        let gap = Number(ours.abs_diff(theirs));
        match rust.kind {
            _ if ours > theirs => mismatch.write("take {} bytes of padding off `{}`", &[gap, Ty(rust)]),
            Kind::Struct(_) | Kind::Opaque => {
                mismatch.write("end `{}` with `_pad: [u8; {}]`", &[Ty(rust), gap])
            }
            Kind::Sequence { element: Type { kind: Kind::Scalar(Scalar::F32), .. }, .. }
                if ours == 12 && theirs == 16 =>
            {
                mismatch.write("use `Vec3A` for each", &[]);
            }
            _ => mismatch.write("use `Padded<{}, {}>` for each", &[Ty(rust), gap]),
        }
        false
    }

    pub const fn members(
        &mut self,
        at: &Path<'_>,
        fields: &[Member<'_>],
        from: usize,
        members: &[Member<'_>],
        to: usize,
    ) -> bool {
        let (mut index, mut next, mut matched) = (0, 0, 0);
        while index < members.len() {
            let member = &members[index];
            index += 1;
            let found = match find(fields, member, next) {
                Some(found) => found,
                None if member.padding => continue,
                None => return self.missing(at, fields, member, members),
            };
            let field = &fields[found];
            next = found + 1;
            matched += !field.padding as usize;
            let at = &Path { parent: Some(at), name: field.name };
            if !self.compare(at, field.ty, from + field.offset, member.ty, to + member.offset) {
                return false;
            }
            if self.plan.is_none() && field.offset != member.offset {
                return self.misplaced(at, field.offset, member.offset, fields, members);
            }
        }

        let (mut index, mut real) = (0, 0);
        while index < fields.len() {
            real += !fields[index].padding as usize;
            index += 1;
        }
        real == matched || self.surplus(at, fields, members)
    }

    const fn misplaced(
        &mut self,
        at: &Path<'_>,
        ours: usize,
        theirs: usize,
        fields: &[Member<'_>],
        members: &[Member<'_>],
    ) -> bool {
        if let (Some(parent), Some(_)) = (at.parent, unmatched(fields, members)) {
            return self.surplus(parent, fields, members);
        }
        self.fail(
            "`{}` is at byte {} in Rust, but the shader has it at byte {}\n",
            &[At(at), Number(ours), Number(theirs)],
        );
        let Some(mismatch) = &mut self.mismatch else { return false };
        let fix = if !same_order(fields, members) {
            "put the fields in the shader's order"
        } else if ours < theirs {
            "add `_pad: [u8; {}]` before it"
        } else {
            "take {} bytes of padding out before it"
        };
        mismatch.write(fix, &[Number(ours.abs_diff(theirs))]);
        false
    }

    const fn missing(
        &mut self,
        at: &Path<'_>,
        fields: &[Member<'_>],
        member: &Member<'_>,
        members: &[Member<'_>],
    ) -> bool {
        self.fail(
            "`{}` has no field for the shader's `{} {}`\n",
            &[At(at), Ty(member.ty), Text(member.name)],
        );
        let Some(mismatch) = &mut self.mismatch else { return false };
        match unmatched(fields, members) {
            Some(field) => mismatch.write(
                "if that is `{}`, rename it or mark it `#[glsl(name = \"{}\")]`",
                &[Text(field.name), Text(member.name)],
            ),
            None => {
                mismatch.write("add one, of type ", &[]);
                mismatch.suggest(member.ty);
            }
        }
        false
    }

    const fn surplus(&mut self, at: &Path<'_>, fields: &[Member<'_>], members: &[Member<'_>]) -> bool {
        match unmatched(fields, members) {
            Some(field) => self.fail(
                "`{}` has a field `{}`, but the shader has no such member\nremove it, or name it `_{}` if it is padding",
                &[At(at), Text(field.name), Text(field.name)],
            ),
            None => self.fail(
                "`{}` has more fields than the shader's {} members\nkeep one field for each member",
                &[At(at), Number(members.len())],
            ),
        }
    }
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
    ours.is(theirs)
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
        (Kind::Scalar(ours), Kind::Scalar(theirs)) => ours.is(theirs),
        (Kind::Sequence { element, len, .. }, Kind::Sequence { element: theirs, len: their_len, .. }) => {
            len == their_len && same_shape(element, theirs)
        }
        _ => false,
    }
}

/// Whether `rust` is a struct around a block's only member, rather than that member itself.
pub(super) const fn wraps(rust: &Type<'_>, only: &Member<'_>) -> bool {
    let Kind::Struct(fields) = rust.kind else { return false };
    let mut core = only.ty;
    while let Kind::Sequence { element, .. } = core.kind {
        core = element;
    }
    let Kind::Struct(inner) = core.kind else { return true };
    // Both are structs, so the first field decides: it is the member if it nests as deep.
    match find(fields, only, 0) {
        Some(found) => {
            nesting(fields[found].ty) == nesting(only.ty)
                || (!only.is_stripped() && unmatched(fields, inner).is_some())
        }
        None => false,
    }
}

/// How many structs and sequences lie between the start of a type and its first scalar.
const fn nesting(ty: &Type<'_>) -> usize {
    match ty.kind {
        Kind::Sequence { element, .. } => nesting(element) + 1,
        Kind::Struct(mut members) => {
            while let [Member { padding: true, .. }, rest @ ..] = members {
                members = rest;
            }
            if let [first, ..] = members { nesting(first.ty) + 1 } else { 1 }
        }
        _ => 0,
    }
}

/// The field for `member`. The search starts at `next`, so fields in the shader's order cost one
/// comparison each; a stripped member takes the next field. Padding serves only as a last resort.
const fn find(fields: &[Member<'_>], member: &Member<'_>, next: usize) -> Option<usize> {
    let (mut index, mut fallback) = (next, None);
    let end = if member.is_stripped() { fields.len() } else { next + fields.len() };
    while index < end {
        let found = index % fields.len();
        let field = &fields[found];
        if field.names(member) || member.is_stripped() {
            if !field.padding {
                return Some(found);
            } else if !member.padding && !member.is_stripped() {
                fallback = Some(found);
            }
        }
        index += 1;
    }
    fallback
}

/// The first field that is neither padding nor named like a member.
const fn unmatched<'a>(mut fields: &'a [Member<'a>], members: &[Member<'_>]) -> Option<&'a Member<'a>> {
    let mut next = 0;
    while let [field, rest @ ..] = fields {
        fields = rest;
        if field.padding {
            continue;
        }
        let mut tried = 0;
        loop {
            if tried == members.len() {
                return Some(field);
            }
            let member = &members[next % members.len()];
            (next, tried) = (next + 1, tried + 1);
            if field.names(member) || member.is_stripped() {
                break;
            }
        }
    }
    None
}

const fn same_order(fields: &[Member<'_>], mut members: &[Member<'_>]) -> bool {
    let mut next = 0;
    while let [member, rest @ ..] = members {
        match find(fields, member, next) {
            Some(found) if found < next => return false,
            Some(found) => next = found + 1,
            None => {}
        }
        members = rest;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::{Value, glsl};
    use glam::{Mat4, Vec3};

    fn copies<T: Value>(element: &Type<'_>, len: usize, stride: usize) -> Vec<(u32, u32, Action)> {
        let shader =
            Type { name: "", size: 0, kind: Kind::Sequence { form: Form::Array, element, len, stride } };
        let mut steps = [NO_STEP; 8];
        let count = plan("field", &T::TYPE, &shader, 16, &mut steps).unwrap();
        steps[..count].iter().map(|step| (step.from, step.to, step.action)).collect()
    }

    #[test]
    fn bytes_that_are_adjacent_on_both_sides_are_one_copy() {
        assert_eq!(copies::<[Mat4; 2]>(&glsl::MAT4, 2, 64), [(0, 16, Action::Copy(128))]);
        assert_eq!(
            copies::<[Vec3; 2]>(&glsl::VEC3, 2, 16),
            [(0, 16, Action::Copy(12)), (12, 32, Action::Copy(12))]
        );
        assert_eq!(copies::<[bool; 2]>(&glsl::UINT, 2, 4), [(0, 16, Action::Bool), (1, 20, Action::Bool)]);
    }
}
