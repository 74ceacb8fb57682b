//! How a `#[push]` or `#[uniform]` value is copied to a shader's offsets.

use super::compare::Checker;
use super::members::wraps;
use super::message::Path;
use super::{Kind, Mismatch, Type};

/// One step of writing a Rust value at a shader's offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The byte offset in the Rust value.
    pub from: u32,
    /// The byte offset in the block.
    pub to: u32,
    /// What to move.
    pub action: Action,
}

impl Step {
    /// Fills room that a plan has yet to write.
    pub(crate) const BLANK: Self = Self { from: 0, to: 0, action: Action::Bool };
}

/// What a [`Step`] moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// This many initialised bytes, as they are.
    Copy(u32),
    /// A Rust `bool`, widened to 32 bits.
    Bool,
    /// The address in a `Ptr`, whose buffer is kept alive.
    Pointer,
}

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
    checker.plan = Some(Plan { steps, len: 0, last: Step::BLANK });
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

/// The steps so far.
pub(super) struct Plan<'s> {
    steps: &'s mut [Step],
    len: usize,
    last: Step,
}

impl Plan<'_> {
    /// Adds a step, or lengthens the last one where this continues it on both sides.
    pub const fn add(&mut self, from: usize, to: usize, action: Action) {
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
    pub const fn ends_with(&self, from: usize, to: usize, bytes: usize) -> bool {
        let Step { from: start, to: target, action: Action::Copy(done) } = self.last else { return false };
        done as usize >= bytes
            && (start + done) as usize == from + bytes
            && (target + done) as usize == to + bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::{Form, Value, glsl};
    use glam::{Mat4, Vec3};

    fn copies<T: Value>(element: &Type<'_>, len: usize, stride: usize) -> Vec<(u32, u32, Action)> {
        let shader =
            Type { name: "", size: 0, kind: Kind::Sequence { form: Form::Array, element, len, stride } };
        let mut steps = [Step::BLANK; 8];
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
