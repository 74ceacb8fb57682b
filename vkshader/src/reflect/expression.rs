//! Lowers constants, and the operations on specialization constants, to a [`Size`].

use super::Reflector;
use crate::spirv::codes::{decoration::SPEC_ID, op::*};
use crate::spirv::{Id, Instruction};
use crate::{Error, Node, Operator, Result, Size, limits};
use std::collections::BTreeMap;

/// The index of a node.
pub(super) type Value = u32;

pub(super) struct Expression<'r, 'a> {
    reflector: &'r Reflector<'a>,
    nodes: Vec<Node>,
    known: BTreeMap<(Id, Vec<u32>), Value>,
    depth: usize,
}

impl<'r, 'a> Expression<'r, 'a> {
    pub fn new(reflector: &'r Reflector<'a>) -> Self {
        Self { reflector, nodes: Vec::new(), known: BTreeMap::new(), depth: 0 }
    }

    pub fn finish(mut self, value: Value) -> Result<Size> {
        self.nodes.truncate(value as usize + 1);
        self.reflector.spend(self.nodes.len())?;
        let varies = self.nodes.iter().any(|node| matches!(node, Node::Spec { .. }));
        let size = Size::Spec(self.nodes.into());
        if varies {
            return Ok(size);
        }
        size.default_value()
            .map(Size::Fixed)
            .ok_or_else(|| Error::BadSize { name: "a length or size".into() })
    }

    fn push(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        self.nodes.len() as Value - 1
    }

    pub fn constant(&mut self, value: impl Into<i64>) -> Value {
        self.push(Node::Constant(value.into()))
    }

    pub fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.push(Node::Binary(operator, left, right))
    }

    pub fn with_constant(&mut self, operator: Operator, left: Value, right: impl Into<i64>) -> Value {
        let right = self.constant(right);
        self.binary(operator, left, right)
    }

    pub fn max(&mut self, left: Value, right: Value) -> Value {
        let less = self.binary(Operator::Less, left, right);
        self.push(Node::Select(less, right, left))
    }

    pub fn size(&mut self, size: &Size) -> Value {
        size.append_to(&mut self.nodes)
    }

    /// The scalar at `path` within the constant `id`, as its own type reads it.
    pub fn scalar(&mut self, id: Id, path: &[u32]) -> Result<Value> {
        let key = (id, path.to_vec());
        if let Some(&value) = self.known.get(&key) {
            return Ok(value);
        }
        self.reflector.spend(1 + path.len())?;
        self.depth += 1;
        limits::check("nested constant operations", self.depth, limits::EXPRESSION_DEPTH)?;
        let value = self.lower(self.reflector.module.get(id)?, path)?;
        self.depth -= 1;
        self.known.insert(key, value);
        Ok(value)
    }

    fn lower(&mut self, inst: Instruction<'a>, path: &[u32]) -> Result<Value> {
        let raw = match inst.op {
            CONSTANT_COMPOSITE | SPEC_CONSTANT_COMPOSITE => {
                let (&index, rest) = path.split_first().ok_or_else(|| inst.malformed())?;
                return self.scalar(inst.at(2 + index as usize)?, rest);
            }
            CONSTANT_NULL | UNDEF => return Ok(self.constant(0)),
            SPEC_CONSTANT_OP => return self.operation(inst, path),
            _ => match (self.reflector.module.decoration(inst.at(1)?, SPEC_ID), literal(inst)?) {
                (Some(id), default) => self.push(Node::Spec { id, default }),
                (None, bits) => self.constant(bits as i64),
            },
        };
        self.wrap(raw, inst.at(0)?, None)
    }

    fn operation(&mut self, inst: Instruction<'a>, path: &[u32]) -> Result<Value> {
        use Operator::*;
        let (op, first) = (inst.at(2)? as u16, inst.at(3)?);
        let mut pair = |operator, signed, order: [usize; 2]| {
            let left = self.operand(inst.at(order[0])?, path, signed)?;
            let right = self.operand(inst.at(order[1])?, path, signed)?;
            Ok::<_, Error>(self.binary(operator, left, right))
        };
        let raw = match op {
            I_ADD => pair(Add, true, [3, 4])?,
            I_SUB => pair(Sub, true, [3, 4])?,
            I_MUL => pair(Mul, true, [3, 4])?,
            U_DIV | S_DIV => pair(Div, op == S_DIV, [3, 4])?,
            U_MOD | S_REM => pair(Rem, op == S_REM, [3, 4])?,
            SHIFT_LEFT_LOGICAL => pair(Shl, false, [3, 4])?,
            SHIFT_RIGHT_LOGICAL | SHIFT_RIGHT_ARITHMETIC => pair(Shr, op == SHIFT_RIGHT_ARITHMETIC, [3, 4])?,
            BITWISE_AND | LOGICAL_AND => pair(And, false, [3, 4])?,
            BITWISE_OR | LOGICAL_OR => pair(Or, false, [3, 4])?,
            BITWISE_XOR | LOGICAL_NOT_EQUAL => pair(Xor, false, [3, 4])?,
            I_EQUAL | LOGICAL_EQUAL => pair(Equal, false, [3, 4])?,
            U_LESS_THAN | S_LESS_THAN => pair(Less, op == S_LESS_THAN, [3, 4])?,
            U_GREATER_THAN | S_GREATER_THAN => pair(Less, op == S_GREATER_THAN, [4, 3])?,
            I_NOT_EQUAL | U_GREATER_THAN_EQUAL | S_GREATER_THAN_EQUAL | U_LESS_THAN_EQUAL
            | S_LESS_THAN_EQUAL => {
                let opposite = match op {
                    I_NOT_EQUAL => pair(Equal, false, [3, 4])?,
                    U_LESS_THAN_EQUAL | S_LESS_THAN_EQUAL => pair(Less, op == S_LESS_THAN_EQUAL, [4, 3])?,
                    _ => pair(Less, op == S_GREATER_THAN_EQUAL, [3, 4])?,
                };
                self.with_constant(Xor, opposite, 1)
            }
            S_MOD => {
                let remainder = pair(Rem, true, [3, 4])?;
                let divisor = self.operand(inst.at(4)?, path, true)?;
                let sum = self.binary(Add, remainder, divisor);
                self.binary(Rem, sum, divisor)
            }
            U_CONVERT | S_CONVERT => self.operand(first, path, op == S_CONVERT)?,
            S_NEGATE | NOT | LOGICAL_NOT => {
                let value = self.scalar(first, path)?;
                match op {
                    S_NEGATE => self.with_constant(Mul, value, -1),
                    NOT => self.with_constant(Xor, value, -1),
                    _ => self.with_constant(Xor, value, 1),
                }
            }
            SELECT => {
                let condition = self.scalar(first, path)?;
                let (yes, no) = (self.scalar(inst.at(4)?, path)?, self.scalar(inst.at(5)?, path)?);
                return Ok(self.push(Node::Select(condition, yes, no)));
            }
            COMPOSITE_EXTRACT => return self.scalar(first, &[inst.from(4), path].concat()),
            COMPOSITE_INSERT => {
                return match path.strip_prefix(inst.from(5)) {
                    Some(rest) => self.scalar(first, rest),
                    None => self.scalar(inst.at(4)?, path),
                };
            }
            VECTOR_SHUFFLE => {
                let module = self.reflector.module;
                let component = inst.at(5 + *path.first().ok_or_else(|| inst.malformed())? as usize)?;
                let first_len = module.expect(module.get(first)?.at(0)?, TYPE_VECTOR)?.at(2)?;
                return match component.checked_sub(first_len) {
                    Some(component) => self.scalar(inst.at(4)?, &[component]),
                    None => self.scalar(first, &[component]),
                };
            }
            _ => return Err(Error::Unsupported { what: format!("opcode {op} in an array's length") }),
        };
        self.wrap(raw, inst.at(0)?, None)
    }

    /// SPIR-V's operations, not their operands' types, say whether a number is signed.
    fn operand(&mut self, id: Id, path: &[u32], signed: bool) -> Result<Value> {
        let value = self.scalar(id, path)?;
        self.wrap(value, self.reflector.module.get(id)?.at(0)?, Some(signed))
    }

    /// Cuts a number to a scalar or vector type's width. With `signed`, it already has the type's own sign.
    fn wrap(&mut self, node: Value, ty: Id, signed: Option<bool>) -> Result<Value> {
        let module = self.reflector.module;
        let mut ty = module.get(ty)?;
        if ty.op == TYPE_VECTOR {
            ty = module.get(ty.at(1)?)?;
        }
        match (ty.op, ty.from(1)) {
            (TYPE_BOOL, _) => Ok(node),
            (TYPE_INT, &[_, own]) if signed == Some(own != 0) => Ok(node),
            (TYPE_INT, &[bits @ 1..=64, own]) => {
                Ok(self.push(Node::Wrap { node, bits, signed: signed.unwrap_or(own != 0) }))
            }
            _ => Err(Error::Unsupported { what: "a length that is not made of integers".into() }),
        }
    }
}

/// The bits of a scalar constant, as they stand in the module.
pub(super) fn literal(inst: Instruction<'_>) -> Result<u64> {
    match (inst.op, inst.from(2)) {
        (CONSTANT_TRUE | SPEC_CONSTANT_TRUE, []) => Ok(1),
        (CONSTANT_FALSE | SPEC_CONSTANT_FALSE, []) => Ok(0),
        (CONSTANT | SPEC_CONSTANT, &[low]) => Ok(low.into()),
        (CONSTANT | SPEC_CONSTANT, &[low, high]) => Ok(u64::from(high) << 32 | u64::from(low)),
        _ => Err(inst.malformed()),
    }
}
