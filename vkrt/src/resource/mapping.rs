//! A buffer's elements as a slice on the host.

use super::Buffer;
use crate::device::Memory;
use crate::error::{Error, Result};
use crate::queue::Flush;
use bytemuck::Pod;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// A buffer's elements, readable while the GPU may not write them. See [`Buffer::map`].
#[derive(Debug)]
pub struct Mapped<'a, T: Pod>(Mapping<'a, T>);

/// A buffer's elements, writable while the GPU may not use them. See [`Buffer::map_mut`].
#[derive(Debug)]
pub struct MappedMut<'a, T: Pod>(Mapping<'a, T>);

#[derive(Debug)]
struct Mapping<'a, T: Pod> {
    buffer: &'a Buffer<T>,
    write: bool,
    /// Stands in for memory that the host cannot reach.
    copy: Option<Buffer<T>>,
    /// Whether the buffer counts this mapping.
    counted: bool,
}

impl<T: Pod> Buffer<T> {
    /// Waits for the work that writes the buffer, and lends its elements. [`Upload`] and [`Host`]
    /// buffers are lent in place, as is all memory on some devices; others are copied.
    ///
    /// Until the mapping is dropped, whatever would write any part of the same memory fails
    /// with [`Error::Mapped`].
    ///
    /// # Errors
    /// If the memory is mapped mutably, or a [`cast`](Self::cast) left the elements misaligned.
    ///
    /// [`Upload`]: crate::Memory::Upload
    /// [`Host`]: crate::Memory::Host
    pub fn map(&self) -> Result<Mapped<'_, T>> {
        Mapping::new(self, false).map(Mapped)
    }

    /// As [`map`](Self::map), but waits for all work that uses the buffer, and excludes all use.
    pub fn map_mut(&self) -> Result<MappedMut<'_, T>> {
        Mapping::new(self, true).map(MappedMut)
    }
}

impl<'a, T: Pod> Mapping<'a, T> {
    fn new(buffer: &'a Buffer<T>, write: bool) -> Result<Self> {
        let (bytes, gpu) = (&buffer.bytes, buffer.gpu());
        // A device buffer that is mapped but not cached would be very slow to read in place.
        let unreachable = !bytes.buffer.cached() && bytes.buffer.location == Memory::Device;
        let copy = unreachable.then(|| Buffer::undefined(gpu, buffer.len(), Memory::Host)).transpose()?;
        let (start, alignment) =
            (copy.as_ref().unwrap_or(buffer).bytes.buffer.host_bytes(0, 0), align_of::<T>() as u64);
        if !(start.addr().get() as u64 | bytes.offset).is_multiple_of(alignment) {
            return Err(Error::Misaligned {
                what: "the mapping".into(),
                offset_bytes: bytes.offset,
                alignment,
            });
        }
        let (usage, timeline) = (&bytes.buffer.usage, gpu.timeline());
        // The copy is made, and later written back, under the same lock as the count changes, so that
        // no other thread's write falls between the two.
        let blocker = match &copy {
            Some(copy) => timeline.batch(Flush::Later, |batch| {
                batch.copy_buffer(
                    (&bytes.buffer, bytes.offset),
                    (&copy.bytes.buffer, 0),
                    bytes.len as u64,
                )?;
                usage.begin_mapping(write)
            })?,
            None => {
                let mut queue = timeline.lock()?;
                queue.settle(usage);
                usage.begin_mapping(write).map(|()| queue.blocker(usage, write))?
            }
        };
        timeline.wait(blocker).inspect_err(|_| usage.end_mapping(write))?;
        Ok(Self { buffer, write, copy, counted: true })
    }

    fn in_place(&self) -> NonNull<[T]> {
        let bytes = &self.copy.as_ref().unwrap_or(self.buffer).bytes;
        NonNull::slice_from_raw_parts(
            bytes.buffer.host_bytes(bytes.offset, bytes.len).cast(),
            self.buffer.len(),
        )
    }

    fn elements(&self) -> &[T] {
        // SAFETY: the elements are aligned, earlier writes have finished, and later ones are refused.
        unsafe { self.in_place().as_ref() }
    }

    fn end(&mut self) -> Result<()> {
        let bytes = &self.buffer.bytes;
        let mut release = || {
            if std::mem::take(&mut self.counted) {
                bytes.buffer.usage.end_mapping(self.write);
            }
        };
        let written = self.copy.take().filter(|_| self.write).map(|copy| {
            bytes.gpu.timeline().batch(Flush::Later, |batch| {
                release();
                batch.copy_buffer((&copy.bytes.buffer, 0), (&bytes.buffer, bytes.offset), bytes.len as u64)
            })
        });
        release();
        written.transpose().map(drop)
    }
}

impl<T: Pod> MappedMut<'_, T> {
    /// Ends the mapping, as dropping it does.
    ///
    /// # Errors
    /// If the elements were a copy, and writing it back failed. A drop can only log that.
    pub fn unmap(mut self) -> Result<()> {
        self.0.end()
    }
}

impl<T: Pod> Drop for Mapping<'_, T> {
    fn drop(&mut self) {
        if let Err(error) = self.end() {
            log::error!("a mapping of {:?} was not written back: {error}", self.buffer);
        }
    }
}

impl<T: Pod> Deref for Mapped<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.elements()
    }
}

impl<T: Pod> Deref for MappedMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.elements()
    }
}

impl<T: Pod> DerefMut for MappedMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the elements are aligned, earlier use has finished, and all other use is refused.
        unsafe { self.0.in_place().as_mut() }
    }
}
