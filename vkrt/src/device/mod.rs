//! The instance, the choice of a device, and the objects that live directly on it.

mod capabilities;
mod clock;
mod feature_table;
mod features;
mod foreign;
mod heaps;
mod info;
mod instance;
mod logical;
mod owned;
mod raw_buffer;
mod select;
mod tracked;
mod validation;

pub use foreign::ForeignDevice;
pub use heaps::{Memory, MemoryReport};
pub use info::{DeviceInfo, DeviceKind};
pub use select::DeviceChoice;

pub(crate) use heaps::Allocation;
pub(crate) use instance::{Instance, InstanceDesc};
pub(crate) use logical::Device;
pub(crate) use owned::Owned;
pub(crate) use raw_buffer::RawBuffer;
pub(crate) use select::{Requirements, choose};
pub(crate) use tracked::{Tracked, Usage};
