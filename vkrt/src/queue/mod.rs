//! The one queue: recording, ordering, submitting and waiting.

mod builder;
mod crew;
mod deferred;
mod descriptors;
mod encoder;
mod framebuffers;
mod gpu;
mod hazards;
mod locked;
mod mirror;
mod op;
mod pipelines;
mod scratch;
mod sets;
mod staging;
mod timeline;
mod timer;
mod tuning;
mod waiter;
mod work;

pub use builder::GpuBuilder;
pub use gpu::{Gpu, RawGpu};
pub use timer::KernelTiming;

pub(crate) use deferred::{Content, LARGEST_DEFERRED_BYTES};
pub(crate) use descriptors::Descriptors;
pub(crate) use encoder::{Encoder, Filtering};
pub(crate) use framebuffers::Framebuffers;
pub(crate) use hazards::{Conflict, Hazards, Region, Scope, SharedGroup};
pub(crate) use locked::Locked;
pub(crate) use op::Op;
pub(crate) use scratch::Scratch;
pub(crate) use staging::Piece;
pub(crate) use timeline::Flush;
pub(crate) use work::{Handover, Work};

/// A buffer as handles and recordings share it.
pub(crate) type SharedBuffer = std::sync::Arc<crate::device::Tracked<crate::device::RawBuffer>>;
