//! From a module to the [`Interface`] of one of its entry points.

mod bindings;
mod expression;
mod layout;
mod needs;
mod types;
mod usage;
mod varyings;
mod workgroup;

use crate::spirv::codes::{capability, storage};
use crate::spirv::{Entry, Id, Module, Variable};
use crate::{ArrayBound, Error, Interface, Result, Size, Stage, Type, limits};
use layout::Rules;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use usage::Usage;

pub(crate) fn reflect(words: &[u32], name: Option<&str>, stage: Option<Stage>) -> Result<Interface> {
    let module = &Module::parse(words)?;
    let (entry, stage) = choose_entry(module, name, stage)?;
    let usage = Usage::of(module, entry.function)?;
    Reflector { module, entry, stage, usage, spent: Cell::new(0), pointees: RefCell::default() }.interface()
}

fn choose_entry<'a>(
    module: &'a Module<'a>,
    name: Option<&str>,
    stage: Option<Stage>,
) -> Result<(&'a Entry<'a>, Stage)> {
    let mut fitting: Vec<_> = (module.entries.iter())
        .filter_map(|entry| Some((entry, entry.point.stage?)))
        .filter(|(_, own)| stage.is_none_or(|stage| stage == *own))
        .collect();
    if name.is_some() || fitting.len() > 1 {
        fitting.retain(|(entry, _)| entry.point.name == name.unwrap_or("main"));
    }
    match fitting[..] {
        [only] => Ok(only),
        _ => Err(Error::EntryPoint {
            name: name.map(Into::into),
            stage,
            found: module.entries.iter().map(|entry| entry.point.clone()).collect(),
        }),
    }
}

struct Reflector<'a> {
    module: &'a Module<'a>,
    entry: &'a Entry<'a>,
    stage: Stage,
    usage: Usage<'a>,
    /// Types refer to one another by id, so a small module can describe an interface of any size.
    spent: Cell<usize>,
    pointees: RefCell<Pointees>,
}

/// What turns up along the way.
#[derive(Default)]
struct Findings {
    bounds: Vec<ArrayBound>,
    features: BTreeSet<&'static str>,
}

impl Findings {
    /// Checks a block, and notes any feature that its layout needs. `room` is the most bytes it may take.
    fn layout(&mut self, ty: &Type, rules: Rules, room: Option<u32>) -> Result<()> {
        layout::check_room(ty, &ty.to_string(), room, &mut self.bounds)?;
        if !rules.allow(ty) {
            let is_std430 = Rules::Std430.allow(ty);
            self.features.insert(if is_std430 { "uniformBufferStandardLayout" } else { "scalarBlockLayout" });
        }
        Ok(())
    }

    /// Notes an array that nothing follows, if specialization could empty it.
    fn bound(&mut self, name: &str, len: &Size) {
        if let Size::Spec(_) = len {
            self.bounds.push(ArrayBound { name: name.to_owned().into(), len: len.clone(), max: u32::MAX });
        }
    }
}

/// The types that pointers name, each with its index in [`Interface::pointees`].
#[derive(Default)]
struct Pointees {
    ids: Vec<Id>,
    indices: BTreeMap<Id, usize>,
}

impl Pointees {
    fn index_of(&mut self, ty: Id) -> usize {
        *self.indices.entry(ty).or_insert_with(|| {
            self.ids.push(ty);
            self.ids.len() - 1
        })
    }
}

impl Reflector<'_> {
    fn interface(&self) -> Result<Interface> {
        self.check_target()?;
        let mut findings = Findings::default();
        let bindings = self.bindings(&mut findings)?;
        let push = self.push(&mut findings)?;
        let local_size = self.local_size(&mut findings)?;
        let (inputs, outputs) = (self.varyings(storage::INPUT)?, self.varyings(storage::OUTPUT)?);
        if outputs.iter().any(|output| output.index != 0) {
            findings.features.insert("dualSrcBlend");
        }
        self.instruction_features(&mut findings)?;
        Ok(Interface {
            entry: self.entry.point.name.clone(),
            stage: self.stage,
            pairs: self.pairs(&bindings),
            bindings,
            push,
            specs: self.specs(&local_size)?,
            local_size,
            shared_bytes: self.shared_bytes(&mut findings)?,
            pointees: self.pointees(&mut findings)?,
            pointers: self.module.capabilities.contains(&capability::PHYSICAL_STORAGE_BUFFER_ADDRESSES),
            input_components: self.components(storage::INPUT, &inputs),
            output_components: self.components(storage::OUTPUT, &outputs),
            inputs,
            outputs,
            capabilities: self.module.capabilities.clone(),
            extensions: self.module.extensions.clone(),
            input_primitive: self.input_primitive(),
            writes_point_size: self.writes_point_size(),
            bounds: findings.bounds,
            features: findings.features.into_iter().collect(),
        })
    }

    /// Reads each type that a pointer has named so far, and those that they name in turn.
    fn pointees(&self, findings: &mut Findings) -> Result<Vec<Type>> {
        // Code can make a pointer from an integer, and that block's layout may need a feature too.
        for block in self.module.pointed_blocks() {
            self.pointees.borrow_mut().index_of(block);
        }
        let mut types = Vec::new();
        let id_at = |index: usize| self.pointees.borrow().ids.get(index).copied();
        while let Some(id) = id_at(types.len()) {
            let ty = self.laid_out_type(id)?;
            findings.layout(&ty, Rules::Std430, None)?;
            types.push(ty);
        }
        Ok(types)
    }

    /// The global variables of some storage classes. Where a module has several entry points, those
    /// that this one does not use are taken to be the others'.
    fn variables(&self, classes: &[u32]) -> impl Iterator<Item = Variable> {
        let is_alone = self.module.entries.len() == 1;
        let all = self.module.variables.iter().copied();
        all.filter(move |one| classes.contains(&one.storage) && (is_alone || self.usage.access(one.id).used))
    }

    fn spend(&self, parts: usize) -> Result<()> {
        self.spent.set(self.spent.get() + parts);
        limits::check("members, locations and expression steps", self.spent.get(), limits::INTERFACE_PARTS)
    }

    fn spend_on(&self, name: String) -> Result<String> {
        self.spend(name.len() / 64).map(|()| name)
    }

    fn name(&self, id: Id) -> Result<String> {
        self.spend_on(self.module.name(id)?)
    }
}
