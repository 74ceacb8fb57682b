//! The checks as an expansion's constants call them: a mismatch becomes a compile error at the caller.

use super::message::Arg::{Number, Text, Ty};
use super::{AttributeDesc, Data, Input, Kind, Mismatch, Step, Type, Value, Vertex, VertexLayout};

/// A compile error for a mismatch.
#[track_caller]
pub const fn require<T: Copy>(result: Result<T, Mismatch>) {
    if let Err(mismatch) = result {
        panic!("{}", mismatch.as_str());
    }
}

/// The list that a check makes, with room for `N` items. It holds its mismatch for [`require`]
/// rather than panic, since each use of a failed constant would add a note to the error.
#[derive(Clone, Copy, Debug)]
pub struct Checked<T, const N: usize> {
    items: [T; N],
    /// How many items there are.
    pub result: Result<usize, Mismatch>,
}

impl<const N: usize> Checked<Step, N> {
    /// Runs [`plan`](super::plan()), which takes at most a step for each of the shader's scalars.
    pub const fn plan(field: &str, rust: &Type<'_>, shader: &Type<'_>, to: usize) -> Self {
        let mut items = [Step::BLANK; N];
        let result = super::plan(field, rust, shader, to, &mut items);
        Self { items, result }
    }
}

impl<const N: usize> Checked<AttributeDesc, N> {
    /// Runs [`match_inputs`](super::match_inputs), which gives an attribute for each vector of the inputs.
    pub const fn attributes(buffers: [&VertexLayout<'_>; 2], inputs: &[Input<'_>]) -> Self {
        let mut items = [AttributeDesc::BLANK; N];
        let result = super::match_inputs(buffers, inputs, &mut items);
        Self { items, result }
    }

    /// The mismatch, if it is in the instance type or, when `instance` is false, in the vertex type.
    pub const fn result_for(&self, instance: bool) -> Result<(), Mismatch> {
        match self.result {
            Err(mismatch) if mismatch.in_instance == instance => Err(mismatch),
            _ => Ok(()),
        }
    }
}

impl<T: Copy, const N: usize> Checked<T, N> {
    /// How many items there are; none after a mismatch.
    pub const fn count(&self) -> usize {
        if let Ok(count) = self.result { count } else { 0 }
    }

    /// The first `COUNT` items without the spare room, which then stays out of the program.
    pub const fn items<const COUNT: usize>(&self) -> [T; COUNT] {
        *self.items.first_chunk().expect("the room is enough for any outcome")
    }
}

/// Declares a trait that every type of another trait has. The compiler reports a lack of it with the
/// message given here, rather than with a supertrait's name or a list of every type that has it.
macro_rules! reported_as {
    ($(#[$message:meta] $name:ident = $source:ident::$item:ident: $ty:ty;)*) => {$(
        #[doc = concat!("[`", stringify!($source), "`], as an expansion asks for it.")]
        ///
        /// # Safety
        /// Only the blanket impl is sound.
        #[$message]
        pub unsafe trait $name {
            /// The description.
            const $item: $ty;
        }

        // SAFETY: this is the blanket impl.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: $source> $name for T {
            const $item: $ty = <T as $source>::$item;
        }
    )*};
}

reported_as! {
    #[diagnostic::on_unimplemented(
        message = "a shader has no type like `{Self}`",
        label = "not a scalar, vector, matrix, array or marked struct",
        note = "mark a struct of your own `#[push]`, `#[uniform]` or `#[data]`; use `u32` or `i32` for `usize`"
    )]
    AsValue = Value::TYPE: Type<'static>;

    #[diagnostic::on_unimplemented(
        message = "a shader cannot read `{Self}` from a buffer as it is",
        label = "not plain data",
        note = "mark a struct of your own `#[data]`; use `u32` for `bool` and `usize`, and `Address` for `Ptr`"
    )]
    AsData = Data::TYPE: Type<'static>;

    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a vertex type",
        label = "has no attributes",
        note = "mark the struct `#[vertex]`"
    )]
    AsVertex = Vertex::LAYOUT: VertexLayout<'static>;
}

/// A compile error unless field `index` of a `#[data]` struct ends where the next one starts, or
/// where the struct ends. A gap would be uninitialised bytes in a `Pod`.
#[track_caller]
pub const fn require_packed(ty: &Type<'_>, index: usize) {
    let Kind::Struct(fields) = ty.kind else { return };
    let field = &fields[index];
    let next = if index + 1 < fields.len() { fields[index + 1].offset } else { ty.size };
    let gap = next - (field.offset + field.ty.size);
    if gap > 0 {
        require::<()>(Err(Mismatch::new(
            "alignment leaves {} unnamed bytes after `{}` in `{}`, which must be plain data\n\
             add `_pad: [u8; {}]` after it, or use arrays such as `[f32; 4]` for glam's 16-byte-aligned types",
            &[Number(gap), Text(field.name), Ty(ty), Number(gap)],
        )))
    }
}
