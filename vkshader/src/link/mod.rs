//! From the interfaces of a program's stages and the names of a struct's fields to what each field binds.

mod error;
mod fields;
mod merge;
mod names;
mod outline;
mod varyings;

pub use error::{FieldError, LinkError};
pub use fields::{Assignment, BoundField, Field, Matched, Pushed, Role, Selector};
pub use names::{field_keys, format_name, is_padding, member_keys, snake_case};
pub use outline::{Form, Numeric, Outline, Outliner, POINTER_DEPTH, Part, Parts};

use crate::{Binding, Bound, Interface, Push, Resource, Slot, SpecConstant, Stage, Type, Varying};
use std::collections::BTreeSet;
use std::ops::Range;

/// The most bytes of a block that is passed by value, and so copied at each use.
const MAX_VALUE_BYTES: u32 = 65_536;

/// What the stages of one kernel or raster declare between them.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// One per (set, binding), sorted by that pair.
    pub bindings: Vec<SharedBinding>,
    /// The separate images and samplers that the code combines, each by its set and binding.
    pairs: BTreeSet<[(u32, u32); 2]>,
    /// The push block of each stage that has one.
    pub pushes: Vec<Push>,
    /// One per `constant_id`, sorted by it.
    pub specs: Vec<SpecConstant>,
    /// The arrays whose length specialization sets.
    pub bounds: Vec<Bound>,
    /// What each [`Type::Pointer`] here points to.
    pub pointees: Vec<Type>,
    /// Whether a stage can reach memory through buffer references.
    pub pointers: bool,
    /// The vertex stage's inputs.
    pub inputs: Vec<Varying>,
    /// The fragment stage's colour outputs, one per location.
    pub outputs: Vec<Slot>,
}

/// A binding, with the declarations of all stages merged.
#[derive(Clone, Debug)]
pub struct SharedBinding {
    /// The merged declarations.
    pub binding: Binding,
    /// Bit `stage as u32` is set for each [`Stage`] that declares it.
    pub stages: u32,
    /// Each name that a field can call it by, with the index of the view that has it.
    names: Vec<(String, usize)>,
}

fn place(binding: &Binding) -> (u32, u32) {
    (binding.set, binding.binding)
}

impl Program {
    /// Merges stages that are in pipeline order, and checks that they agree.
    pub fn link(stages: &[&Interface]) -> Result<Self, LinkError> {
        varyings::check(stages)?;
        let mut program = Self::default();
        let mut pushers: Vec<Stage> = Vec::new();
        for &interface in stages {
            let (stage, base) = (interface.stage, program.pointees.len());
            program.pointees.extend(interface.pointees.iter().map(|ty| merge::rebase(ty, base)));
            program.pointers |= interface.pointers;
            program.bounds.extend_from_slice(&interface.bounds);
            program.pairs.extend(
                interface.pairs.iter().map(|pair| pair.map(|index| place(&interface.bindings[index]))),
            );
            for binding in &interface.bindings {
                let mut binding = binding.clone();
                for view in &mut binding.views {
                    if let Resource::Block(block) = &mut view.resource {
                        *block = merge::rebase_struct(block, base);
                    }
                }
                program.add_binding(binding, stage)?;
            }
            if let Some(push) = &interface.push {
                if push.bytes.end > MAX_VALUE_BYTES {
                    return Err(LinkError::HugePush { stage, bytes: push.bytes.end });
                }
                let push = Push { block: merge::rebase_struct(&push.block, base), ..push.clone() };
                for (earlier, &first) in program.pushes.iter().zip(&pushers) {
                    if let (true, Err([ours, theirs])) =
                        (earlier.used && push.used, merge::union(&earlier.block, &push.block))
                    {
                        return Err(LinkError::disagreement(
                            "the push constants".into(),
                            [(first, ours), (stage, theirs)],
                        ));
                    }
                }
                program.pushes.push(push);
                pushers.push(stage);
            }
            for spec in &interface.specs {
                program.add_spec(spec, stages)?;
            }
            match stage {
                Stage::Vertex => program.inputs = varyings::vertex_inputs(interface)?,
                Stage::Fragment => program.outputs = varyings::colour_outputs(interface),
                _ => {}
            }
        }
        Ok(program)
    }

    /// The union of the stages' push bytes.
    pub fn push_bytes(&self) -> Range<u32> {
        let ranges = self.pushes.iter().map(|push| push.bytes.clone());
        ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
    }

    fn add_binding(&mut self, binding: Binding, stage: Stage) -> Result<(), LinkError> {
        match self.bindings.binary_search_by_key(&place(&binding), |shared| place(&shared.binding)) {
            Ok(index) => self.bindings[index].merge(binding, stage)?,
            Err(index) => self.bindings.insert(index, SharedBinding::new(binding, stage)),
        }
        Ok(())
    }

    fn add_spec(&mut self, spec: &SpecConstant, stages: &[&Interface]) -> Result<(), LinkError> {
        let known = match self.specs.binary_search_by_key(&spec.id, |known| known.id) {
            Ok(index) => &mut self.specs[index],
            Err(index) => {
                self.specs.insert(index, spec.clone());
                return Ok(());
            }
        };
        if known.scalar != spec.scalar {
            let side = |scalar| {
                let declares = |stage: &&&Interface| {
                    stage.specs.iter().any(|it| it.id == spec.id && it.scalar == scalar)
                };
                (stages.iter().find(declares).map_or(Stage::Vertex, |it| it.stage), format!("`{scalar}`"))
            };
            let what = format!("specialization constant {}", spec.id);
            return Err(LinkError::disagreement(what, [side(known.scalar), side(spec.scalar)]));
        }
        known.names.extend_from_slice(&spec.names);
        for default in &spec.defaults {
            if !known.defaults.contains(default) {
                known.defaults.push(*default);
            }
        }
        Ok(())
    }
}
