//! Binding images and samplers, with the checks that their formats and filters need.

use super::Binder;
use super::binder::field;
use crate::error::{Error, Result};
use crate::layout::DescriptorKind as Kind;
use crate::program::Slot;
use crate::queue::{Encoder, Filtering};
use crate::resource::{Sampler, SamplerDesc, View};
use crate::{Compare, Filter};
use ash::vk::{self, FormatFeatureFlags as Feature, Handle};

/// Checks each texture against the separate sampler that the shader uses it with.
pub(super) fn check_pairs(encoder: &Encoder, pairs: &[[u32; 2]]) -> Result<()> {
    let (slots, filtering) = (&encoder.pipelines.get(encoder.pipeline).slots, &encoder.filtering);
    pairs.iter().map(|pair| pair.map(|slot| slot as usize)).try_for_each(|[texture, sampler]| {
        let Filtering { blends, compares, .. } = filtering[sampler];
        check_sampling(&slots[texture], &slots[sampler], !filtering[texture].unfilterable, blends, compares)
    })
}

impl Binder<'_> {
    pub(super) fn image(
        &mut self,
        index: usize,
        element: usize,
        view: &View,
        sampler: Option<&Sampler>,
    ) -> Result<()> {
        let (slot, info) = (self.slot(index), view.info());
        let needed_by = || field(slot);
        let filterable = info.features.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR);
        if slot.desc.kind == Kind::StorageImage {
            self.access(index, &view.image, view.top_region())?;
            info.require(info.usage.contains(vk::ImageUsageFlags::STORAGE), "storage use", needed_by)?;
            info.require(
                !slot.desc.atomic || info.features.contains(Feature::STORAGE_IMAGE_ATOMIC),
                "atomics",
                needed_by,
            )?;
        } else {
            self.access(index, &view.image, view.region_of(view.mips.clone()))?;
            info.require(info.usage.contains(vk::ImageUsageFlags::SAMPLED), "sampling", needed_by)?;
            if let Some(filtering) = self.filtering.get_mut(index) {
                filtering.unfilterable |= !filterable;
            }
        }
        let sampler = match sampler {
            _ if slot.desc.kind != Kind::CombinedImageSampler => vk::Sampler::null(),
            Some(sampler) => {
                self.hold(index, &sampler.0)?;
                check_sampling(slot, slot, filterable, sampler.0.blends, sampler.desc().compare.is_some())?;
                sampler.raw()
            }
            None => default_sampler(view, filterable, slot.desc.compared)?,
        };
        self.set(
            index,
            element,
            [sampler.as_raw(), view.for_shaders()?.as_raw(), vk::ImageLayout::GENERAL.as_raw() as u64],
        );
        Ok(())
    }

    pub(super) fn sampler(&mut self, index: usize, element: usize, sampler: &Sampler) -> Result<()> {
        self.hold(index, &sampler.0)?;
        if let Some(Filtering { blends, compares, .. }) = self.filtering.get_mut(index) {
            let this_compares = sampler.desc().compare.is_some();
            if element > 0 && *compares != this_compares {
                return Err(Error::invalid(
                    field(self.slot(index)),
                    "all of its samplers must compare, or none",
                ));
            }
            *blends |= sampler.0.blends;
            *compares = this_compares;
        }
        self.set(index, element, [sampler.raw().as_raw(), 0, 0]);
        Ok(())
    }
}

/// The `Gpu` keeps these until its work is done.
#[inline]
fn default_sampler(view: &View, filterable: bool, compared: bool) -> Result<vk::Sampler> {
    let cell = &view.gpu.store().default_samplers[usize::from(filterable)][usize::from(compared)];
    if let Some((raw, _)) = cell.get() {
        return Ok(*raw);
    }
    let filter = if filterable { Filter::Linear } else { Filter::Nearest };
    let desc =
        SamplerDesc { compare: compared.then_some(Compare::LessOrEqual), ..SamplerDesc::filtered(filter) };
    let sampler = Sampler::new(&view.gpu, &desc)?;
    Ok(cell.get_or_init(|| (sampler.raw(), sampler.0)).0)
}

#[inline]
fn check_sampling(
    image: &Slot,
    sampler: &Slot,
    filterable: bool,
    blends: bool,
    compares: bool,
) -> Result<()> {
    let compared = image.desc.compared && sampler.desc.compared;
    if compares != compared {
        return Err(Error::invalid(
            field(sampler),
            "a shadow binding needs a sampler with `compare`, and no other takes one",
        ));
    }
    if blends && !compares && !filterable {
        let what = format!("the sampler of {}", field(image));
        return Err(Error::invalid(
            what,
            "the device cannot filter this format, so every filter must be `Nearest`",
        ));
    }
    Ok(())
}
