//! Commands that write, fill and copy.

use super::Commands;
use crate::error::{Result, check_length};
use crate::format::{ColorFormat, Format, PlainFormat};
use crate::queue::Piece;
use crate::resource::View;
use crate::shape::{Shape, SingleSampled};
use crate::{Buffer, Image};
use bytemuck::Pod;

impl Commands {
    /// Overwrites every element of `buffer` with `data`, which is copied now.
    ///
    /// # Errors
    /// If `data` is of another length.
    pub fn write<T: Pod, Header>(&mut self, buffer: &Buffer<T, Header>, data: &[T]) -> Result<()> {
        check_length("the elements to write", buffer.len(), data.len())?;
        let (bytes, data) = (&buffer.bytes, bytemuck::cast_slice(data));
        self.outside_pass()
            .0
            .upload(data, |encoder, piece| bytes.copy_piece(encoder, size_of::<Header>(), piece, true))
    }

    /// Sets every element of `buffer` to `value`.
    pub fn fill<T: Pod, Header: Pod>(&mut self, buffer: &Buffer<T, Header>, value: T) -> Result<()> {
        buffer.elements().bytes.fill(self.outside_pass().0, bytemuck::bytes_of(&value))
    }

    /// Copies one buffer to another, header and all.
    ///
    /// # Errors
    /// If they differ in length, or overlap.
    pub fn copy<T, Header>(&mut self, from: &Buffer<T, Header>, to: &Buffer<T, Header>) -> Result<()> {
        check_length("the destination's elements", from.len(), to.len())?;
        let (from, to) = (&from.bytes, &to.bytes);
        self.outside_pass().0.copy_buffer(
            (&from.buffer, from.offset),
            (&to.buffer, to.offset),
            from.len as u64,
        )
    }

    /// Copies the first level of one image to that of another.
    ///
    /// # Errors
    /// If they differ in size or samples, or are the same.
    pub fn copy_image<S: Shape, P: Format>(&mut self, from: &Image<S, P>, to: &Image<S, P>) -> Result<()> {
        for (from, to) in from.view.size().into_iter().zip(to.view.size()) {
            check_length("a side of the destination", from as usize, to as usize)?;
        }
        from.view.copy_to(self.outside_pass().0, [0; 3], &to.view, [0; 3], from.view.size())
    }

    /// Copies a box of `size` texels between two images, each given with the box's origin in it.
    ///
    /// # Errors
    /// If a box does not lie within its image, or both are in the same level and layer of one image.
    pub fn copy_image_region<S: Shape, P: Format>(
        &mut self,
        (from, from_origin): (&Image<S, P>, S::Size),
        (to, to_origin): (&Image<S, P>, S::Size),
        size: S::Size,
    ) -> Result<()> {
        let [from_origin, to_origin] = [from_origin, to_origin].map(|origin| S::widen(origin, 0));
        from.view.copy_to(self.outside_pass().0, from_origin, &to.view, to_origin, S::widen(size, 1))
    }

    /// Overwrites a box of `image` with `texels`, which are copied now.
    ///
    /// # Errors
    /// As [`Image::write_region`].
    pub fn write_image<S: SingleSampled, P: ColorFormat>(
        &mut self,
        image: &Image<S, P>,
        origin: S::Size,
        size: S::Size,
        texels: &[P::Texel],
    ) -> Result<()> {
        let rows = image.view.rows::<P::Texel>(S::widen(origin, 0), S::widen(size, 1), texels.len())?;
        let Some(rows) = rows else { return Ok(()) };
        self.outside_pass()
            .0
            .upload(bytemuck::cast_slice(texels), |encoder, piece| rows.copy(encoder, piece, true))
    }

    /// Copies a buffer of texels to the first level of an image.
    ///
    /// # Errors
    /// If they differ in length, or the buffer starts off a multiple of 4 bytes and of a texel.
    pub fn copy_buffer_to_image<S: SingleSampled, P: ColorFormat>(
        &mut self,
        from: &Buffer<P::Texel>,
        to: &Image<S, P>,
    ) -> Result<()> {
        self.copy_texels(from, &to.view, true)
    }

    /// Copies the first level of an image to a buffer of texels.
    ///
    /// # Errors
    /// As [`copy_buffer_to_image`](Self::copy_buffer_to_image).
    pub fn copy_image_to_buffer<S: SingleSampled, P: PlainFormat>(
        &mut self,
        from: &Image<S, P>,
        to: &Buffer<P::Texel>,
    ) -> Result<()> {
        self.copy_texels(to, &from.view, false)
    }

    fn copy_texels<T>(&mut self, buffer: &Buffer<T>, image: &View, to_image: bool) -> Result<()> {
        let (bytes, encoder) = (&buffer.bytes, self.outside_pass().0);
        let Some(rows) = image.rows::<T>([0; 3], image.size(), buffer.len())? else { return Ok(()) };
        let alignment = size_of::<T>().max(4) as u64;
        bytes.check_aligned(alignment, "the buffer of texels")?;
        encoder.hazards.start_command();
        encoder.access(&bytes.buffer, bytes.region(), !to_image, "the buffer", 0)?;
        rows.copy(
            encoder,
            Piece { bytes: 0..bytes.len, buffer: bytes.buffer.raw(), offset_bytes: bytes.offset },
            to_image,
        )
    }

    /// As [`Image::generate_mips`], in order with these commands.
    pub fn generate_mips<S: SingleSampled, P: ColorFormat>(&mut self, image: &Image<S, P>) -> Result<()> {
        image.view.generate_mips(self.outside_pass().0)
    }
}
