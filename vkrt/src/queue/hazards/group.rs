//! Resources that are read together and count as one, so that binding a large array costs little.
//!
//! A group has an entry of its own, which each bind reads whole. A write to a member casts a
//! *shadow*: a write to that member's index in the group's entry. The usual rules do the rest.

use super::{Hazards, Region, Resource, Staged};
use crate::device::{Device, Tracked, Usage};
use crate::error::Result;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

pub(crate) type SharedGroup = Arc<Tracked<Group>>;

pub(crate) struct Group {
    /// Never 0, and never used again.
    pub number: u64,
    pub descriptors: Box<[u64]>,
    members: Vec<Member>,
    /// Only buffers can be mapped, or asked whether they are busy.
    of_buffers: bool,
    /// Holds the members, and their samplers and views.
    resources: Vec<Resource>,
}

struct Member {
    /// Its place in `resources`.
    resource: u32,
    id: u32,
    region: Region,
}

/// The groups of one command buffer, and which of them each resource belongs to.
#[derive(Default)]
pub(super) struct Groups {
    /// Each with its entry.
    held: Vec<(SharedGroup, u32)>,
    links: Vec<Link>,
    /// Resource id to its newest link; stale values are told by comparing the id.
    newest: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Link {
    id: u32,
    group: u32,
    member: u32,
    older: u32,
}

const NO_LINK: u32 = u32::MAX;

impl Group {
    pub(super) fn usages(&self) -> impl Iterator<Item = &Usage> {
        self.members.iter().map(|member| &self.resources[member.resource as usize].usage)
    }

    pub(super) fn buffer_usages(&self) -> impl Iterator<Item = &Usage> {
        self.usages().take_while(|_| self.of_buffers)
    }
}

impl Groups {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn release(&mut self) {
        self.links.clear();
        for (group, _) in self.held.drain(..) {
            group.buffer_usages().for_each(|usage| _ = usage.holders.fetch_sub(1, Release));
        }
    }

    fn newest(&self, id: u32) -> u32 {
        let link = self.newest.get(id as usize).copied().unwrap_or(NO_LINK);
        if self.links.get(link as usize).is_some_and(|link| link.id == id) { link } else { NO_LINK }
    }

    fn add(&mut self, group: &SharedGroup, entry: u32) {
        for (&Member { id, .. }, member) in group.members.iter().zip(0..) {
            let link = Link { id, group: self.held.len() as u32, member, older: self.newest(id) };
            if self.newest.len() <= id as usize {
                self.newest.resize(id as usize + 1, NO_LINK);
            }
            self.newest[id as usize] = self.links.len() as u32;
            self.links.push(link);
        }
        group.buffer_usages().for_each(|usage| _ = usage.holders.fetch_add(1, Relaxed));
        self.held.push((group.clone(), entry));
    }
}

impl Hazards {
    /// Makes a group of all that has been staged, which is only read.
    pub fn into_group(self, device: &Arc<Device>, descriptors: &[u64], of_buffers: bool) -> SharedGroup {
        static LAST_NUMBER: AtomicU64 = AtomicU64::new(0);
        let resources: Vec<_> = self.entries.iter().map(|entry| entry.resource.clone()).collect();
        let member = |&Staged { entry, region, .. }: &Staged| Member {
            resource: entry,
            id: resources[entry as usize].usage.id,
            region,
        };
        let (number, members) =
            (LAST_NUMBER.fetch_add(1, Relaxed) + 1, self.staged.iter().map(member).collect());
        Tracked::new(
            device,
            Group { number, descriptors: descriptors.into(), members, of_buffers, resources },
        )
    }

    /// Adds a read of each member to the command. `entry` is where `group` is held.
    #[inline]
    pub fn stage_group(&mut self, entry: u32, group: &SharedGroup, label: u32) -> Result<()> {
        if self.entries[entry as usize].reads.latest == 0 {
            self.meet(entry, group)?;
        }
        self.stage(entry, Region::ALL, false, label);
        Ok(())
    }

    /// Readies a group that no command has read yet.
    #[cold]
    fn meet(&mut self, entry: u32, group: &SharedGroup) -> Result<()> {
        // A mapping that begins later ends this batch, so once is enough.
        if let Some(serial) = self.batch_serial {
            group.buffer_usages().try_for_each(|usage| usage.check_unmapped(false))?;
            group.usages().for_each(|usage| usage.stamp(serial, false));
        }
        if self.entries[entry as usize].staging != 0 {
            return Ok(());
        }
        let first_link = self.groups.links.len() as u32;
        self.groups.add(group, entry);
        for member in &group.members {
            let Some(place) = self.place_of(member.id, &group.resources[member.resource as usize]) else {
                continue;
            };
            let (writes, shadow) =
                (self.entries[place as usize].writes, &mut self.entries[entry as usize].writes);
            if writes.touched(member.region, 0) {
                shadow.add_anywhere(writes.latest);
            }
            if writes.latest == self.command && writes.in_pass.overlaps(member.region) {
                shadow.in_pass = Region::ALL;
            }
        }
        for staged in 0..self.staged.len() {
            self.cast_shadows(staged, first_link);
        }
        Ok(())
    }

    /// If this staged access writes a member, stages its shadow on each group whose links start at `first_link` or later.
    #[inline(never)]
    pub(super) fn cast_shadows(&mut self, staged: usize, first_link: u32) {
        let access = self.staged[staged];
        let mut next = self.groups.newest(self.entries[access.entry as usize].resource.usage.id);
        while access.write && (first_link..NO_LINK).contains(&next) {
            let link = self.groups.links[next as usize];
            let (group, entry) = &self.groups.held[link.group as usize];
            if group.members[link.member as usize].region.overlaps(access.region) {
                let region = Region::bytes(link.member.into(), 1);
                self.push_staged(Staged { entry: *entry, region, shadow: true, ..access });
            }
            next = link.older;
        }
    }

    /// The groups that a command reads.
    pub(super) fn read_groups(&self) -> impl Iterator<Item = &SharedGroup> {
        let is_read = |entry: u32| self.entries[entry as usize].reads.latest != 0;
        self.groups.held.iter().filter(move |(_, entry)| is_read(*entry)).map(|(group, _)| group)
    }
}
