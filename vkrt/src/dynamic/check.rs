//! Checks a list of arguments against linked stages, and plans how to bind any list like it.

#![allow(clippy::result_large_err, reason = "the checker is `const`, so it cannot box its error")]

use super::ShaderError;
use super::arg::{Arg, ArgType, Content};
use super::describe::{self, Describer};
use super::linked::Linked;
use crate::command::Binder;
use crate::error::Result;
use crate::layout::{self, Action, AttributeDesc, Mismatch, Step};
use crate::program::{Program, Variant};
use std::sync::Arc;
use vkshader::link::{Field, FieldError, Role};

/// What an attribute's expansion is for a struct, for arguments of certain names and types.
pub(super) struct Plan {
    pub program: Arc<Program>,
    pub fields: Vec<Field>,
    pub types: Vec<ArgType>,
    /// The arguments that choose the pipeline, with the binding of each unsized array.
    variant: Vec<(usize, usize)>,
    writes: Vec<Write>,
}

struct Write {
    arg: usize,
    /// `None` for the push constants.
    binding: Option<usize>,
    /// Empty for a resource.
    steps: Vec<Step>,
}

/// Runs a check that gives the length of a list, and fills as much of it as it has room for.
fn collect<T: Copy>(
    blank: T,
    check: impl Fn(&mut [T]) -> Result<usize, Mismatch>,
) -> Result<Vec<T>, Mismatch> {
    let mut items = vec![blank; check(&mut [])?];
    check(&mut items).map(|_| items)
}

impl Plan {
    pub fn new(linked: &Linked, args: &[Arg<'_>]) -> Result<Self, ShaderError> {
        let fields: Vec<_> = args.iter().map(Arg::field).collect();
        let matched = linked.program.assign_partly(&fields);
        let (assignment, arena) = (&matched.assignment, bumpalo::Bump::new());
        let mut describer = Describer::new(&arena, &linked.program);
        let (mut variant, mut writes, mut mismatches) = (Vec::new(), Vec::new(), Vec::new());

        for &(arg, spec) in &assignment.specs {
            let ArgType::Spec(rust) = args[arg].ty else { unreachable!("a constant's field is a constant") };
            let (shader, glsl) = (describe::scalar(spec.scalar), spec.scalar.to_string());
            mismatches.extend(layout::check_spec(args[arg].name, rust, shader, &glsl).err());
            variant.push((arg, 0));
        }
        let mut values: Vec<_> =
            assignment.pushes.iter().map(|it| (it.field, None, &it.ty, it.offset)).collect();
        for (index, bound) in assignment.bindings.iter().enumerate() {
            let arg = bound.field;
            values.extend(bound.by_value.as_ref().map(|block| (arg, Some(index), block, 0)));
            let ArgType::Resource(rust) = args[arg].ty else { continue };
            mismatches.extend(layout::check_resource(args[arg].name, rust, &describer.binding(bound)).err());
            if *bound.shared.count() == vkshader::Count::Unsized {
                variant.push((arg, index));
            }
            writes.push(Write { arg, binding: Some(index), steps: Vec::new() });
        }
        for (arg, binding, shader, offset) in values {
            let (ArgType::Push(rust) | ArgType::Uniform(rust)) = args[arg].ty else {
                unreachable!("a value's field is a value")
            };
            let (shader, blank) = (describer.describe(shader), Step { from: 0, to: 0, action: Action::Bool });
            match collect(blank, |steps| layout::plan(args[arg].name, rust, shader, offset as usize, steps)) {
                Ok(steps) => writes.push(Write { arg, binding, steps }),
                Err(mismatch) => mismatches.push(mismatch),
            }
        }
        let inputs = describer.inputs();
        let blank = AttributeDesc { location: 0, per_instance: false, format: 0, offset_bytes: 0 };
        let attributes = collect(blank, |out| layout::match_inputs(linked.buffers, &inputs, out));
        mismatches.extend(attributes.as_ref().err());

        match attributes {
            Ok(attributes)
                if mismatches.is_empty() && matched.errors.is_empty() && matched.unbound.is_empty() =>
            {
                let program =
                    Arc::new(Program::new(describe::program(linked, &fields, assignment, attributes)));
                Ok(Self { program, fields, types: args.iter().map(|arg| arg.ty).collect(), variant, writes })
            }
            _ => Err(ShaderError::Arguments {
                name: linked.name.clone(),
                unbound: matched.unbound.into_iter().map(|(label, _)| label).collect(),
                unknown: matched.errors.iter().map(explain).collect(),
                mistyped: mismatches.iter().map(Mismatch::to_string).collect(),
            }),
        }
    }

    /// Whether it was made for arguments of these names and types, in this order.
    #[inline]
    pub fn suits(&self, args: &[Arg<'_>]) -> bool {
        args.len() == self.fields.len()
            && args
                .iter()
                .zip(&self.fields)
                .zip(&self.types)
                .all(|((arg, field), ty)| arg.ty == *ty && arg.is(field))
    }

    pub fn specialize(&self, args: &[Arg<'_>], variant: &mut Variant<'_>) {
        for &(arg, binding) in &self.variant {
            match args[arg].content {
                Content::Bits(bits) => variant.spec(bits),
                Content::Resource(array) => variant.array(binding, array.count()),
                Content::Value(_) => {}
            }
        }
    }

    /// # Safety
    /// `args` have the types of those that the plan was made for.
    pub unsafe fn bind(&self, args: &[Arg<'_>], binder: &mut Binder<'_>) -> Result<()> {
        for Write { arg, binding, steps } in &self.writes {
            match (args[*arg].content, *binding) {
                (Content::Resource(resource), Some(index)) => resource.bind(binder, index)?,
                // SAFETY: the steps were planned from the description of this value's type.
                (Content::Value(value), Some(index)) => unsafe { binder.uniform(index, value, steps)? },
                // SAFETY: as above.
                (Content::Value(value), None) => unsafe { binder.push(value, steps)? },
                _ => unreachable!("each write has the kind of its argument"),
            }
        }
        Ok(())
    }
}

/// The error without its advice, which is about attributes.
fn explain(error: &FieldError) -> String {
    let message = error.to_string();
    let problem = message.lines().next().unwrap_or_default();
    match error {
        FieldError::Unknown { free, .. } if !free.is_empty() => {
            format!("{problem}; it has {}", free.join(", "))
        }
        FieldError::WrongRole { role: Role::Push, .. } => format!("{problem}; give it as a push value"),
        FieldError::WrongRole { role: Role::Spec, .. } => format!("{problem}; give it as a spec value"),
        FieldError::WrongRole { .. } => format!("{problem}; give it as a resource or a uniform"),
        FieldError::NotByValue { name, target, found, fix, .. } => {
            format!("`{name}` is a uniform, but {target} is {found}; bind {fix}")
        }
        _ => problem.into(),
    }
}
