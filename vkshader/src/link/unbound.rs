//! What a program declares and no field binds, and how messages name such things.

use super::names::{is_padding, snake_case};
use super::{Assignment, FieldError, Role, SharedBinding};
use crate::{Member, SpecConstant};
use std::collections::HashSet;

/// Something that has no field.
#[derive(Clone, Debug, PartialEq)]
pub struct Unbound {
    /// Its name and place, for a message.
    pub label: String,
    /// The start of a field that would bind it, such as `#[push] gain: ..`.
    pub field: String,
}

impl Unbound {
    /// `selector` is the attribute that finds it when it has no name.
    fn new(label: String, mark: &str, name: Option<&str>, selector: &str) -> Self {
        let field = match name.map(snake_case) {
            Some(name) if !name.is_empty() => format!("{mark}{name}: .."),
            _ => format!("{mark}{selector}name: .."),
        };
        Self { label, field }
    }
}

/// Which of the things without a field to list.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    /// All that a field could bind.
    Free,
    /// Those that must have a field.
    Needed,
}

impl Assignment<'_> {
    /// Once every field has had its turn: lists what still needs one, and what a misnamed one could mean.
    pub(super) fn with_leftovers(mut self) -> Self {
        let mut errors = std::mem::take(&mut self.errors);
        for (_, error) in &mut errors {
            if let FieldError::Unknown { role, free, .. } = error {
                *free = self.list(*role, Listing::Free).into_iter().map(|it| it.label).collect();
            }
        }
        let unbound = [Role::Resource, Role::Push, Role::Spec].map(|role| self.list(role, Listing::Needed));
        (self.errors, self.unbound) = (errors, unbound.concat());
        self
    }

    fn list(&self, role: Role, listing: Listing) -> Vec<Unbound> {
        let mut list = match role {
            Role::Resource | Role::Uniform => self.list_bindings(listing),
            Role::Push => self.list_pushes(listing),
            Role::Spec => self.list_specs(listing),
        };
        list.dedup();
        list
    }

    fn list_bindings(&self, listing: Listing) -> Vec<Unbound> {
        let mut list = Vec::new();
        for (index, shared @ SharedBinding { binding, .. }) in self.program.bindings.iter().enumerate() {
            if !self.bindings.contains_key(&index) && (binding.access.used || listing == Listing::Free) {
                let selector = format!("#[glsl(set = {}, binding = {})] ", binding.set, binding.binding);
                list.push(Unbound::new(binding_label(shared), "", shared.name(), &selector));
            }
        }
        list
    }

    fn list_pushes(&self, listing: Listing) -> Vec<Unbound> {
        let written: HashSet<_> = self.pushes.iter().flat_map(|pushed| &pushed.members).collect();
        let is_open = |member: &Member| !written.contains(&member.offset);
        let unbound = |label, name: &str| Unbound::new(label, "#[push] ", Some(name), "");
        let mut list = Vec::new();
        for push in &self.program.pushes {
            let members = push.block.members.iter().zip(&push.used_members);
            let listed = members.filter(|&(member, &used)| {
                is_open(member) && (listing == Listing::Free || (used && !is_padding(&member.name)))
            });
            let members: Vec<_> =
                listed.map(|(member, _)| unbound(member_label(member), &member.name)).collect();
            let is_untouched = !members.is_empty() && push.block.members.iter().all(is_open);
            if is_untouched {
                let name = if push.name.is_empty() { &push.block.name } else { &push.name };
                list.push(unbound(format!("the push block `{name}`"), name));
            }
            if !is_untouched || listing == Listing::Free {
                list.extend(members);
            }
        }
        list
    }

    fn list_specs(&self, listing: Listing) -> Vec<Unbound> {
        let set: HashSet<_> = self.specs.iter().map(|(_, spec)| spec.id).collect();
        let mut list = Vec::new();
        for spec in self.program.specs.iter().filter(|spec| !set.contains(&spec.id)) {
            let label = match listing {
                Listing::Free => spec_label(spec),
                Listing::Needed if spec.defaults.len() > 1 => {
                    format!("{}, whose id has two different defaults", spec_label(spec))
                }
                Listing::Needed => continue,
            };
            let selector = format!("#[glsl(id = {})] ", spec.id);
            list.push(Unbound::new(label, "#[spec] ", spec.names.first().map(String::as_str), &selector));
        }
        list
    }
}

pub(super) fn binding_label(shared: &SharedBinding) -> String {
    let place = format!("set {}, binding {}", shared.binding.set, shared.binding.binding);
    shared.name().map_or(place.clone(), |name| format!("`{name}` ({place})"))
}

pub(super) fn member_label(member: &Member) -> String {
    format!("`{} {}` (push byte {})", member.ty, member.name, member.offset)
}

pub(super) fn spec_label(spec: &SpecConstant) -> String {
    let place = format!("constant_id {}", spec.id);
    spec.names.first().map_or(place.clone(), |name| format!("`{name}` ({place})"))
}
