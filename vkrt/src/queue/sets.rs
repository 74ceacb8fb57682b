//! Descriptor sets from pools, for what cannot be pushed. They are allocated once and rewritten by
//! each recording, except where they hold the same group as last time.

use super::Descriptors;
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::program::{SetLayout, SetWrites};
use ash::vk;
use std::sync::Arc;

const DESCRIPTORS_PER_POOL: u32 = 1 << 14;
/// How far back to look for a set that holds just the wanted groups.
const RECENT_SETS: usize = 8;

/// Sets of one layout.
#[derive(Default)]
pub(super) struct SetSupply {
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets: Vec<vk::DescriptorSet>,
    /// For each run of each set, the number of the group that it holds, or 0.
    groups: Vec<u64>,
    taken: usize,
    recording: u64,
}

impl SetSupply {
    /// Frees every set, if they were taken by an earlier recording.
    #[inline]
    pub fn enter(&mut self, recording: u64) {
        if self.recording != recording {
            (self.recording, self.taken) = (recording, 0);
        }
    }

    /// A set that holds the `wanted` descriptors.
    ///
    /// # Safety
    /// They are valid for `layout`, which is the same at each call.
    #[inline]
    pub unsafe fn filled(
        &mut self,
        device: &Arc<Device>,
        layout: &SetLayout,
        wanted: &Descriptors,
        writes: &mut SetWrites,
    ) -> Result<vk::DescriptorSet> {
        let runs = &layout.runs;
        if runs.iter().all(|run| wanted.group_number(run) != 0) {
            let holds_all = |&set: &usize| {
                runs.iter()
                    .zip(&self.groups[set * runs.len()..])
                    .all(|(run, &held)| wanted.group_number(run) == held)
            };
            if let Some(set) = (0..self.taken).rev().take(RECENT_SETS).find(holds_all) {
                return Ok(self.sets[set]);
            }
        }
        if self.taken == self.sets.len() {
            self.grow(device, layout)?;
        }
        let (raw, groups) = (self.sets[self.taken], &mut self.groups[self.taken * runs.len()..]);
        self.taken += 1;
        let outdated = runs.iter().zip(groups).filter_map(|(run, held)| {
            let number = wanted.group_number(run);
            (std::mem::replace(held, number) != number || number == 0).then(|| (run, wanted.of(run)))
        });
        // SAFETY: the caller's promise, and no recorded or pending command uses this set.
        writes.make(raw, outdated, |writes| unsafe { device.raw.update_descriptor_sets(writes, &[]) });
        Ok(raw)
    }

    #[cold]
    fn grow(&mut self, device: &Arc<Device>, layout: &SetLayout) -> Result<()> {
        let descriptors = layout.runs.iter().map(|run| run.count).sum();
        let count = (self.sets.len() as u32).max(4).min(DESCRIPTORS_PER_POOL.div_ceil(descriptors));
        let sizes: Vec<_> = (layout.runs.iter())
            .map(|run| vk::DescriptorPoolSize { ty: run.kind, descriptor_count: run.count * count })
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: every count is positive.
        let pool = unsafe { device.raw.create_descriptor_pool(&info, None) };
        let pool = device.own("vkCreateDescriptorPool", pool)?;
        let layouts = vec![layout.handle.raw; count as usize];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
        // SAFETY: the pool is new and sized for exactly these sets.
        let sets = unsafe { device.raw.allocate_descriptor_sets(&info) };
        self.sets.extend(device.check("vkAllocateDescriptorSets", sets)?);
        self.groups.resize(self.sets.len() * layout.runs.len(), 0);
        self.pools.push(pool);
        Ok(())
    }
}
