//! A `VkImage`, with the views and framebuffers that are made of it on demand.

use crate::device::{Device, Owned, Tracked};
use crate::error::{Error, Result};
use crate::layout::FormatDesc;
use crate::program::Framebuffer;
use ash::vk::{self, FormatFeatureFlags as Feature, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use foldhash::HashMap;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What an image is, whoever made it.
#[derive(Clone, Copy)]
pub(crate) struct ImageInfo {
    pub format: vk::Format,
    pub desc: FormatDesc,
    pub features: Feature,
    pub usage: Usage,
    /// Width, height, and depth or layers.
    pub size: [u32; 3],
    pub volume: bool,
    pub mips: u32,
    pub samples: vk::SampleCountFlags,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ViewKey {
    pub kind: vk::ImageViewType,
    pub aspect: Aspect,
    pub mips: Range<u32>,
    pub layers: Range<u32>,
}

pub(crate) struct RawImage {
    /// Those of which this image is the first attachment, the most recently made last.
    pub framebuffers: Mutex<Vec<Arc<Framebuffer>>>,
    views: Mutex<HashMap<ViewKey, Owned<vk::ImageView>>>,
    pub raw: vk::Image,
    pub info: ImageInfo,
    /// Never reused, unlike a handle, and never 0.
    pub number: u64,
    /// Keeps `raw` valid, and goes after the views.
    _owner: Box<dyn Send + Sync>,
}

impl ImageInfo {
    pub fn aspect(&self) -> Aspect {
        match self.format {
            vk::Format::D24_UNORM_S8_UINT | vk::Format::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
            _ if self.desc.depth => Aspect::DEPTH,
            _ => Aspect::COLOR,
        }
    }

    pub fn layers(&self) -> u32 {
        if self.volume { 1 } else { self.size[2] }
    }

    pub fn require(&self, supported: bool, what: &str, needed_by: impl FnOnce() -> String) -> Result<()> {
        if supported {
            Ok(())
        } else {
            Err(Error::missing(format!("{what} for `{}` images", self.desc.name), needed_by()))
        }
    }
}

impl RawImage {
    /// `owner` keeps `raw` valid, and `info` describes it truly.
    pub fn adopt(
        device: &Arc<Device>,
        raw: vk::Image,
        info: ImageInfo,
        owner: Box<dyn Send + Sync>,
    ) -> Arc<Tracked<Self>> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        let number = NEXT_NUMBER.fetch_add(1, Relaxed);
        Tracked::new(
            device,
            Self {
                framebuffers: Mutex::default(),
                views: Mutex::default(),
                raw,
                info,
                number,
                _owner: owner,
            },
        )
    }

    /// The view lives as long as the image. `key` lies within the image and suits its shape.
    pub(super) fn view(&self, device: &Arc<Device>, key: ViewKey) -> Result<vk::ImageView> {
        let mut views = self.views.lock();
        if let Some(view) = views.get(&key) {
            return Ok(view.raw);
        }
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(key.kind)
            .format(self.info.format)
            .subresource_range(subresources(key.aspect, &key.mips, &key.layers));
        // SAFETY: the caller's promise.
        let view = device.own("vkCreateImageView", unsafe { device.raw.create_image_view(&info, None) })?;
        Ok(views.entry(key).or_insert(view).raw)
    }
}

pub(crate) fn subresources(
    aspect_mask: Aspect,
    mips: &Range<u32>,
    layers: &Range<u32>,
) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask,
        base_mip_level: mips.start,
        level_count: mips.len() as u32,
        base_array_layer: layers.start,
        layer_count: layers.len() as u32,
    }
}
