//! Reads data types.

use super::Reflector;
use super::expression::Expression;
use crate::spirv::codes::{decoration, op, storage};
use crate::spirv::{Id, Instruction, invalid};
use crate::{Array, Error, Matrix, Member, Result, Scalar, Size, Struct, Type, limits};
use std::sync::Arc;

/// What a type takes from the struct member that holds it.
#[derive(Clone, Copy, Default)]
struct Place {
    laid_out: bool,
    matrix_stride: Option<u32>,
    row_major: bool,
    depth: usize,
}

impl Reflector<'_> {
    /// A type in memory that the host shares, which must have explicit offsets and strides.
    pub fn laid_out_type(&self, id: Id) -> Result<Type> {
        self.ty(id, Place { laid_out: true, ..Place::default() })
    }

    /// A type whose layout is the driver's business.
    pub fn plain_type(&self, id: Id) -> Result<Type> {
        self.ty(id, Place::default())
    }

    pub fn block(&self, id: Id) -> Result<Arc<Struct>> {
        match self.laid_out_type(id)? {
            Type::Struct(block) => Ok(block),
            other => Err(invalid(format!("a block has the type {other}"))),
        }
    }

    pub fn size(&self, constant: Id, path: &[u32]) -> Result<Size> {
        let mut expression = Expression::new(self);
        let value = expression.scalar(constant, path)?;
        expression.finish(value)
    }

    pub fn scalar(&self, id: Id) -> Result<Scalar> {
        let inst = self.module.get(id)?;
        Ok(match (inst.op, inst.from(1)) {
            (op::TYPE_BOOL, []) => Scalar::Bool,
            (op::TYPE_INT, [8, 0]) => Scalar::U8,
            (op::TYPE_INT, [8, 1]) => Scalar::I8,
            (op::TYPE_INT, [16, 0]) => Scalar::U16,
            (op::TYPE_INT, [16, 1]) => Scalar::I16,
            (op::TYPE_INT, [32, 0]) => Scalar::U32,
            (op::TYPE_INT, [32, 1]) => Scalar::I32,
            (op::TYPE_INT, [64, 0]) => Scalar::U64,
            (op::TYPE_INT, [64, 1]) => Scalar::I64,
            (op::TYPE_FLOAT, [16]) => Scalar::F16,
            (op::TYPE_FLOAT, [32]) => Scalar::F32,
            (op::TYPE_FLOAT, [64]) => Scalar::F64,
            (op::TYPE_FLOAT, [16, 0]) => Scalar::BF16,
            (op::TYPE_FLOAT, [8, 4214]) => Scalar::F8E4M3,
            (op::TYPE_FLOAT, [8, 4215]) => Scalar::F8E5M2,
            (op::TYPE_INT | op::TYPE_FLOAT, [bits, ..]) => {
                return Err(Error::Unsupported { what: format!("this kind of {bits}-bit number") });
            }
            _ => return Err(inst.malformed()),
        })
    }

    fn ty(&self, id: Id, outer: Place) -> Result<Type> {
        limits::check("nested structs and arrays", outer.depth, limits::TYPE_DEPTH)?;
        self.spend(1)?;
        let place = Place { depth: outer.depth + 1, ..outer };
        let inst = self.module.get(id)?;
        Ok(match inst.op {
            op::TYPE_VECTOR => Type::Vector(self.scalar(inst.at(1)?)?, components(inst)?),
            op::TYPE_MATRIX => {
                let column = self.module.expect(inst.at(1)?, op::TYPE_VECTOR)?;
                Type::Matrix(Matrix {
                    scalar: self.scalar(column.at(1)?)?,
                    columns: components(inst)?,
                    rows: components(column)?,
                    stride: place.layout(place.matrix_stride, "MatrixStride")?,
                    row_major: place.laid_out && place.row_major,
                })
            }
            op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY => Type::Array(Arc::new(Array {
                element: self.ty(inst.at(1)?, place)?,
                len: if inst.op == op::TYPE_ARRAY { Some(self.size(inst.at(2)?, &[])?) } else { None },
                stride: place.layout(self.module.decoration(id, decoration::ARRAY_STRIDE), "ArrayStride")?,
            })),
            op::TYPE_STRUCT => {
                let members = (0..).zip(inst.from(1)).map(|(index, &ty)| self.member(id, index, ty, place));
                Type::Struct(Arc::new(Struct {
                    name: self.name(id)?,
                    members: members.collect::<Result<_>>()?,
                }))
            }
            // What it points to is read later and once, so a type may point to itself.
            op::TYPE_POINTER if inst.at(1)? == storage::PHYSICAL_STORAGE_BUFFER => {
                Type::Pointer(self.pointees.borrow_mut().index_of(inst.at(2)?))
            }
            _ => Type::Scalar(self.scalar(id)?),
        })
    }

    fn member(&self, parent: Id, index: u32, ty: Id, outer: Place) -> Result<Member> {
        let decoration = |kind| self.module.member_decoration(parent, index, kind);
        let matrix_stride = decoration(decoration::MATRIX_STRIDE);
        let row_major = matrix_stride.is_some() && decoration(decoration::ROW_MAJOR).is_some();
        Ok(Member {
            name: self.spend_on(self.module.member_name(parent, index)?)?,
            offset: outer.layout(decoration(decoration::OFFSET), "Offset")?,
            ty: self.ty(ty, Place { matrix_stride, row_major, ..outer })?,
        })
    }
}

impl Place {
    fn layout(self, value: Option<u32>, decoration: &str) -> Result<u32> {
        if !self.laid_out {
            return Ok(0);
        }
        value.ok_or_else(|| invalid(format!("a member of a block has no {decoration}")))
    }
}

fn components(inst: Instruction<'_>) -> Result<u32> {
    match inst.at(2)? {
        count @ 2..=4 => Ok(count),
        count => Err(Error::Unsupported { what: format!("a vector or matrix of {count} components") }),
    }
}
