//! Typed buffers.

use super::Bytes;
use crate::device::Memory;
use crate::error::{Error, Result, check_length, check_range};
use crate::queue::{Flush, Gpu};
use ash::vk;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// An array of `T` on the device, or a range of one; optionally behind a `Header`.
///
/// A handle is cheap to clone and shares its memory with its clones and [slices](Self::slice).
/// The memory is freed once the last handle is gone and the GPU has finished with it. Any buffer
/// can be a storage, uniform, vertex, index or indirect buffer.
///
/// ```no_run
/// # let gpu = vkrt::Gpu::new()?;
/// let numbers = vkrt::Buffer::from_slice(&gpu, &[1.0f32, 2.0, 3.0])?;
/// numbers.slice(1..)?.write(&[20.0, 30.0])?;
/// assert_eq!(numbers.to_vec()?, [1.0, 20.0, 30.0]);
/// # Ok::<(), vkrt::Error>(())
/// ```
pub struct Buffer<T, Header = ()> {
    pub(crate) bytes: Bytes,
    types: PhantomData<fn() -> (T, Header)>,
}

fn size_bytes<T, Header>(len: usize) -> usize {
    const { assert!(size_of::<T>() > 0, "a buffer's elements cannot be empty") };
    // A size that overflows is past every device's limit.
    len.saturating_mul(size_of::<T>()).saturating_add(size_of::<Header>())
}

impl<T: Pod> Buffer<T> {
    /// A buffer that holds a copy of `data`.
    ///
    /// # Errors
    /// If it is past the device's limits, or memory runs out.
    pub fn from_slice(gpu: &Gpu, data: &[T]) -> Result<Self> {
        Self::from_slice_in(gpu, data, Memory::Device)
    }

    /// As [`from_slice`](Self::from_slice), in the given memory.
    pub fn from_slice_in(gpu: &Gpu, data: &[T], memory: Memory) -> Result<Self> {
        let buffer = Self::undefined(gpu, data.len(), memory)?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// A buffer of `len` zeros.
    ///
    /// # Errors
    /// If it is past the device's limits, or memory runs out.
    pub fn zeroed(gpu: &Gpu, len: usize) -> Result<Self> {
        Self::zeroed_in(gpu, len, Memory::Device)
    }

    /// As [`zeroed`](Self::zeroed), in the given memory.
    pub fn zeroed_in(gpu: &Gpu, len: usize, memory: Memory) -> Result<Self> {
        Self::zeroed_whole(gpu, len, memory)
    }

    /// A handle to some of the elements. Reads, writes and copies work on any range; a range that
    /// is bound to a shader must start at a multiple of the device's offset alignment, which is
    /// 256 bytes at most.
    ///
    /// # Errors
    /// If the range does not lie within the buffer.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        check_range("elements", start as u64, end as u64, self.len() as u64)?;
        Ok(Self::over(self.bytes.part(start * size_of::<T>(), (end - start) * size_of::<T>())))
    }

    /// The same memory as elements of another type.
    ///
    /// # Errors
    /// If its bytes are not a whole number of `U`.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        let whole = size_bytes::<U, ()>(self.bytes.len.div_ceil(size_of::<U>()));
        check_length("the bytes of a buffer that is cast", whole, self.bytes.len)?;
        Ok(Buffer::over(self.bytes.clone()))
    }
}

impl<T: Pod, Header: Pod> Buffer<T, Header> {
    /// A buffer that holds `header`, then a copy of `data`.
    ///
    /// # Errors
    /// If it is past the device's limits, or memory runs out.
    pub fn with_header(gpu: &Gpu, header: &Header, data: &[T]) -> Result<Self> {
        let buffer = Self::undefined(gpu, data.len(), Memory::Device)?;
        buffer.write_header(header)?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// A buffer that holds `header`, then `len` zeros.
    ///
    /// # Errors
    /// If it is past the device's limits, or memory runs out.
    pub fn zeroed_with_header(gpu: &Gpu, header: &Header, len: usize) -> Result<Self> {
        let buffer = Self::zeroed_whole(gpu, len, Memory::Device)?;
        buffer.write_header(header)?;
        Ok(buffer)
    }

    pub(crate) fn undefined(gpu: &Gpu, len: usize, memory: Memory) -> Result<Self> {
        Bytes::undefined(gpu, size_bytes::<T, Header>(len), memory, std::any::type_name::<T>())
            .map(Self::over)
    }

    fn zeroed_whole(gpu: &Gpu, len: usize, memory: Memory) -> Result<Self> {
        let new = Self::undefined(gpu, len, memory)?;
        new.bytes.zero_new().map(|()| new)
    }

    /// A new buffer of `len` elements, which starts with this one's and goes on with zeros.
    ///
    /// # Errors
    /// If it is past the device's limits, or memory runs out.
    pub fn resized(&self, len: usize) -> Result<Self> {
        let Bytes { buffer, gpu, offset, .. } = &self.bytes;
        let new = Self::zeroed_whole(gpu, len, buffer.location)?;
        let kept = self.bytes.len.min(new.bytes.len) as u64;
        gpu.timeline().batch(Flush::Later, |batch| {
            batch.copy_buffer((buffer, *offset), (&new.bytes.buffer, 0), kept)
        })?;
        Ok(new)
    }

    /// Overwrites every element. It takes effect after all earlier work, and does not wait for that.
    ///
    /// # Errors
    /// If `data` is of another length, or the buffer is mapped. If memory runs out during a write
    /// of more than 256 KiB, part of it may have been made.
    pub fn write(&self, data: &[T]) -> Result<()> {
        check_length("the elements to write", self.len(), data.len())?;
        self.write_at(0, data)
    }

    /// As [`write`](Self::write), for the elements from number `start` on.
    ///
    /// # Errors
    /// As `write`, but if `data` would run past the end.
    #[inline]
    pub fn write_at(&self, start: usize, data: &[T]) -> Result<()> {
        check_range("elements", start as u64, start.saturating_add(data.len()) as u64, self.len() as u64)?;
        self.bytes.write(size_bytes::<T, Header>(start), bytemuck::cast_slice(data))
    }

    /// Copies every element to `out`, once the work that writes them has finished.
    ///
    /// # Errors
    /// If `out` is of another length, or the buffer is mapped mutably.
    pub fn read_into(&self, out: &mut [T]) -> Result<()> {
        check_length("the elements to read into", self.len(), out.len())?;
        self.bytes.read(size_of::<Header>(), bytemuck::cast_slice_mut(out))
    }

    /// As [`read_into`](Self::read_into), to a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut out = zeroed_vec(self.len())?;
        self.read_into(&mut out)?;
        Ok(out)
    }

    /// Reads the header, once the work that writes the buffer has finished.
    pub fn header(&self) -> Result<Header> {
        let mut header = Header::zeroed();
        self.bytes.read(0, bytemuck::bytes_of_mut(&mut header))?;
        Ok(header)
    }

    /// Overwrites the header, as [`write`](Self::write) does the elements.
    pub fn write_header(&self, header: &Header) -> Result<()> {
        self.bytes.write(0, bytemuck::bytes_of(header))
    }

    /// A handle to the elements without the header.
    pub fn elements(&self) -> Buffer<T> {
        Buffer::over(self.bytes.part(size_of::<Header>(), self.bytes.len - size_of::<Header>()))
    }

    /// A handle to the header alone, as a buffer of one element: for indirect calls and copies.
    pub fn header_buffer(&self) -> Buffer<Header> {
        Buffer::over(self.bytes.part(0, size_bytes::<Header, ()>(1)))
    }
}

impl<T, Header> Buffer<T, Header> {
    pub(crate) fn over(bytes: Bytes) -> Self {
        Self { bytes, types: PhantomData }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        (self.bytes.len - size_of::<Header>()) / size_of::<T>()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that it lives on.
    pub fn gpu(&self) -> &Gpu {
        &self.bytes.gpu
    }

    /// Whether any commands still use its memory: unfinished work, [`Commands`](crate::Commands)
    /// that are not submitted yet, or a [`Recording`](crate::Recording). It never blocks.
    pub fn is_busy(&self) -> bool {
        let usage = &self.bytes.buffer.usage;
        let held = || usage.holders.load(Acquire) > 0;
        // A failure to look counts as no news, and the next real call reports it.
        held() && (self.gpu().timeline().poll(usage.blocker(true)).is_err() || held())
    }

    /// Names its memory in validation messages.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        self.gpu().device().label(self.bytes.buffer.raw(), || name.into());
        self
    }

    /// The `VkBuffer`, valid while a handle lives. This handle starts at [`offset_bytes`](Self::offset_bytes).
    pub fn raw(&self) -> vk::Buffer {
        self.bytes.buffer.usage.exposed.store(true, Relaxed);
        self.bytes.buffer.raw()
    }

    /// Where this handle starts in its [`raw`](Self::raw) buffer.
    pub fn offset_bytes(&self) -> u64 {
        self.bytes.offset
    }
}

pub(super) fn zeroed_vec<T: Pod>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory { call: "allocating a Vec" })
}

impl<T, Header> Clone for Buffer<T, Header> {
    fn clone(&self) -> Self {
        Self::over(self.bytes.clone())
    }
}

/// Equal when they are the same range of the same memory.
impl<T, Header> PartialEq for Buffer<T, Header> {
    fn eq(&self, other: &Self) -> bool {
        let place = |bytes: &Bytes| (std::sync::Arc::as_ptr(&bytes.buffer), bytes.offset, bytes.len);
        place(&self.bytes) == place(&other.bytes)
    }
}

impl<T, Header> Eq for Buffer<T, Header> {}

impl<T, Header> std::fmt::Debug for Buffer<T, Header> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Buffer<{}>[{}]", std::any::type_name::<T>(), self.len())
    }
}
