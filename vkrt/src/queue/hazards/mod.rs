//! Decides where a command buffer needs barriers, and keeps alive what it uses.
//!
//! A command first *stages* its accesses, then *commits* them, so that one which fails half way
//! leaves no trace. Barriers are global, but name only the stages on their two sides: on NVIDIA one
//! over all commands costs three times as much. So each scope has its own idea of what is safe.

mod group;
mod history;
mod scope;

pub(crate) use group::SharedGroup;
pub(crate) use history::Region;
pub(crate) use scope::{Barrier, Scope};

use crate::device::{Device, Tracked, Usage};
use crate::error::{Error, Result};
use ash::vk::{AccessFlags as Access, PipelineStageFlags as Stage};
use history::History;
use scope::{Masks, SCOPES};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

type Resource = Arc<Tracked<dyn Send + Sync>>;

struct Entry {
    resource: Resource,
    /// Of `resource`. Working it out from a `dyn` pointer is slow.
    address: usize,
    reads: History,
    writes: History,
    /// The last staging that named it, and whether that one writes it.
    staging: u64,
    staged_write: bool,
}

#[derive(Clone, Copy)]
struct Staged {
    entry: u32,
    label: u32,
    region: Region,
    write: bool,
    /// Whether it stands for a write to a member of a group.
    shadow: bool,
}

/// Accesses that no barrier can order, by the labels that they were staged with.
pub(crate) enum Conflict {
    Overlap(u32, u32),
    InPass(u32),
}

#[derive(Default)]
pub(crate) struct Hazards {
    /// Resource id to place in `entries`; stale values are told by comparing the resource.
    places: Vec<u32>,
    entries: Vec<Entry>,
    staged: Vec<Staged>,
    groups: group::Groups,
    staging: u64,
    /// Whether the staged command names a resource twice and writes it.
    may_overlap: bool,
    /// The last command that may conflict with the staged one.
    last_rival: u64,
    /// Whether the staged command may reach memory that it does not name.
    pub staged_wild: bool,
    command: u64,
    /// The last command that conflicts with everything. Earlier command buffers count as one.
    wall: u64,
    /// For each scope: the last command that a barrier has ordered before it, and what ran since.
    safe: [u64; SCOPES],
    unordered: [Masks; SCOPES],
    used: Masks,
    /// The serial of the queue's own batch, known while it is recorded. Its accesses count at once.
    pub batch_serial: Option<u64>,
    /// Whether a command may have reached memory that it did not name.
    pub wild: bool,
}

impl Hazards {
    /// Starts a command buffer that may run behind unfinished work, or that is sure not to.
    pub fn begin(&mut self, behind_work: bool) {
        self.command = behind_work.into();
        self.wall = self.command;
        self.safe = [0; SCOPES];
        self.unordered = [if behind_work { Scope::Any.masks() } else { Masks::default() }; SCOPES];
        self.used = Masks::default();
        self.wild = false;
    }

    /// Lets go of every resource.
    pub fn release(&mut self) {
        self.groups.release();
        self.staged.clear();
        for entry in self.entries.drain(..) {
            entry.resource.usage.holders.fetch_sub(1, Release);
        }
    }

    #[inline]
    pub fn start_command(&mut self) {
        self.staged.clear();
        self.staging += 1;
        self.may_overlap = false;
        self.last_rival = 0;
        self.staged_wild = false;
    }

    /// Keeps `resource` alive; `None` if it is of another device.
    #[inline]
    pub fn hold<T: Send + Sync + 'static>(
        &mut self,
        device: &Device,
        resource: &Arc<Tracked<T>>,
    ) -> Option<u32> {
        self.place_of(resource.usage.id, resource).or_else(|| self.insert(device, resource.clone()))
    }

    #[inline]
    fn place_of<T: ?Sized>(&self, id: u32, resource: &Arc<Tracked<T>>) -> Option<u32> {
        let place = *self.places.get(id as usize)?;
        (self.entries.get(place as usize)?.address == Arc::as_ptr(resource).addr()).then_some(place)
    }

    #[inline(never)]
    fn insert(&mut self, device: &Device, resource: Resource) -> Option<u32> {
        if !std::ptr::eq(device, &*resource.usage.device) {
            return None;
        }
        let (id, place) = (resource.usage.id as usize, self.entries.len() as u32);
        if self.places.len() <= id {
            self.places.resize(id + 1, u32::MAX);
        }
        self.places[id] = place;
        resource.usage.holders.fetch_add(1, Relaxed);
        // Even if its command fails, whoever waits for the resource must send this batch on its way.
        self.batch_serial.inspect(|&serial| resource.usage.stamp(serial, false));
        let (reads, writes) = Default::default();
        self.entries.push(Entry {
            address: Arc::as_ptr(&resource).addr(),
            resource,
            reads,
            writes,
            staging: 0,
            staged_write: false,
        });
        Some(place)
    }

    /// Adds an access of a held resource to the command.
    #[inline(always)]
    pub fn stage(&mut self, entry: u32, region: Region, write: bool, label: u32) {
        self.push_staged(Staged { entry, label, region, write, shadow: false });
        if write && !self.groups.is_empty() {
            self.cast_shadows(self.staged.len() - 1, 0);
        }
    }

    /// As [`hold`](Self::hold) and [`stage`](Self::stage) where they would make no calls; else it does nothing.
    #[inline(always)]
    pub fn try_stage<T>(
        &mut self,
        (id, resource): (u32, &Arc<Tracked<T>>),
        region: Region,
        write: bool,
        label: u32,
    ) -> Option<()> {
        let entry = self.place_of(id, resource)?;
        let plain = self.staged.len() != self.staged.capacity() && (!write || self.groups.is_empty());
        plain.then(|| self.push_staged(Staged { entry, label, region, write, shadow: false }))
    }

    #[inline(always)]
    fn push_staged(&mut self, access: Staged) {
        let held = &mut self.entries[access.entry as usize];
        self.staged.push(access);
        if held.staging == self.staging {
            held.staged_write |= access.write;
            self.may_overlap |= held.staged_write;
        } else {
            (held.staging, held.staged_write) = (self.staging, access.write);
        }
        self.last_rival = self.last_rival.max(held.writes.latest);
        if access.write {
            self.last_rival = self.last_rival.max(held.reads.latest);
        }
    }

    #[inline]
    pub fn has_staged(&self) -> bool {
        !self.staged.is_empty() || self.staged_wild
    }

    /// Fails if the staged command writes memory that it also uses otherwise.
    #[inline]
    pub fn check_overlap(&mut self) -> Result<(), Conflict> {
        if self.may_overlap { self.find_overlap() } else { Ok(()) }
    }

    fn find_overlap(&mut self) -> Result<(), Conflict> {
        self.staged.sort_unstable_by_key(|access| (access.entry, access.region.start, access.label));
        for (i, a) in self.staged.iter().enumerate() {
            let near = self.staged[i + 1..]
                .iter()
                .take_while(|b| b.entry == a.entry && b.region.start < a.region.end);
            let clashes =
                |b: &&Staged| (a.write || b.write) && !(a.shadow && b.shadow) && a.region.overlaps(b.region);
            if let Some(b) = near.into_iter().find(clashes) {
                return Err(Conflict::Overlap(a.label, b.label));
            }
        }
        Ok(())
    }

    /// Makes the staged accesses a command, and says which barrier must come before it. A `wall`
    /// conflicts with everything before and after it.
    #[inline(always)]
    pub fn commit(&mut self, scope: Scope, wall: bool) -> Result<Option<Barrier>> {
        if let Some(serial) = self.batch_serial {
            let usages =
                self.staged.iter().map(|a| (&self.entries[a.entry as usize].resource.usage, a.write));
            usages.clone().try_for_each(|(usage, write)| usage.check_unmapped(write))?;
            usages.for_each(|(usage, write)| usage.stamp(serial, write));
        }
        let (safe, wall) = (self.safe[scope as usize], wall || self.staged_wild);
        let needed = self.wall > safe || (wall && self.command > safe) || self.conflicts(safe);
        let barrier = needed.then(|| self.order(scope, self.command));
        self.command += 1;
        if wall {
            self.wall = self.command;
        }
        self.used |= scope.masks();
        self.unordered.iter_mut().for_each(|masks| *masks |= scope.masks());
        self.record_staged(scope);
        Ok(barrier)
    }

    #[inline]
    fn conflicts(&self, safe: u64) -> bool {
        self.last_rival > safe
            && self.staged.iter().any(|access| {
                let Entry { reads, writes, .. } = &self.entries[access.entry as usize];
                writes.touched(access.region, safe) || (access.write && reads.touched(access.region, safe))
            })
    }

    /// The barrier that puts the commands up to number `last` before all that follows in `scope`.
    #[inline]
    fn order(&mut self, scope: Scope, last: u64) -> Barrier {
        self.safe[scope as usize] = last;
        Barrier { from: std::mem::take(&mut self.unordered[scope as usize]), to: scope.masks() }
    }

    /// Whether the staged draw conflicts with a command before its pass, which began with no barrier.
    #[inline]
    pub fn pass_needs_barrier(&self) -> bool {
        let safe = self.safe[Scope::Graphics as usize];
        safe + 1 < self.command && (self.staged_wild || self.conflicts(safe))
    }

    /// The barrier that puts all so far before the rest of the current pass.
    pub fn split_pass(&mut self) -> Barrier {
        let barrier = self.order(Scope::Graphics, self.command - 1);
        self.unordered[Scope::Graphics as usize] = Scope::Graphics.masks();
        barrier
    }

    /// Adds the staged accesses to the pass that is the current command. No barrier can go between
    /// its draws, so what one writes, others may only write too, as atomics do.
    #[inline]
    pub fn commit_in_pass(&mut self) -> Result<(), Conflict> {
        for access in &self.staged {
            let entry = &self.entries[access.entry as usize];
            let others = if access.write { &entry.reads } else { &entry.writes };
            if others.latest == self.command && others.in_pass.overlaps(access.region) {
                return Err(Conflict::InPass(access.label));
            }
        }
        if self.staged_wild {
            self.wall = self.command;
        }
        self.record_staged(Scope::Graphics);
        Ok(())
    }

    #[inline(always)]
    fn record_staged(&mut self, scope: Scope) {
        self.wild |= self.staged_wild;
        let (command, safe) = (self.command, self.safe[scope as usize]);
        for access in &self.staged {
            let entry = &mut self.entries[access.entry as usize];
            let history = if access.write { &mut entry.writes } else { &mut entry.reads };
            if scope == Scope::Graphics {
                let again = history.latest == command;
                history.in_pass = if again { history.in_pass.hull(access.region) } else { access.region };
            }
            history.add(access.region, command, safe);
        }
    }

    /// The barrier that shows the commands' writes to the host.
    pub fn to_host(&self) -> Option<Barrier> {
        let to = Masks(Stage::HOST, Access::HOST_READ | Access::HOST_WRITE);
        (!self.used.0.is_empty()).then_some(Barrier { from: self.used, to })
    }

    pub fn commands(&self) -> u64 {
        self.command
    }

    /// Each resource that a command names, and whether one writes it.
    pub fn usages(&self) -> impl Iterator<Item = (&Usage, bool)> {
        let used = self.entries.iter().filter(|entry| entry.reads.latest | entry.writes.latest != 0);
        used.map(|entry| (&entry.resource.usage, entry.writes.latest != 0))
    }

    /// Fails if the commands use what is mapped, or a swapchain's image other than `presented`.
    pub fn check_unmapped(&self, presented: Option<&Usage>) -> Result<()> {
        let mut others =
            self.usages().filter(|&(usage, _)| !presented.is_some_and(|image| std::ptr::eq(image, usage)));
        others.try_for_each(|(usage, write)| usage.check_unmapped(write))?;
        let mut members = self.read_groups().flat_map(|group| group.buffer_usages());
        members.try_for_each(|usage| usage.check_unmapped(false))
    }

    /// Notes in each resource that the commands run under `serial`.
    pub fn stamp(&self, serial: u64) {
        self.usages().for_each(|(usage, write)| usage.stamp(serial, write));
        self.read_groups().flat_map(|group| group.usages()).for_each(|usage| usage.stamp(serial, false));
    }
}

impl Drop for Hazards {
    fn drop(&mut self) {
        self.release();
    }
}

impl Conflict {
    #[cold]
    pub fn explain(self, name: impl Fn(u32) -> String) -> Error {
        match self {
            Self::Overlap(first, second) => Error::Overlap { first: name(first), second: name(second) },
            Self::InPass(label) => Error::UsedInPass { what: name(label) },
        }
    }
}
