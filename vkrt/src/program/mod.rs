//! Shaders as the device sees them: layouts, pipelines and render passes, made on first use.

mod disk_cache;
mod pipeline;
mod render_pass;
mod signature;
mod store;
mod varyings;

pub(crate) use disk_cache::DiskCache;
pub(crate) use pipeline::Pipeline;
pub(crate) use render_pass::{AttachmentKey, MAX_COLORS, PassKey};
pub(crate) use signature::Slot;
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

/// Collects the values that choose among a program's pipelines.
#[derive(Debug)]
pub struct Variant<'a> {
    pub(crate) key: &'a mut Vec<u64>,
    /// The longest array whose length may be rounded up.
    pub(crate) roomy_len: u32,
}

impl Variant<'_> {
    /// Gives the bits of the next specialization constant.
    #[inline]
    pub fn spec(&mut self, bits: u64) {
        self.key.push(bits);
    }

    /// Gives the length of the next unsized descriptor array.
    #[inline]
    pub fn array(&mut self, _binding: usize, len: usize) {
        // Rounded up, so that a growing array needs few pipelines; but never into a limit. An empty one
        // stays empty and is refused, since it has nothing to fill a descriptor with.
        let rounded = len.next_power_of_two();
        self.key.push(if len > 0 && rounded <= self.roomy_len as usize { rounded } else { len } as u64);
    }
}

/// Lets `Hash` types append themselves to a pipeline key, a word per value.
impl std::hash::Hasher for Variant<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for part in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..part.len()].copy_from_slice(part);
            self.key.push(u64::from_le_bytes(word));
        }
    }

    fn finish(&self) -> u64 {
        self.key.len() as u64
    }
}
