//! Typed images.

use super::buffer::zeroed_vec;
use super::format::{ColorFormat, Format, PlainFormat, Rgba8};
use super::image_plan::ImagePlan;
use super::raw_image::subresources;
use super::shape::{self, Layered, Multisampled, Shape, SingleSampled};
use super::{Sampled, Sampler, View};
use crate::error::{Result, check_length, check_range};
use crate::queue::{Flush, Gpu, Op};
use ash::vk;
use std::marker::PhantomData;

/// An image of shape `S` and [format](crate::format) `P` on the device, or some levels or a layer of one.
///
/// A handle is cheap to clone and shares its texels with its clones. The same image can be sampled,
/// stored to, drawn into and copied, as far as the device allows that for its format. Texels on the
/// host are in rows from the top, with no padding; sizes, reads and writes are those of the handle's
/// first level.
///
/// ```no_run
/// use vkrt::{Image2D, format::R32F};
/// # let gpu = vkrt::Gpu::new()?;
/// let heights = Image2D::<R32F>::new(&gpu, [3, 2])?;
/// heights.write_region([1, 1], [2, 1], &[0.5, 0.25])?;
/// assert_eq!(heights.to_vec()?, [0.0, 0.0, 0.0, 0.0, 0.5, 0.25]);
/// # Ok::<(), vkrt::Error>(())
/// ```
pub struct Image<S, P> {
    pub(crate) view: View,
    types: PhantomData<fn() -> (S, P)>,
}

/// A row of texels; its size is a `u32`.
pub type Image1D<P = Rgba8> = Image<shape::D1, P>;
/// Rows of texels in layers; its size is `[width, layers]`.
pub type Image1DArray<P = Rgba8> = Image<shape::D1Array, P>;
/// A picture; its size is `[width, height]`.
pub type Image2D<P = Rgba8> = Image<shape::D2, P>;
/// Pictures in layers; its size is `[width, height, layers]`.
pub type Image2DArray<P = Rgba8> = Image<shape::D2Array, P>;
/// A picture with several samples a texel; its size is `[width, height]`.
pub type Image2DMultisampled<P = Rgba8> = Image<shape::D2Multisampled, P>;
/// Multisampled pictures in layers; its size is `[width, height, layers]`.
pub type Image2DMultisampledArray<P = Rgba8> = Image<shape::D2MultisampledArray, P>;
/// A volume; its size is `[width, height, depth]`.
pub type Image3D<P = Rgba8> = Image<shape::D3, P>;
/// A cube map; its size is `[side, side, 6]`.
pub type ImageCube<P = Rgba8> = Image<shape::Cube, P>;
/// Cube maps in layers; its size is `[side, side, 6 * cubes]`.
pub type ImageCubeArray<P = Rgba8> = Image<shape::CubeArray, P>;

/// Settings for [`Image::with_desc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDesc {
    /// The number of mip levels, or [`ALL_MIPS`](Self::ALL_MIPS). One by default.
    pub mip_count: u32,
}

impl ImageDesc {
    /// As many levels as it takes to reach one texel.
    pub const ALL_MIPS: u32 = u32::MAX;
}

impl Default for ImageDesc {
    fn default() -> Self {
        Self { mip_count: 1 }
    }
}

impl<S: SingleSampled, P: Format> Image<S, P> {
    /// An image of zeros, with one level.
    ///
    /// # Errors
    /// If a side is 0 or past the device's limits, the device lacks the format, or memory runs out.
    pub fn new(gpu: &Gpu, size: S::Size) -> Result<Self> {
        Self::with_desc(gpu, size, &ImageDesc::default())
    }

    /// As [`new`](Self::new), with settings.
    pub fn with_desc(gpu: &Gpu, size: S::Size, desc: &ImageDesc) -> Result<Self> {
        Self::create(gpu, &ImagePlan { mips: desc.mip_count, ..Self::plan(size) }, true)
    }

    /// A handle to one level, counted from this handle's first.
    ///
    /// # Errors
    /// If there is no such level.
    pub fn mip(&self, level: u32) -> Result<Self> {
        check_range("mip levels", level.into(), u64::from(level) + 1, self.mip_count().into())?;
        let level = self.view.mips.start + level;
        Ok(Self::over(self.view.part(S::DESC, level..level + 1, self.view.layers.clone())))
    }

    /// Pairs it with a sampler, for a `sampler*` binding.
    pub fn with(&self, sampler: &Sampler) -> Sampled<Self> {
        Sampled { image: self.clone(), sampler: sampler.clone() }
    }
}

impl<S: Multisampled, P: Format> Image<S, P> {
    /// An image of zeros with `samples` samples a texel, to draw into, resolve and sample.
    ///
    /// # Errors
    /// As [`Image::new`], and if the device lacks that many samples for the format.
    pub fn new_multisampled(gpu: &Gpu, size: S::Size, samples: u32) -> Result<Self> {
        Self::multisampled(gpu, size, samples, false)
    }

    /// As [`new_multisampled`](Self::new_multisampled), and also for an `image2DMS` binding. That
    /// can cost the image its compression.
    pub fn new_multisampled_storage(gpu: &Gpu, size: S::Size, samples: u32) -> Result<Self> {
        gpu.info().require("shaderStorageImageMultisample", "a multisampled storage image")?;
        Self::multisampled(gpu, size, samples, true)
    }

    fn multisampled(gpu: &Gpu, size: S::Size, samples: u32, storage: bool) -> Result<Self> {
        if samples < 2 {
            return Err(crate::Error::invalid("`samples`", "a multisampled image has at least 2"));
        }
        Self::create(gpu, &ImagePlan { samples, storage, ..Self::plan(size) }, true)
    }
}

impl<S: SingleSampled, P: PlainFormat> Image<S, P> {
    /// Copies every texel to `out`, once the work that writes them has finished.
    ///
    /// # Errors
    /// If `out` is of another length.
    pub fn read_into(&self, out: &mut [P::Texel]) -> Result<()> {
        self.view.read([0; 3], self.view.size(), out)
    }

    /// As [`read_into`](Self::read_into), to a new vector.
    pub fn to_vec(&self) -> Result<Vec<P::Texel>> {
        self.read_region(S::narrow([0; 3]), self.size())
    }

    /// The texels of a box, once the work that writes them has finished.
    ///
    /// # Errors
    /// If the box does not lie within the image.
    pub fn read_region(&self, origin: S::Size, size: S::Size) -> Result<Vec<P::Texel>> {
        let (origin, size) = (S::widen(origin, 0), S::widen(size, 1));
        let mut out = zeroed_vec(self.view.check_box(origin, size)?)?;
        self.view.read(origin, size, &mut out)?;
        Ok(out)
    }
}

impl<S: SingleSampled, P: ColorFormat> Image<S, P> {
    /// An image that holds a copy of `texels`, with one level.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if `texels` does not fill it exactly.
    pub fn from_texels(gpu: &Gpu, size: S::Size, texels: &[P::Texel]) -> Result<Self> {
        let count = S::widen(size, 1).iter().fold(1usize, |count, &side| count.saturating_mul(side as usize));
        check_length("the image's texels", count, texels.len())?;
        let image = Self::create(gpu, &Self::plan(size), false)?;
        image.write(texels)?;
        Ok(image)
    }

    /// Overwrites every texel. It takes effect after all earlier work, and does not wait for that.
    ///
    /// # Errors
    /// If `texels` is of another length.
    pub fn write(&self, texels: &[P::Texel]) -> Result<()> {
        self.view.write([0; 3], self.view.size(), texels)
    }

    /// As [`write`](Self::write), for a box.
    ///
    /// # Errors
    /// If the box does not lie within the image, or `texels` does not fill it exactly.
    pub fn write_region(&self, origin: S::Size, size: S::Size, texels: &[P::Texel]) -> Result<()> {
        self.view.write(S::widen(origin, 0), S::widen(size, 1), texels)
    }

    /// Fills each level after the first by halving the one before. Formats that the device cannot
    /// filter, such as integers, take the nearest texel.
    ///
    /// # Errors
    /// If the device cannot scale this format, or cannot draw at all.
    pub fn generate_mips(&self) -> Result<()> {
        self.gpu().timeline().batch(Flush::Later, |batch| self.view.generate_mips(batch)).map(drop)
    }
}

impl<S: Layered, P: Format> Image<S, P> {
    /// A handle to one layer, or one face of a cube.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn layer(&self, index: u32) -> Result<Image<S::Layer, P>> {
        check_range("layers", index.into(), u64::from(index) + 1, self.view.layers.len() as u64)?;
        let layer = self.view.layers.start + index;
        Ok(Image::over(self.view.part(S::Layer::DESC, self.view.mips.clone(), layer..layer + 1)))
    }
}

impl<S: Shape, P: Format> Image<S, P> {
    fn plan(size: S::Size) -> ImagePlan {
        ImagePlan {
            shape: S::DESC,
            formats: P::RAW,
            desc: P::DESC,
            size: S::widen(size, 1),
            mips: 1,
            samples: 1,
            storage: true,
            texel_bytes: P::TEXEL_BYTES,
        }
    }

    fn create(gpu: &Gpu, plan: &ImagePlan, zeroed: bool) -> Result<Self> {
        let (image, size_bytes) = gpu.allocating(|| plan.create(gpu.device()))?;
        gpu.timeline().count_fresh(size_bytes);
        let view = View::whole(gpu, image, S::DESC);
        gpu.timeline().batch(Flush::Later, |batch| {
            let all = subresources(view.info().aspect(), &view.mips, &view.layers);
            batch.begin_write(&view.image, view.region_of(view.mips.clone()))?;
            // SAFETY: the image is new and held, and allows transfers.
            unsafe { batch.emit(Op::FirstLayout(view.image.raw, all)) };
            if zeroed {
                // SAFETY: as above; a depth image is made only where the queue can clear it.
                unsafe { batch.emit(Op::Clear(view.image.raw, all)) };
            }
            Ok(())
        })?;
        Ok(Self::over(view))
    }

    pub(crate) fn over(view: View) -> Self {
        Self { view, types: PhantomData }
    }

    /// The size of its first level, in texels.
    pub fn size(&self) -> S::Size {
        S::narrow(self.view.size())
    }

    /// The number of mip levels.
    pub fn mip_count(&self) -> u32 {
        self.view.mips.len() as u32
    }

    /// The number of samples a texel.
    pub fn samples(&self) -> u32 {
        self.view.info().samples.as_raw()
    }

    /// The device that it lives on.
    pub fn gpu(&self) -> &Gpu {
        &self.view.gpu
    }

    /// Names the whole image in validation messages.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        self.gpu().device().label(self.raw(), || name.into());
        self
    }

    /// The `VkImage`, valid while a handle lives. Between commands it is in the `GENERAL` layout.
    pub fn raw(&self) -> vk::Image {
        self.view.image.raw
    }

    /// A `VkImageView` of this handle's levels and layers, valid while the image lives.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn raw_view(&self) -> Result<vk::ImageView> {
        self.view.for_shaders()
    }

    /// The Vulkan format that the device chose for `P`.
    pub fn raw_format(&self) -> vk::Format {
        self.view.info().format
    }
}

impl<S, P> Clone for Image<S, P> {
    fn clone(&self) -> Self {
        Self { view: self.view.clone(), types: PhantomData }
    }
}

/// Equal when they are the same levels and layers of the same image.
impl<S, P> PartialEq for Image<S, P> {
    fn eq(&self, other: &Self) -> bool {
        self.view == other.view
    }
}

impl<S, P> Eq for Image<S, P> {}

impl<S, P> std::fmt::Debug for Image<S, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view.fmt(f)
    }
}
