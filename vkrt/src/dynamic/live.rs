//! Standing in for a built-in shader whose files have changed.

use super::plan::Plan;
use super::recipe::{Digests, Recipe};
use super::{Arg, Bound, watch};
use crate::command::{Command, Shader};
use crate::error::{Error, Result};
use arc_swap::ArcSwapOption;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// What mends a broken shader may be a file that does not exist yet, so its files are read this often.
const RETRY: Duration = Duration::from_millis(200);

/// The shader that one struct uses now.
pub struct Live {
    recipe: Recipe,
    /// `None` while the built-in one is the newest.
    current: ArcSwapOption<Version>,
    /// The epoch at which the files were last read.
    epoch: AtomicU64,
    /// Whether the files are broken and watched.
    retrying: AtomicBool,
    reading: Mutex<Option<Reading>>,
}

struct Reading {
    digests: Digests,
    time: Instant,
    broken: bool,
}

struct Version {
    plan: Plan,
    /// Whether a command has succeeded with it. Only then is it known to suit the device and the arguments.
    proven: AtomicBool,
    /// The last proven version, until this one is proven.
    fallback: ArcSwapOption<Version>,
}

impl Live {
    /// Starts with the built-in shader.
    pub const fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            current: ArcSwapOption::const_empty(),
            epoch: AtomicU64::new(0),
            retrying: AtomicBool::new(false),
            reading: Mutex::new(None),
        }
    }

    /// Calls `substitute` only if reloading was ever asked for.
    #[inline]
    pub fn unless_off<T>(substitute: impl FnOnce() -> Option<T>) -> Option<T> {
        if watch::epoch() == 0 { None } else { substitute() }
    }

    /// Calls `command` with what stands in for `built_in`, unless nothing does.
    ///
    /// # Safety
    /// `args` are the fields of `built_in`, which is of the same type at every call.
    pub unsafe fn substitute(
        &self,
        built_in: &dyn Shader,
        args: &[Arg<'_>],
        command: Command<'_>,
    ) -> Option<Result<()>> {
        if self.epoch.load(Acquire) != watch::epoch() || self.retrying.load(Relaxed) {
            self.refresh(args);
        }
        let current = self.current.load();
        let version = current.as_ref()?;
        let mut run = |version: Option<&Version>| match version {
            // SAFETY: the plan was made for the fields of this same type.
            Some(version) => command(&unsafe { Bound::assuming(&version.plan, args) }),
            None => command(built_in),
        };
        if version.proven.load(Acquire) {
            return Some(run(Some(version)));
        }
        let fallback = version.fallback.load_full();
        Some(match run(Some(version)) {
            Ok(()) => {
                version.proven.store(true, Release);
                version.fallback.store(None);
                Ok(())
            }
            Err(error) if matches!(error, Error::OutOfMemory { .. }) || version.proven.load(Acquire) => {
                Err(error)
            }
            // If the last good shader fails too, the fault is not the new one's.
            Err(error) => run(fallback.as_deref()).inspect(|()| {
                self.report(&error);
                self.current.compare_and_swap(&current, fallback.clone());
            }),
        })
    }

    #[cold]
    fn refresh(&self, args: &[Arg<'_>]) {
        let mut reading = self.reading.lock();
        let due = reading.as_ref().is_some_and(|last| last.broken && last.time.elapsed() >= RETRY);
        if self.epoch.load(Acquire) == watch::epoch() && !due {
            return;
        }
        watch::settle();
        let (epoch, recipe) = (watch::epoch(), &self.recipe);
        // Followed before they are read, so that no edit falls between the two.
        let watched = watch::follow(recipe.inputs().flatten().flat_map(|inputs| inputs.files));
        let mut digests = recipe.digests();
        let broken = match &*reading {
            Some(last) if last.digests == digests => last.broken,
            _ if recipe.stages.iter().map(|stage| Some(stage.digest)).eq(digests.iter().copied()) => {
                self.replace(None);
                false
            }
            // As is true of a dependency, on any machine but the one that built it.
            _ if !watch::root(recipe.root).is_dir() => {
                log::info!(target: "vkrt::reload", "`{}` is not reloaded, since its crate is not here", recipe.name);
                false
            }
            _ => {
                let planned = recipe.plan(args).map(|plan| self.replace(Some(plan)));
                // What was compiled is unknown if the files changed meanwhile.
                if recipe.digests() != digests {
                    digests.clear();
                }
                planned.inspect_err(|error| self.report(error)).is_err()
            }
        };
        *reading = Some(Reading { digests, time: Instant::now(), broken });
        self.retrying.store(broken && watched, Relaxed);
        self.epoch.store(epoch, Release);
    }

    fn replace(&self, plan: Option<Plan>) {
        let old = self.current.load_full();
        if plan.is_some() || old.is_some() {
            log::info!(target: "vkrt::reload", "reloaded `{}`", self.recipe.name);
        }
        let last_good = old.and_then(|old| {
            let fallback = old.fallback.load_full();
            if old.proven.load(Acquire) { Some(old) } else { fallback }
        });
        let version = plan.map(|plan| Version { plan, proven: false.into(), fallback: last_good.into() });
        self.current.store(version.map(Arc::new));
    }

    fn report(&self, error: &dyn std::fmt::Display) {
        log::error!(target: "vkrt::reload", "`{}` keeps its last good shader: {error}", self.recipe.name);
    }
}
