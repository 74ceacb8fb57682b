//! Images in memory that can be exported.

use crate::Gpu;
use crate::device::{Owned, Tracked};
use crate::error::{Error, Result, check_limit};
use crate::format::{Format, Rgba8};
use crate::resource::{ImageInfo, RawImage};
use ash::{khr, vk};
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::Arc;

pub(super) const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// The sort of file descriptor that frames are exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportKind {
    /// A Linux dma-buf, which GTK and Wayland compositors import.
    DmaBuf,
    /// One that only Vulkan or OpenGL on the same device and driver can import.
    OpaqueFd,
}

impl ExportKind {
    fn raw(self) -> vk::ExternalMemoryHandleTypeFlags {
        match self {
            Self::DmaBuf => vk::ExternalMemoryHandleTypeFlags::DMA_BUF_EXT,
            Self::OpaqueFd => vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::DmaBuf => "VK_EXT_external_memory_dma_buf",
            Self::OpaqueFd => "VK_KHR_external_memory_fd",
        }
    }
}

pub(super) struct Plane {
    pub fd: OwnedFd,
    pub image: Arc<Tracked<RawImage>>,
    pub layout: vk::SubresourceLayout,
    pub size_bytes: u64,
    pub memory_type: u32,
}

/// Makes planes of one kind.
#[derive(Debug)]
pub(super) struct Planes {
    pub gpu: Gpu,
    kind: ExportKind,
    usage: vk::ImageUsageFlags,
    largest: vk::Extent3D,
    /// The queue family that stands for the importer.
    pub importer: u32,
}

impl Planes {
    pub fn new(gpu: &Gpu, kind: ExportKind) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let (device, needed_by) = (gpu.device(), "exporting frames");
        device.info.require(kind.extension(), needed_by)?;
        let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        if device
            .format_properties(FORMAT)
            .linear_tiling_features
            .contains(vk::FormatFeatureFlags::SAMPLED_IMAGE)
        {
            usage |= Usage::SAMPLED;
        }
        let mut external = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(kind.raw());
        let question = vk::PhysicalDeviceImageFormatInfo2::default()
            .format(FORMAT)
            .ty(vk::ImageType::TYPE_2D)
            .tiling(vk::ImageTiling::LINEAR)
            .usage(usage)
            .push_next(&mut external);
        let mut external = vk::ExternalImageFormatProperties::default();
        let mut answer = vk::ImageFormatProperties2::default().push_next(&mut external);
        // SAFETY: a query on this device's physical device, about a handle type that it knows.
        match unsafe {
            device.instance().get_physical_device_image_format_properties2(
                device.info.raw,
                &question,
                &mut answer,
            )
        } {
            Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => answer = Default::default(),
            other => device.check("vkGetPhysicalDeviceImageFormatProperties2", other)?,
        }
        let largest = answer.image_format_properties.max_extent;
        let features = external.external_memory_properties.external_memory_features;
        if largest.width == 0 || !features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE) {
            return Err(Error::missing(format!("{} for linear RGBA8 images", kind.extension()), needed_by));
        }
        let foreign = kind == ExportKind::DmaBuf && device.info.has("VK_EXT_queue_family_foreign");
        let importer = if foreign { vk::QUEUE_FAMILY_FOREIGN_EXT } else { vk::QUEUE_FAMILY_EXTERNAL };
        Ok(Self { gpu: gpu.clone(), kind, usage, largest, importer })
    }

    pub fn create(&self, [width, height]: [u32; 2]) -> Result<Plane> {
        let device = self.gpu.device();
        check_limit("maxExtent.width", width, self.largest.width)?;
        check_limit("maxExtent.height", height, self.largest.height)?;
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(self.kind.raw());
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(vk::ImageTiling::LINEAR)
            .usage(self.usage)
            .push_next(&mut external);
        // SAFETY: the device said that it can make and export such an image.
        let image = device.own("vkCreateImage", unsafe { device.raw.create_image(&info, None) })?;
        let (memory, size_bytes, memory_type) = self.back(&image)?;
        let info = vk::MemoryGetFdInfoKHR::default().memory(memory.raw).handle_type(self.kind.raw());
        let functions = khr::external_memory_fd::Device::new(device.instance(), &device.raw);
        // SAFETY: the memory was allocated for this export, and the new descriptor is ours to close.
        let fd = unsafe {
            OwnedFd::from_raw_fd(device.check("vkGetMemoryFdKHR", functions.get_memory_fd(&info))?)
        };
        let color = vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        // SAFETY: the image is linear.
        let layout = unsafe { device.raw.get_image_subresource_layout(image.raw, color) };
        let info = ImageInfo {
            format: FORMAT,
            desc: Rgba8::DESC,
            features: device.format_properties(FORMAT).linear_tiling_features,
            usage: self.usage,
            size: [width, height, 1],
            volume: false,
            mips: 1,
            samples: vk::SampleCountFlags::TYPE_1,
        };
        let image = RawImage::adopt(device, image.raw, info, Box::new((image, memory)));
        Ok(Plane { fd, image, layout, size_bytes, memory_type })
    }

    /// Gives an image exportable memory of its own, and tells its size and type.
    fn back(&self, image: &Owned<vk::Image>) -> Result<(Owned<vk::DeviceMemory>, u64, u32)> {
        let device = self.gpu.device();
        // SAFETY: queries on a live image and its physical device.
        let (needs, memory) = unsafe {
            (
                device.raw.get_image_memory_requirements(image.raw),
                device.instance().get_physical_device_memory_properties(device.info.raw),
            )
        };
        check_limit(
            "maxMemoryAllocationSize",
            needs.size,
            device.info.extra.allocations.max_memory_allocation_size,
        )?;
        let is_local = |index: u32| {
            memory.memory_types[index as usize].property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        };
        let allowed = (0..memory.memory_type_count).filter(|index| needs.memory_type_bits >> index & 1 == 1);
        let memory_type = allowed
            .min_by_key(|&index| !is_local(index))
            .ok_or_else(|| Error::missing("a suitable memory type", "exporting frames"))?;
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image.raw);
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(self.kind.raw());
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(memory_type)
            .push_next(&mut dedicated)
            .push_next(&mut export);
        // SAFETY: the size and the type are those that the image needs.
        let memory = device.own("vkAllocateMemory", unsafe { device.raw.allocate_memory(&info, None) })?;
        // SAFETY: the memory is dedicated to this image, which has none yet.
        let bound = unsafe { device.raw.bind_image_memory(image.raw, memory.raw, 0) };
        device.check("vkBindImageMemory", bound)?;
        Ok((memory, needs.size, memory_type))
    }
}

impl Plane {
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.image.info.size;
        [width, height]
    }
}

impl std::fmt::Debug for Plane {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plane").field("fd", &self.fd).field("size", &self.size()).finish_non_exhaustive()
    }
}
