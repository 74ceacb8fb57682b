//! Buffers, images and samplers.

mod buffer;
mod buffer_io;
mod bytes;
#[cfg(feature = "image")]
mod file;
pub mod format;
mod image;
mod image_io;
mod image_plan;
mod mapping;
mod pointer;
mod raw_image;
mod sampler;
pub mod shape;
mod texel_buffer;
mod texture;
mod view;

pub use buffer::Buffer;
#[cfg(feature = "image")]
pub use file::FileFormat;
pub use image::*;
pub use mapping::{Mapped, MappedMut};
pub use pointer::{Address, Ptr};
pub use sampler::*;
pub use texel_buffer::TexelBuffer;
pub use texture::{Sampled, Texture};

pub(crate) use bytes::Bytes;
pub(crate) use pointer::RawPtr;
pub(crate) use raw_image::{ImageInfo, RawImage, subresources};
pub(crate) use view::View;
