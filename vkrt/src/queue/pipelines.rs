//! An encoder's own table of pipelines, so that a warm one takes no shared lock.

use super::sets::SetSupply;
use crate::error::Result;
use crate::program::{Pipeline, PipelineLayout};
use foldhash::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Pipelines {
    /// Most keys are a word or two, and those are quicker to find in place.
    short_places: HashMap<u128, Place>,
    places: HashMap<Box<[u64]>, Place>,
    pipelines: Vec<Arc<Pipeline>>,
    /// By the layout's address.
    layout_places: HashMap<usize, u32>,
    layouts: Vec<(Vec<SetSupply>, Arc<PipelineLayout>)>,
    /// Counts recordings, so that sets become free again with no walk over the table.
    recording: u64,
}

/// Where a pipeline and its layout are in the table.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pipeline: u32,
    layout: u32,
}

/// The first word names a program, whose keys are all equally long or all longer than this.
#[inline]
fn short(key: &[u64]) -> Option<u128> {
    match *key {
        [program] => Some(program.into()),
        [program, variant] => Some(u128::from(program) | u128::from(variant) << 64),
        _ => None,
    }
}

impl Place {
    #[inline]
    pub fn shares_layout(self, other: Self) -> bool {
        self.layout == other.layout
    }
}

impl Pipelines {
    #[inline]
    pub fn get(&self, place: Place) -> &Pipeline {
        &self.pipelines[place.pipeline as usize]
    }

    #[inline]
    pub fn layout(&self, place: Place) -> &PipelineLayout {
        &self.layouts[place.layout as usize].1
    }

    #[inline(always)]
    pub fn find(&self, key: &[u64]) -> Option<Place> {
        match short(key) {
            Some(key) => self.short_places.get(&key).copied(),
            None => self.places.get(key).copied(),
        }
    }

    #[cold]
    pub fn add(&mut self, key: &[u64], create: impl FnOnce() -> Result<Arc<Pipeline>>) -> Result<Place> {
        let pipeline = create()?;
        let layout = *self.layout_places.entry(Arc::as_ptr(&pipeline.layout).addr()).or_insert_with(|| {
            let supplies = pipeline.layout.sets.iter().map(|_| SetSupply::default()).collect();
            self.layouts.push((supplies, pipeline.layout.clone()));
            self.layouts.len() as u32 - 1
        });
        let place = Place { pipeline: self.pipelines.len() as u32, layout };
        self.pipelines.push(pipeline);
        match short(key) {
            Some(key) => self.short_places.insert(key, place),
            None => self.places.insert(key.into(), place),
        };
        Ok(place)
    }

    /// The supply for set number `set` of a pipeline, with its layout.
    #[inline]
    pub(super) fn supply(&mut self, place: Place, set: usize) -> (&mut SetSupply, &PipelineLayout) {
        let (supplies, layout) = &mut self.layouts[place.layout as usize];
        supplies[set].enter(self.recording);
        (&mut supplies[set], layout)
    }

    /// Frees the sets for the next recording. The last one must have finished.
    pub fn recycle(&mut self) {
        self.recording += 1;
        // Only programs loaded at run time ever go, and looking is not free.
        if self.recording.is_multiple_of(16) && self.pipelines.iter().any(|pipeline| pipeline.orphaned()) {
            *self = Self::default();
        }
    }
}
