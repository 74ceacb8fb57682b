//! Samplers.

use crate::device::{Device, Owned, Tracked};
use crate::error::{Error, Result, check_limit};
use crate::queue::Gpu;
use ash::vk;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

vulkan_enum! {
    /// How to read between texels, or between mip levels.
    Filter: Filter {
        /// Takes the closest.
        Nearest = NEAREST,
        /// Blends the neighbours.
        #[default]
        Linear = LINEAR,
    }

    /// What lies outside an image.
    Wrap: SamplerAddressMode {
        /// Its edge, drawn out.
        #[default]
        Clamp = CLAMP_TO_EDGE,
        /// Copies of it.
        Repeat = REPEAT,
        /// Copies of it, every other one flipped.
        Mirror = MIRRORED_REPEAT,
        /// The sampler's border colour.
        Border = CLAMP_TO_BORDER,
    }

    /// The colour outside an image under [`Wrap::Border`].
    Border: BorderColor {
        /// All zeros.
        #[default]
        Transparent = FLOAT_TRANSPARENT_BLACK,
        /// Opaque black.
        Black = FLOAT_OPAQUE_BLACK,
        /// Opaque white, which as depth is the far plane.
        White = FLOAT_OPAQUE_WHITE,
        /// All zeros, for integer formats.
        IntegerZero = INT_TRANSPARENT_BLACK,
    }

    /// When a new value passes a test against the stored one.
    Compare: CompareOp {
        /// Never.
        Never = NEVER,
        /// When it is less.
        #[default]
        Less = LESS,
        /// When they are equal.
        Equal = EQUAL,
        /// When it is not greater.
        LessOrEqual = LESS_OR_EQUAL,
        /// When it is greater.
        Greater = GREATER,
        /// When they differ.
        NotEqual = NOT_EQUAL,
        /// When it is not less.
        GreaterOrEqual = GREATER_OR_EQUAL,
        /// Always.
        Always = ALWAYS,
    }
}

/// Settings for a [`Sampler`]. The default is linear and clamped, over all mip levels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplerDesc {
    /// The filter where a texel covers more than a pixel.
    pub magnify: Filter,
    /// The filter where it covers less.
    pub minify: Filter,
    /// The filter between mip levels.
    pub mip: Filter,
    /// What lies outside, along each axis.
    pub wrap: [Wrap; 3],
    /// The colour for [`Wrap::Border`].
    pub border: Border,
    /// The most texels to blend along a slant; 1 turns anisotropic filtering off.
    pub anisotropy: f32,
    /// Added to the computed mip level.
    pub lod_bias: f32,
    /// The finest level to use.
    pub min_lod: f32,
    /// The coarsest level to use.
    pub max_lod: f32,
    /// The depth test, for `sampler*Shadow` and `samplerShadow` bindings and no others.
    pub compare: Option<Compare>,
}

impl SamplerDesc {
    /// Clamped, with this filter throughout.
    pub const fn filtered(filter: Filter) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            mip: filter,
            wrap: [Wrap::Clamp; 3],
            border: Border::Transparent,
            anisotropy: 1.0,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: vk::LOD_CLAMP_NONE,
            compare: None,
        }
    }

    fn check(&self, device: &Device) -> Result<()> {
        let info = &device.info;
        if !(self.min_lod <= self.max_lod && self.anisotropy >= 1.0 && self.lod_bias.is_finite()) {
            return Err(Error::invalid(
                "the sampler",
                "it needs min_lod <= max_lod, anisotropy >= 1 and a finite lod_bias",
            ));
        }
        if self.anisotropy > 1.0 {
            info.require("samplerAnisotropy", "anisotropic filtering")?;
            check_limit(
                "maxSamplerAnisotropy",
                self.anisotropy.ceil() as u64,
                info.limits.max_sampler_anisotropy as u64,
            )?;
        }
        if self.lod_bias != 0.0 {
            info.require_portable("samplerMipLodBias", "a sampler's `lod_bias`")?;
            check_limit(
                "maxSamplerLodBias",
                self.lod_bias.abs().ceil() as u64,
                info.limits.max_sampler_lod_bias as u64,
            )?;
        }
        if self.compare.is_some() {
            info.require_portable("mutableComparisonSamplers", "a comparing sampler")?;
        }
        Ok(())
    }
}

impl Default for SamplerDesc {
    fn default() -> Self {
        Self::filtered(Filter::Linear)
    }
}

/// How a shader reads an image between and beyond its texels. Clones are cheap and share it.
///
/// An image that is bound to a `sampler*` by itself gets a clamped sampler that suits its format.
#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<Tracked<RawSampler>>);

pub(crate) struct RawSampler {
    pub handle: Owned<vk::Sampler>,
    pub desc: SamplerDesc,
    /// Whether only formats that the device can filter may be read with it.
    pub blends: bool,
}

impl Sampler {
    /// Makes a sampler.
    ///
    /// # Errors
    /// If a setting is past the device's limits or needs a feature that it lacks.
    pub fn new(gpu: &Gpu, desc: &SamplerDesc) -> Result<Self> {
        let device = gpu.device();
        desc.check(device)?;
        let [u, v, w] = desc.wrap.map(Wrap::raw);
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(desc.magnify.raw())
            .min_filter(desc.minify.raw())
            .mipmap_mode(match desc.mip {
                Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
                Filter::Linear => vk::SamplerMipmapMode::LINEAR,
            })
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .border_color(desc.border.raw())
            .anisotropy_enable(desc.anisotropy > 1.0)
            .max_anisotropy(desc.anisotropy)
            .mip_lod_bias(desc.lod_bias)
            .min_lod(desc.min_lod)
            .max_lod(desc.max_lod)
            .compare_enable(desc.compare.is_some())
            .compare_op(desc.compare.unwrap_or_default().raw());
        let live = device.live_samplers.fetch_add(1, Relaxed) + 1;
        let create = || {
            check_limit("maxSamplerAllocationCount", live, device.info.limits.max_sampler_allocation_count)?;
            // SAFETY: the settings and the count were checked against the device.
            device.own("vkCreateSampler", unsafe { device.raw.create_sampler(&info, None) })
        };
        let handle = create().inspect_err(|_| _ = device.live_samplers.fetch_sub(1, Relaxed))?;
        let blends = [desc.magnify, desc.minify, desc.mip].contains(&Filter::Linear);
        Ok(Self(Tracked::new(device, RawSampler { handle, desc: *desc, blends })))
    }

    /// Its settings.
    pub fn desc(&self) -> &SamplerDesc {
        &self.0.desc
    }

    /// The `VkSampler`, valid while a handle lives.
    pub fn raw(&self) -> vk::Sampler {
        self.0.handle.raw
    }
}

impl Drop for RawSampler {
    fn drop(&mut self) {
        self.handle.device.live_samplers.fetch_sub(1, Relaxed);
    }
}

/// Equal when they are clones of one another.
impl PartialEq for Sampler {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Sampler {}

impl std::fmt::Debug for Sampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Sampler").field(self.desc()).finish()
    }
}
