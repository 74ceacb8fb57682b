//! One `VkSwapchainKHR`, with the semaphores and commands that hand its images over.

use super::choice::{self, NamedFormat};
use super::color::is_srgb;
use super::pacing::MOST_IN_FLIGHT;
use super::surface::RawSurface;
use super::{ColorSpace, HdrMetadata, Surface, Vsync};
use crate::Image2D;
use crate::device::{Device, Owned};
use crate::error::Result;
use crate::format::Rgba16F;
use crate::layout::ImageShape;
use crate::queue::{Handover, Locked};
use crate::resource::{ImageInfo, RawImage, View};
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use ash::{ext, khr, prelude::VkResult};
use std::sync::Arc;

/// What to make.
pub(super) struct Plan {
    pub capabilities: vk::SurfaceCapabilitiesKHR,
    pub size: [u32; 2],
    pub format: NamedFormat,
    pub color_space: ColorSpace,
    pub vsync: Vsync,
    pub frames_in_flight: u32,
}

/// Each image holds this, so commands that were recorded with one keep it alive.
struct RawSwapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    device: Arc<Device>,
    _surface: Arc<RawSurface>,
}

impl Drop for RawSwapchain {
    fn drop(&mut self) {
        // SAFETY: no commands hold its images, and its `Chain` was kept until its presents had finished.
        unsafe { self.functions.destroy_swapchain(self.raw, None) };
    }
}

struct Slot {
    view: View,
    /// Recorded once: the changes of layout before and after a frame's commands.
    around: [vk::CommandBuffer; 2],
    /// By image, not by frame: only getting the image back shows that its present is done with this.
    drawn: Owned<vk::Semaphore>,
}

/// It must outlive its submits and presents, and be [`abandon`](Self::abandon)ed first.
pub(super) struct Chain {
    _pool: Owned<vk::CommandPool>,
    slots: Vec<Slot>,
    /// Taken in turn. The submit that waited for one has finished when its turn comes again.
    acquired: Vec<Owned<vk::Semaphore>>,
    turn: usize,
    /// The image that has been acquired and not yet presented.
    held: Option<usize>,
    swapchain: Arc<RawSwapchain>,
    /// What is drawn into in place of images that the device does not encode by itself.
    pub linear: Option<Image2D<Rgba16F>>,
    pub size: [u32; 2],
}

impl Chain {
    /// Retires `old`, even if it fails.
    pub fn new(surface: &Surface, plan: &Plan, old: Option<&Self>) -> Result<Self> {
        let (gpu, device) = (&surface.gpu, surface.gpu.device());
        let swapchain = Arc::new(create(surface, plan, old.map(Self::raw).unwrap_or_default())?);
        // SAFETY: a query on a live swapchain.
        let images = unsafe { swapchain.functions.get_swapchain_images(swapchain.raw) };
        let images = device.check("vkGetSwapchainImagesKHR", images)?;

        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.info.queue_family);
        // SAFETY: the device has a queue of this family.
        let pool =
            device.own("vkCreateCommandPool", unsafe { device.raw.create_command_pool(&info, None) })?;
        let semaphore = || {
            // SAFETY: a semaphore with no flags is always valid.
            device.own("vkCreateSemaphore", unsafe { device.raw.create_semaphore(&Default::default(), None) })
        };
        let (format, desc) = plan.format;
        let info = ImageInfo {
            format,
            desc,
            features: device.format_properties(format).optimal_tiling_features,
            usage: vk::ImageUsageFlags::COLOR_ATTACHMENT,
            size: [plan.size[0], plan.size[1], 1],
            volume: false,
            mips: 1,
            samples: vk::SampleCountFlags::TYPE_1,
        };
        let slot = |raw| {
            let image = RawImage::adopt(device, raw, info, Box::new(swapchain.clone()));
            image.usage.reserve_for_presents();
            let view = View::whole(gpu, image, ImageShape::D2);
            Ok(Slot { view, around: record_handover(&pool, raw)?, drawn: semaphore()? })
        };
        let encodes_itself = plan.color_space == ColorSpace::Srgb && is_srgb(format);
        Ok(Self {
            slots: images.into_iter().map(slot).collect::<Result<_>>()?,
            acquired: (0..MOST_IN_FLIGHT).map(|_| semaphore()).collect::<Result<_>>()?,
            linear: (!encodes_itself).then(|| Image2D::new(gpu, plan.size)).transpose()?,
            _pool: pool,
            turn: 0,
            held: None,
            swapchain,
            size: plan.size,
        })
    }

    pub fn raw(&self) -> vk::SwapchainKHR {
        self.swapchain.raw
    }

    /// The device must have `VK_EXT_hdr_metadata`.
    pub fn describe(&self, metadata: &HdrMetadata) {
        let device = &self.swapchain.device;
        let functions = ext::hdr_metadata::Device::new(device.instance(), &device.raw);
        // SAFETY: one swapchain of this device, and one struct for it.
        unsafe {
            (functions.fp().set_hdr_metadata_ext)(device.raw.handle(), 1, &self.raw(), &metadata.raw())
        };
    }

    /// Makes sure that an image is held, and says whether a new one was suboptimal. Fewer than
    /// [`MOST_IN_FLIGHT`] frames must be unfinished.
    pub fn acquire(&mut self, timeout_ns: u64) -> VkResult<bool> {
        if self.held.is_some() {
            return Ok(false);
        }
        let semaphore = self.acquired[self.turn].raw;
        // SAFETY: the swapchain is not retired, none of its images is held, and the semaphore is idle.
        let (index, suboptimal) = unsafe {
            self.swapchain.functions.acquire_next_image(self.raw(), timeout_ns, semaphore, vk::Fence::null())
        }?;
        self.held = Some(index as usize);
        Ok(suboptimal)
    }

    fn held(&self) -> &Slot {
        &self.slots[self.held.expect("a frame holds an image")]
    }

    pub fn image(&self) -> &View {
        &self.held().view
    }

    pub fn handover(&self) -> Handover<'_> {
        let Slot { view, around, drawn } = self.held();
        Handover {
            image: &view.image.usage,
            wait: self.acquired[self.turn].raw,
            around: *around,
            signal: drawn.raw,
        }
    }

    /// Presents the held image, whose [`handover`](Self::handover) has been submitted, and says whether
    /// it was suboptimal. After an error, no image may be acquired again.
    pub fn present(
        &mut self,
        queue: &Locked<'_>,
        number: Option<u64>,
        damage: &[vk::RectLayerKHR],
    ) -> VkResult<bool> {
        let (drawn, swapchains) = ([self.held().drawn.raw], [self.raw()]);
        let indices = [self.held.take().expect("it was just seen") as u32];
        self.turn = (self.turn + 1) % self.acquired.len();
        let mut info = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&swapchains)
            .image_indices(&indices);
        let mut id = vk::PresentIdKHR::default().present_ids(number.as_slice());
        if number.is_some() {
            info = info.push_next(&mut id);
        }
        let region = [vk::PresentRegionKHR::default().rectangles(damage)];
        let mut regions = vk::PresentRegionsKHR::default().regions(&region);
        if !damage.is_empty() {
            info = info.push_next(&mut regions);
        }
        // SAFETY: the lock guards the queue; the submit signals `drawn` with the image ready to present.
        unsafe { self.swapchain.functions.queue_present(present_queue(&self.swapchain.device, queue), &info) }
    }

    /// Gives up the held image for good. Only a wait can show that the window system has signalled
    /// its semaphore, so one is submitted.
    pub fn abandon(&mut self, queue: &Locked<'_>) -> Result<()> {
        if self.held.is_some() {
            let (device, wait) = (&self.swapchain.device, [self.acquired[self.turn].raw]);
            // A submit that found the device lost may have taken the semaphore.
            device.check_alive()?;
            let info =
                vk::SubmitInfo::default().wait_semaphores(&wait).wait_dst_stage_mask(&[Stage::ALL_COMMANDS]);
            // SAFETY: the lock guards the queue, and the acquire signals the semaphore.
            device.check("vkQueueSubmit", unsafe {
                device.raw.queue_submit(queue.raw(), &[info], vk::Fence::null())
            })?;
            self.held = None;
        }
        Ok(())
    }
}

/// The lock on the queue that draws guards this one too.
pub(super) fn present_queue(device: &Device, queue: &Locked<'_>) -> vk::Queue {
    if device.info.present_family == device.info.queue_family {
        return queue.raw();
    }
    // SAFETY: the device was opened with a queue of this family.
    unsafe { device.raw.get_device_queue(device.info.present_family, 0) }
}

fn create(surface: &Surface, plan: &Plan, old: vk::SwapchainKHR) -> Result<RawSwapchain> {
    let device = surface.gpu.device();
    let mut info = vk::SwapchainCreateInfoKHR::default()
        .surface(surface.raw())
        .min_image_count(choice::image_count(&plan.capabilities, plan.vsync, plan.frames_in_flight))
        .image_format(plan.format.0)
        .image_color_space(plan.color_space.raw())
        .image_extent(vk::Extent2D { width: plan.size[0], height: plan.size[1] })
        .image_array_layers(1)
        .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
        .pre_transform(choice::transform(&plan.capabilities))
        .composite_alpha(choice::alpha(&plan.capabilities))
        .present_mode(plan.vsync.raw())
        .clipped(true)
        .old_swapchain(old);
    let families = [device.info.queue_family, device.info.present_family];
    if families[0] != families[1] {
        info = info.image_sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
    }
    let functions = khr::swapchain::Device::new(device.instance(), &device.raw);
    // SAFETY: each setting is one that the surface offers, and `old` is its one swapchain that is not retired.
    let raw = device.check("vkCreateSwapchainKHR", unsafe { functions.create_swapchain(&info, None) })?;
    Ok(RawSwapchain { raw, functions, device: device.clone(), _surface: surface.raw.clone() })
}

fn record_handover(pool: &Owned<vk::CommandPool>, image: vk::Image) -> Result<[vk::CommandBuffer; 2]> {
    let device = &pool.device;
    let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(2);
    // SAFETY: the pool is ours alone.
    let buffers =
        device.check("vkAllocateCommandBuffers", unsafe { device.raw.allocate_command_buffers(&info) })?;
    let (stage, access) =
        (Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE);
    let changes = [
        (stage, layout_change(image, Layout::UNDEFINED, Layout::GENERAL).dst_access_mask(access)),
        (
            Stage::BOTTOM_OF_PIPE,
            layout_change(image, Layout::GENERAL, Layout::PRESENT_SRC_KHR).src_access_mask(access),
        ),
    ];
    // An image can be acquired again before its last frame has finished.
    let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
    for (&buffer, (next_stage, change)) in buffers.iter().zip(changes) {
        // SAFETY: the command buffer is new, and the image lives as long as the pool.
        unsafe {
            device.check("vkBeginCommandBuffer", device.raw.begin_command_buffer(buffer, &info))?;
            device.raw.cmd_pipeline_barrier(
                buffer,
                stage,
                next_stage,
                Default::default(),
                &[],
                &[],
                &[change],
            );
            device.check("vkEndCommandBuffer", device.raw.end_command_buffer(buffer))?;
        }
    }
    Ok([buffers[0], buffers[1]])
}

/// For a colour image with one level and one layer.
pub(super) fn layout_change(image: vk::Image, from: Layout, to: Layout) -> vk::ImageMemoryBarrier<'static> {
    let all = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(1);
    vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(all)
        .old_layout(from)
        .new_layout(to)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
}
