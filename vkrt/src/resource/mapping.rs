//! A buffer's elements as a slice on the host.

use super::Buffer;
use crate::error::{Error, Result};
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
    copy: Option<Vec<T>>,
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
        let (bytes, timeline) = (&buffer.bytes, buffer.gpu().timeline());
        let start = bytes.buffer.mapped().map_or(0, |start| start.addr().get() as u64);
        if !(start + bytes.offset).is_multiple_of(align_of::<T>() as u64) {
            let (offset_bytes, alignment) = (bytes.offset, align_of::<T>() as u64);
            return Err(Error::Misaligned { what: "the mapping".into(), offset_bytes, alignment });
        }
        let copy = bytes.buffer.mapped().is_none().then(|| buffer.to_vec()).transpose()?;
        let blocker = {
            let queue = timeline.lock()?;
            bytes.buffer.usage.begin_mapping(write)?;
            queue.blocker(&bytes.buffer.usage, write)
        };
        let mapping = Self { buffer, write, copy, counted: true };
        if mapping.copy.is_none() {
            timeline.wait(blocker)?;
        }
        Ok(mapping)
    }

    fn in_place(&self) -> NonNull<[T]> {
        let bytes = &self.buffer.bytes;
        NonNull::slice_from_raw_parts(
            bytes.buffer.host_bytes(bytes.offset, bytes.len).cast(),
            self.buffer.len(),
        )
    }

    fn elements(&self) -> &[T] {
        // SAFETY: the elements are aligned, earlier writes have finished, and later ones are refused.
        self.copy.as_deref().unwrap_or_else(|| unsafe { self.in_place().as_ref() })
    }

    fn end(&mut self) -> Result<()> {
        if std::mem::take(&mut self.counted) {
            self.buffer.bytes.buffer.usage.end_mapping(self.write);
        }
        self.copy.take().filter(|_| self.write).map_or(Ok(()), |copy| self.buffer.write(&copy))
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
        match self.0.copy {
            Some(ref mut copy) => copy,
            // SAFETY: the elements are aligned, earlier use has finished, and all other use is refused.
            None => unsafe { self.0.in_place().as_mut() },
        }
    }
}
