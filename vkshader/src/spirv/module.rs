//! A module, indexed by id.

use super::codes::{decoration, op, storage};
use super::{Id, Instruction, instructions, invalid, string};
use crate::{EntryPoint, Error, Result, Stage, limits};
use std::collections::BTreeMap;
use std::ops::Range;

/// Stands in for a member's index where the id itself is meant.
const WHOLE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Module<'a> {
    /// The `x` of SPIR-V 1.x.
    pub minor_version: u32,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub entries: Vec<Entry<'a>>,
    /// The variables outside functions.
    pub variables: Vec<Variable>,
    /// The ids of instruction sets that have no effect, such as debug information.
    pub non_semantic_sets: Vec<Id>,
    instructions: Vec<Instruction<'a>>,
    /// How many instructions come before the first function.
    globals: usize,
    /// By id, one more than the index of the type, constant, variable or function that defines it.
    definitions: Vec<u32>,
    functions: BTreeMap<Id, Range<usize>>,
    names: BTreeMap<(Id, u32), &'a [u32]>,
    /// The first operand, by id, member and decoration.
    decorations: BTreeMap<(Id, u32, u32), u32>,
}

pub(crate) struct Entry<'a> {
    pub point: EntryPoint,
    pub function: Id,
    pub interface: &'a [Id],
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub id: Id,
    pub storage: u32,
    /// The type of what it holds.
    pub ty: Id,
    pub initialized: bool,
}

impl<'a> Module<'a> {
    /// `words` come from [`to_words`](super::to_words).
    pub fn parse(words: &'a [u32]) -> Result<Self> {
        let [0, 1, minor, 0] = words[1].to_be_bytes() else {
            return Err(invalid(format!("its version, {:#x}, is not 1.x", words[1])));
        };
        limits::check("SPIR-V ids", words[3] as usize, limits::IDS)?;
        let all = instructions(words)?;
        let mut module = Self {
            minor_version: minor.into(),
            globals: all.iter().position(|inst| inst.op == op::FUNCTION).unwrap_or(all.len()),
            definitions: vec![0; words[3] as usize],
            ..Self::default()
        };
        module.instructions = all;
        for index in 0..module.globals {
            module.index_global(index)?;
        }
        module.index_functions()?;
        Ok(module)
    }

    fn index_global(&mut self, index: usize) -> Result<()> {
        let inst = self.instructions[index];
        match inst.op {
            op::CAPABILITY => self.capabilities.push(inst.at(0)?),
            op::EXTENSION => self.extensions.push(string(inst.operands)?.0),
            op::EXT_INST_IMPORT if string(inst.from(1))?.0.starts_with("NonSemantic.") => {
                limits::check("instruction sets", self.non_semantic_sets.len() + 1, 64)?;
                self.non_semantic_sets.push(inst.at(0)?);
            }
            op::ENTRY_POINT => {
                let (name, interface) = string(inst.from(2))?;
                let point = EntryPoint { name, stage: stage(inst.at(0)?) };
                self.entries.push(Entry { point, function: inst.at(1)?, interface });
            }
            op::NAME => _ = self.names.insert((inst.at(0)?, WHOLE), inst.from(1)),
            op::MEMBER_NAME => _ = self.names.insert((inst.at(0)?, inst.at(1)?), inst.from(2)),
            op::DECORATE => self.decorate(inst.at(0)?, WHOLE, inst.from(1)),
            op::MEMBER_DECORATE => self.decorate(inst.at(0)?, inst.at(1)?, inst.from(2)),
            op::GROUP_DECORATE => {
                for &target in inst.from(1) {
                    self.copy_decorations(inst.at(0)?, target, WHOLE)?;
                }
            }
            op::GROUP_MEMBER_DECORATE => {
                for &[target, member] in inst.from(1).as_chunks().0 {
                    self.copy_decorations(inst.at(0)?, target, member)?;
                }
            }
            op::TYPE_VOID..=op::TYPE_POINTER | op::TYPE_ACCELERATION_STRUCTURE => {
                self.define(inst.at(0)?, index)?
            }
            op::UNDEF | op::CONSTANT_TRUE..=op::SPEC_CONSTANT_OP => self.define(inst.at(1)?, index)?,
            op::VARIABLE => {
                let (id, pointer) = (inst.at(1)?, self.expect(inst.at(0)?, op::TYPE_POINTER)?);
                self.define(id, index)?;
                let initialized = inst.operands.len() > 3;
                self.variables.push(Variable { id, storage: inst.at(2)?, ty: pointer.at(2)?, initialized });
            }
            op::UNTYPED_VARIABLE => return Err(Error::Unsupported { what: "an untyped variable".into() }),
            _ => {}
        }
        Ok(())
    }

    fn index_functions(&mut self) -> Result<()> {
        let mut open = None;
        for index in self.globals..self.instructions.len() {
            let inst = self.instructions[index];
            match (inst.op, open) {
                (op::FUNCTION, None) => {
                    self.define(inst.at(1)?, index)?;
                    open = Some((inst.at(1)?, index));
                }
                (op::FUNCTION_END, Some((id, start))) => {
                    self.functions.insert(id, start + 1..index);
                    open = None;
                }
                (op::FUNCTION | op::FUNCTION_END, _) => return Err(inst.malformed()),
                _ => {}
            }
        }
        if open.is_some() || self.functions.is_empty() {
            return Err(invalid("it is truncated: its code is missing or has no end"));
        }
        Ok(())
    }

    fn define(&mut self, id: Id, index: usize) -> Result<()> {
        match self.definitions.get_mut(id as usize) {
            Some(slot @ 0) => *slot = index as u32 + 1,
            _ => return Err(invalid(format!("id {id} is out of bounds or defined twice"))),
        }
        Ok(())
    }

    fn decorate(&mut self, target: Id, member: u32, operands: &[u32]) {
        // Nothing reads the others, and leaving them out bounds what a group can multiply.
        if let [kind @ (..=decoration::OFFSET | decoration::PER_VERTEX), rest @ ..] = operands {
            self.decorations.insert((target, member, *kind), rest.first().copied().unwrap_or(0));
        }
    }

    fn copy_decorations(&mut self, group: Id, target: Id, member: u32) -> Result<()> {
        let found = self.decorations.range((group, WHOLE, 0)..=(group, WHOLE, u32::MAX));
        let copies: Vec<_> = found.map(|(key, value)| ((target, member, key.2), *value)).collect();
        self.decorations.extend(copies);
        limits::check("decorations", self.decorations.len(), limits::INTERFACE_PARTS)
    }

    /// One more than the largest id.
    pub fn bound(&self) -> usize {
        self.definitions.len()
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> &[Instruction<'a>] {
        &self.instructions[..self.globals]
    }

    /// The instructions of all functions.
    pub fn code(&self) -> &[Instruction<'a>] {
        &self.instructions[self.globals..]
    }

    /// A function's parameters and body.
    pub fn function(&self, id: Id) -> Result<&[Instruction<'a>]> {
        match self.functions.get(&id) {
            Some(range) => Ok(&self.instructions[range.clone()]),
            None => Err(invalid(format!("it is truncated or corrupt: function {id} is missing"))),
        }
    }

    /// The type, constant, global variable or function with this id, if it is of a kind that we know.
    pub fn find(&self, id: Id) -> Option<Instruction<'a>> {
        match self.definitions.get(id as usize) {
            None | Some(0) => None,
            Some(&index) => Some(self.instructions[index as usize - 1]),
        }
    }

    pub fn get(&self, id: Id) -> Result<Instruction<'a>> {
        self.find(id)
            .ok_or_else(|| invalid(format!("id {id} is undefined, or of a kind that is not supported")))
    }

    pub fn expect(&self, id: Id, op: u16) -> Result<Instruction<'a>> {
        let inst = self.get(id)?;
        if inst.op == op { Ok(inst) } else { Err(inst.malformed()) }
    }

    pub fn name(&self, id: Id) -> Result<String> {
        self.member_name(id, WHOLE)
    }

    pub fn member_name(&self, id: Id, member: u32) -> Result<String> {
        self.names.get(&(id, member)).map_or(Ok(String::new()), |words| Ok(string(words)?.0))
    }

    /// A decoration's operand, or zero if it takes none.
    pub fn decoration(&self, id: Id, kind: u32) -> Option<u32> {
        self.member_decoration(id, WHOLE, kind)
    }

    pub fn member_decoration(&self, id: Id, member: u32, kind: u32) -> Option<u32> {
        self.decorations.get(&(id, member, kind)).copied()
    }

    /// The blocks that buffer references can point to.
    pub fn pointed_blocks(&self) -> impl Iterator<Item = Id> {
        self.globals().iter().filter_map(|inst| match (inst.op, inst.operands) {
            (op::TYPE_POINTER, &[_, storage::PHYSICAL_STORAGE_BUFFER, ty]) => {
                self.decoration(ty, decoration::BLOCK).map(|_| ty)
            }
            _ => None,
        })
    }

    /// The operands of an entry point's execution mode.
    pub fn mode(&self, entry: &Entry<'_>, mode: u32) -> Option<&'a [u32]> {
        let mut modes = self
            .globals()
            .iter()
            .filter(|inst| matches!(inst.op, op::EXECUTION_MODE | op::EXECUTION_MODE_ID));
        modes.find_map(|inst| inst.operands.strip_prefix(&[entry.function, mode]))
    }
}

fn stage(execution_model: u32) -> Option<Stage> {
    use Stage::*;
    let models = [Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, Compute];
    models.get(execution_model as usize).copied()
}
