//! What the code that an entry point reaches does with each variable.
//!
//! Each instruction marks the pointers and handles that it takes, and each result remembers what it was
//! made from. The marks then flow back to the variables. Order and branches play no part.

use crate::spirv::codes::op::*;
use crate::spirv::{Id, Instruction, Module, invalid};
use crate::{Access, Result, limits};
use std::collections::BTreeSet;

const USED: u8 = 1;
const WRITTEN: u8 = 2;
const ATOMIC: u8 = 4;
const COMPARED: u8 = 8;
const FLOWING: u8 = WRITTEN | ATOMIC | COMPARED;
/// On a function: it has been queued for scanning.
const REACHED: u8 = 16;
/// On a variable: it is used other than as the start of an access chain.
const WHOLE: u8 = 32;
const PARAMETER: u8 = 64;

/// The instructions of `GLSL.std.450` that write through their second argument: `Modf` and `Frexp`.
const WRITING_EXT_INSTS: [u32; 2] = [35, 51];

pub(super) struct Usage<'a> {
    marks: Vec<u8>,
    /// The access chains that start at a global variable.
    pub chains: Vec<Instruction<'a>>,
    /// The image and sampler variables that the code combines.
    pub pairs: Vec<[Id; 2]>,
}

impl<'a> Usage<'a> {
    pub fn of(module: &Module<'a>, function: Id) -> Result<Self> {
        let mut scan = Scan {
            module,
            usage: Self { marks: vec![0; module.bound()], chains: Vec::new(), pairs: Vec::new() },
            last_edge: vec![0; module.bound()],
            edges: Vec::new(),
            functions: Vec::new(),
            marked: Vec::new(),
        };
        scan.reach(function)?;
        while let Some(function) = scan.functions.pop() {
            for &inst in module.function(function)? {
                scan.instruction(function, inst)?;
            }
        }
        scan.flow_back()?;
        scan.trace_pairs()?;
        Ok(scan.usage)
    }

    pub fn is_used_whole(&self, variable: Id) -> bool {
        self.marks[variable as usize] & WHOLE != 0
    }

    pub fn access(&self, id: Id) -> Access {
        let has = |mark| self.marks.get(id as usize).is_some_and(|marks| marks & mark != 0);
        Access { used: has(USED), written: has(WRITTEN), atomic: has(ATOMIC), compared: has(COMPARED) }
    }
}

struct Scan<'m, 'a> {
    module: &'m Module<'a>,
    usage: Usage<'a>,
    /// By id, the head of its list in `edges`, counted from 1.
    last_edge: Vec<u32>,
    /// What an id was made from, and the id's previous edge.
    edges: Vec<(Id, u32)>,
    functions: Vec<Id>,
    /// Ids whose marks have yet to flow back.
    marked: Vec<Id>,
}

impl<'a> Scan<'_, 'a> {
    fn instruction(&mut self, function: Id, inst: Instruction<'a>) -> Result<()> {
        match inst.op {
            // Data that is loaded has no tie to where it came from, but an image or a sampler has.
            LOAD if self.is_handle(inst.at(0)?) => self.derive(inst.at(1)?, inst.at(2)?),
            LOAD
            | ARRAY_LENGTH
            | COOPERATIVE_MATRIX_LOAD
            | COOPERATIVE_MATRIX_LOAD_NV
            | COOPERATIVE_VECTOR_LOAD_NV => self.mark(inst.at(2)?, USED),
            // A pointer or handle that is stored or packed is lost to sight, so it counts as written.
            STORE => self.mark_all(&[inst.at(0)?, inst.at(1)?], WRITTEN),
            COMPOSITE_CONSTRUCT => self.mark_all(inst.from(2), WRITTEN),
            COMPOSITE_INSERT => self.mark(inst.at(2)?, WRITTEN),
            COPY_MEMORY | COPY_MEMORY_SIZED => {
                self.mark(inst.at(0)?, WRITTEN)?;
                self.mark(inst.at(1)?, USED)
            }
            ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN if self.module.find(inst.at(2)?).is_some() => {
                self.usage.chains.push(inst);
                self.usage.marks[inst.at(2)? as usize] |= USED;
                self.link(inst.at(1)?, inst.at(2)?)
            }
            FUNCTION_PARAMETER => self.mark(inst.at(1)?, PARAMETER),
            SAMPLED_IMAGE => {
                self.usage.pairs.push([inst.at(2)?, inst.at(3)?]);
                self.derive(inst.at(1)?, inst.at(2)?)?;
                self.derive(inst.at(1)?, inst.at(3)?)
            }
            ACCESS_CHAIN
            | IN_BOUNDS_ACCESS_CHAIN
            | PTR_ACCESS_CHAIN
            | IN_BOUNDS_PTR_ACCESS_CHAIN
            | IMAGE_TEXEL_POINTER
            | IMAGE
            | COPY_OBJECT
            | COPY_LOGICAL
            | COMPOSITE_EXTRACT
            | BITCAST => self.derive(inst.at(1)?, inst.at(2)?),
            SELECT | PHI => inst.from(2).iter().try_for_each(|&id| self.derive(inst.at(1)?, id)),
            RETURN_VALUE => self.derive(function, inst.at(0)?),
            FUNCTION_CALL => self.call(inst),
            IMAGE_WRITE | COOPERATIVE_MATRIX_STORE | COOPERATIVE_MATRIX_STORE_NV => {
                self.mark(inst.at(0)?, WRITTEN)
            }
            ATOMIC_LOAD => self.mark(inst.at(2)?, ATOMIC),
            ATOMIC_STORE => self.mark(inst.at(0)?, ATOMIC | WRITTEN),
            ATOMIC_EXCHANGE..=ATOMIC_XOR | ATOMIC_F_MIN | ATOMIC_F_MAX | ATOMIC_F_ADD => {
                self.mark(inst.at(2)?, ATOMIC | WRITTEN)
            }
            IMAGE_SAMPLE_DREF_IMPLICIT_LOD
            | IMAGE_SAMPLE_DREF_EXPLICIT_LOD
            | IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD
            | IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD
            | IMAGE_DREF_GATHER
            | IMAGE_SPARSE_SAMPLE_DREF_IMPLICIT_LOD
            | IMAGE_SPARSE_SAMPLE_DREF_EXPLICIT_LOD
            | IMAGE_SPARSE_DREF_GATHER => self.mark(inst.at(2)?, COMPARED),
            EXT_INST if !self.module.non_semantic_sets.contains(&inst.at(2)?) => {
                if WRITING_EXT_INSTS.contains(&inst.at(3)?) {
                    self.mark_all(inst.from(5), WRITTEN)?;
                }
                self.mark_all(inst.from(4), USED)
            }
            PTR_EQUAL..=PTR_DIFF => self.mark_all(inst.from(2), USED),
            // The rest of the core takes values only.
            ..PTR_EQUAL | EXT_INST_WITH_FORWARD_REFS | COOPERATIVE_MATRIX_MUL_ADD => Ok(()),
            COOPERATIVE_MATRIX_LOAD_TENSOR_NV => {
                self.mark(inst.at(2)?, USED)?;
                self.guess(inst.from(3), 0)
            }
            _ => self.guess(inst.operands, WRITTEN),
        }
    }

    /// Assumes the worst of words that may or may not be ids: each is marked, and each function is called.
    fn guess(&mut self, words: &[u32], marks: u8) -> Result<()> {
        for &word in words {
            if self.module.find(word).is_some_and(|inst| inst.op == FUNCTION) {
                self.reach(word)?;
            } else if marks != 0 && (word as usize) < self.module.bound() {
                self.mark(word, marks)?;
            }
        }
        Ok(())
    }

    fn call(&mut self, inst: Instruction<'a>) -> Result<()> {
        let (module, callee) = (self.module, inst.at(2)?);
        self.reach(callee)?;
        let body = module.function(callee)?.iter().take(2 * inst.operands.len());
        for (parameter, &argument) in body.filter(|inst| inst.op == FUNCTION_PARAMETER).zip(inst.from(3)) {
            self.derive(parameter.at(1)?, argument)?;
        }
        // The function's id stands for whatever it returns.
        self.derive(inst.at(1)?, callee)
    }

    fn is_handle(&self, ty: Id) -> bool {
        let mut found = self.module.find(ty);
        if let Some(Instruction { op: TYPE_ARRAY, operands: [_, element, ..] }) = found {
            found = self.module.find(*element);
        }
        matches!(found, Some(Instruction { op: TYPE_IMAGE..=TYPE_SAMPLED_IMAGE, .. }))
    }

    fn index(&self, id: Id) -> Result<usize> {
        let index = id as usize;
        if index < self.last_edge.len() {
            Ok(index)
        } else {
            Err(invalid(format!("id {id} is out of bounds")))
        }
    }

    fn reach(&mut self, function: Id) -> Result<()> {
        let index = self.index(function)?;
        if self.usage.marks[index] & REACHED == 0 {
            self.usage.marks[index] |= REACHED;
            self.functions.push(function);
        }
        Ok(())
    }

    fn mark(&mut self, id: Id, marks: u8) -> Result<()> {
        let index = self.index(id)?;
        let old = &mut self.usage.marks[index];
        if marks & FLOWING & !*old != 0 {
            self.marked.push(id);
        }
        *old |= marks | USED | WHOLE;
        Ok(())
    }

    fn mark_all(&mut self, ids: &[Id], marks: u8) -> Result<()> {
        ids.iter().try_for_each(|&id| self.mark(id, marks))
    }

    fn derive(&mut self, result: Id, source: Id) -> Result<()> {
        self.mark(source, USED)?;
        self.link(result, source)
    }

    fn link(&mut self, result: Id, source: Id) -> Result<()> {
        let index = self.index(result)?;
        self.edges.push((source, self.last_edge[index]));
        self.last_edge[index] = self.edges.len() as u32;
        Ok(())
    }

    fn sources(&self, id: Id) -> Vec<Id> {
        let edge = |number: u32| self.edges.get((number as usize).checked_sub(1)?);
        let edges = std::iter::successors(edge(self.last_edge[id as usize]), |(_, previous)| edge(*previous));
        edges.map(|(source, _)| *source).collect()
    }

    fn flow_back(&mut self) -> Result<()> {
        while let Some(id) = self.marked.pop() {
            if self.last_edge[id as usize] != 0 {
                self.mark_all(&self.sources(id), self.usage.marks[id as usize] & FLOWING)?;
            }
        }
        Ok(())
    }

    /// Follows each combined image and sampler back to its variables.
    fn trace_pairs(&mut self) -> Result<()> {
        let (mut open, mut seen, mut steps) = (std::mem::take(&mut self.usage.pairs), BTreeSet::new(), 0);
        while let Some(pair @ [image, sampler]) = open.pop() {
            if !seen.insert(pair) {
                continue;
            }
            let [images, samplers] = pair.map(|id| self.sources(id));
            let [image_is_passed, sampler_is_passed] =
                pair.map(|id| self.usage.marks[id as usize] & PARAMETER != 0);
            steps += images.len() + samplers.len();
            limits::check("ways to combine images and samplers", steps, limits::INTERFACE_PARTS)?;
            if images.is_empty() && samplers.is_empty() {
                self.usage.pairs.push(pair);
            } else if image_is_passed && sampler_is_passed && images.len() == samplers.len() {
                // Each call brings its own two.
                open.extend(images.into_iter().zip(samplers).map(<[Id; 2]>::from));
            } else if samplers.is_empty() || !(images.is_empty() || image_is_passed) {
                open.extend(images.into_iter().map(|image| [image, sampler]));
            } else {
                open.extend(samplers.into_iter().map(|sampler| [image, sampler]));
            }
        }
        Ok(())
    }
}
