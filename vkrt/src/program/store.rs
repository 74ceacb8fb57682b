//! The pipelines, layouts, render passes and samplers that one device has made.

use super::pipeline_layout::Definition;
use super::{DiskCache, PassKey, Pipeline, PipelineLayout};
use crate::device::{Device, Owned};
use crate::error::Result;
use ash::vk;
use foldhash::HashMap;
use parking_lot::Mutex;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

/// A sampler, and its owner.
type KeptSampler = (vk::Sampler, Arc<dyn Send + Sync>);

#[derive(Default)]
pub(crate) struct Store {
    /// The samplers of images that are bound without one, by whether they blend, then compare.
    pub default_samplers: [[OnceLock<KeptSampler>; 2]; 2],
    pub disk_cache: OnceLock<DiskCache>,
    pipelines: Mutex<HashMap<Box<[u64]>, Arc<Pipeline>>>,
    layouts: Mutex<HashMap<Definition, Arc<PipelineLayout>>>,
    render_passes: Mutex<HashMap<PassKey, Owned<vk::RenderPass>>>,
}

impl Store {
    /// Null unless the program asked for a cache.
    pub fn cache(&self) -> vk::PipelineCache {
        self.disk_cache.get().map(|cache| cache.handle.raw).unwrap_or_default()
    }

    pub fn pipeline(&self, key: &[u64], create: impl FnOnce() -> Result<Pipeline>) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.pipelines.lock().get(key) {
            return Ok(pipeline.clone());
        }
        // Compiling is slow, so other threads go on meanwhile; the first to finish wins.
        let pipeline = Arc::new(create()?);
        let mut pipelines = self.pipelines.lock();
        pipelines.retain(|_, pipeline| !pipeline.orphaned());
        Ok(pipelines.entry(key.into()).or_insert(pipeline).clone())
    }

    pub(super) fn layout(&self, device: &Arc<Device>, definition: Definition) -> Result<Arc<PipelineLayout>> {
        let mut layouts = self.layouts.lock();
        if let Some(layout) = layouts.get(&definition) {
            return Ok(layout.clone());
        }
        layouts.retain(|_, layout| Arc::strong_count(layout) > 1);
        let layout = Arc::new(PipelineLayout::new(device, &definition)?);
        Ok(layouts.entry(definition).or_insert(layout).clone())
    }

    /// The handle lives as long as the store.
    pub fn render_pass(&self, device: &Arc<Device>, key: &PassKey) -> Result<vk::RenderPass> {
        Ok(match self.render_passes.lock().entry(*key) {
            Entry::Occupied(entry) => entry.get().raw,
            Entry::Vacant(entry) => entry.insert(key.create(device)?).raw,
        })
    }
}
