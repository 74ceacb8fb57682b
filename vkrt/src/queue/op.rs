//! Commands outside a pass, as values.
//!
//! The queue's batch keeps its commands as ops, and records them only when it is submitted. Vulkan may
//! run out of memory as late as `vkEndCommandBuffer`, and calls that have succeeded must not be lost
//! then. It also keeps the driver's uncached writes apart from the lock, which would wait for them.

use super::hazards::Barrier;
use super::pipelines::{Pipelines, Place};
use crate::device::Device;
use crate::program::SetWrites;
use ash::vk;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone, Copy)]
pub(crate) enum Op {
    Barrier(Barrier),
    /// Moves a new image to the layout that it keeps, ready for a transfer.
    FirstLayout(vk::Image, vk::ImageSubresourceRange),
    /// Fills an image with zeros.
    Clear(vk::Image, vk::ImageSubresourceRange),
    Fill {
        buffer: vk::Buffer,
        offset: u64,
        size: u64,
        word: u32,
    },
    CopyBuffer(vk::Buffer, vk::Buffer, vk::BufferCopy),
    BufferToImage(vk::Buffer, vk::Image, vk::BufferImageCopy),
    ImageToBuffer(vk::Image, vk::Buffer, vk::BufferImageCopy),
    CopyImage(vk::Image, vk::Image, vk::ImageCopy),
    Blit(vk::Image, vk::ImageBlit, vk::Filter),
    BindPipeline(Place),
    /// The payload holds the set's descriptors.
    PushSet {
        pipeline: Place,
        set: usize,
    },
    BindSet {
        pipeline: Place,
        set: usize,
        raw: vk::DescriptorSet,
    },
    /// The payload holds the push bytes, from offset 0.
    PushConstants(Place),
    Dispatch([u32; 3]),
    DispatchIndirect(vk::Buffer, u64),
    Timestamp(vk::QueryPool, u32),
}

impl Op {
    /// # Safety
    /// `cmd` is recording, outside a pass unless the op only binds, and the op is valid there: its
    /// handles stay alive and its ranges lie within them.
    #[inline(always)]
    pub unsafe fn record(
        self,
        device: &Device,
        cmd: vk::CommandBuffer,
        pipelines: &Pipelines,
        writes: &mut SetWrites,
        payload: &[u64],
    ) {
        use vk::PipelineStageFlags as Stage;
        let (raw, none) = (&*device.raw, vk::DependencyFlags::empty());
        // SAFETY: the caller's promise covers each of these calls.
        unsafe {
            match self {
                Self::Barrier(Barrier { from, to }) => {
                    let memory = vk::MemoryBarrier::default().src_access_mask(from.1).dst_access_mask(to.1);
                    raw.cmd_pipeline_barrier(cmd, from.0, to.0, none, &[memory], &[], &[]);
                }
                Self::FirstLayout(image, range) => {
                    let change = vk::ImageMemoryBarrier::default()
                        .image(image)
                        .subresource_range(range)
                        .new_layout(GENERAL)
                        .dst_access_mask(vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE);
                    raw.cmd_pipeline_barrier(
                        cmd,
                        Stage::TOP_OF_PIPE,
                        Stage::TRANSFER,
                        none,
                        &[],
                        &[],
                        &[change],
                    );
                }
                Self::Clear(image, range) if range.aspect_mask == vk::ImageAspectFlags::COLOR => {
                    raw.cmd_clear_color_image(cmd, image, GENERAL, &Default::default(), &[range]);
                }
                Self::Clear(image, range) => {
                    raw.cmd_clear_depth_stencil_image(cmd, image, GENERAL, &Default::default(), &[range]);
                }
                Self::Fill { buffer, offset, size, word } => {
                    raw.cmd_fill_buffer(cmd, buffer, offset, size, word)
                }
                Self::CopyBuffer(from, to, part) => raw.cmd_copy_buffer(cmd, from, to, &[part]),
                Self::BufferToImage(from, to, part) => {
                    raw.cmd_copy_buffer_to_image(cmd, from, to, GENERAL, &[part])
                }
                Self::ImageToBuffer(from, to, part) => {
                    raw.cmd_copy_image_to_buffer(cmd, from, GENERAL, to, &[part])
                }
                Self::CopyImage(from, to, part) => {
                    raw.cmd_copy_image(cmd, from, GENERAL, to, GENERAL, &[part])
                }
                Self::Blit(image, part, filter) => {
                    raw.cmd_blit_image(cmd, image, GENERAL, image, GENERAL, &[part], filter)
                }
                Self::BindPipeline(place) => {
                    raw.cmd_bind_pipeline(
                        cmd,
                        pipelines.layout(place).bind_point,
                        pipelines.get(place).handle.raw,
                    );
                }
                Self::PushSet { pipeline, set } => {
                    let push = device.push_descriptors.as_ref().expect("only such devices have pushed sets");
                    let layout = pipelines.layout(pipeline);
                    let first = layout.sets[set].words.start;
                    let runs =
                        layout.sets[set].runs.iter().map(|run| (run, &payload[run.words.start - first..]));
                    writes.make(vk::DescriptorSet::null(), runs, |writes| {
                        push.cmd_push_descriptor_set(
                            cmd,
                            layout.bind_point,
                            layout.handle.raw,
                            set as u32,
                            writes,
                        );
                    });
                }
                Self::BindSet { pipeline, set, raw: handle } => {
                    let (layout, set) = (pipelines.layout(pipeline), set as u32);
                    raw.cmd_bind_descriptor_sets(
                        cmd,
                        layout.bind_point,
                        layout.handle.raw,
                        set,
                        &[handle],
                        &[],
                    );
                }
                Self::PushConstants(pipeline) => {
                    let layout = pipelines.layout(pipeline);
                    let std::ops::Range { start, end } = layout.push_bytes;
                    let bytes = &bytemuck::cast_slice(payload)[start as usize..end as usize];
                    raw.cmd_push_constants(cmd, layout.handle.raw, layout.stages, start, bytes);
                }
                Self::Dispatch([x, y, z]) => raw.cmd_dispatch(cmd, x, y, z),
                Self::DispatchIndirect(buffer, offset) => raw.cmd_dispatch_indirect(cmd, buffer, offset),
                Self::Timestamp(pool, query) => {
                    raw.cmd_reset_query_pool(cmd, pool, query, 1);
                    raw.cmd_write_timestamp(cmd, Stage::BOTTOM_OF_PIPE, pool, query);
                }
            }
        }
    }
}
