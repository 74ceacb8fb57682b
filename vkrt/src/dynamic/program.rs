//! Kernels and rasters whose arguments are given by name.

use super::linked::Linked;
use super::plan::Plan;
use super::planner::Planner;
use super::{Arg, Module};
use crate::command::{Binder, Shader};
use crate::error::{Error, Result};
use crate::layout::Vertex;
use crate::program::{Program, Variant};
use crate::{Kernel, Raster};
use bytemuck::Pod;
use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

/// A compute shader that takes its arguments by name. Clones are cheap and share its pipelines.
#[derive(Clone, Debug)]
pub struct Compute(Arc<Planner>);

/// Graphics stages that take their arguments by name, with vertices of `V` and instances of `I`.
/// Clones are cheap and share its pipelines.
#[derive(Clone, Debug)]
pub struct Graphics<V = (), I = ()>(Arc<Planner>, PhantomData<fn() -> (V, I)>);

/// A [`Compute`] or [`Graphics`] with checked arguments. It goes wherever a `#[kernel]` or a
/// `#[raster]` struct does.
#[must_use = "it does nothing until it is dispatched or drawn"]
pub struct Bound<'a, P> {
    plan: &'a Plan,
    args: Cow<'a, [Arg<'a>]>,
    owner: PhantomData<fn() -> P>,
}

impl Compute {
    /// Takes a compute stage.
    ///
    /// # Errors
    /// If it is another stage.
    pub fn new(module: Module) -> Result<Self> {
        let linked = Linked::new(module.name.clone(), vec![module], true, [&<()>::LAYOUT; 2])?;
        Ok(Self(Planner::new(linked)))
    }

    /// Its stage.
    pub fn module(&self) -> &Module {
        &self.0.linked.modules[0]
    }

    /// Gives it arguments, in any order. Names and types that it has seen are not checked again.
    ///
    /// # Errors
    /// [`ShaderError::Arguments`](super::ShaderError::Arguments), with all that is unbound, unknown or mistyped.
    #[inline]
    pub fn bind<'a>(&'a self, args: &'a [Arg<'a>]) -> Result<Bound<'a, Self>> {
        Bound::new(&self.0, args)
    }
}

impl<V: Vertex + Pod, I: Vertex + Pod> Graphics<V, I> {
    /// Links stages, given in any order. A fragment shader alone covers the whole target when it is
    /// drawn with three vertices.
    ///
    /// # Errors
    /// If the stages do not make a pipeline, or disagree with one another.
    pub fn new(modules: impl IntoIterator<Item = Module>) -> Result<Self> {
        let modules = Vec::from_iter(modules);
        if modules.is_empty() {
            return Err(Error::invalid("the stages of a draw", "there must be at least one"));
        }
        let name = Vec::from_iter(modules.iter().map(|module| &*module.name)).join(" + ");
        let linked = Linked::new(name, modules, false, const { [&V::LAYOUT, &I::LAYOUT] })?;
        Ok(Self(Planner::new(linked), PhantomData))
    }

    /// Its stages, in pipeline order.
    pub fn modules(&self) -> &[Module] {
        &self.0.linked.modules
    }

    /// As [`Compute::bind`]. The vertex inputs are checked against `V` and `I` here too.
    #[inline]
    pub fn bind<'a>(&'a self, args: &'a [Arg<'a>]) -> Result<Bound<'a, Self>> {
        Bound::new(&self.0, args)
    }
}

impl<'a, P> Bound<'a, P> {
    #[inline]
    fn new(planner: &'a Planner, args: &'a [Arg<'a>]) -> Result<Self> {
        let (plan, args) = planner.plan(args)?;
        Ok(Self { plan, args, owner: PhantomData })
    }
}

impl<'a> Bound<'a, ()> {
    /// # Safety
    /// `args` have the types of those that `plan` was made for.
    pub(super) unsafe fn assuming(plan: &'a Plan, args: &'a [Arg<'a>]) -> Self {
        Self { plan, args: args.into(), owner: PhantomData }
    }
}

// SAFETY: the description is the reflection of the SPIR-V, and the checker passed these arguments' types.
unsafe impl<P> Shader for Bound<'_, P> {
    #[inline]
    fn program(&self) -> &Program {
        &self.plan.program
    }

    #[inline]
    fn specialize(&self, variant: &mut Variant<'_>) {
        self.plan.specialize(&self.args, variant);
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        // SAFETY: every `Bound` is made with a plan that suits its arguments.
        unsafe { self.plan.bind(&self.args, binder) }
    }
}

// SAFETY: a `Compute` is one compute stage.
unsafe impl Kernel for Bound<'_, Compute> {}

// SAFETY: the stages were linked, and the attributes were found in `V` and `I`.
unsafe impl<V: Pod, I: Pod> Raster for Bound<'_, Graphics<V, I>> {
    type Vertex = V;
    type Instance = I;
}

impl<P> std::fmt::Debug for Bound<'_, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Bound").field(&self.plan.program.desc.name).field(&self.args).finish()
    }
}
