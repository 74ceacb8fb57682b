//! Two-dimensional images.

use std::rc::Rc;

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};

use super::memory::packed;
use super::{Block, COPY, DEVICE, Gpu};

/// Every image stays in this layout, which spares all transitions.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone, Copy)]
pub struct ImageDesc {
    pub size: [u32; 2],
    pub format: vk::Format,
    pub mips: u32,
    /// Besides transfers.
    pub usage: Usage,
}

impl ImageDesc {
    pub fn rgba(size: [u32; 2], usage: Usage) -> Self {
        Self { size, format: vk::Format::R8G8B8A8_UNORM, mips: 1, usage }
    }
}

/// Equal images in one block, each with a view.
pub struct Images<'a> {
    pub raw: Vec<vk::Image>,
    pub views: Vec<vk::ImageView>,
    range: vk::ImageSubresourceRange,
    gpu: &'a Gpu,
    _block: Rc<Block<'a>>,
}

/// One mip level of a colour image.
pub fn level(mip: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(Aspect::COLOR).mip_level(mip).layer_count(1)
}

impl<'a> Images<'a> {
    /// Ready for use, with undefined contents.
    pub unsafe fn new(gpu: &'a Gpu, count: usize, desc: ImageDesc) -> Self {
        let images = Self::placed(gpu, count, desc, |needs| Block::new(gpu, needs, DEVICE));
        gpu.run(|cmd| images.enter_layout(cmd));
        images
    }

    /// In the block that `place` gives. They still have to enter their layout.
    pub unsafe fn placed(
        gpu: &'a Gpu,
        count: usize,
        desc: ImageDesc,
        place: impl FnOnce(vk::MemoryRequirements) -> Option<Rc<Block<'a>>>,
    ) -> Self {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(desc.format)
            .extent(vk::Extent3D { width: desc.size[0], height: desc.size[1], depth: 1 })
            .mip_levels(desc.mips)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(desc.usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let raw: Vec<_> = (0..count).map(|_| gpu.device.create_image(&info, None).unwrap()).collect();
        let (stride, needs) = packed(gpu.device.get_image_memory_requirements(raw[0]), count);
        let block = place(needs).expect("out of memory");

        let aspect = if desc.format == vk::Format::D32_SFLOAT { Aspect::DEPTH } else { Aspect::COLOR };
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(desc.mips).layer_count(1);
        let view =
            vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).format(desc.format);
        let bind_and_view = |(&image, index): (&vk::Image, u64)| {
            gpu.device.bind_image_memory(image, block.raw, stride * index).unwrap();
            gpu.device.create_image_view(&view.image(image).subresource_range(range), None).unwrap()
        };
        Self { views: raw.iter().zip(0..).map(bind_and_view).collect(), raw, range, gpu, _block: block }
    }

    pub unsafe fn enter_layout(&self, cmd: vk::CommandBuffer) {
        let barrier = vk::ImageMemoryBarrier::default().subresource_range(self.range).new_layout(LAYOUT);
        let barriers: Vec<_> =
            self.raw.iter().map(|&image| barrier.image(image).dst_access_mask(COPY.1)).collect();
        let top = vk::PipelineStageFlags::TOP_OF_PIPE;
        self.gpu.device.cmd_pipeline_barrier(cmd, top, COPY.0, Default::default(), &[], &[], &barriers);
    }

    /// Sets every texel of image `index` to `color`.
    pub unsafe fn clear(&self, cmd: vk::CommandBuffer, index: usize, color: [f32; 4]) {
        let color = vk::ClearColorValue { float32: color };
        self.gpu.device.cmd_clear_color_image(cmd, self.raw[index], LAYOUT, &color, &[self.range]);
    }
}

impl Drop for Images<'_> {
    fn drop(&mut self) {
        for (&image, &view) in self.raw.iter().zip(&self.views) {
            // SAFETY: a workload waits for its work before it drops its images.
            unsafe {
                self.gpu.device.destroy_image_view(view, None);
                self.gpu.device.destroy_image(image, None);
            }
        }
    }
}
