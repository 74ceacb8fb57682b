//! Tells the driver that bindings may overlap.

use super::codes::decoration::{ALIASED, BINDING, RESTRICT};
use super::codes::op::{DECORATE, MEMBER_DECORATE};
use super::{HEADER_WORDS, Module, instructions};
use crate::Result;
use std::collections::BTreeSet;

/// Decorates every bound variable `Aliased`, and takes away `Restrict`, which promises the opposite.
pub(crate) fn mark_aliased(words: &[u32]) -> Result<Vec<u32>> {
    let module = Module::parse(words)?;
    let ids = module.variables.iter().map(|variable| variable.id);
    let bound: BTreeSet<_> = ids.filter(|&id| module.decoration(id, BINDING).is_some()).collect();
    let mut unmarked = Some(&bound);
    let mut out = words[..HEADER_WORDS].to_vec();
    let mut push = |op: u16, operands: &[u32]| {
        out.push((operands.len() as u32 + 1) << 16 | u32::from(op));
        out.extend_from_slice(operands);
    };
    for inst in instructions(words)? {
        if inst.op == DECORATE {
            unmarked.take().into_iter().flatten().for_each(|&id| push(DECORATE, &[id, ALIASED]));
        }
        match (inst.op, inst.operands) {
            (DECORATE, [id, ALIASED | RESTRICT]) if bound.contains(id) => {}
            (MEMBER_DECORATE, [_, _, RESTRICT]) => {}
            _ => push(inst.op, inst.operands),
        }
    }
    Ok(out)
}
