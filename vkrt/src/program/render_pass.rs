//! Render passes of one subpass, whose attachments stay in the `GENERAL` layout.

use crate::device::{Device, Owned};
use crate::error::Result;
use ash::vk;
use std::sync::Arc;

/// The most colour targets that a pass can have.
pub(crate) const MAX_COLORS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct AttachmentKey {
    pub format: vk::Format,
    pub load: vk::AttachmentLoadOp,
    pub store: vk::AttachmentStoreOp,
    pub resolved: bool,
}

/// All that tells one render pass from another.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct PassKey {
    pub colors: [AttachmentKey; MAX_COLORS],
    pub color_count: usize,
    pub depth: Option<AttachmentKey>,
    pub samples: vk::SampleCountFlags,
}

impl PassKey {
    pub fn colors(&self) -> &[AttachmentKey] {
        &self.colors[..self.color_count]
    }

    /// The same for all passes that can share pipelines.
    pub fn compatible(mut self) -> Self {
        for attachment in self.colors.iter_mut().chain(&mut self.depth) {
            (attachment.load, attachment.store) = (vk::AttachmentLoadOp::LOAD, vk::AttachmentStoreOp::STORE);
        }
        self
    }

    /// Attachments are numbered colours first, then depth, then resolve targets.
    pub(super) fn create(&self, device: &Arc<Device>) -> Result<Owned<vk::RenderPass>> {
        let layout = vk::ImageLayout::GENERAL;
        let mut attachments = Vec::new();
        let mut attach = |key: &AttachmentKey, samples| {
            attachments.push(vk::AttachmentDescription {
                format: key.format,
                samples,
                load_op: key.load,
                store_op: key.store,
                stencil_load_op: key.load,
                stencil_store_op: key.store,
                initial_layout: layout,
                final_layout: layout,
                ..Default::default()
            });
            vk::AttachmentReference { attachment: attachments.len() as u32 - 1, layout }
        };
        let colors: Vec<_> = self.colors().iter().map(|color| attach(color, self.samples)).collect();
        let depth = self.depth.map(|depth| attach(&depth, self.samples));
        let resolve = |color: &AttachmentKey| {
            if !color.resolved {
                return vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout };
            }
            let (load, store) = (vk::AttachmentLoadOp::DONT_CARE, vk::AttachmentStoreOp::STORE);
            attach(&AttachmentKey { load, store, ..*color }, vk::SampleCountFlags::TYPE_1)
        };
        let resolves: Vec<_> = self.colors().iter().map(resolve).collect();

        let mut subpass = vk::SubpassDescription::default().color_attachments(&colors);
        if self.colors().iter().any(|color| color.resolved) {
            subpass = subpass.resolve_attachments(&resolves);
        }
        if let Some(depth) = &depth {
            subpass = subpass.depth_stencil_attachment(depth);
        }
        let subpasses = [subpass];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: the caller checked the formats and sample count against its images.
        device.own("vkCreateRenderPass", unsafe { device.raw.create_render_pass(&info, None) })
    }
}
