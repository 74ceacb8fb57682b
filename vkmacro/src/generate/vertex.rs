//! The vertex type of a raster that names none.

use super::generator::{Generator, Overlap};
use super::items::{Item, ItemField};
use super::names::{Names, code};
use super::padded::{Room, SIMD, factor};
use super::rust::Rust;
use super::values::tight;
use crate::structs::Purpose;
use vkshader::{Array, Type, Varying};

impl Generator<'_> {
    /// A struct of all of a vertex shader's inputs, with nothing between them.
    pub fn vertex(&mut self, inputs: &[Varying]) -> Result<Rust, Overlap> {
        let width = |input: &Varying| input.slots.first().map_or(4, |slot| slot.scalar.bytes());
        let bytes =
            |input: &Varying| input.slots.iter().map(|slot| slot.len * slot.scalar.bytes()).sum::<u32>();
        // The widest scalars go first, so that alignment leaves no gap.
        let mut inputs: Vec<_> = inputs.iter().collect();
        inputs.sort_by_key(|&input| std::cmp::Reverse(width(input)));
        let filled: u32 = inputs.iter().map(|&input| bytes(input)).sum();
        let size = filled.next_multiple_of(inputs.first().map_or(4, |&input| width(input)));

        let (mut fields, mut names, mut offset) = (Vec::new(), Names::default(), 0);
        for input in inputs {
            let room = Room { align: factor(factor(SIMD, size), offset), ..Room::ANY };
            let placed = self.place(&packed_tight(&input.ty), room)?;
            offset += placed.size;
            fields.push(ItemField {
                ident: names.field(&input.name, &format!("location_{}", input.location)),
                name: input.name.clone(),
                doc: format!(
                    " {}, at location {}.",
                    code(&format!("{} {}", input.ty, input.name)),
                    input.location
                ),
                ty: placed.ty,
                location: Some(input.location),
                room_bytes: placed.size + if offset == filled { size - filled } else { 0 },
                filled_bytes: placed.size,
            });
        }
        let ident = self.names.structure("Vertex", "");
        let doc = " The vertex shader's inputs.".into();
        self.items.push(Item {
            ident: ident.clone(),
            doc,
            purpose: Purpose::Vertex,
            packed: false,
            fields,
            lead: 0,
        });
        Ok(Rust::Generated(ident, true))
    }
}

/// A stage input, which has no strides, with the least ones.
fn packed_tight(ty: &Type) -> Type {
    match ty {
        Type::Matrix(matrix) => tight(*matrix),
        Type::Array(array) => {
            let element = packed_tight(&array.element);
            Type::Array(Array { stride: element.extent(), element, len: array.len.clone() }.into())
        }
        _ => ty.clone(),
    }
}
