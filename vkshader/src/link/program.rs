//! Merges the stages of one kernel or raster.

use super::{LinkError, MAX_VALUE_BYTES, SharedBinding, blocks, place, varyings};
use crate::{ArrayBound, Binding, Interface, Push, Resource, Shader, Size, Slot, SpecConstant, Stage};
use crate::{Struct, Type, Varying};
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use vkdesc::StageDesc;

/// What the stages of one kernel or raster declare between them.
#[derive(Clone, Debug)]
pub struct Program {
    /// One per (set, binding), sorted by that pair.
    pub bindings: Vec<SharedBinding>,
    /// The push block of each stage that has one.
    pub pushes: Vec<Push>,
    /// One per `constant_id`, sorted by it.
    pub specs: Vec<SpecConstant>,
    /// What each [`Type::Pointer`] here points to.
    pub pointees: Vec<Type>,
    /// The vertex stage's inputs.
    pub inputs: Vec<Varying>,
    /// The fragment stage's colour outputs, one per location.
    pub(super) outputs: Vec<Slot>,
    /// The separate images and samplers that the code combines, each by its set and binding.
    pub(super) pairs: BTreeSet<[(u32, u32); 2]>,
    pub(super) bounds: Vec<ArrayBound>,
    pub(super) pointers: bool,
    pub(super) stages: Vec<StageDesc>,
    pub(super) local_size: [Size; 3],
    pub(super) shared_bytes: Size,
}

impl Program {
    /// Merges one or more stages that are in pipeline order, and checks that they agree.
    pub fn link(shaders: &[&Shader]) -> Result<Self, LinkError> {
        let stages: Vec<_> = shaders.iter().map(|shader| &shader.interface).collect();
        varyings::check(&stages)?;
        let mut program = Self {
            bindings: Vec::new(),
            pushes: Vec::new(),
            specs: Vec::new(),
            pointees: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            pairs: BTreeSet::new(),
            bounds: Vec::new(),
            pointers: stages.iter().any(|stage| stage.pointers),
            stages: shaders.iter().copied().map(describe_stage).collect(),
            local_size: stages[0].local_size.clone(),
            shared_bytes: stages[0].shared_bytes.clone(),
        };
        for interface in &stages {
            program.add(interface, &stages)?;
        }
        Ok(program)
    }

    fn add(&mut self, interface: &Interface, stages: &[&Interface]) -> Result<(), LinkError> {
        let (stage, base) = (interface.stage, self.pointees.len());
        self.pointees.extend(interface.pointees.iter().map(|ty| blocks::rebase(ty, base)));
        self.bounds.extend_from_slice(&interface.bounds);
        self.pairs.extend(interface.pairs.iter().map(|pair| pair.map(|at| place(&interface.bindings[at]))));
        for mut binding in interface.bindings.iter().cloned() {
            for view in &mut binding.views {
                if let Resource::Block(block) = &mut view.resource {
                    *block = blocks::rebase_struct(block, base);
                }
            }
            self.add_binding(binding, stage)?;
        }
        if let Some(push) = &interface.push {
            self.add_push(
                Push { block: blocks::rebase_struct(&push.block, base), ..push.clone() },
                stage,
                stages,
            )?;
        }
        for spec in &interface.specs {
            self.add_spec(spec, stages)?;
        }
        match stage {
            Stage::Vertex => self.inputs = varyings::vertex_inputs(interface)?,
            Stage::Fragment => self.outputs = varyings::colour_outputs(interface),
            _ => {}
        }
        Ok(())
    }

    fn add_binding(&mut self, binding: Binding, stage: Stage) -> Result<(), LinkError> {
        match self.bindings.binary_search_by_key(&place(&binding), |shared| place(&shared.binding)) {
            Ok(index) => self.bindings[index].merge(binding, stage)?,
            Err(index) => self.bindings.insert(index, SharedBinding::new(binding, stage)),
        }
        Ok(())
    }

    fn add_push(&mut self, push: Push, stage: Stage, stages: &[&Interface]) -> Result<(), LinkError> {
        if push.bytes.end > MAX_VALUE_BYTES {
            return Err(LinkError::HugePush { stage, bytes: push.bytes.end });
        }
        let owners = stages.iter().filter(|interface| interface.push.is_some());
        for (earlier, owner) in
            self.pushes.iter().zip(owners).filter(|(earlier, _)| earlier.used && push.used)
        {
            if let Err([ours, theirs]) = blocks::union(&earlier.block, &push.block) {
                let sides = [(owner.stage, ours), (stage, theirs)];
                return Err(LinkError::disagreement("the push constants".into(), sides));
            }
        }
        self.pushes.push(push);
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

    /// The union of the stages' push bytes.
    pub(super) fn push_bytes(&self) -> Range<u32> {
        let ranges = self.pushes.iter().map(|push| push.bytes.clone());
        ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
    }

    /// The fewest whole blocks that cover the push bytes in use, each with its [`Selector::Push`](super::Selector::Push) index.
    pub fn push_fields(&self) -> Vec<(usize, Struct)> {
        let (mut blocks, mut covered) = (Vec::new(), HashSet::new());
        for (index, push) in self.pushes.iter().enumerate().filter(|(_, push)| push.used) {
            if push.block.members.iter().any(|member| !covered.contains(&member.offset)) {
                let (_, block) = self.push_group(index);
                covered.extend(block.members.iter().map(|member| member.offset));
                blocks.push((index, block));
            }
        }
        blocks
    }

    /// The indexes of the used push blocks that are one block with `pushes[index]`, and their union.
    pub(super) fn push_group(&self, index: usize) -> (Vec<usize>, Struct) {
        let (mut group, mut block) = (vec![index], Struct::clone(&self.pushes[index].block));
        for (other, push) in self.pushes.iter().enumerate().skip(index + 1) {
            if push.used
                && push.block.name == block.name
                && let Ok(joined) = blocks::strict_union(&block, &push.block)
            {
                block = joined;
                group.push(other);
            }
        }
        (group, block)
    }
}

fn describe_stage(Shader { spirv, interface, .. }: &Shader) -> StageDesc {
    StageDesc {
        stage: interface.stage,
        spirv: spirv.clone().into(),
        entry: interface.entry.clone().into(),
        capabilities: interface.capabilities.clone().into(),
        extensions: interface.extensions.iter().map(|name| name.clone().into()).collect(),
        features: interface.features.iter().map(|&name| name.into()).collect(),
        input_primitive: interface.input_primitive,
        writes_point_size: interface.writes_point_size,
        input_components: interface.input_components,
        output_components: interface.output_components,
    }
}
