//! Devices, buffers and images that other Vulkan code made.

use crate::device::{ForeignDevice, RawBuffer};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::layout::ImageShape;
use crate::queue::Scope;
use crate::resource::{Bytes, ImageInfo, RawImage, View, subresources};
use crate::shape::Shape;
use crate::{Buffer, Gpu, Image};
use ash::vk;
use bytemuck::Pod;

impl Gpu {
    /// Works on a device of yours, which it never destroys. `owner` is dropped once vkrt has finished
    /// with the device and has destroyed all that it made on it.
    ///
    /// # Safety
    /// - `device` is true in every field, and its instance and device live until `owner` is dropped.
    /// - Until then, its queue is used only inside [`with_raw_queue`](Self::with_raw_queue), or while
    ///   no thread is using or dropping this `Gpu` or anything made from it.
    /// - Unless `robustBufferAccess` is enabled, shaders and indices stay within their buffers.
    ///
    /// # Errors
    /// If it is older than Vulkan 1.1, or was not created with such a queue.
    pub unsafe fn from_raw(device: &ForeignDevice<'_>, owner: impl Send + Sync + 'static) -> Result<Self> {
        // SAFETY: the caller's promise.
        let gpu = Self::on(unsafe { device.adopt(Box::new(owner)) }?);
        // From here on, vkrt's commands are ordered behind whatever else the queue was given.
        gpu.with_raw_queue(drop).map(|()| gpu)
    }
}

impl<T: Pod> Buffer<T> {
    /// The first `len` elements of a buffer of yours, which it never destroys. `owner` is dropped once
    /// the last handle is gone and the GPU has finished with the buffer. It must not hold or use the `Gpu`.
    ///
    /// # Safety
    /// - `raw` is a buffer of `gpu`'s device, with memory for `len` elements, that lives until `owner` is dropped.
    /// - It was created with the usage for each thing that is done with it: reads, writes, fills,
    ///   copies and maps are transfers. The family of `gpu`'s queue may use it.
    /// - No other `Buffer` covers its memory, and what else uses it is ordered against vkrt's work.
    ///
    /// # Errors
    /// If `len` is zero, or past any buffer's length.
    pub unsafe fn from_raw(
        gpu: &Gpu,
        raw: vk::Buffer,
        len: usize,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        let size_bytes =
            (len.checked_mul(size_of::<T>()).filter(|&bytes| bytes > 0 && bytes <= isize::MAX as usize))
                .ok_or_else(|| {
                    Error::invalid(format!("a foreign buffer of {len} elements"), "no buffer has that size")
                })?;
        let buffer = RawBuffer::foreign(gpu.device(), raw, size_bytes as u64, Box::new(owner));
        Ok(Self::over(Bytes::first(gpu, buffer, size_bytes)))
    }
}

impl<S: Shape, P: Format> Image<S, P> {
    /// An image of yours, which it never destroys. It is moved from `layout` to `GENERAL`, where it stays.
    /// `owner` is dropped as [that of a buffer](Buffer::from_raw) is.
    ///
    /// # Safety
    /// - `raw` is an image of `gpu`'s device that was created from `create_info`, has memory, and lives
    ///   until `owner` is dropped.
    /// - All of it is in `layout` once earlier submits have run, and the family of `gpu`'s queue may use it.
    /// - It is given mips only if it has both transfer usages. Everything else checks the usage that it needs.
    /// - No other `Image` covers its memory, and what else uses it is ordered against vkrt's work.
    ///
    /// # Errors
    /// If `create_info` is not of format `P` and shape `S`, or its tiling is neither optimal nor linear.
    pub unsafe fn from_raw(
        gpu: &Gpu,
        raw: vk::Image,
        create_info: &vk::ImageCreateInfo<'_>,
        layout: vk::ImageLayout,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        let info = describe::<P>(gpu, S::DESC, create_info)?;
        let view = View::whole(gpu, RawImage::adopt(gpu.device(), raw, info, Box::new(owner)), S::DESC);
        let all = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let change = vk::ImageMemoryBarrier::default()
            .image(raw)
            .subresource_range(subresources(info.aspect(), &view.mips, &view.layers))
            .old_layout(layout)
            .new_layout(vk::ImageLayout::GENERAL)
            .src_access_mask(all)
            .dst_access_mask(all);

        let mut commands = gpu.commands()?;
        let encoder = commands.outside_pass().0;
        encoder.hazards.start_command();
        encoder.access(&view.image, view.region_of(view.mips.clone()), true, "the image", 0)?;
        encoder.commit(Scope::Any, true)?;
        let (stages, none) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: the image is held, and is in `layout` by the caller's promise.
        unsafe {
            encoder.device.raw.cmd_pipeline_barrier(encoder.raw, stages, stages, none, &[], &[], &[change])
        };
        commands.submit()?;
        Ok(Self::over(view))
    }
}

fn describe<P: Format>(gpu: &Gpu, shape: ImageShape, create: &vk::ImageCreateInfo<'_>) -> Result<ImageInfo> {
    use ImageShape::*;
    let &vk::ImageCreateInfo {
        format, image_type, extent, array_layers: layers, samples, tiling, usage, ..
    } = create;
    if !P::RAW.contains(&format) {
        let what = format!("a foreign image of {format:?} as `{}`", P::DESC.name);
        return Err(Error::invalid(what, "the formats must be the same"));
    }
    let (flat, cubes) =
        (image_type == vk::ImageType::TYPE_2D, create.flags.contains(vk::ImageCreateFlags::CUBE_COMPATIBLE));
    let fits = match shape {
        D1 => image_type == vk::ImageType::TYPE_1D && layers == 1,
        D1Array => image_type == vk::ImageType::TYPE_1D,
        D2 | D2Multisampled => flat && layers == 1,
        D2Array | D2MultisampledArray => flat,
        D3 => image_type == vk::ImageType::TYPE_3D,
        Cube => cubes && layers == 6,
        CubeArray => cubes && layers.is_multiple_of(6),
    };
    if !fits
        || matches!(shape, D2Multisampled | D2MultisampledArray) == (samples == vk::SampleCountFlags::TYPE_1)
    {
        let what = format!(
            "a foreign {image_type:?} image of {layers} layers and {} samples as `{shape:?}`",
            samples.as_raw()
        );
        return Err(Error::invalid(what, "the shapes must be the same"));
    }
    if shape == CubeArray {
        gpu.info().require("imageCubeArray", "an array of cubes")?;
    }
    let offered = gpu.device().format_properties(format);
    let features = match tiling {
        vk::ImageTiling::OPTIMAL => offered.optimal_tiling_features,
        vk::ImageTiling::LINEAR => offered.linear_tiling_features,
        _ => return Err(Error::invalid(format!("the tiling {tiling:?}"), "it must be optimal or linear")),
    };
    let volume = shape == D3;
    let size = [extent.width, extent.height, if volume { extent.depth } else { layers }];
    Ok(ImageInfo { format, desc: P::DESC, features, usage, size, volume, mips: create.mip_levels, samples })
}
