//! An encoder's own table of pipelines, so that a warm one takes no shared lock, with the
//! descriptor sets that it keeps for them.

use crate::device::{Device, Owned};
use crate::error::Result;
use crate::program::Pipeline;
use ash::vk;
use foldhash::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Pipelines {
    places: HashMap<Box<[u64]>, usize>,
    entries: Vec<Entry>,
    /// Counts recordings, so that sets become free again with no walk over the table.
    recording: u64,
}

struct Entry {
    sets: Vec<SetSupply>,
    pipeline: Arc<Pipeline>,
}

/// Sets of one layout. They are allocated once and rewritten by each recording.
#[derive(Default)]
struct SetSupply {
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets: Vec<vk::DescriptorSet>,
    taken: usize,
    recording: u64,
}

impl Pipelines {
    #[inline]
    pub fn get(&self, place: usize) -> &Pipeline {
        &self.entries[place].pipeline
    }

    pub fn find(&mut self, key: &[u64], create: impl FnOnce() -> Result<Arc<Pipeline>>) -> Result<usize> {
        if let Some(&place) = self.places.get(key) {
            return Ok(place);
        }
        let pipeline = create()?;
        let sets = pipeline.signature.sets.iter().map(|_| SetSupply::default()).collect();
        self.entries.push(Entry { sets, pipeline });
        self.places.insert(key.into(), self.entries.len() - 1);
        Ok(self.entries.len() - 1)
    }

    /// Frees the sets for the next recording. The last one must have finished.
    pub fn recycle(&mut self) {
        self.recording += 1;
        // Only programs loaded at run time ever go, and looking is not free.
        if self.recording.is_multiple_of(16) && self.entries.iter().any(|entry| entry.pipeline.orphaned()) {
            self.places.clear();
            self.entries.clear();
        }
    }

    /// A set for number `set` of a pipeline, that this recording has not used yet.
    pub fn take_set(&mut self, device: &Arc<Device>, place: usize, set: usize) -> Result<vk::DescriptorSet> {
        let Entry { sets, pipeline } = &mut self.entries[place];
        let supply = &mut sets[set];
        if supply.recording != self.recording {
            (supply.recording, supply.taken) = (self.recording, 0);
        }
        if supply.taken == supply.sets.len() {
            supply.grow(device, pipeline, set)?;
        }
        supply.taken += 1;
        Ok(supply.sets[supply.taken - 1])
    }
}

impl SetSupply {
    #[cold]
    fn grow(&mut self, device: &Arc<Device>, pipeline: &Pipeline, set: usize) -> Result<()> {
        const DESCRIPTORS_PER_POOL: usize = 1 << 14;
        let set = &pipeline.signature.sets[set];
        let slots = &pipeline.signature.slots[set.slots.clone()];
        let descriptors: usize = slots.iter().map(|slot| slot.count as usize).sum();
        let count = self.sets.len().max(4).min(DESCRIPTORS_PER_POOL.div_ceil(descriptors)) as u32;
        let sizes: Vec<_> = slots
            .iter()
            .map(|slot| vk::DescriptorPoolSize { ty: slot.kind, descriptor_count: slot.count * count })
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: every count is positive.
        let pool = device
            .own("vkCreateDescriptorPool", unsafe { device.raw.create_descriptor_pool(&info, None) })?;
        let layouts = vec![set.layout.raw; count as usize];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
        // SAFETY: the pool is new and sized for exactly these sets.
        self.sets.extend(
            device
                .check("vkAllocateDescriptorSets", unsafe { device.raw.allocate_descriptor_sets(&info) })?,
        );
        self.pools.push(pool);
        Ok(())
    }
}
