//! Checking a new image against the device, and making it.

use super::{ImageInfo, RawImage};
use crate::device::{Allocation, Device, Tracked};
use crate::error::{Error, Result, check_limit};
use crate::layout::{FormatDesc, ImageShape};
use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
use std::sync::Arc;

/// What to make.
pub(super) struct ImagePlan {
    pub shape: ImageShape,
    pub formats: &'static [vk::Format],
    pub desc: FormatDesc,
    pub size: [u32; 3],
    pub mips: u32,
    pub samples: u32,
    pub storage: bool,
    pub texel_bytes: u32,
}

impl ImagePlan {
    fn check_size(&self, device: &Device) -> Result<vk::ImageType> {
        let (limits, [width, height, planes]) = (&device.info.limits, self.size);
        let invalid = |rule| Err(Error::invalid(format!("an image of {width} x {height} x {planes}"), rule));
        if self.size.contains(&0) {
            return invalid("no side can be 0");
        }
        let (kind, limit, longest) = match self.shape {
            ImageShape::D1 | ImageShape::D1Array => {
                (vk::ImageType::TYPE_1D, "maxImageDimension1D", limits.max_image_dimension1_d)
            }
            ImageShape::D3 => (vk::ImageType::TYPE_3D, "maxImageDimension3D", limits.max_image_dimension3_d),
            ImageShape::Cube if width != height || planes != 6 => {
                return invalid("a cube is 6 square layers");
            }
            ImageShape::CubeArray if width != height || planes % 6 != 0 => {
                return invalid("cubes are 6 square layers each");
            }
            ImageShape::Cube | ImageShape::CubeArray => {
                (vk::ImageType::TYPE_2D, "maxImageDimensionCube", limits.max_image_dimension_cube)
            }
            _ => (vk::ImageType::TYPE_2D, "maxImageDimension2D", limits.max_image_dimension2_d),
        };
        check_limit(limit, width.max(height), longest)?;
        match self.shape {
            ImageShape::D3 => check_limit(limit, planes, longest)?,
            ImageShape::CubeArray => device.info.require("imageCubeArray", "an array of cubes")?,
            ImageShape::D2MultisampledArray => {
                device.info.require_portable("multisampleArrayImage", "this image")?
            }
            _ => {}
        }
        if self.shape != ImageShape::D3 {
            check_limit("maxImageArrayLayers", planes, limits.max_image_array_layers)?;
        }
        Ok(kind)
    }

    /// Takes every use that the format allows, so that any image goes anywhere.
    fn choose(&self, device: &Device, kind: vk::ImageType) -> Result<ImageInfo> {
        let mut needed = Feature::TRANSFER_SRC | Feature::TRANSFER_DST;
        if self.desc.depth {
            device.info.require_graphics("a depth image")?;
            needed |= Feature::DEPTH_STENCIL_ATTACHMENT;
        }
        let mut offers = self
            .formats
            .iter()
            .map(|&format| (format, device.format_properties(format).optimal_tiling_features));
        let (format, features) = offers
            .find(|(_, features)| features.contains(needed))
            .ok_or_else(|| Error::missing(format!("the format `{}`", self.desc.name), "this image"))?;
        let flat = kind == vk::ImageType::TYPE_2D;
        let uses = [
            (Feature::SAMPLED_IMAGE, Usage::SAMPLED, true),
            (Feature::STORAGE_IMAGE, Usage::STORAGE, self.storage && !self.desc.depth),
            (Feature::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT, flat),
            (Feature::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT, flat),
        ];
        let allowed = uses.into_iter().filter(|&(feature, _, wanted)| wanted && features.contains(feature));
        let usage = allowed.fold(Usage::TRANSFER_SRC | Usage::TRANSFER_DST, |all, (_, usage, _)| all | usage);

        let volume = kind == vk::ImageType::TYPE_3D;
        let longest = self.size[..if volume { 3 } else { 2 }].iter().copied().max().unwrap_or(1);
        let full_chain = longest.ilog2() + 1;
        let mips = match self.mips {
            0 => return Err(Error::invalid("`mip_count`", "an image has at least one level")),
            super::ImageDesc::ALL_MIPS => full_chain,
            mips => check_limit("on mip levels at this size", mips, full_chain).map(|()| mips)?,
        };
        let samples = vk::SampleCountFlags::from_raw(self.samples);
        Ok(ImageInfo { format, desc: self.desc, features, usage, size: self.size, volume, mips, samples })
    }

    /// Its layout is undefined, and so are its contents.
    pub fn create(&self, device: &Arc<Device>) -> Result<(Arc<Tracked<RawImage>>, u64)> {
        let kind = self.check_size(device)?;
        let info = self.choose(device, kind)?;
        let flags = match self.shape {
            ImageShape::Cube | ImageShape::CubeArray => vk::ImageCreateFlags::CUBE_COMPATIBLE,
            _ => vk::ImageCreateFlags::empty(),
        };
        // SAFETY: a query on this device's physical device.
        let most = unsafe {
            let (physical, tiling) = (device.info.raw, vk::ImageTiling::OPTIMAL);
            device.instance().get_physical_device_image_format_properties(
                physical,
                info.format,
                kind,
                tiling,
                info.usage,
                flags,
            )
        };
        let needed_by = || "this image".to_string();
        info.require(most.err() != Some(vk::Result::ERROR_FORMAT_NOT_SUPPORTED), "this shape", needed_by)?;
        let most = device.check("vkGetPhysicalDeviceImageFormatProperties", most)?;
        let has_samples = self.samples.is_power_of_two() && most.sample_counts.contains(info.samples);
        if !has_samples {
            info.require(false, &format!("{} samples", self.samples), needed_by)?;
        }
        let extent = vk::Extent3D {
            width: info.size[0],
            height: info.size[1],
            depth: if info.volume { info.size[2] } else { 1 },
        };
        check_limit("maxExtent.width", extent.width, most.max_extent.width)?;
        check_limit("maxExtent.height", extent.height, most.max_extent.height)?;
        check_limit("maxExtent.depth", extent.depth, most.max_extent.depth)?;
        check_limit("maxArrayLayers", info.layers(), most.max_array_layers)?;
        check_limit("maxMipLevels", info.mips, most.max_mip_levels)?;
        let texels: u64 = info.size.map(u64::from).iter().product();
        check_limit(
            "maxResourceSize",
            texels * u64::from(self.samples * self.texel_bytes),
            most.max_resource_size,
        )?;

        let create = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(info.format)
            .extent(extent)
            .mip_levels(info.mips)
            .array_layers(info.layers())
            .samples(info.samples)
            .usage(info.usage);
        // SAFETY: each parameter was checked above against what the device reports.
        let handle = device.own("vkCreateImage", unsafe { device.raw.create_image(&create, None) })?;
        let memory: Allocation = device.back_image(&handle)?;
        device.label(handle.raw, || format!("{:?} image of {:?} {}", self.shape, self.size, self.desc.name));
        let size_bytes = memory.size_bytes();
        Ok((RawImage::adopt(device, handle.raw, info, Box::new((handle, memory))), size_bytes))
    }
}
