//! The one queue: recording, ordering, submitting and waiting.

mod builder;
mod crew;
mod encoder;
mod gpu;
mod hazards;
mod mirror;
mod op;
mod pipelines;
mod scratch;
mod staging;
mod timeline;
mod timer;
mod tuning;
mod waiter;

pub use builder::GpuBuilder;
pub use gpu::{Gpu, RawGpu};
pub use timer::KernelTiming;

pub(crate) use encoder::Encoder;
pub(crate) use hazards::{Conflict, Hazards, Region, Scope};
pub(crate) use op::Op;
pub(crate) use scratch::Scratch;
pub(crate) use staging::Piece;
pub(crate) use timeline::{Flush, Handover, Locked, Work};

/// A buffer as handles and recordings share it.
pub(crate) type SharedBuffer = std::sync::Arc<crate::device::Tracked<crate::device::RawBuffer>>;
