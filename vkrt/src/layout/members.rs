//! Pairs the fields of a Rust struct with the members of a shader's.

use super::compare::Checker;
use super::message::Arg::{At, Counterpart, Number, Text, Ty};
use super::message::Path;
use super::{Kind, Member, Type};

impl Checker<'_> {
    /// Compares each member with its field. `from` and `to` are where the two structs start.
    pub const fn members(
        &mut self,
        at: &Path<'_>,
        fields: &[Member<'_>],
        from: usize,
        members: &[Member<'_>],
        to: usize,
    ) -> bool {
        let (mut index, mut next, mut matched) = (0, 0, 0);
        while index < members.len() {
            let member = &members[index];
            index += 1;
            let found = match find(fields, member, next) {
                Some(found) => found,
                None if member.padding => continue,
                None => return self.missing(at, fields, member, members),
            };
            let field = &fields[found];
            next = found + 1;
            matched += !field.padding as usize;
            let at = &Path { parent: Some(at), name: field.name };
            if !self.compare(at, field.ty, from + field.offset, member.ty, to + member.offset) {
                return false;
            }
            if self.plan.is_none() && field.offset != member.offset {
                return self.misplaced(at, field.offset, member.offset, fields, members);
            }
        }

        let (mut index, mut real) = (0, 0);
        while index < fields.len() {
            real += !fields[index].padding as usize;
            index += 1;
        }
        real == matched || self.surplus(at, fields, members)
    }

    const fn misplaced(
        &mut self,
        at: &Path<'_>,
        ours: usize,
        theirs: usize,
        fields: &[Member<'_>],
        members: &[Member<'_>],
    ) -> bool {
        if let (Some(parent), Some(_)) = (at.parent, unmatched(fields, members)) {
            return self.surplus(parent, fields, members);
        }
        self.fail(
            "`{}` is at byte {} in Rust, but the shader has it at byte {}\n",
            &[At(at), Number(ours), Number(theirs)],
        );
        let fix = if !same_order(fields, members) {
            "put the fields in the shader's order"
        } else if ours < theirs {
            "add `_pad: [u8; {}]` before it"
        } else {
            "take {} bytes of padding out before it"
        };
        self.add(fix, &[Number(ours.abs_diff(theirs))])
    }

    const fn missing(
        &mut self,
        at: &Path<'_>,
        fields: &[Member<'_>],
        member: &Member<'_>,
        members: &[Member<'_>],
    ) -> bool {
        self.fail(
            "`{}` has no field for the shader's `{} {}`\n",
            &[At(at), Ty(member.ty), Text(member.name)],
        );
        match unmatched(fields, members) {
            Some(field) => self.add(
                "if that is `{}`, rename it or mark it `#[glsl(name = \"{}\")]`",
                &[Text(field.name), Text(member.name)],
            ),
            None => self.add("add one, of type {}", &[Counterpart(member.ty)]),
        }
    }

    const fn surplus(&mut self, at: &Path<'_>, fields: &[Member<'_>], members: &[Member<'_>]) -> bool {
        match unmatched(fields, members) {
            Some(field) => self.fail(
                "`{}` has a field `{}`, but the shader has no such member\n\
                 remove it, or name it `_{}` if it is padding",
                &[At(at), Text(field.name), Text(field.name)],
            ),
            None => self.fail(
                "`{}` has more fields than the shader's {} members\nkeep one field for each member",
                &[At(at), Number(members.len())],
            ),
        }
    }
}

/// Whether `rust` is a struct around a block's only member, rather than that member itself.
pub(super) const fn wraps(rust: &Type<'_>, only: &Member<'_>) -> bool {
    let Kind::Struct(fields) = rust.kind else { return false };
    let mut core = only.ty;
    while let Kind::Sequence { element, .. } = core.kind {
        core = element;
    }
    let Kind::Struct(inner) = core.kind else { return true };
    // Both are structs, so the first field decides: it is the member if it nests as deep.
    match find(fields, only, 0) {
        Some(found) => {
            nesting(fields[found].ty) == nesting(only.ty)
                || (!only.is_stripped() && unmatched(fields, inner).is_some())
        }
        None => false,
    }
}

/// How many structs and sequences lie between the start of a type and its first scalar.
const fn nesting(ty: &Type<'_>) -> usize {
    match ty.kind {
        Kind::Sequence { element, .. } => nesting(element) + 1,
        Kind::Struct(mut members) => {
            while let [Member { padding: true, .. }, rest @ ..] = members {
                members = rest;
            }
            if let [first, ..] = members { nesting(first.ty) + 1 } else { 1 }
        }
        _ => 0,
    }
}

/// The field for `member`. The search starts at `next`, so fields in the shader's order cost one
/// comparison each; a stripped member takes the next field. Padding serves only as a last resort.
const fn find(fields: &[Member<'_>], member: &Member<'_>, next: usize) -> Option<usize> {
    let (mut index, mut fallback) = (next, None);
    let end = if member.is_stripped() { fields.len() } else { next + fields.len() };
    while index < end {
        let found = index % fields.len();
        let field = &fields[found];
        if field.names(member) || member.is_stripped() {
            if !field.padding {
                return Some(found);
            } else if !member.padding && !member.is_stripped() {
                fallback = Some(found);
            }
        }
        index += 1;
    }
    fallback
}

/// The first field that is neither padding nor named like a member.
const fn unmatched<'a>(mut fields: &'a [Member<'a>], members: &[Member<'_>]) -> Option<&'a Member<'a>> {
    let mut next = 0;
    while let [field, rest @ ..] = fields {
        fields = rest;
        if field.padding {
            continue;
        }
        let mut tried = 0;
        loop {
            if tried == members.len() {
                return Some(field);
            }
            let member = &members[next % members.len()];
            (next, tried) = (next + 1, tried + 1);
            if field.names(member) || member.is_stripped() {
                break;
            }
        }
    }
    None
}

const fn same_order(fields: &[Member<'_>], mut members: &[Member<'_>]) -> bool {
    let mut next = 0;
    while let [member, rest @ ..] = members {
        match find(fields, member, next) {
            Some(found) if found < next => return false,
            Some(found) => next = found + 1,
            None => {}
        }
        members = rest;
    }
    true
}
