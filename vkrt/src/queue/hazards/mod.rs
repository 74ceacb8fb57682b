//! Decides where a command buffer needs barriers, and keeps alive what it uses.
//!
//! A command first *stages* its accesses, then *commits* them, so that one which fails half way
//! leaves no trace. Barriers are global, but name only the stages on their two sides: on NVIDIA one
//! over all commands costs three times as much. So each scope has its own idea of what is safe.

mod standing;

use crate::device::{Device, Tracked, Usage};
use crate::error::{Error, Result};
use ash::vk::{AccessFlags as Access, PipelineStageFlags as Stage};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// The part of the GPU that a command runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Compute,
    IndirectCompute,
    Transfer,
    Graphics,
    Any,
}

const SCOPES: usize = Scope::Any as usize + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Masks(pub Stage, pub Access);

impl Scope {
    #[inline]
    fn masks(self) -> Masks {
        let shader = Access::SHADER_READ | Access::SHADER_WRITE | Access::UNIFORM_READ;
        let all = Access::MEMORY_READ | Access::MEMORY_WRITE;
        match self {
            Self::Compute => Masks(Stage::COMPUTE_SHADER, shader),
            Self::IndirectCompute => {
                Masks(Stage::COMPUTE_SHADER | Stage::DRAW_INDIRECT, shader | Access::INDIRECT_COMMAND_READ)
            }
            Self::Transfer => Masks(Stage::TRANSFER, Access::TRANSFER_READ | Access::TRANSFER_WRITE),
            Self::Graphics => Masks(Stage::ALL_GRAPHICS, all),
            Self::Any => Masks(Stage::ALL_COMMANDS, all),
        }
    }
}

impl std::ops::BitOrAssign for Masks {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = Self(self.0 | other.0, self.1 | other.1);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub from: Masks,
    pub to: Masks,
}

/// Bytes of a buffer, or layers of an image at some of its mip levels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Region {
    pub start: u64,
    pub end: u64,
    /// A bit per level.
    pub mips: u32,
}

impl Region {
    #[inline]
    pub fn bytes(start: u64, len: u64) -> Self {
        Self { start, end: start + len, mips: 1 }
    }

    #[inline]
    fn hull(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
            mips: self.mips | other.mips,
        }
    }

    #[inline]
    fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end) && self.mips & other.mips != 0
    }
}

/// The reads, or the writes, of one resource. Commands are numbered from 1.
#[derive(Clone, Copy, Default)]
struct History {
    /// The last command, and a hull round all that was touched since `earlier`.
    latest: u64,
    hull: Region,
    /// The last command before those. Where it touched is forgotten.
    earlier: u64,
    /// A hull round what the last command alone touched, if that is a pass.
    in_pass: Region,
}

impl History {
    /// Whether a command after number `safe` may have touched `region`.
    #[inline]
    fn touched(&self, region: Region, safe: u64) -> bool {
        self.earlier > safe || (self.latest > safe && self.hull.overlaps(region))
    }

    #[inline]
    fn add(&mut self, region: Region, command: u64, safe: u64) {
        if self.latest <= safe {
            (self.earlier, self.hull) = (self.latest, region);
        } else {
            self.hull = self.hull.hull(region);
        }
        self.latest = command;
    }
}

struct Entry {
    resource: Arc<Tracked<dyn Send + Sync>>,
    reads: History,
    writes: History,
    /// The last staging that named it, and whether that one writes it.
    staging: u64,
    staged_write: bool,
    /// Whether a standing read of it is missing from `reads`.
    standing: bool,
}

#[derive(Clone, Copy)]
struct Staged {
    entry: u32,
    label: u32,
    region: Region,
    write: bool,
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
    standing: standing::Standing,
    staging: u64,
    /// Whether the staged command names a resource twice and writes it.
    may_overlap: bool,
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
        self.standing.last = 0;
    }

    /// Lets go of every resource.
    pub fn release(&mut self) {
        self.forget_arrays();
        self.staged.clear();
        for entry in self.entries.drain(..) {
            entry.resource.usage.holders.fetch_sub(1, Release);
        }
    }

    #[inline]
    pub fn start_command(&mut self) {
        self.start_standing();
        self.staged.clear();
        self.staging += 1;
        self.may_overlap = false;
        self.staged_wild = false;
    }

    /// Keeps `resource` alive; `None` if it is of another device.
    #[inline]
    pub fn hold<T: Send + Sync + 'static>(
        &mut self,
        device: &Device,
        resource: &Arc<Tracked<T>>,
    ) -> Option<u32> {
        let place = self.places.get(resource.usage.id as usize).copied().unwrap_or(u32::MAX);
        match self.entries.get(place as usize) {
            Some(entry) if std::ptr::addr_eq(Arc::as_ptr(&entry.resource), Arc::as_ptr(resource)) => {
                Some(place)
            }
            _ => self.insert(device, resource.clone()),
        }
    }

    fn insert(&mut self, device: &Device, resource: Arc<Tracked<dyn Send + Sync>>) -> Option<u32> {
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
            resource,
            reads,
            writes,
            staging: 0,
            staged_write: false,
            standing: false,
        });
        Some(place)
    }

    /// Adds an access of a held resource to the command.
    #[inline]
    pub fn stage(&mut self, entry: u32, region: Region, write: bool, label: u32) {
        if write && self.entries[entry as usize].standing {
            self.fall();
        }
        let held = &mut self.entries[entry as usize];
        let again = held.staging == self.staging;
        held.staged_write = write || (again && held.staged_write);
        held.staging = self.staging;
        self.may_overlap |= again && held.staged_write;
        self.staged.push(Staged { entry, label, region, write });
    }

    #[inline]
    pub fn has_staged(&self) -> bool {
        !self.staged.is_empty() || self.staged_wild || self.standing.renewed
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
            if let Some(b) = near.into_iter().find(|b| (a.write || b.write) && a.region.overlaps(b.region)) {
                return Err(Conflict::Overlap(a.label, b.label));
            }
        }
        Ok(())
    }

    /// Makes the staged accesses a command, and says which barrier must come before it. A `wall`
    /// conflicts with everything before and after it.
    #[inline]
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
        self.staged.iter().any(|access| {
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

    #[inline]
    fn record_staged(&mut self, scope: Scope) {
        self.wild |= self.staged_wild;
        self.standing.commit(self.command);
        for access in &self.staged {
            let entry = &mut self.entries[access.entry as usize];
            let history = if access.write { &mut entry.writes } else { &mut entry.reads };
            if scope == Scope::Graphics {
                let again = history.latest == self.command;
                history.in_pass = if again { history.in_pass.hull(access.region) } else { access.region };
            }
            history.add(access.region, self.command, self.safe[scope as usize]);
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

    /// Each resource that a command uses, and whether one writes it.
    pub fn usages(&self) -> impl Iterator<Item = (&Usage, bool)> {
        let used = self.entries.iter().filter(|entry| entry.reads.latest | entry.writes.latest != 0);
        used.map(|entry| (&entry.resource.usage, entry.writes.latest != 0))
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
