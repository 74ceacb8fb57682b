//! Shaders as the device sees them: layouts, pipelines and render passes, made on first use.

mod disk_cache;
mod framebuffer;
mod key;
mod pipeline;
mod pipeline_layout;
mod render_pass;
mod slot;
mod store;
mod varyings;

pub(crate) use disk_cache::DiskCache;
pub(crate) use framebuffer::{AttachmentId, Framebuffer};
pub(crate) use key::KeyWriter;
pub use key::Variant;
pub(crate) use pipeline::Pipeline;
pub(crate) use pipeline_layout::{PipelineLayout, Run, SetLayout, SetWrites};
pub(crate) use render_pass::{AttachmentKey, MAX_COLORS, PassKey};
pub(crate) use slot::Slot;
pub(crate) use store::Store;

use crate::device::DeviceInfo;
use crate::error::{Error, Result};
use crate::layout::{ProgramDesc, Stage};
use std::sync::{Arc, OnceLock, Weak};

/// A checked shader, on no particular device.
#[derive(Debug)]
pub struct Program {
    pub(crate) desc: ProgramDesc,
    /// Its address names the program in pipeline keys. Pipelines hold it weakly, which keeps the
    /// address from being reused and shows when they can go.
    identity: OnceLock<Arc<()>>,
}

impl Program {
    /// Wraps a description. Nothing is made until a command uses it.
    pub const fn new(desc: ProgramDesc) -> Self {
        Self { desc, identity: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        Arc::as_ptr(self.identity.get_or_init(Arc::default)).addr() as u64
    }

    fn watch(&self) -> Weak<()> {
        Arc::downgrade(self.identity.get_or_init(Arc::default))
    }

    /// Fails, naming the feature or the limit, unless `device` can run every stage.
    pub(crate) fn check_support(&self, device: &DeviceInfo) -> Result<()> {
        let needed_by = || format!("`{}`", self.desc.name);
        for stage in self.desc.stages.iter() {
            if stage.stage != Stage::Compute {
                device.require_graphics(&needed_by())?;
            }
            if let Some(feature) = device.lacks_for(stage) {
                return Err(Error::missing(feature, needed_by()));
            }
            varyings::check(stage, &device.limits)?;
        }
        if let Some(size) = self.desc.subgroup_size {
            device.require("subgroupSizeControl", &needed_by())?;
            let sizes = &device.extra.subgroup_sizes;
            if !(size.is_power_of_two()
                && (sizes.min_subgroup_size..=sizes.max_subgroup_size).contains(&size)
                && sizes.required_subgroup_size_stages.contains(ash::vk::ShaderStageFlags::COMPUTE))
            {
                return Err(Error::missing(format!("subgroups of {size}"), needed_by()));
            }
        }
        Ok(())
    }
}
