//! Reads that are recorded now and collected later.

use super::Commands;
use crate::device::Usage;
use crate::error::{Error, Result};
use crate::format::PlainFormat;
use crate::resource::Bytes;
use crate::shape::SingleSampled;
use crate::{Buffer, Image, Mapped, Memory};
use bytemuck::Pod;

/// The contents that a buffer or an image had at one point of some commands. Each replay of a
/// [`Recording`](crate::Recording) renews them.
#[derive(Clone, Debug)]
pub struct Readback<T>(Buffer<T>);

impl Commands {
    /// Copies the elements of `buffer`, as they are at this point, to the host. Nothing waits.
    pub fn read<T: Pod, Header: Pod>(&mut self, buffer: &Buffer<T, Header>) -> Result<Readback<T>> {
        let host = self.host_buffer(buffer.len())?;
        let (from, to) = (&buffer.bytes, &host.bytes);
        let first = from.offset + size_of::<Header>() as u64;
        self.outside_pass().0.copy_buffer((&from.buffer, first), (&to.buffer, to.offset), to.len as u64)?;
        Ok(Readback(host))
    }

    /// As [`read`](Self::read), for the first level of an image.
    pub fn read_image<S: SingleSampled, P: PlainFormat>(
        &mut self,
        image: &Image<S, P>,
    ) -> Result<Readback<P::Texel>> {
        let host = self.host_buffer(image.view.check_box([0; 3], image.view.size())?)?;
        self.copy_image_to_buffer(image, &host)?;
        Ok(Readback(host))
    }

    /// Making a `VkBuffer` costs more than a small copy, so small readbacks share one. They are all
    /// written by these commands and no others.
    fn host_buffer<T: Pod>(&mut self, len: usize) -> Result<Buffer<T>> {
        const SHARED_BYTES: usize = 16 << 10;
        // 64 bytes suit every texel and every element.
        let (size, padded) = (len * size_of::<T>(), (len * size_of::<T>()).next_multiple_of(64));
        let room = match self.readback_room.take().filter(|room| room.len >= padded) {
            Some(room) => room,
            None => Bytes::undefined(&self.gpu, padded.max(SHARED_BYTES), Memory::Host, "readback")?,
        };
        let part = room.part(0, size);
        self.readback_room =
            Some(Bytes { offset: room.offset + padded as u64, len: room.len - padded, ..room });
        Ok(Buffer::over(part))
    }
}

/// The last submission that wrote a result.
pub(super) fn producer(usage: &Usage) -> Result<u64> {
    Some(usage.blocker(false)).filter(|&serial| serial > 0).ok_or(Error::NotSubmitted)
}

impl<T: Pod> Readback<T> {
    /// Whether the contents have arrived. It never blocks.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn is_done(&self) -> Result<bool> {
        producer(&self.0.bytes.buffer.usage).map_or(Ok(false), |serial| self.0.gpu().timeline().poll(serial))
    }

    /// Waits for the contents, and copies them to a new vector.
    ///
    /// # Errors
    /// [`Error::NotSubmitted`] before its commands are submitted.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        producer(&self.0.bytes.buffer.usage)?;
        self.0.to_vec()
    }

    /// Waits for the contents, and lends them in place.
    ///
    /// # Errors
    /// As [`to_vec`](Self::to_vec).
    pub fn map(&self) -> Result<Mapped<'_, T>> {
        producer(&self.0.bytes.buffer.usage)?;
        self.0.map()
    }
}
