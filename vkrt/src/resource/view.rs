//! Some levels and layers of an image, with no type.

use super::raw_image::{ImageInfo, RawImage, ViewKey};
use crate::device::Tracked;
use crate::error::Result;
use crate::layout::ImageShape;
use crate::queue::{Gpu, Region};
use ash::vk;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub(crate) struct View {
    pub image: Arc<Tracked<RawImage>>,
    pub gpu: Gpu,
    pub shape: ImageShape,
    pub mips: Range<u32>,
    pub layers: Range<u32>,
    /// Saves a bind the image's lock.
    for_shaders: OnceLock<vk::ImageView>,
}

impl View {
    pub fn whole(gpu: &Gpu, image: Arc<Tracked<RawImage>>, shape: ImageShape) -> Self {
        let (mips, layers) = (0..image.info.mips, 0..image.info.layers());
        Self { image, gpu: gpu.clone(), shape, mips, layers, for_shaders: OnceLock::new() }
    }

    /// The caller keeps the ranges within this view's.
    pub fn part(&self, shape: ImageShape, mips: Range<u32>, layers: Range<u32>) -> Self {
        Self {
            image: self.image.clone(),
            gpu: self.gpu.clone(),
            shape,
            mips,
            layers,
            for_shaders: OnceLock::new(),
        }
    }

    #[inline]
    pub fn info(&self) -> &ImageInfo {
        &self.image.info
    }

    /// Width, height, and depth or layers, at a level of the whole image.
    pub fn size_at(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] = self.info().size.map(|side| (side >> mip).max(1));
        [width, height, if self.info().volume { depth } else { self.layers.len() as u32 }]
    }

    pub fn size(&self) -> [u32; 3] {
        self.size_at(self.mips.start)
    }

    #[inline]
    pub fn region_of(&self, mips: Range<u32>) -> Region {
        let mips = ((1u64 << mips.end) - (1 << mips.start)) as u32;
        Region { start: self.layers.start.into(), end: self.layers.end.into(), mips }
    }

    /// The first level, which is all that copies, passes and storage bindings reach.
    #[inline]
    pub fn top_region(&self) -> Region {
        self.region_of(self.mips.start..self.mips.start + 1)
    }

    #[inline]
    pub fn for_shaders(&self) -> Result<vk::ImageView> {
        if let Some(&view) = self.for_shaders.get() {
            return Ok(view);
        }
        let kind = match self.shape {
            ImageShape::D1 => vk::ImageViewType::TYPE_1D,
            ImageShape::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
            ImageShape::D2 | ImageShape::D2Multisampled => vk::ImageViewType::TYPE_2D,
            ImageShape::D2Array | ImageShape::D2MultisampledArray => vk::ImageViewType::TYPE_2D_ARRAY,
            ImageShape::D3 => vk::ImageViewType::TYPE_3D,
            ImageShape::Cube => vk::ImageViewType::CUBE,
            ImageShape::CubeArray => vk::ImageViewType::CUBE_ARRAY,
        };
        let aspect = self.info().aspect() & !vk::ImageAspectFlags::STENCIL;
        let key = ViewKey { kind, aspect, mips: self.mips.clone(), layers: self.layers.clone() };
        let view = self.image.view(self.gpu.device(), key)?;
        Ok(*self.for_shaders.get_or_init(|| view))
    }

    /// The view of its first level and layer, as a pass draws into them.
    pub fn for_pass(&self) -> Result<vk::ImageView> {
        let (mips, layers) = (self.mips.start..self.mips.start + 1, self.layers.start..self.layers.start + 1);
        let key = ViewKey { kind: vk::ImageViewType::TYPE_2D, aspect: self.info().aspect(), mips, layers };
        self.image.view(self.gpu.device(), key)
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image) && (&self.mips, &self.layers) == (&other.mips, &other.layers)
    }
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image<{:?}, {}>{:?}", self.shape, self.info().desc.name, self.size())
    }
}
