//! The least plumbing that the workloads need.

mod compute;
mod gpu;
mod image;
pub mod memcpy;
mod memory;
mod raster;
mod staging;

pub use compute::{Descriptors, Kernel, STORAGE, whole};
pub use gpu::{ATTACHMENT, COMPUTE, COPY, Gpu, HOST_READ, Recorder};
pub use image::{ImageDesc, Images, LAYOUT, level};
pub use memory::{Block, Buffers, CACHED, DEVICE, MAPPED_DEVICE};
pub use raster::CubeRenderer;
pub use staging::{BufferLink, ImageLink, MappedLink, region};
