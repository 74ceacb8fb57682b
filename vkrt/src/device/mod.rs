//! The instance, the choice of a device, and the objects that live directly on it.

mod allocation;
mod blocks;
mod capabilities;
mod clock;
mod feature_table;
mod features;
mod foreign;
mod heaps;
mod info;
mod instance;
mod logical;
mod memory;
mod owned;
mod raw_buffer;
mod select;
mod shelves;
mod slabs;
mod tracked;
mod validation;

pub use foreign::ForeignDevice;
pub use info::{DeviceInfo, DeviceKind};
pub use memory::{Memory, MemoryReport};
pub use select::DeviceChoice;

pub(crate) use allocation::Allocation;
pub(crate) use instance::{Instance, InstanceDesc};
pub(crate) use logical::Device;
pub(crate) use owned::Owned;
pub(crate) use raw_buffer::RawBuffer;
pub(crate) use select::{Requirements, choose};
pub(crate) use tracked::{Tracked, Usage};
