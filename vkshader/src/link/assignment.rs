//! What the fields of one struct bind, and the description of the program that follows from that.

use super::{Field, FieldError, Program, SharedBinding, Unbound, place};
use crate::{ArrayBound, Count, Node, Size, SpecConstant, Struct, Type};
use bumpalo::Bump;
use std::collections::BTreeMap;
use std::sync::Arc;
use vkdesc::{BindingDesc, OutputDesc, ProgramDesc, SpecDesc};

/// What a list of fields binds. Each field goes by its index in that list.
#[derive(Debug)]
pub struct Assignment<'a> {
    /// The fields that bind nothing, and why.
    pub errors: Vec<(usize, FieldError)>,
    /// What needs a field and has none.
    pub unbound: Vec<Unbound>,
    pub(super) program: &'a Program,
    fields: &'a [Field],
    /// By their index in the program's.
    pub(super) bindings: BTreeMap<usize, BoundField<'a>>,
    /// In the order of the fields.
    pub(super) pushes: Vec<Pushed>,
    /// Likewise.
    pub(super) specs: Vec<(usize, &'a SpecConstant)>,
    /// Holds the descriptions of types that it hands out.
    pub(super) arena: Bump,
}

#[derive(Debug)]
pub(super) struct BoundField<'a> {
    pub field: usize,
    pub shared: &'a SharedBinding,
    /// The view that the field is named after.
    pub view: usize,
    /// The block, if the field is `#[uniform]`.
    pub by_value: Option<&'a Arc<Struct>>,
}

#[derive(Debug)]
pub(super) struct Pushed {
    pub field: usize,
    /// A block, or the type of one member.
    pub ty: Type,
    /// Where that starts in the push constants.
    pub offset: u32,
    /// The offsets of the members that it writes.
    pub members: Vec<u32>,
}

impl<'a> Assignment<'a> {
    pub(super) fn new(program: &'a Program, fields: &'a [Field]) -> Self {
        let (errors, unbound, bindings, pushes, specs, arena) = Default::default();
        Self { errors, unbound, program, fields, bindings, pushes, specs, arena }
    }

    /// What the runtime needs to know. The caller adds what no shader tells: `subgroup_size`,
    /// `in_place` and `attributes`.
    pub fn describe(&self, name: &str) -> ProgramDesc {
        let program = self.program;
        let places: Vec<_> = self.bindings.values().map(|bound| place(&bound.shared.binding)).collect();
        let index = |place| Some(places.binary_search(place).ok()? as u32);
        let pairs =
            program.pairs.iter().filter_map(|[image, sampler]| Some([index(image)?, index(sampler)?]));
        let specs = self.specs.iter().map(|(_, spec)| SpecDesc { id: spec.id, bytes: spec.scalar.bytes() });
        let bounds =
            self.bounds().into_iter().map(|bound| ArrayBound { len: self.settle(&bound.len), ..bound });
        let outputs = program.outputs.iter().map(|slot| OutputDesc {
            location: slot.location,
            numeric: slot.scalar.numeric(),
            alpha: slot.has_fourth_component(),
        });
        ProgramDesc {
            name: name.to_owned().into(),
            stages: program.stages.clone().into(),
            bindings: self.bindings.values().map(|bound| self.describe_binding(bound)).collect(),
            pairs: pairs.collect(),
            push_bytes: program.push_bytes(),
            specs: specs.collect(),
            local_size: program.local_size.each_ref().map(|size| self.settle(size)),
            shared_bytes: self.settle(&program.shared_bytes),
            bounds: bounds.collect(),
            subgroup_size: None,
            in_place: false,
            pointers: program.pointers,
            attributes: Default::default(),
            outputs: outputs.collect(),
        }
    }

    fn describe_binding(&self, &BoundField { field, shared, by_value, .. }: &BoundField<'_>) -> BindingDesc {
        let binding = &shared.binding;
        let min_bytes = match by_value {
            Some(block) => {
                let bytes = block.extent().max(binding.min_bytes.default_value().unwrap_or(0));
                // A device may read a uniform block in whole vectors.
                Size::Fixed(bytes.checked_next_multiple_of(16).unwrap_or(u32::MAX))
            }
            None => self.settle(&binding.min_bytes),
        };
        BindingDesc {
            name: self.fields[field].name.clone().into(),
            set: binding.set,
            binding: binding.binding,
            kind: binding.kind,
            count: match shared.count() {
                Count::One => Some(Size::Fixed(1)),
                Count::Array(len) => Some(self.settle(len)),
                Count::Unsized => None,
            },
            min_bytes,
            stages: shared.stages,
            written: binding.access.written,
            atomic: binding.access.atomic,
            compared: shared.is_compared(),
            shape: shared.shape(),
        }
    }

    /// The bounds that keep arrays within the values that fields hold, then the program's own.
    fn bounds(&self) -> Vec<ArrayBound> {
        let mut bounds = Vec::new();
        for bound in self.bindings.values() {
            if let Some(block) = bound.by_value {
                hold_arrays(&Type::Struct(block.clone()), &self.fields[bound.field].name, &mut bounds);
            }
        }
        for pushed in &self.pushes {
            hold_arrays(&pushed.ty, &self.fields[pushed.field].name, &mut bounds);
        }
        bounds.extend_from_slice(&self.program.bounds);
        bounds
    }

    /// `size` as a fixed number, if it has a value that no field can change.
    fn settle(&self, size: &Size) -> Size {
        let is_set = |id| self.specs.iter().any(|(_, spec)| spec.id == id);
        let varies = |node: &Node| matches!(*node, Node::Spec { id, .. } if is_set(id));
        match size {
            Size::Spec(nodes) if nodes.iter().any(varies) => size.clone(),
            _ => size.default_value().map_or_else(|| size.clone(), Size::Fixed),
        }
    }
}

/// A field holds each array at its default length, so specialization must not make one longer.
fn hold_arrays(ty: &Type, name: &str, bounds: &mut Vec<ArrayBound>) {
    match ty {
        Type::Array(array) => {
            if let (Some(len @ Size::Spec(_)), Some(max)) = (&array.len, array.default_len()) {
                bounds.push(ArrayBound { name: name.to_owned().into(), len: len.clone(), max });
            }
            hold_arrays(&array.element, name, bounds);
        }
        Type::Struct(inner) => {
            for member in &inner.members {
                hold_arrays(&member.ty, &format!("{name}.{}", member.name), bounds);
            }
        }
        _ => {}
    }
}
