//! The types of `#[push]` and `#[uniform]` fields, which need not have the shader's layout.

use super::generator::{Generator, Overlap};
use super::items::{Item, ItemField, title};
use super::names::Names;
use super::padded::Room;
use super::rust::Rust;
use crate::structs::Purpose;
use vkshader::{Matrix, Struct, Type};

impl Generator<'_> {
    /// The type of a `#[push]` or `#[uniform]` field: padded like any other if it can be.
    pub fn value(&mut self, block: &Struct) -> Result<Rust, Overlap> {
        if block.members.iter().all(|member| self.is_plain(&member.ty)) {
            let (item_count, padded, names) = (self.items.len(), self.padded.clone(), self.names.clone());
            if let Ok(placed) = self.structure(block, Room::ANY) {
                return Ok(placed.ty);
            }
            self.items.truncate(item_count);
            (self.padded, self.names) = (padded, names);
        }
        self.loose_structure(block)
    }

    /// Whether a padded struct can hold it: a `Ptr` is not plain data, and a user's type has its own layout.
    fn is_plain(&self, ty: &Type) -> bool {
        match ty {
            Type::Pointer(_) => false,
            Type::Array(array) => self.is_plain(&array.element),
            Type::Struct(inner) => {
                self.replaced.iter().all(|(name, _)| *name != inner.name)
                    && inner.members.iter().all(|it| self.is_plain(&it.ty))
            }
            _ => true,
        }
    }

    /// The plainest type, for a value that is written member by member.
    fn loose(&mut self, ty: &Type) -> Result<Rust, Overlap> {
        Ok(match *ty {
            Type::Matrix(matrix) => self.place(&tight(matrix), Room::ANY)?.ty,
            Type::Array(ref array) => self.loose(&array.element)?.array(array.default_len().unwrap_or(0)),
            Type::Struct(ref inner) => self.loose_structure(inner)?,
            Type::Pointer(index) => self.pointer("Ptr", index)?,
            _ => self.place(ty, Room::ANY)?.ty,
        })
    }

    fn loose_structure(&mut self, structure: &Struct) -> Result<Rust, Overlap> {
        if let Some(ty) = self.replacement(structure).or_else(|| self.loose.get(structure).cloned()) {
            return Ok(ty);
        }
        let (mut fields, mut names) = (Vec::new(), Names::default());
        for (index, member) in structure.in_memory_order().into_iter().enumerate() {
            fields.push(ItemField::of_member(member, index, self.loose(&member.ty)?, &mut names));
        }
        let ident = self.names.structure(&structure.name, "Block");
        let ty = Rust::Generated(ident.clone(), fields.iter().all(|field| field.ty.is_comparable()));
        let doc = format!(" The shader's {}, which is written member by member.", title(structure));
        self.items.push(Item { ident, doc, purpose: Purpose::Push, packed: false, fields, lead: 0 });
        self.loose.insert(structure.clone(), ty.clone());
        Ok(ty)
    }
}

/// The matrix by columns, with nothing between them.
pub fn tight(matrix: Matrix) -> Type {
    Type::Matrix(Matrix { stride: matrix.rows * matrix.scalar.bytes(), row_major: false, ..matrix })
}
