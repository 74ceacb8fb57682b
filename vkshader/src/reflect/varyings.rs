//! Reads stage inputs and outputs.

use super::Reflector;
use super::expression::literal;
use crate::spirv::codes::{built_in, decoration, mode, op, storage};
use crate::spirv::{Id, Variable, invalid};
use crate::{Error, Primitive, Result, Scalar, Slot, Stage, Type, Varying};
use std::collections::BTreeSet;

impl Reflector<'_> {
    pub fn varyings(&self, class: u32) -> Result<Vec<Varying>> {
        let mut all = Vec::new();
        for variable in self.listed(class).filter(|&variable| !self.is_built_in(variable)) {
            self.split(variable, &mut all)?;
        }
        all.sort_by_key(|varying| (varying.location, varying.component, varying.index));
        Ok(all)
    }

    /// What a stage's inputs or outputs count as against a device's limit: every component up to the
    /// last one taken and, between two stages, the built-in variables too.
    pub fn components(&self, class: u32, varyings: &[Varying]) -> u32 {
        let end = |slot: &Slot| {
            let width = slot.len * slot.scalar.bytes().div_ceil(4);
            slot.location.saturating_mul(4).saturating_add(slot.component + width)
        };
        let own = varyings.iter().flat_map(|varying| &varying.slots).map(end).max().unwrap_or(0);
        if let (Stage::Compute, _) | (Stage::Vertex, storage::INPUT) | (Stage::Fragment, storage::OUTPUT) =
            (self.stage, class)
        {
            return own;
        }
        let built_ins = self.listed(class).filter(|&variable| self.is_built_in(variable));
        let types = built_ins.filter_map(|variable| self.plain_type(self.innermost(variable.ty)).ok());
        types.map(|ty| built_in_components(&ty)).fold(own, u32::saturating_add)
    }

    /// The entry point's variables of one storage class.
    fn listed(&self, class: u32) -> impl Iterator<Item = Variable> {
        let listed: BTreeSet<_> = self.entry.interface.iter().collect();
        let all = self.module.variables.iter().copied();
        all.filter(move |variable| variable.storage == class && listed.contains(&variable.id))
    }

    fn is_built_in(&self, variable: Variable) -> bool {
        let first_member =
            self.module.member_decoration(self.innermost(variable.ty), 0, decoration::BUILT_IN);
        first_member.or(self.module.decoration(variable.id, decoration::BUILT_IN)).is_some()
    }

    /// Adds a variable, or each member of a block.
    fn split(&self, variable: Variable, all: &mut Vec<Varying>) -> Result<()> {
        let module = self.module;
        let own = |kind| module.decoration(variable.id, kind);
        let inner = self.innermost(variable.ty);
        let first_member = |kind| module.member_decoration(inner, 0, kind);
        let patch = own(decoration::PATCH).or(first_member(decoration::PATCH)).is_some();
        let per_vertex = match (self.stage, variable.storage) {
            (Stage::TessellationControl, _) | (Stage::TessellationEvaluation, storage::INPUT) => !patch,
            (Stage::Geometry, storage::INPUT) => true,
            _ => own(decoration::PER_VERTEX).or(first_member(decoration::PER_VERTEX)).is_some(),
        };
        let ty = if per_vertex { module.expect(variable.ty, op::TYPE_ARRAY)?.at(1)? } else { variable.ty };

        let mut next = own(decoration::LOCATION);
        let mut add = |name: String, ty: Type, location: Option<u32>, component: Option<u32>| {
            let location = location.or(next).ok_or_else(|| invalid(format!("`{name}` has no location")))?;
            let (component, mut slots) = (component.unwrap_or(0), Vec::new());
            next = Some(self.slots(&ty, location, component, &mut slots)?);
            let (index, used) = (own(decoration::INDEX).unwrap_or(0), self.usage.access(variable.id).used);
            all.push(Varying { name, location, component, ty, slots, patch, index, used });
            Ok(())
        };
        match self.plain_type(ty)? {
            Type::Struct(block) if module.decoration(ty, decoration::BLOCK).is_some() => {
                (0..).zip(&block.members).try_for_each(|(index, member)| {
                    let [location, component] = [decoration::LOCATION, decoration::COMPONENT]
                        .map(|kind| module.member_decoration(ty, index, kind));
                    add(member.name.clone(), member.ty.clone(), location, component)
                })
            }
            ty => add(self.name(variable.id)?, ty, None, own(decoration::COMPONENT)),
        }
    }

    /// Adds the slots of `ty`, and returns the location after them.
    fn slots(&self, ty: &Type, location: u32, component: u32, slots: &mut Vec<Slot>) -> Result<u32> {
        self.spend(1)?;
        let mut repeat = |element: &Type, count: u32| {
            (0..count).try_fold(location, |location, _| self.slots(element, location, component, slots))
        };
        let (scalar, len) = match ty {
            Type::Scalar(scalar) => (*scalar, 1),
            Type::Vector(scalar, len) => (*scalar, *len),
            Type::Matrix(matrix) => return repeat(&Type::Vector(matrix.scalar, matrix.rows), matrix.columns),
            Type::Array(array) if let Some(len @ 1..) = array.default_len() => {
                return repeat(&array.element, len);
            }
            Type::Array(_) => return Err(Error::BadSize { name: "the length of an input or output".into() }),
            Type::Struct(inner) => {
                let mut members = inner.members.iter();
                return members
                    .try_fold(location, |location, member| self.slots(&member.ty, location, 0, slots));
            }
            Type::Pointer(_) => (Scalar::U64, 1),
        };
        slots.push(Slot { location, component, scalar, len });
        let next = location.checked_add((scalar.bytes() * len).div_ceil(16));
        next.filter(|_| component < 4).ok_or_else(|| invalid("a location or component is out of range"))
    }

    /// The element of an array, or of an array of arrays.
    fn innermost(&self, ty: Id) -> Id {
        let element = |ty| self.module.find(ty).filter(|inst| inst.op == op::TYPE_ARRAY)?.at(1).ok();
        std::iter::successors(Some(ty), |&ty| element(ty)).take(3).last().unwrap_or(ty)
    }

    pub fn writes_point_size(&self) -> bool {
        let alone = self.module.variables.iter().filter(|variable| self.usage.access(variable.id).written);
        let alone = alone.filter_map(|variable| self.module.decoration(variable.id, decoration::BUILT_IN));
        let in_block = self.usage.chains.iter().filter_map(|chain| self.written_built_in(chain.operands));
        self.stage != Stage::Compute && alone.chain(in_block).any(|written| written == built_in::POINT_SIZE)
    }

    /// The member of `gl_PerVertex` that an access chain writes as a whole, if it does.
    fn written_built_in(&self, chain: &[u32]) -> Option<u32> {
        // The depth must be exact: `gl_Position.y` ends in the same index, one step further down.
        let (result, base, index) = match (self.stage == Stage::TessellationControl, chain) {
            (true, &[_, result, base, _, index]) | (false, &[_, result, base, index]) => {
                (result, base, index)
            }
            _ => return None,
        };
        let module = self.module;
        let pointer =
            module.find(module.find(base)?.at(0).ok()?).filter(|_| self.usage.access(result).written)?;
        let member = literal(module.find(index)?).ok()? as u32;
        module.member_decoration(self.innermost(pointer.at(2).ok()?), member, decoration::BUILT_IN)
    }

    pub fn input_primitive(&self) -> Option<Primitive> {
        let modes = [
            (mode::INPUT_POINTS, Primitive::Points),
            (mode::INPUT_LINES, Primitive::Lines),
            (mode::INPUT_LINES_ADJACENCY, Primitive::LinesAdjacency),
            (mode::TRIANGLES, Primitive::Triangles),
            (mode::INPUT_TRIANGLES_ADJACENCY, Primitive::TrianglesAdjacency),
        ];
        let is_set = |mode| self.stage == Stage::Geometry && self.module.mode(self.entry, mode).is_some();
        modes.into_iter().find_map(|(mode, primitive)| is_set(mode).then_some(primitive))
    }
}

/// Built-in variables hold only 32-bit scalars, vectors, and arrays of scalars.
fn built_in_components(ty: &Type) -> u32 {
    match ty {
        Type::Vector(_, len) => *len,
        Type::Array(array) => array.default_len().unwrap_or(0),
        Type::Struct(block) => {
            block.members.iter().map(|member| built_in_components(&member.ty)).fold(0, u32::saturating_add)
        }
        _ => 1,
    }
}
