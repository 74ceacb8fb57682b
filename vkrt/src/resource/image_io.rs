//! Moving texels: to and from the host and buffers, between images, and down the mip chain.
//!
//! A box is an origin and a size in x, y and *plane*: a layer, or a slice of a volume.

use super::View;
use crate::error::{Result, check_length, check_range};
use crate::queue::{Encoder, Op, Piece, Scope};
use ash::vk::{self, FormatFeatureFlags as Feature};
use bytemuck::Pod;

impl View {
    /// Fails unless the box lies within the first level; else counts its texels.
    pub fn check_box(&self, origin: [u32; 3], size: [u32; 3]) -> Result<usize> {
        let axes = ["columns", "rows", if self.info().volume { "slices" } else { "layers" }];
        for (axis, side) in self.size().into_iter().enumerate() {
            let start = u64::from(origin[axis]);
            check_range(axes[axis], start, start + u64::from(size[axis]), side.into())?;
        }
        Ok(size.iter().fold(1, |count: usize, &side| count.saturating_mul(side as usize)))
    }

    /// A box in Vulkan's terms.
    fn locate(&self, mip: u32, [x, y, plane]: [u32; 3], [width, height, planes]: [u32; 3]) -> Located {
        let ((z, depth), (layer, layer_count)) =
            if self.info().volume { ((plane, planes), (0, 1)) } else { ((0, 1), (plane, planes)) };
        Located {
            layers: vk::ImageSubresourceLayers {
                aspect_mask: self.info().aspect(),
                mip_level: mip,
                base_array_layer: self.layers.start + layer,
                layer_count,
            },
            offset: vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 },
            extent: vk::Extent3D { width, height, depth },
        }
    }

    pub fn write<T: Pod>(&self, origin: [u32; 3], size: [u32; 3], texels: &[T]) -> Result<()> {
        let Some(rows) = self.rows::<T>(origin, size, texels.len())? else { return Ok(()) };
        self.gpu.upload(bytemuck::cast_slice(texels), rows.row_bytes, |batch, piece| {
            rows.copy(batch, piece, true)
        })
    }

    pub fn read<T: Pod>(&self, origin: [u32; 3], size: [u32; 3], out: &mut [T]) -> Result<()> {
        let Some(rows) = self.rows::<T>(origin, size, out.len())? else { return Ok(()) };
        // Depth must start on a multiple of 4 bytes, which a layer that follows odd rows may not.
        if self.info().desc.depth && size[2] > 1 && !rows.row_bytes.is_multiple_of(4) {
            let mut layers = out.chunks_mut(out.len() / size[2] as usize).zip(origin[2]..);
            return layers.try_for_each(|(out, layer)| {
                self.read([origin[0], origin[1], layer], [size[0], size[1], 1], out)
            });
        }
        self.gpu.download(bytemuck::cast_slice_mut(out), rows.row_bytes, |batch, piece| {
            rows.copy(batch, piece, false)
        })
    }

    /// Checks a box against the image and against `texels` of `T`; `None` if it is empty.
    pub fn rows<T>(&self, origin: [u32; 3], size: [u32; 3], texels: usize) -> Result<Option<Rows<'_>>> {
        check_length("the texels of the region", self.check_box(origin, size)?, texels)?;
        let transfers = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        self.info().require(self.info().usage.contains(transfers), "transfer use", || "this copy".into())?;
        Ok((texels > 0).then_some(Rows {
            view: self,
            origin,
            size,
            row_bytes: size[0] as usize * size_of::<T>(),
        }))
    }

    /// Records a copy between the first levels of two images of one shape and format.
    pub fn copy_to(
        &self,
        encoder: &mut Encoder,
        origin: [u32; 3],
        to: &Self,
        to_origin: [u32; 3],
        size: [u32; 3],
    ) -> Result<()> {
        let texels = self.check_box(origin, size)?;
        let samples = |view: &Self| view.info().samples.as_raw() as usize;
        check_length("the destination's samples", samples(self), samples(to))?;
        if self.rows::<u8>(origin, size, texels)?.and(to.rows::<u8>(to_origin, size, texels)?).is_none() {
            return Ok(());
        }
        encoder.begin_copy((&self.image, self.top_region()), (&to.image, to.top_region()))?;
        let (source, target) =
            (self.locate(self.mips.start, origin, size), to.locate(to.mips.start, to_origin, size));
        let part = vk::ImageCopy {
            src_subresource: source.layers,
            src_offset: source.offset,
            dst_subresource: target.layers,
            dst_offset: target.offset,
            extent: source.extent,
        };
        // SAFETY: both boxes are held, apart and within images of one format and sample count.
        unsafe { encoder.emit(Op::CopyImage(self.image.raw, to.image.raw, part)) };
        Ok(())
    }

    pub fn generate_mips(&self, encoder: &mut Encoder) -> Result<()> {
        let features = self.info().features;
        for mip in self.mips.start + 1..self.mips.end {
            self.gpu.info().require_graphics("generating mips")?;
            self.info().require(
                features.contains(Feature::BLIT_SRC | Feature::BLIT_DST),
                "scaling",
                || "generating mips".into(),
            )?;
            encoder.begin_copy(
                (&self.image, self.region_of(mip - 1..mip)),
                (&self.image, self.region_of(mip..mip + 1)),
            )?;
            let [from, to] = [mip - 1, mip].map(|mip| self.locate(mip, [0; 3], self.size_at(mip)));
            let part = vk::ImageBlit {
                src_subresource: from.layers,
                src_offsets: from.corners(),
                dst_subresource: to.layers,
                dst_offsets: to.corners(),
            };
            let smooth = features.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR);
            let filter = if smooth { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
            // SAFETY: the levels are held and distinct, and the format and the queue can blit.
            unsafe { encoder.emit(Op::Blit(self.image.raw, part, filter)) };
        }
        Ok(())
    }
}

struct Located {
    layers: vk::ImageSubresourceLayers,
    offset: vk::Offset3D,
    extent: vk::Extent3D,
}

impl Located {
    fn corners(&self) -> [vk::Offset3D; 2] {
        let vk::Extent3D { width, height, depth } = self.extent;
        [self.offset, vk::Offset3D { x: width as i32, y: height as i32, z: depth as i32 }]
    }
}

/// A checked box, as rows that follow one another in a buffer.
pub(crate) struct Rows<'a> {
    view: &'a View,
    origin: [u32; 3],
    size: [u32; 3],
    row_bytes: usize,
}

impl Rows<'_> {
    /// Records the copy of the whole rows that `piece` holds, into the image if `write`.
    pub fn copy(&self, encoder: &mut Encoder, piece: Piece, write: bool) -> Result<()> {
        let view = self.view;
        encoder.access(&view.image, view.top_region(), write, "the image", 1)?;
        encoder.commit(Scope::Transfer, false)?;
        let [width, height, _] = self.size;
        let (first, end) = (piece.bytes.start / self.row_bytes, piece.bytes.end / self.row_bytes);
        let mut row = first;
        // At most three boxes: the rest of a plane, whole planes, and the start of another.
        while row < end {
            let (y, plane, left) =
                ((row % height as usize) as u32, (row / height as usize) as u32, end - row);
            let (rows, planes) = match (y, left / height as usize) {
                (0, planes @ 1..) => (height, planes as u32),
                _ => (left.min((height - y) as usize) as u32, 1),
            };
            let origin = [self.origin[0], self.origin[1] + y, self.origin[2] + plane];
            let at = view.locate(view.mips.start, origin, [width, rows, planes]);
            let part = vk::BufferImageCopy::default()
                .buffer_offset(piece.offset_bytes + ((row - first) * self.row_bytes) as u64)
                .image_subresource(at.layers)
                .image_offset(at.offset)
                .image_extent(at.extent);
            let op = match write {
                true => Op::BufferToImage(piece.buffer, view.image.raw, part),
                false => Op::ImageToBuffer(view.image.raw, piece.buffer, part),
            };
            // SAFETY: the box lies within the held image, and its rows within the piece.
            unsafe { encoder.emit(op) };
            row += rows as usize * planes as usize;
        }
        Ok(())
    }
}
