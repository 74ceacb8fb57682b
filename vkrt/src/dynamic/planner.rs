//! Remembers the lists of arguments that have been checked.

use super::Arg;
use super::linked::Linked;
use super::plan::Plan;
use crate::error::Result;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// Keeps a plan for each list of names and types that the stages have been given.
pub(super) struct Planner {
    pub linked: Linked,
    plans: Plans,
}

/// A list that only grows, so that it is read with no lock.
#[derive(Default)]
struct Plans(OnceLock<Box<(Plan, Plans)>>);

impl Plans {
    #[inline]
    fn iter(&self) -> impl Iterator<Item = &Plan> {
        std::iter::successors(self.0.get(), |link| link.1.0.get()).map(|link| &link.0)
    }

    fn push(&self, plan: Plan) -> &Plan {
        let (mut plan, mut end) = (Some(plan), self);
        loop {
            let link =
                end.0.get_or_init(|| Box::new((plan.take().expect("it is placed once"), Self::default())));
            if plan.is_none() {
                return &link.0;
            }
            end = &link.1;
        }
    }
}

/// One at a time, since recursion could overflow the stack.
impl Drop for Plans {
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take() {
            self.0 = std::mem::take(&mut link.1.0);
        }
    }
}

impl Planner {
    pub fn new(linked: Linked) -> Arc<Self> {
        Arc::new(Self { linked, plans: Plans::default() })
    }

    /// A plan, and `args` in the order that suits it.
    #[inline]
    pub fn plan<'a>(&'a self, args: &'a [Arg<'a>]) -> Result<(&'a Plan, Cow<'a, [Arg<'a>]>)> {
        match self.plans.iter().find(|plan| plan.suits(args)) {
            Some(plan) => Ok((plan, args.into())),
            None => self.reorder_or_check(args),
        }
    }

    /// Lists that differ only in order or in types share a program, and so its pipelines.
    fn reorder_or_check<'a>(&'a self, args: &'a [Arg<'a>]) -> Result<(&'a Plan, Cow<'a, [Arg<'a>]>)> {
        // A plan's fields all differ, so each takes another argument.
        let reordered = self.plans.iter().filter(|plan| plan.fields.len() == args.len()).find_map(|like| {
            let in_order = like.fields.iter().map(|field| args.iter().find(|arg| arg.is(field)).copied());
            Some((like, in_order.collect::<Option<Vec<_>>>()?))
        });
        let Some((like, args)) = reordered else {
            return Ok((self.plans.push(Plan::new(&self.linked, args)?), args.into()));
        };
        if let Some(plan) = self.plans.iter().find(|plan| plan.suits(&args)) {
            return Ok((plan, args.into()));
        }
        let mut plan = Plan::new(&self.linked, &args)?;
        plan.program = like.program.clone();
        Ok((self.plans.push(plan), args.into()))
    }
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.linked.name.fmt(f)
    }
}
