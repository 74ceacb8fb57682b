//! Joins two stages' declarations of one block.

use crate::{Array, Member, Struct, Type};
use std::collections::HashMap;
use std::sync::Arc;

/// How each side spells the place where two declarations differ.
pub(super) type Clash = [String; 2];

/// The members of both blocks, in the order of memory. Where they overlap they must have one offset
/// and one layout, and the first block names them.
pub(super) fn union(ours: &Struct, theirs: &Struct) -> Result<Struct, Clash> {
    let sides = [(ours, true), (theirs, false)].into_iter();
    let all = sides.flat_map(|(block, is_ours)| block.members.iter().map(move |it| (it.clone(), is_ours)));
    let mut all: Vec<_> = all.collect();
    all.sort_by_key(|(member, _)| member.offset);
    all.dedup_by(|(later, _), (kept, _)| join_members(kept, later).map(|joined| *kept = joined).is_some());
    for [(first, first_is_ours), (second, second_is_ours)] in all.array_windows() {
        let overlap = first.ty.is_endless() || second.offset - first.offset < first.ty.extent();
        if overlap && first_is_ours != second_is_ours {
            return Err(if *first_is_ours { [first, second] } else { [second, first] }.map(spell_member));
        }
    }
    Ok(Struct { name: ours.name.clone(), members: all.into_iter().map(|(member, _)| member).collect() })
}

/// As [`union`], for two declarations of one block: a name must also keep its offset.
pub(super) fn strict_union(ours: &Struct, theirs: &Struct) -> Result<Struct, Clash> {
    let joined = union(ours, theirs)?;
    let named = ours.members.iter().filter(|member| !member.name.is_empty());
    let by_name: HashMap<_, _> = named.map(|member| (&member.name, member)).collect();
    for member in &theirs.members {
        if let Some(known) = by_name.get(&member.name).filter(|known| known.offset != member.offset) {
            return Err([*known, member].map(spell_member));
        }
    }
    Ok(joined)
}

fn spell_member(member: &Member) -> String {
    let order = if matches!(member.ty, Type::Matrix(matrix) if matrix.row_major) { "row_major " } else { "" };
    format!("`{order}{} {}` at byte {}", member.ty, member.name, member.offset)
}

/// Both as one, if they have the same offset and layout.
fn join_members(ours: &Member, theirs: &Member) -> Option<Member> {
    let ty = (ours.offset == theirs.offset).then(|| join_types(&ours.ty, &theirs.ty))??;
    Some(Member { ty, ..ours.clone() })
}

/// An array is as long as the longer side's, since specialization may change only one of them.
fn join_types(ours: &Type, theirs: &Type) -> Option<Type> {
    match (ours, theirs) {
        (Type::Array(ours), Type::Array(theirs))
            if (ours.default_len(), ours.stride) == (theirs.default_len(), theirs.stride) =>
        {
            let len = ours.len.as_ref().zip(theirs.len.as_ref()).map(|(ours, theirs)| ours.max(theirs));
            let element = join_types(&ours.element, &theirs.element)?;
            Some(Type::Array(Arc::new(Array { element, len, stride: ours.stride })))
        }
        (Type::Struct(ours), Type::Struct(theirs)) if ours.members.len() == theirs.members.len() => {
            let members = ours.members.iter().zip(&theirs.members).map(|(a, b)| join_members(a, b));
            let members = members.collect::<Option<_>>()?;
            Some(Type::Struct(Arc::new(Struct { name: ours.name.clone(), members })))
        }
        (Type::Pointer(_), Type::Pointer(_)) => Some(ours.clone()),
        _ => (ours == theirs).then(|| ours.clone()),
    }
}

/// The type with its pointers moved to a list of pointees that has `base` more in front.
pub(super) fn rebase(ty: &Type, base: usize) -> Type {
    match ty {
        Type::Pointer(index) => Type::Pointer(index + base),
        Type::Struct(inner) => Type::Struct(rebase_struct(inner, base)),
        Type::Array(array) if base > 0 => {
            Type::Array(Arc::new(Array { element: rebase(&array.element, base), ..Array::clone(array) }))
        }
        _ => ty.clone(),
    }
}

pub(super) fn rebase_struct(block: &Arc<Struct>, base: usize) -> Arc<Struct> {
    if base == 0 {
        return block.clone();
    }
    let members =
        block.members.iter().map(|member| Member { ty: rebase(&member.ty, base), ..member.clone() });
    Arc::new(Struct { name: block.name.clone(), members: members.collect() })
}
