//! Buffers that shaders read and write as rows of texels.

use super::Buffer;
use super::format::{ColorFormat, Rgba8};
use crate::device::{Owned, Tracked};
use crate::error::{Error, Result, check_limit};
use crate::queue::SharedBuffer;
use ash::vk::{self, FormatFeatureFlags as Feature};
use std::sync::Arc;

/// A buffer seen through a [format](crate::format), for `samplerBuffer`, `textureBuffer` and
/// `imageBuffer` bindings. Clones are cheap and share it.
pub struct TexelBuffer<P: ColorFormat = Rgba8> {
    buffer: Buffer<P::Texel>,
    pub(crate) view: Arc<Tracked<TexelView>>,
}

pub(crate) struct TexelView {
    pub handle: Owned<vk::BufferView>,
    pub features: Feature,
    _buffer: SharedBuffer,
}

impl<P: ColorFormat> TexelBuffer<P> {
    /// Views `buffer`, whose memory it shares.
    ///
    /// # Errors
    /// If the buffer is empty, past `maxTexelBufferElements` or misaligned, or the device lacks the format.
    pub fn new(buffer: &Buffer<P::Texel>) -> Result<Self> {
        let (device, bytes) = (buffer.gpu().device(), &buffer.bytes);
        let (limits, features) = (&device.info.limits, device.format_properties(P::RAW[0]).buffer_features);
        // A view must support each texel use of its buffer, and buffers are made for both.
        if !features.contains(Feature::UNIFORM_TEXEL_BUFFER | Feature::STORAGE_TEXEL_BUFFER) {
            return Err(Error::missing(format!("texel buffers of `{}`", P::DESC.name), "`TexelBuffer`"));
        }
        if buffer.is_empty() {
            return Err(Error::invalid("the texel buffer", "it cannot be empty"));
        }
        check_limit("maxTexelBufferElements", buffer.len() as u64, limits.max_texel_buffer_elements)?;
        let alignment = limits.min_texel_buffer_offset_alignment.max(P::TEXEL_BYTES.into());
        bytes.check_aligned(alignment, "the texel buffer")?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(bytes.buffer.raw())
            .format(P::RAW[0])
            .offset(bytes.offset)
            .range(bytes.len as u64);
        // SAFETY: the range and the format were checked above.
        let handle =
            device.own("vkCreateBufferView", unsafe { device.raw.create_buffer_view(&info, None) })?;
        let view = Tracked::new(device, TexelView { handle, features, _buffer: bytes.buffer.clone() });
        Ok(Self { buffer: buffer.clone(), view })
    }

    /// The buffer that it views.
    pub fn buffer(&self) -> &Buffer<P::Texel> {
        &self.buffer
    }

    /// The `VkBufferView`, valid while a handle lives.
    pub fn raw(&self) -> vk::BufferView {
        self.view.handle.raw
    }
}

impl<P: ColorFormat> Clone for TexelBuffer<P> {
    fn clone(&self) -> Self {
        Self { buffer: self.buffer.clone(), view: self.view.clone() }
    }
}

impl<P: ColorFormat> std::fmt::Debug for TexelBuffer<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "TexelBuffer<{}>[{}]", P::DESC.name, self.buffer.len())
    }
}
