//! Images paired with their samplers.

use super::format::Format;
use super::{Image2D, Sampler, View};
use crate::layout::Numeric;
use crate::queue::Gpu;
use ash::vk;

/// An image with the sampler to read it by, from [`Image::with`](crate::Image::with).
#[derive(Clone, Debug, PartialEq)]
pub struct Sampled<I> {
    /// The image.
    pub image: I,
    /// The sampler.
    pub sampler: Sampler,
}

/// A picture for a `sampler2D`, of any format that reads as floats, with or without a sampler of
/// its own. It lets one struct take images whose format is not known until run time.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub(crate) view: View,
    pub(crate) sampler: Option<Sampler>,
}

impl Texture {
    /// The size of its first level, in texels.
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.view.size();
        [width, height]
    }

    /// The device that it lives on.
    pub fn gpu(&self) -> &Gpu {
        &self.view.gpu
    }

    /// The same picture, read by `sampler`.
    #[must_use]
    pub fn with(&self, sampler: &Sampler) -> Self {
        Self { view: self.view.clone(), sampler: Some(sampler.clone()) }
    }

    /// The `VkImage`, valid while a handle lives.
    pub fn raw(&self) -> vk::Image {
        self.view.image.raw
    }

    /// Its Vulkan format.
    pub fn raw_format(&self) -> vk::Format {
        self.view.info().format
    }
}

impl<P: Format> From<&Image2D<P>> for Texture {
    fn from(image: &Image2D<P>) -> Self {
        const { assert!(matches!(P::DESC.numeric, Numeric::Float), "a `Texture` cannot have an integer format") };
        Self { view: image.view.clone(), sampler: None }
    }
}

impl<P: Format> From<Image2D<P>> for Texture {
    fn from(image: Image2D<P>) -> Self {
        Self::from(&image)
    }
}

impl<P: Format> From<Sampled<Image2D<P>>> for Texture {
    fn from(sampled: Sampled<Image2D<P>>) -> Self {
        Self { sampler: Some(sampled.sampler), ..Self::from(sampled.image) }
    }
}

impl From<&Self> for Texture {
    fn from(texture: &Self) -> Self {
        texture.clone()
    }
}
