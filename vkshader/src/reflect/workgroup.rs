//! Reads the specialization constants, and the local size and shared memory that often follow from them.

use super::expression::{Expression, literal};
use super::{Findings, Reflector, layout};
use crate::spirv::codes::{built_in, decoration, mode, op, storage};
use crate::spirv::{Id, invalid};
use crate::{Error, Node, Operator, Result, Size, SpecConstant, Stage, Type};
use std::collections::BTreeMap;

impl Reflector<'_> {
    pub fn local_size(&self, findings: &mut Findings) -> Result<[Size; 3]> {
        if self.stage != Stage::Compute {
            return Ok([1; 3].map(Size::Fixed));
        }
        let module = self.module;
        let by_id = module.mode(self.entry, mode::LOCAL_SIZE_ID);
        if by_id.is_some() {
            findings.features.insert("maintenance4");
        }
        // The built-in constant overrides both execution modes.
        let size = match (self.workgroup_size_constant(), by_id, module.mode(self.entry, mode::LOCAL_SIZE)) {
            (Some(id), ..) => [self.size(id, &[0])?, self.size(id, &[1])?, self.size(id, &[2])?],
            (_, Some(&[x, y, z]), _) => [self.size(x, &[])?, self.size(y, &[])?, self.size(z, &[])?],
            (.., Some(&[x, y, z])) => [x, y, z].map(Size::Fixed),
            _ => return Err(invalid("the entry point has no local size")),
        };
        if size.iter().any(|axis| *axis == Size::Fixed(0) || axis.default_value().is_none()) {
            return Err(Error::BadSize { name: "the local size".into() });
        }
        Ok(size)
    }

    fn workgroup_size_constant(&self) -> Option<Id> {
        self.module.globals().iter().find_map(|inst| match (inst.op, inst.operands) {
            (op::DECORATE, &[id, decoration::BUILT_IN, built_in::WORKGROUP_SIZE]) => {
                self.module.find(id).filter(|target| target.op != op::VARIABLE).map(|_| id)
            }
            _ => None,
        })
    }

    pub fn shared_bytes(&self, findings: &mut Findings) -> Result<Size> {
        let mut expression = Expression::new(self);
        let mut total = expression.constant(0);
        for variable in self.variables(&[storage::WORKGROUP]) {
            if variable.initialized {
                findings.features.insert("shaderZeroInitializeWorkgroupMemory");
            }
            if !self.usage.access(variable.id).used {
                continue;
            }
            let ty = match self.plain_type(variable.ty) {
                // The host never sees this memory, so a type from a newer extension only goes uncounted.
                Err(Error::Unsupported { .. } | Error::InvalidSpirv { .. }) => continue,
                ty => ty?,
            };
            let (name, mut inner) = (self.name(variable.id)?, &ty);
            while let Type::Array(array) = inner {
                array.len.iter().for_each(|len| findings.bound(&name, len));
                inner = &array.element;
            }
            let bytes = layout::packed_bytes(&ty, &mut expression);
            // Shared blocks all lie on the same memory.
            total = match self.module.decoration(variable.ty, decoration::BLOCK) {
                Some(_) => expression.max(total, bytes),
                None => expression.binary(Operator::Add, total, bytes),
            };
        }
        expression.finish(total)
    }

    pub fn specs(&self, local_size: &[Size; 3]) -> Result<Vec<SpecConstant>> {
        let mut constants = Vec::new();
        for &inst in self.module.globals() {
            if let op::SPEC_CONSTANT_TRUE..=op::SPEC_CONSTANT = inst.op
                && let Some(id) = self.module.decoration(inst.at(1)?, decoration::SPEC_ID)
            {
                constants.push((id, self.name(inst.at(1)?)?, self.scalar(inst.at(0)?)?, literal(inst)?));
            }
        }
        constants.sort_by_key(|(_, name, ..)| name.is_empty());

        let mut specs = BTreeMap::new();
        for (id, name, scalar, bits) in constants {
            let spec =
                specs.entry(id).or_insert(SpecConstant { id, names: vec![], scalar, defaults: vec![] });
            self.spend(spec.names.len() + spec.defaults.len())?;
            if scalar.bytes() != spec.scalar.bytes() {
                return Err(invalid(format!("constant_id {id} is both a {} and a {scalar}", spec.scalar)));
            }
            if !name.is_empty() {
                push_new(&mut spec.names, name);
            }
            push_new(&mut spec.defaults, bits & (u64::MAX >> (64 - 8 * scalar.bytes())));
        }
        for (size, axis) in local_size.iter().zip(["x", "y", "z"]) {
            if let Size::Spec(nodes) = size
                && let [Node::Spec { id, .. }, Node::Wrap { .. }] = nodes[..]
                && let Some(spec) = specs.get_mut(&id)
            {
                push_new(&mut spec.names, format!("local_size_{axis}"));
            }
        }
        Ok(specs.into_values().collect())
    }
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
