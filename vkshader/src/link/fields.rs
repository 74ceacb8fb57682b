//! Finds what each field of a struct binds, and what is left without a field.

use super::names::{Index, is_padding, snake_case};
use super::{FieldError, MAX_VALUE_BYTES, Program, SharedBinding, merge, place};
use crate::{Bound, Count, DescriptorKind, Member, Resource, Size, SpecConstant, Struct, Type};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

/// A field, as far as names go.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its Rust name, without `r#`.
    pub name: String,
    /// What it supplies.
    pub role: Role,
    /// What overrides its name.
    pub selector: Option<Selector>,
}

/// What a field supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A buffer, image or sampler, or an array of them.
    Resource,
    /// A uniform block, by value.
    Uniform,
    /// A push block or one member of it.
    Push,
    /// A specialization constant.
    Spec,
}

/// What a field binds, said outright.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Selector {
    Name(String),
    Binding {
        set: u32,
        binding: u32,
    },
    Id(u32),
    /// The block at this index of [`Program::pushes`], with the others of its name that agree with it.
    Push(usize),
}

/// What the fields of one struct bind. Each `usize` that is not explained is a field's index.
#[derive(Clone, Debug, Default)]
pub struct Assignment<'a> {
    /// The bindings that have a field, sorted by set and binding.
    pub bindings: Vec<BoundField<'a>>,
    /// The separate images and samplers that the code combines, as indexes into `bindings`.
    pub pairs: Vec<[usize; 2]>,
    /// The push fields, in the order of the struct.
    pub pushes: Vec<Pushed>,
    /// The constants that have a field, in the order of the struct.
    pub specs: Vec<(usize, &'a SpecConstant)>,
    /// The program's bounds, and those that keep arrays within the values that fields hold.
    pub bounds: Vec<Bound>,
}

/// A binding and its field.
#[derive(Clone, Debug)]
pub struct BoundField<'a> {
    /// The field's index.
    pub field: usize,
    /// The binding.
    pub shared: &'a SharedBinding,
    /// The view that the field is named after.
    pub view: usize,
    /// The block, if the field is `#[uniform]`.
    pub by_value: Option<Type>,
    /// The least range to bind, or the bytes to reserve for a value.
    pub min_bytes: Size,
}

/// A push field and what it writes.
#[derive(Clone, Debug)]
pub struct Pushed {
    /// The field's index.
    pub field: usize,
    /// A block, or the type of one member.
    pub ty: Type,
    /// Where that starts in the push constants.
    pub offset: u32,
}

/// How far a list of fields could be matched.
#[derive(Clone, Debug)]
pub struct Matched<'a> {
    /// Of the fields that have no error.
    pub assignment: Assignment<'a>,
    /// Of the others.
    pub errors: Vec<FieldError>,
    /// What the shader uses and no field binds: its label, and the start of a field that would.
    pub unbound: Vec<(String, String)>,
}

impl BoundField<'_> {
    /// The binding's declarations, the one that the field is named after first.
    pub fn views(&self) -> Vec<&Resource> {
        let mut views: Vec<_> = self.shared.binding.views.iter().map(|view| &view.resource).collect();
        views.swap(0, self.view);
        views
    }
}

impl Program {
    /// Matches `fields` with what the program declares.
    pub fn assign(&self, fields: &[Field]) -> Result<Assignment<'_>, Vec<FieldError>> {
        let Matched { assignment, errors, unbound } = self.assign_partly(fields);
        if !errors.is_empty() {
            return Err(errors);
        }
        let missing: Vec<_> =
            unbound.iter().map(|(label, field)| format!("{label}: add `{field}`")).collect();
        if missing.is_empty() { Ok(assignment) } else { Err(vec![FieldError::Missing { missing }]) }
    }

    /// As [`assign`](Self::assign), but goes on past errors.
    pub fn assign_partly(&self, fields: &[Field]) -> Matched<'_> {
        let mut matcher = Matcher::new(self, fields);
        let mut errors: Vec<_> = (0..fields.len()).filter_map(|field| matcher.take(field).err()).collect();
        for error in &mut errors {
            if let FieldError::Unknown { role, free, .. } = error {
                *free = matcher.free(*role, false).into_iter().map(|(label, _)| label).collect();
            }
        }
        let free =
            [Role::Resource, Role::Push, Role::Spec].into_iter().flat_map(|role| matcher.free(role, true));
        let unbound = free.collect();
        let mut assignment = matcher.assignment;
        assignment.bindings = matcher.bound.into_values().collect();
        let index =
            |at| assignment.bindings.binary_search_by_key(&at, |bound| place(&bound.shared.binding)).ok();
        assignment.pairs = self
            .pairs
            .iter()
            .filter_map(|&[image, sampler]| Some([index(image)?, index(sampler)?]))
            .collect();
        assignment.bounds.extend_from_slice(&self.bounds);
        Matched { assignment, errors, unbound }
    }

    /// The fewest whole blocks that cover the push bytes in use, each with its [`Selector::Push`] index.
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
    fn push_group(&self, index: usize) -> (Vec<usize>, Struct) {
        let (mut group, mut block) = (vec![index], Struct::clone(&self.pushes[index].block));
        for (other, push) in self
            .pushes
            .iter()
            .enumerate()
            .skip(index + 1)
            .filter(|(_, it)| it.used && it.block.name == self.pushes[index].block.name)
        {
            if let Ok(joined) = merge::strict_union(&block, &push.block) {
                block = joined;
                group.push(other);
            }
        }
        (group, block)
    }
}

struct Matcher<'a, 'f> {
    program: &'a Program,
    fields: &'f [Field],
    /// A binding's index and a view's.
    bindings: Index<'a, (usize, usize)>,
    /// A push block's index, with one of its members or with none for the whole.
    pushes: Index<'a, (usize, Option<&'a Member>)>,
    specs: Index<'a, usize>,
    bound: BTreeMap<usize, BoundField<'a>>,
    /// By offset: the field that writes it, and the blocks through which it does.
    pushed: HashMap<u32, Vec<(usize, Vec<usize>)>>,
    specialized: HashMap<u32, usize>,
    assignment: Assignment<'a>,
}

impl<'a, 'f> Matcher<'a, 'f> {
    fn new(program: &'a Program, fields: &'f [Field]) -> Self {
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
            bound: BTreeMap::new(),
            pushed: HashMap::new(),
            specialized: HashMap::new(),
            assignment: Assignment::default(),
        }
    }

    fn take(&mut self, field: usize) -> Result<(), FieldError> {
        match self.fields[field].role {
            Role::Resource | Role::Uniform => self.take_binding(field),
            Role::Push => self.take_push(field),
            Role::Spec => self.take_spec(field),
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
        if let Some(earlier) = self.bound.get(&index) {
            return Err(self.taken(field, earlier.field, binding_label(shared)));
        }
        let mut bound =
            BoundField { field, shared, view, by_value: None, min_bytes: shared.binding.min_bytes.clone() };
        if self.fields[field].role == Role::Uniform {
            let block = shared.by_value(view).map_err(|(found, fix)| {
                let (name, target) = (self.fields[field].name.clone(), binding_label(shared));
                FieldError::NotByValue { field, name, target, found, fix }
            })?;
            let bytes = block.extent().max(bound.min_bytes.default_value().unwrap_or(0));
            // A device may read a uniform block in whole vectors.
            bound.min_bytes = Size::Fixed(bytes.next_multiple_of(16));
            let block = Type::Struct(block.clone());
            hold_arrays(&block, &self.fields[field].name, &mut self.assignment.bounds);
            bound.by_value = Some(block);
        }
        self.bound.insert(index, bound);
        Ok(())
    }

    fn take_push(&mut self, field: usize) -> Result<(), FieldError> {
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
        let blocks: Vec<usize> = found.iter().map(|&(index, _)| index).collect();
        let label = |&(index, member): &(usize, Option<&Member>)| match member {
            Some(member) => member_label(member),
            None => format!(
                "the push block `{}`",
                format!("{} {}", all[index].block.name, all[index].name).trim()
            ),
        };

        // Several stages' declarations of the same bytes are one candidate.
        let whole = found.iter().filter(|(_, member)| member.is_none()).map(|&(index, _)| &all[index].block);
        let joined = whole
            .map(|block| Some(Struct::clone(block)))
            .reduce(|a, b| merge::strict_union(&a?, &b?).ok())
            .flatten();
        found.dedup_by(|(_, a), (_, b)| {
            joined.is_some() || a.zip(*b).is_some_and(|(a, b)| a.offset == b.offset)
        });
        let target = self.only(field, &found, label)?;
        let (ty, offset, offsets) = match (target.1, joined) {
            (Some(member), _) => (member.ty.clone(), member.offset, vec![member.offset]),
            (None, block) => {
                let block = block.map_or_else(|| all[target.0].block.clone(), Arc::new);
                let offsets = block.members.iter().map(|member| member.offset).collect();
                (Type::Struct(block), 0, offsets)
            }
        };
        for offset in offsets {
            let writers = self.pushed.entry(offset).or_default();
            if let Some(&(earlier, _)) =
                writers.iter().find(|(_, theirs)| theirs.iter().any(|it| blocks.contains(it)))
            {
                return Err(self.taken(field, earlier, format!("byte {offset} of the push constants")));
            }
            writers.push((field, blocks.clone()));
        }
        hold_arrays(&ty, &self.fields[field].name, &mut self.assignment.bounds);
        self.assignment.pushes.push(Pushed { field, ty, offset });
        Ok(())
    }

    fn take_spec(&mut self, field: usize) -> Result<(), FieldError> {
        let all = &self.program.specs;
        let mut found = self.lookup(field, &self.specs);
        if let Some(Selector::Id(id)) = self.fields[field].selector {
            found.extend(all.binary_search_by_key(&id, |spec| spec.id));
        }
        found.dedup();
        let spec = &all[self.only(field, &found, |&index| spec_label(&all[index]))?];
        if let Some(earlier) = self.specialized.insert(spec.id, field) {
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
                return Err(FieldError::Ambiguous {
                    field,
                    name,
                    role,
                    candidates: found.iter().map(label).collect(),
                });
            }
        }
        let elsewhere = [
            (Role::Resource, self.lookup(field, &self.bindings).len()),
            (Role::Push, self.lookup(field, &self.pushes).len()),
            (Role::Spec, self.lookup(field, &self.specs).len()),
        ];
        if let Some((role, _)) = elsewhere.into_iter().find(|&(_, count)| count > 0) {
            return Err(FieldError::WrongRole { field, name, role });
        }
        let wanted = match selector.unwrap_or(Selector::Name(name)) {
            Selector::Name(name) => format!("named `{name}`"),
            Selector::Binding { set, binding } => format!("at set {set}, binding {binding}"),
            Selector::Id(id) => format!("with id {id}"),
            Selector::Push(index) => format!("block at index {index}"),
        };
        Err(FieldError::Unknown { field, role, wanted, free: Vec::new() })
    }

    fn taken(&self, field: usize, earlier: usize, target: String) -> FieldError {
        let [name, earlier] = [field, earlier].map(|index| self.fields[index].name.clone());
        FieldError::Taken { field, name, earlier, target }
    }

    /// What has no field, or only what `needs` one: its label, and the start of a field that would take it.
    fn free(&self, role: Role, needs: bool) -> Vec<(String, String)> {
        let field = |attribute: &str, name: Option<&str>, selector: String| match name.map(snake_case) {
            Some(name) if !name.is_empty() => format!("{attribute}{name}: .."),
            _ => format!("{attribute}{selector}name: .."),
        };
        let mut free = Vec::new();
        match role {
            Role::Resource | Role::Uniform => {
                for (index, shared @ SharedBinding { binding, .. }) in
                    self.program.bindings.iter().enumerate()
                {
                    if !self.bound.contains_key(&index) && (binding.access.used || !needs) {
                        let selector =
                            format!("#[glsl(set = {}, binding = {})] ", binding.set, binding.binding);
                        free.push((binding_label(shared), field("", shared.name(), selector)));
                    }
                }
            }
            Role::Push => {
                for push in &self.program.pushes {
                    let members = push.block.members.iter().enumerate();
                    let wanted = members
                        .filter(|&(index, it)| !needs || (push.used_members[index] && !is_padding(&it.name)));
                    let open: Vec<_> =
                        wanted.map(|(_, it)| it).filter(|it| !self.pushed.contains_key(&it.offset)).collect();
                    if !open.is_empty()
                        && push.block.members.iter().all(|it| !self.pushed.contains_key(&it.offset))
                    {
                        let name = if push.name.is_empty() { &push.block.name } else { &push.name };
                        free.push((
                            format!("the push block `{name}`"),
                            field("#[push] ", Some(name), String::new()),
                        ));
                        if needs {
                            continue;
                        }
                    }
                    free.extend(
                        open.iter()
                            .map(|it| (member_label(it), field("#[push] ", Some(&it.name), String::new()))),
                    );
                }
            }
            Role::Spec => {
                for spec in self.program.specs.iter().filter(|spec| !self.specialized.contains_key(&spec.id))
                {
                    let field = field(
                        "#[spec] ",
                        spec.names.first().map(|it| &**it),
                        format!("#[glsl(id = {})] ", spec.id),
                    );
                    if !needs {
                        free.push((spec_label(spec), field));
                    } else if spec.defaults.len() > 1 {
                        free.push((
                            format!("{}, whose id has two different defaults", spec_label(spec)),
                            field,
                        ));
                    }
                }
            }
        }
        free.dedup();
        free
    }
}

impl SharedBinding {
    /// The block of a view, if a `#[uniform]` field can hold it; else what it is and what to bind.
    pub fn by_value(&self, view: usize) -> Result<&Arc<Struct>, (&'static str, &'static str)> {
        let Resource::Block(block) = &self.binding.views[view].resource else {
            return Err(("not a block", "an image, a sampler or a texel buffer"));
        };
        let endless = |member: &Member| matches!(&member.ty, Type::Array(array) if array.len.is_none());
        if self.binding.kind != DescriptorKind::UniformBuffer {
            Err(("a storage block", "a `Buffer`"))
        } else if *self.count() != Count::One {
            Err(("an array of blocks", "an array of `Buffer`s"))
        } else if block.extent() > MAX_VALUE_BYTES || block.members.iter().any(endless) {
            Err(("larger than 64 KiB", "a `Buffer`"))
        } else {
            Ok(block)
        }
    }
}

/// A field holds each array at its default length, so specialization must not make one longer.
fn hold_arrays(ty: &Type, name: &str, bounds: &mut Vec<Bound>) {
    match ty {
        Type::Array(array) => {
            if let (Some(len @ Size::Spec(_)), Some(max)) = (&array.len, array.default_len()) {
                bounds.push(Bound { name: name.into(), len: len.clone(), max });
            }
            hold_arrays(&array.element, name, bounds);
        }
        Type::Struct(inner) => {
            for member in
                inner.members.iter().filter(|member| matches!(member.ty, Type::Array(_) | Type::Struct(_)))
            {
                hold_arrays(&member.ty, &format!("{name}.{}", member.name), bounds);
            }
        }
        _ => {}
    }
}

fn binding_label(shared: &SharedBinding) -> String {
    let place = format!("set {}, binding {}", shared.binding.set, shared.binding.binding);
    shared.name().map_or(place.clone(), |name| format!("`{name}` ({place})"))
}

fn member_label(member: &Member) -> String {
    format!("`{} {}` (push byte {})", member.ty, member.name, member.offset)
}

fn spec_label(spec: &SpecConstant) -> String {
    let place = format!("constant_id {}", spec.id);
    spec.names.first().map_or(place.clone(), |name| format!("`{name}` ({place})"))
}
