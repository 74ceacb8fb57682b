//! The one owner of a Vulkan handle.

use super::Device;
use crate::error::Result;
use ash::{prelude::VkResult, vk};
use std::sync::Arc;

pub(crate) trait Destroy: Copy {
    /// # Safety
    /// `self` is a live child of `device` that no pending work refers to.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroy_with {
    ($($handle:ident => $destroy:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

destroy_with! {
    BufferView => destroy_buffer_view,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    DeviceMemory => free_memory,
    Fence => destroy_fence,
    Framebuffer => destroy_framebuffer,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineCache => destroy_pipeline_cache,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    RenderPass => destroy_render_pass,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

/// Destroys its handle when dropped. Whoever records the handle keeps this alive until the work is done.
pub(crate) struct Owned<H: Destroy> {
    pub raw: H,
    pub device: Arc<Device>,
}

impl Device {
    /// Takes ownership of the handle that `call` has just made on this device.
    pub fn own<H: Destroy>(self: &Arc<Self>, call: &'static str, made: VkResult<H>) -> Result<Owned<H>> {
        Ok(Owned { raw: self.check(call, made)?, device: self.clone() })
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: this is the one owner, and work in flight would still hold it.
        unsafe { self.raw.destroy(&self.device.raw) };
    }
}
