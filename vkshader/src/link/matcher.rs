//! Finds what each field binds.

use super::assignment::{Assignment, BoundField, Pushed};
use super::blocks::strict_union;
use super::names::Index;
use super::unbound::{binding_label, member_label, spec_label};
use super::{Field, FieldError, Program, Role, Selector, place};
use crate::{Member, Struct, Type};
use std::collections::HashMap;
use std::sync::Arc;

/// A push block's index, with one of its members or with none for the whole.
type PushPart<'a> = (usize, Option<&'a Member>);

impl Program {
    /// Matches `fields` with what the program declares. It goes on past errors.
    pub fn assign<'a>(&'a self, fields: &'a [Field]) -> Assignment<'a> {
        let mut matcher = Matcher::new(self, fields);
        for (field, Field { role, .. }) in fields.iter().enumerate() {
            let taken = match role {
                Role::Resource | Role::Uniform => matcher.take_binding(field),
                Role::Push => matcher.take_push(field),
                Role::Spec => matcher.take_spec(field),
            };
            matcher.assignment.errors.extend(taken.err().map(|error| (field, error)));
        }
        matcher.assignment.with_leftovers()
    }
}

struct Matcher<'a> {
    program: &'a Program,
    fields: &'a [Field],
    /// A binding's index and a view's.
    bindings: Index<'a, (usize, usize)>,
    pushes: Index<'a, PushPart<'a>>,
    specs: Index<'a, usize>,
    /// By offset: each field that writes it, and the push blocks through which it does.
    writers: HashMap<u32, Vec<(usize, Vec<usize>)>>,
    /// By `constant_id`: the field that sets it.
    setters: HashMap<u32, usize>,
    assignment: Assignment<'a>,
}

impl<'a> Matcher<'a> {
    fn new(program: &'a Program, fields: &'a [Field]) -> Self {
        let bindings = program.bindings.iter().enumerate();
        let bindings = bindings
            .flat_map(|(index, it)| it.names.iter().map(move |(name, view)| (&**name, (index, *view))));
        let pushes = program.pushes.iter().enumerate().flat_map(|(index, push)| {
            let members = push.block.members.iter().map(move |member| (&*member.name, (index, Some(member))));
            [&push.name, &push.block.name].map(|name| (&**name, (index, None))).into_iter().chain(members)
        });
        let specs = program.specs.iter().enumerate();
        let specs = specs.flat_map(|(index, spec)| spec.names.iter().map(move |name| (&**name, index)));
        Self {
            program,
            fields,
            bindings: Index::new(bindings),
            pushes: Index::new(pushes),
            specs: Index::new(specs),
            writers: HashMap::new(),
            setters: HashMap::new(),
            assignment: Assignment::new(program, fields),
        }
    }

    fn lookup<T: Copy>(&self, field: usize, index: &Index<'_, T>) -> Vec<T> {
        match &self.fields[field] {
            Field { selector: Some(Selector::Name(name)), .. } => index.find(name, true),
            Field { selector: None, name, .. } => index.find(name, false),
            _ => Vec::new(),
        }
    }

    fn take_binding(&mut self, field: usize) -> Result<(), FieldError> {
        let all = &self.program.bindings;
        let mut found = self.lookup(field, &self.bindings);
        if let Some(Selector::Binding { set, binding }) = self.fields[field].selector {
            let index = all.binary_search_by_key(&(set, binding), |it| place(&it.binding));
            found.extend(index.map(|index| (index, all[index].main_view())));
        }
        found.dedup_by_key(|&mut (index, _)| index);
        let (index, view) = self.only(field, &found, |&(index, _)| binding_label(&all[index]))?;
        let shared = &all[index];
        if let Some(earlier) = self.assignment.bindings.get(&index) {
            return Err(self.taken(field, earlier.field, binding_label(shared)));
        }
        let Field { name, role, .. } = &self.fields[field];
        let by_value = (*role == Role::Uniform).then(|| shared.by_value(view)).transpose();
        let by_value = by_value.map_err(|(found, fix)| FieldError::NotByValue {
            name: name.clone(),
            target: binding_label(shared),
            found,
            fix,
        })?;
        self.assignment.bindings.insert(index, BoundField { field, shared, view, by_value });
        Ok(())
    }

    fn take_push(&mut self, field: usize) -> Result<(), FieldError> {
        let all = &self.program.pushes;
        let mut found = self.push_candidates(field);
        let blocks: Vec<usize> = found.iter().map(|&(index, _)| index).collect();

        // Several stages' declarations of the same bytes are one candidate.
        let whole = found.iter().filter(|(_, member)| member.is_none());
        let whole = whole.map(|&(index, _)| Some(Struct::clone(&all[index].block)));
        let joined = whole.reduce(|a, b| strict_union(&a?, &b?).ok()).flatten();
        found.dedup_by(|(_, a), (_, b)| {
            joined.is_some() || a.zip(*b).is_some_and(|(a, b)| a.offset == b.offset)
        });
        let (index, member) = self.only(field, &found, |&(index, member)| {
            let names = format!("{} {}", all[index].block.name, all[index].name);
            member.map_or_else(|| format!("the push block `{}`", names.trim()), member_label)
        })?;

        let pushed = match member {
            Some(member) => {
                Pushed { field, ty: member.ty.clone(), offset: member.offset, members: vec![member.offset] }
            }
            None => {
                let block = joined.map_or_else(|| all[index].block.clone(), Arc::new);
                let members = block.members.iter().map(|member| member.offset).collect();
                Pushed { field, ty: Type::Struct(block), offset: 0, members }
            }
        };
        for &offset in &pushed.members {
            let writers = self.writers.entry(offset).or_default();
            let rival = writers.iter().find(|(_, theirs)| theirs.iter().any(|it| blocks.contains(it)));
            if let Some(&(earlier, _)) = rival {
                return Err(self.taken(field, earlier, format!("byte {offset} of the push constants")));
            }
            writers.push((field, blocks.clone()));
        }
        self.assignment.pushes.push(pushed);
        Ok(())
    }

    /// The whole blocks that a field names, or else the members.
    fn push_candidates(&self, field: usize) -> Vec<PushPart<'a>> {
        let all = &self.program.pushes;
        let mut found = self.lookup(field, &self.pushes);
        match self.fields[field].selector {
            Some(Selector::Push(index)) => {
                found.extend(self.program.push_group(index).0.into_iter().map(|it| (it, None)))
            }
            // A block with no names at all can only be meant as a whole.
            None if found.is_empty() => {
                let stripped =
                    |&index: &usize| all[index].name.is_empty() && all[index].block.name.is_empty();
                found.extend((0..all.len()).filter(stripped).map(|index| (index, None)));
            }
            _ => {}
        }
        if found.iter().any(|(_, member)| member.is_none()) {
            found.retain(|(_, member)| member.is_none());
            found.dedup_by_key(|&mut (index, _)| index);
        }
        found
    }

    fn take_spec(&mut self, field: usize) -> Result<(), FieldError> {
        let all = &self.program.specs;
        let mut found = self.lookup(field, &self.specs);
        if let Some(Selector::Id(id)) = self.fields[field].selector {
            found.extend(all.binary_search_by_key(&id, |spec| spec.id));
        }
        found.dedup();
        let spec = &all[self.only(field, &found, |&index| spec_label(&all[index]))?];
        if let Some(earlier) = self.setters.insert(spec.id, field) {
            return Err(self.taken(field, earlier, spec_label(spec)));
        }
        self.assignment.specs.push((field, spec));
        Ok(())
    }

    /// The one candidate, or the error for none or several.
    fn only<T: Copy>(
        &self,
        field: usize,
        found: &[T],
        label: impl Fn(&T) -> String,
    ) -> Result<T, FieldError> {
        let Field { name, role, selector } = self.fields[field].clone();
        match found {
            &[only] => return Ok(only),
            [] => {}
            _ => {
                let candidates = found.iter().map(label).collect();
                return Err(FieldError::Ambiguous { name, role, candidates });
            }
        }
        let elsewhere = [
            (Role::Resource, self.lookup(field, &self.bindings).len()),
            (Role::Push, self.lookup(field, &self.pushes).len()),
            (Role::Spec, self.lookup(field, &self.specs).len()),
        ];
        if let Some((role, _)) = elsewhere.into_iter().find(|&(_, count)| count > 0) {
            return Err(FieldError::WrongRole { name, role });
        }
        let wanted = match selector.unwrap_or(Selector::Name(name)) {
            Selector::Name(name) => format!("named `{name}`"),
            Selector::Binding { set, binding } => format!("at set {set}, binding {binding}"),
            Selector::Id(id) => format!("with id {id}"),
            Selector::Push(index) => format!("block at index {index}"),
        };
        Err(FieldError::Unknown { role, wanted, free: Vec::new() })
    }

    fn taken(&self, field: usize, earlier: usize, target: String) -> FieldError {
        let [name, earlier] = [field, earlier].map(|index| self.fields[index].name.clone());
        FieldError::Taken { name, earlier, target }
    }
}
