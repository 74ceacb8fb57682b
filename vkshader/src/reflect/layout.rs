//! Judges a block's layout: what overlaps, how far arrays may grow, and which rules it keeps.

use super::expression::{Expression, Value};
use crate::{Array, ArrayBound, Error, Operator, Result, Size, Struct, Type};

/// Refuses members that overlap, and notes how long each specialized array can be before they would.
/// `room` is the bytes that `ty` may take, if anything follows it.
pub(super) fn check_room(
    ty: &Type,
    name: &str,
    room: Option<u32>,
    bounds: &mut Vec<ArrayBound>,
) -> Result<()> {
    match ty {
        Type::Struct(inner) => {
            let members = inner.in_memory_order();
            for (index, member) in members.iter().enumerate() {
                let end = members.get(index + 1).map(|next| next.offset).or(room);
                let room = end.map(|end| end.saturating_sub(member.offset));
                let name = format!("{name:.200}.{}", member.name);
                check_room(&member.ty, &name, room, bounds)?;
            }
            return Ok(());
        }
        Type::Array(array) => {
            check_room(&array.element, name, Some(array.stride), bounds)?;
            let is_empty = array.len.is_some() && array.default_len().unwrap_or(0) == 0;
            if is_empty || array.stride == 0 || (array.len.is_none() && room.is_some()) {
                return Err(Error::BadSize { name: format!("the length or stride of `{name}`") });
            }
            if let Some(len @ Size::Spec(_)) = &array.len {
                let max = room.map_or(u32::MAX, |room| {
                    room.checked_sub(array.element.extent())
                        .map_or(0, |rest| (rest / array.stride).saturating_add(1))
                });
                bounds.push(ArrayBound { name: name.to_owned().into(), len: len.clone(), max });
            }
        }
        Type::Matrix(matrix) if matrix.stride < matrix.scalar.bytes() * matrix.vector_len() => {
            return Err(Error::BadSize { name: format!("the stride of `{name}`") });
        }
        _ => {}
    }
    match room {
        Some(room) if ty.extent() > room => {
            Err(Error::Overlap { name: name.into(), bytes: ty.extent(), room })
        }
        _ => Ok(()),
    }
}

/// [`Struct::extent`] under any specialization.
pub(super) fn extent(block: &Struct, expression: &mut Expression<'_, '_>) -> Value {
    let Some(last) = block.members.iter().max_by_key(|member| member.offset) else {
        return expression.constant(0);
    };
    let end = type_extent(&last.ty, expression);
    expression.with_constant(Operator::Add, end, last.offset)
}

fn type_extent(ty: &Type, expression: &mut Expression<'_, '_>) -> Value {
    match ty {
        Type::Struct(inner) => extent(inner, expression),
        Type::Array(array) if let Some(len) = &array.len => {
            let len = expression.size(len);
            let steps = expression.with_constant(Operator::Sub, len, 1);
            let start = expression.with_constant(Operator::Mul, steps, array.stride);
            let element = type_extent(&array.element, expression);
            expression.binary(Operator::Add, start, element)
        }
        _ => expression.constant(ty.extent()),
    }
}

/// The bytes of its scalars alone.
pub(super) fn packed_bytes(ty: &Type, expression: &mut Expression<'_, '_>) -> Value {
    match ty {
        Type::Struct(inner) => inner.members.iter().fold(expression.constant(0), |sum, member| {
            let bytes = packed_bytes(&member.ty, expression);
            expression.binary(Operator::Add, sum, bytes)
        }),
        Type::Array(array) => {
            let len = expression.size(array.len.as_ref().unwrap_or(&Size::Fixed(0)));
            let element = packed_bytes(&array.element, expression);
            expression.binary(Operator::Mul, len, element)
        }
        Type::Matrix(matrix) => expression.constant(matrix.scalar.bytes() * matrix.columns * matrix.rows),
        _ => expression.constant(ty.extent()),
    }
}

/// Vulkan's alignment rules, each with the relaxed placement of vectors that 1.1 allows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Std140,
    Std430,
}

/// Bit `n` is set if a value can start `n` bytes past a multiple of 16.
type Starts = u16;

impl Rules {
    pub fn allow(self, ty: &Type) -> bool {
        self.alignment(ty, 1).is_some()
    }

    /// The type's alignment, if all within it keeps the rules.
    fn alignment(self, ty: &Type, starts: Starts) -> Option<u32> {
        let least = if self == Self::Std140 { 16 } else { 1 };
        let divides = |alignment: u32, stride: u32| stride.is_multiple_of(alignment).then_some(alignment);
        match ty {
            Type::Scalar(_) | Type::Pointer(_) => Some(ty.extent()),
            Type::Vector(scalar, len) => {
                let last_start = 16u32.saturating_sub(ty.extent());
                (starts >> last_start <= 1).then_some(scalar.bytes() * len.next_power_of_two())
            }
            Type::Matrix(matrix) => divides(
                (matrix.scalar.bytes() * matrix.vector_len().next_power_of_two()).max(least),
                matrix.stride,
            ),
            Type::Array(array) => divides(
                self.alignment(&array.element, element_starts(array, starts))?.max(least),
                array.stride,
            ),
            Type::Struct(inner) => {
                let (mut largest, mut free) = (least, 0);
                for member in inner.in_memory_order() {
                    let alignment = self.alignment(&member.ty, starts.rotate_left(member.offset))?;
                    let unit =
                        if let Type::Vector(scalar, _) = member.ty { scalar.bytes() } else { alignment };
                    if member.offset < free || !member.offset.is_multiple_of(unit) {
                        return None;
                    }
                    free = member.offset.checked_add(member.ty.extent())?.checked_next_multiple_of(unit)?;
                    largest = largest.max(alignment);
                }
                Some(largest)
            }
        }
    }
}

fn element_starts(array: &Array, starts: Starts) -> Starts {
    let elements = 0..array.default_len().unwrap_or(16).min(16);
    elements.fold(0, |all, index| all | starts.rotate_left(array.stride % 16 * index))
}
