//! Checks a list of arguments against linked stages, and plans how to bind any list like it.

#![allow(clippy::result_large_err, reason = "the checker is `const`, so it cannot box its error")]

use super::ShaderError;
use super::arg::{Arg, ArgType, Content};
use super::linked::Linked;
use crate::command::Binder;
use crate::error::Result;
use crate::layout::{self, AttributeDesc, Mismatch, ProgramDesc, Step};
use crate::program::{Program, Variant};
use std::sync::Arc;
use vkshader::link::{Field, FieldError, Role, Target};

/// What an attribute's expansion is for a struct, for arguments of certain names and types.
pub(super) struct Plan {
    pub program: Arc<Program>,
    pub fields: Vec<Field>,
    pub types: Vec<ArgType>,
    /// What to do with each argument, by its index, in the order that the runtime takes them.
    uses: Vec<(usize, Use)>,
}

/// `index` is a place in the program's bindings.
enum Use {
    Spec,
    Resource { index: usize, is_unsized: bool },
    Uniform { index: usize, steps: Vec<Step> },
    Push { steps: Vec<Step> },
}

impl Use {
    /// Checks an argument against what it binds.
    fn new(arg: &Arg<'_>, target: Target<'_>) -> Result<Self, Mismatch> {
        let plan = |rust, shader, offset| {
            collect(Step::BLANK, |steps| layout::plan(arg.name, rust, shader, offset, steps))
        };
        match (arg.ty, target) {
            (ArgType::Spec(rust), Target::Spec(shader)) => {
                layout::check_spec(arg.name, rust, shader).map(|()| Self::Spec)
            }
            (ArgType::Resource(rust), Target::Resource { index, binding, is_unsized }) => {
                layout::check_resource(arg.name, rust, &binding)
                    .map(|()| Self::Resource { index, is_unsized })
            }
            (ArgType::Uniform(rust), Target::Uniform { index, block }) => {
                plan(rust, block, 0).map(|steps| Self::Uniform { index, steps })
            }
            (ArgType::Push(rust), Target::Push { ty, offset }) => {
                plan(rust, ty, offset as usize).map(|steps| Self::Push { steps })
            }
            _ => unreachable!("a target has the role of its argument"),
        }
    }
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
        let assignment = linked.program.assign(&fields);
        let (mut uses, mut mistyped) = (Vec::new(), Vec::new());
        for (arg, target) in assignment.targets() {
            match Use::new(&args[arg], target) {
                Ok(checked) => uses.push((arg, checked)),
                Err(mismatch) => mistyped.push(mismatch.to_string()),
            }
        }
        let inputs = assignment.inputs();
        let attributes =
            collect(AttributeDesc::BLANK, |out| layout::match_inputs(linked.buffers, &inputs, out));
        mistyped.extend(attributes.as_ref().err().map(Mismatch::to_string));
        if !(mistyped.is_empty() && assignment.errors.is_empty() && assignment.unbound.is_empty()) {
            return Err(ShaderError::Arguments {
                name: linked.name.clone(),
                unbound: assignment.unbound.iter().map(|it| it.label.clone()).collect(),
                unknown: assignment.errors.iter().map(|(_, error)| explain(error)).collect(),
                mistyped,
            });
        }
        let program = Arc::new(Program::new(ProgramDesc {
            subgroup_size: linked.modules[0].subgroup_size,
            in_place: linked.modules.iter().all(|module| module.in_place),
            attributes: attributes.unwrap_or_default().into(),
            ..assignment.describe(&linked.name)
        }));
        Ok(Self { program, fields, types: args.iter().map(|arg| arg.ty).collect(), uses })
    }

    /// Whether it was made for arguments of these names and types, in this order.
    #[inline]
    pub fn suits(&self, args: &[Arg<'_>]) -> bool {
        let known = self.fields.iter().zip(&self.types);
        args.len() == known.len()
            && args.iter().zip(known).all(|(arg, (field, ty))| arg.ty == *ty && arg.is(field))
    }

    pub fn specialize(&self, args: &[Arg<'_>], variant: &mut Variant<'_>) {
        for (arg, usage) in &self.uses {
            match (usage, args[*arg].content) {
                (Use::Spec, Content::Bits(bits)) => variant.spec(bits),
                (&Use::Resource { index, is_unsized: true }, Content::Resource(array)) => {
                    variant.array(index, array.count());
                }
                _ => {}
            }
        }
    }

    /// # Safety
    /// `args` have the types of those that the plan was made for.
    pub unsafe fn bind(&self, args: &[Arg<'_>], binder: &mut Binder<'_>) -> Result<()> {
        for (arg, usage) in &self.uses {
            match (usage, args[*arg].content) {
                (Use::Spec, _) => {}
                (Use::Resource { index, .. }, Content::Resource(resource)) => {
                    resource.bind(binder, *index)?
                }
                (Use::Uniform { index, steps }, Content::Value(value)) => {
                    // SAFETY: the steps were planned from the description of this value's type.
                    unsafe { binder.uniform(*index, value, steps)? }
                }
                // SAFETY: as above.
                (Use::Push { steps }, Content::Value(value)) => unsafe { binder.push(value, steps)? },
                _ => unreachable!("each use has the kind of its argument"),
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
