//! A `VkFramebuffer`, with all that a pass and its draws need to know of the targets.

use super::{MAX_COLORS, PassKey};
use crate::device::Owned;
use crate::layout::Numeric;
use ash::vk;

pub(crate) struct Framebuffer {
    pub handle: Owned<vk::Framebuffer>,
    /// Its targets, and what is done with each. Those with equal ones are alike.
    pub attachments: Vec<AttachmentId>,
    pub size: [u32; 2],
    pub render_pass: vk::RenderPass,
    /// The same, but each target is loaded and stored. Passes that can share pipelines share this.
    pub resumed: vk::RenderPass,
    pub key: PassKey,
    pub numerics: [Numeric; MAX_COLORS],
    pub blendable: [bool; MAX_COLORS],
    pub depth_aspect: vk::ImageAspectFlags,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct AttachmentId {
    /// The image's number, then the level and the layer.
    pub image: (u64, u32, u32),
    pub load: vk::AttachmentLoadOp,
    pub store: vk::AttachmentStoreOp,
    pub resolved: bool,
}
