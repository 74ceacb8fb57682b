//! Frames that another program or device imports by file descriptor.

use super::chain::layout_change;
use super::show::Show;
use super::{ColorSpace, ShowDesc};
use crate::device::{Owned, Tracked};
use crate::error::{Error, Result, check_limit};
use crate::format::{Format, Rgba8};
use crate::layout::ImageShape;
use crate::resource::{ImageInfo, RawImage, View};
use crate::{Commands, Gpu, Image2D, Texture};
use ash::khr;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::Arc;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// The sort of file descriptor that frames are exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A pool of three images that an importer borrows in turn.
///
/// ```no_run
/// use vkrt::present::{ExportKind, Exported, Exporter};
/// # fn example(gpu: &vkrt::Gpu, image: &vkrt::Image2D) -> vkrt::Result<()> {
/// let mut exporter = Exporter::new(gpu, ExportKind::DmaBuf)?;
/// if let Exported::Frame(frame) = exporter.export(image)? {
///     println!("{:?} has rows of {} bytes", frame.fd(), frame.stride_bytes());
///     drop(frame); // When the importer has let go.
/// }
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Exporter {
    gpu: Gpu,
    kind: ExportKind,
    /// The importer holds those that are shared.
    pool: [Option<Arc<Plane>>; 3],
    /// Where other formats are encoded, since few devices can draw into a linear image.
    encoded: Option<Image2D>,
    usage: vk::ImageUsageFlags,
    largest: vk::Extent3D,
    /// The queue family that stands for the importer.
    importer: u32,
}

/// The answer to an export.
#[derive(Debug)]
#[must_use]
pub enum Exported {
    /// A finished frame.
    Frame(ExportedFrame),
    /// The importer holds all three images.
    Busy,
}

/// A finished picture in 8-bit sRGB with alpha. Until this is dropped, its pixels do not change and its
/// file descriptor stays open, whatever becomes of its [`Exporter`] and its `Gpu`.
///
/// To Vulkan it is a linear `R8G8B8A8_UNORM` image with one level in memory of its own, released to
/// `VK_QUEUE_FAMILY_EXTERNAL` in the `GENERAL` layout. A dma-buf goes to `VK_QUEUE_FAMILY_FOREIGN_EXT`
/// instead where the device has that.
#[derive(Debug)]
pub struct ExportedFrame(Arc<Plane>);

struct Plane {
    fd: OwnedFd,
    image: Arc<Tracked<RawImage>>,
    layout: vk::SubresourceLayout,
    size_bytes: u64,
    memory_type: u32,
}

impl Exporter {
    /// An empty pool.
    ///
    /// # Errors
    /// [`Error::Missing`], with the extension's name, if the device cannot export this kind.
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
        Ok(Self { gpu: gpu.clone(), kind, pool: Default::default(), encoded: None, usage, largest, importer })
    }

    /// Copies `image`, as it is after all work so far, into a free image of the pool, and waits for
    /// that. The frame has the image's size; its values are read as [`show`](Commands::show) reads them.
    ///
    /// # Errors
    /// If the image is of another `Gpu` or too large to export, or memory runs out.
    pub fn export(&mut self, image: impl Into<Texture>) -> Result<Exported> {
        let image = image.into();
        let size = image.size();
        let is_free =
            |plane: &mut Option<Arc<Plane>>| plane.as_mut().is_none_or(|plane| Arc::get_mut(plane).is_some());
        for plane in &mut self.pool {
            if is_free(plane) {
                plane.take_if(|plane| plane.size() != size);
            }
        }
        let free = self
            .pool
            .iter_mut()
            .enumerate()
            .filter_map(|(place, plane)| is_free(plane).then_some((plane.is_none(), place)));
        let Some((_, place)) = free.min() else { return Ok(Exported::Busy) };
        let plane = match &self.pool[place] {
            Some(plane) => plane.clone(),
            None => Arc::new(self.gpu.allocating(|| self.create(size))?),
        };
        self.pool[place] = Some(plane.clone());

        let mut commands = self.gpu.commands()?;
        let source = self.as_bytes(&mut commands, image)?;
        let (raw, family) = (plane.image.raw, self.gpu.info().queue_family);
        // What the importer left is not wanted, so the image need not be acquired from it.
        let take =
            layout_change(raw, Layout::UNDEFINED, Layout::GENERAL).dst_access_mask(Access::TRANSFER_WRITE);
        let release = layout_change(raw, Layout::GENERAL, Layout::GENERAL)
            .src_access_mask(Access::TRANSFER_WRITE)
            .src_queue_family_index(family)
            .dst_queue_family_index(self.importer);
        let barrier = |commands: &mut Commands, change| {
            // SAFETY: the image is ours while it is free, ends in `GENERAL`, and is held by the copy.
            unsafe {
                commands.raw(|device, cmd| {
                    device.cmd_pipeline_barrier(
                        cmd,
                        Stage::TRANSFER,
                        Stage::TRANSFER,
                        Default::default(),
                        &[],
                        &[],
                        &[change],
                    )
                })
            }
        };
        barrier(&mut commands, take)?;
        let target = View::whole(&self.gpu, plane.image.clone(), ImageShape::D2);
        source.copy_to(commands.outside_pass().0, [0; 3], &target, [0; 3], target.size())?;
        barrier(&mut commands, release)?;
        commands.submit()?.wait()?;
        Ok(Exported::Frame(ExportedFrame(plane)))
    }

    /// An image that holds the bytes to export: `image` itself, or its encoding.
    fn as_bytes(&mut self, commands: &mut Commands, image: Texture) -> Result<View> {
        if matches!(image.raw_format(), FORMAT | vk::Format::R8G8B8A8_SRGB) {
            return Ok(image.view);
        }
        let encoded = match self.encoded.take().filter(|encoded| encoded.size() == image.size()) {
            Some(encoded) => self.encoded.insert(encoded),
            None => self.encoded.insert(Image2D::new(&self.gpu, image.size())?),
        };
        let mut show = Show::new(image, &encoded.overwrite(), &ShowDesc::default(), ColorSpace::Srgb.into())?;
        show.opaque = false;
        show.record(commands, encoded.overwrite())?;
        Ok(encoded.view.clone())
    }

    fn create(&self, [width, height]: [u32; 2]) -> Result<Plane> {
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
    fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.image.info.size;
        [width, height]
    }
}

impl std::fmt::Debug for Plane {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plane").field("fd", &self.fd).field("size", &self.size()).finish_non_exhaustive()
    }
}

impl ExportedFrame {
    /// `DRM_FORMAT_ABGR8888`: bytes in the order red, green, blue, alpha.
    pub const FOURCC: u32 = u32::from_le_bytes(*b"AB24");
    /// `DRM_FORMAT_MOD_LINEAR`.
    pub const MODIFIER: u64 = 0;

    /// Its memory. Duplicate it for an importer that takes ownership, as Vulkan does.
    pub fn fd(&self) -> BorrowedFd<'_> {
        self.0.fd.as_fd()
    }

    /// The same for all frames in the same memory, and never used for other memory. An importer can
    /// keep its imports by it.
    pub fn id(&self) -> u64 {
        self.0.image.number
    }

    /// Its size in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.size()
    }

    /// The size of its memory.
    pub fn size_bytes(&self) -> u64 {
        self.0.size_bytes
    }

    /// From the start of one row to the next.
    pub fn stride_bytes(&self) -> u64 {
        self.0.layout.row_pitch
    }

    /// Where the top row starts.
    pub fn offset_bytes(&self) -> u64 {
        self.0.layout.offset
    }

    /// The image's usage, which a Vulkan importer of an opaque descriptor must repeat.
    pub fn raw_usage(&self) -> vk::ImageUsageFlags {
        self.0.image.info.usage
    }

    /// The index of the memory's type, which that importer must repeat as well.
    pub fn raw_memory_type(&self) -> u32 {
        self.0.memory_type
    }
}
