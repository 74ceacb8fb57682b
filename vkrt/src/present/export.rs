//! Frames that another program or device imports by file descriptor.

use super::chain::layout_change;
use super::plane::{FORMAT, Plane, Planes};
use super::show::Show;
use super::{ColorSpace, ExportKind, ShowDesc};
use crate::error::Result;
use crate::layout::ImageShape;
use crate::resource::View;
use crate::{Commands, Gpu, Image2D, Texture};
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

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
    planes: Planes,
    /// The importer holds those that are shared.
    pool: [Option<Arc<Plane>>; 3],
    /// Where other formats are encoded, since few devices can draw into a linear image.
    encoded: Option<Image2D>,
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

impl Exporter {
    /// An empty pool.
    ///
    /// # Errors
    /// [`Error::Missing`](crate::Error::Missing), with the extension's name, if the device cannot export
    /// this kind.
    pub fn new(gpu: &Gpu, kind: ExportKind) -> Result<Self> {
        Ok(Self { planes: Planes::new(gpu, kind)?, pool: Default::default(), encoded: None })
    }

    /// The device whose images it exports.
    pub fn gpu(&self) -> &Gpu {
        &self.planes.gpu
    }

    /// An image of this size that the importer does not hold. Free ones of other sizes are dropped.
    fn free_plane(&mut self, size: [u32; 2]) -> Result<Option<Arc<Plane>>> {
        let (mut free, mut empty) = (None, None);
        for place in &mut self.pool {
            let is_free = place.as_mut().is_none_or(|plane| Arc::get_mut(plane).is_some());
            place.take_if(|plane| is_free && plane.size() != size);
            match place {
                Some(plane) if is_free => free = free.or_else(|| Some(plane.clone())),
                Some(_) => {}
                None => empty = empty.or(Some(place)),
            }
        }
        let Some(place) = empty.filter(|_| free.is_none()) else { return Ok(free) };
        *place = Some(Arc::new(self.planes.gpu.allocating(|| self.planes.create(size))?));
        Ok(place.clone())
    }

    /// Copies `image`, as it is after all work so far, into a free image of the pool, and waits for
    /// that. The frame has the image's size; its values are read as [`show`](Commands::show) reads them.
    ///
    /// # Errors
    /// If the image is of another `Gpu` or too large to export, or memory runs out.
    pub fn export(&mut self, image: impl Into<Texture>) -> Result<Exported> {
        let image = image.into();
        let Some(plane) = self.free_plane(image.size())? else { return Ok(Exported::Busy) };
        let mut commands = self.gpu().commands()?;
        let source = self.as_bytes(&mut commands, image)?;
        let (raw, family) = (plane.image.raw, self.gpu().info().queue_family);
        // What the importer left is not wanted, so the image need not be acquired from it.
        let take =
            layout_change(raw, Layout::UNDEFINED, Layout::GENERAL).dst_access_mask(Access::TRANSFER_WRITE);
        let release = layout_change(raw, Layout::GENERAL, Layout::GENERAL)
            .src_access_mask(Access::TRANSFER_WRITE)
            .src_queue_family_index(family)
            .dst_queue_family_index(self.planes.importer);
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
        let target = View::whole(&self.planes.gpu, plane.image.clone(), ImageShape::D2);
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
            None => self.encoded.insert(Image2D::new(&self.planes.gpu, image.size())?),
        };
        let mut show = Show::new(image, &encoded.overwrite(), &ShowDesc::default(), ColorSpace::Srgb.into())?;
        show.opaque = false;
        show.record(commands, encoded.overwrite())?;
        Ok(encoded.view.clone())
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
