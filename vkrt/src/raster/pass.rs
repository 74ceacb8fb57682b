//! Recording draws.

use super::draw::{Parts, index_type};
use super::framebuffer::{Targets, check_depth};
use super::target::clear_color;
use super::{
    ColorTargets, DepthTarget, Draw, DrawIndexedIndirect, DrawIndirect, DrawState, Index, Raster, Rect,
    Viewport,
};
use crate::Buffer;
use crate::command::{Commands, Shader, bind_fields, explain_conflict, start_key};
use crate::error::{Error, Result, check_limit, check_range};
use crate::program::{Program, Variant};
use crate::queue::Encoder;
use crate::resource::Bytes;
use ash::vk;
use std::hash::Hash;

/// Draws into one set of targets. It ends by itself when its [`Commands`] are next used.
///
/// It starts with the default [`DrawState`], and with viewport and scissor over the whole target.
/// A draw sees all that earlier commands wrote, and later commands see what it drew.
pub struct Pass<'a> {
    commands: &'a mut Commands,
    targets: Targets,
    state: DrawState,
    /// How much of the bound pipeline's key names its program and variant; 0 once the state has changed.
    bound_variant: usize,
    /// The vertex, instance and index buffers that the command buffer has.
    buffers: [(usize, u64, usize); 3],
    index_bytes: usize,
}

impl Commands {
    /// Begins a pass. `colors` is `()`, one target or a tuple of them; `depth` is a target or `None`.
    ///
    /// # Errors
    /// If the targets differ in size or samples, name one image twice, or cannot be drawn into.
    pub fn pass<'t>(
        &mut self,
        colors: impl ColorTargets<'t>,
        depth: impl Into<Option<DepthTarget<'t>>>,
    ) -> Result<Pass<'_>> {
        self.begin_pass(None, colors.list().as_ref(), depth.into())
    }

    /// As [`pass`](Self::pass), but clears, draws and resolves touch only `area`.
    ///
    /// # Errors
    /// As `pass`, and if `area` is empty or does not lie within the targets.
    pub fn pass_in<'t>(
        &mut self,
        area: Rect,
        colors: impl ColorTargets<'t>,
        depth: impl Into<Option<DepthTarget<'t>>>,
    ) -> Result<Pass<'_>> {
        self.begin_pass(Some(area), colors.list().as_ref(), depth.into())
    }

    fn begin_pass(
        &mut self,
        area: Option<Rect>,
        colors: &[super::ColorTarget<'_>],
        depth: Option<DepthTarget<'_>>,
    ) -> Result<Pass<'_>> {
        let (encoder, gpu) = self.outside_pass();
        let mut targets = Targets::new(gpu, colors, depth, area)?;
        targets.begin(encoder, colors, depth)?;
        self.in_pass = true;
        let (area, whole) = (targets.area, Rect::of_size(targets.size));
        let mut pass = Pass {
            commands: self,
            targets,
            state: DrawState::default(),
            bound_variant: 0,
            buffers: Default::default(),
            index_bytes: 0,
        };
        pass.set_viewport(whole)?;
        pass.set_scissor(area);
        pass.set_stencil_reference(0);
        Ok(pass)
    }
}

impl Pass<'_> {
    #[inline]
    fn encoder(&mut self) -> &mut Encoder {
        self.commands.parts().0
    }

    /// The size of its targets, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.targets.size
    }

    /// The number of samples a pixel in its targets.
    pub fn samples(&self) -> u32 {
        self.targets.key.samples.as_raw()
    }

    /// Sets the state of the draws that follow. They report what the device lacks for it.
    pub fn set_state(&mut self, state: &DrawState) {
        if *state != self.state {
            (self.state, self.bound_variant) = (*state, 0);
        }
    }

    /// Sets where clip space lands for the draws that follow.
    ///
    /// # Errors
    /// If it is empty or not finite, is past the device's limits, or has a depth outside 0 to 1.
    pub fn set_viewport(&mut self, viewport: impl Into<Viewport>) -> Result<()> {
        let Viewport { x, y, width, height, min_depth, max_depth } = viewport.into();
        let encoder = self.encoder();
        let numbers = Some([x, y, width, height, min_depth, max_depth]);
        if encoder.dynamic.viewport == numbers {
            return Ok(());
        }
        let limits = &encoder.device.info.limits;
        check_depth(min_depth).and(check_depth(max_depth))?;
        check_limit("maxViewportDimensions[0]", width.ceil() as u64, limits.max_viewport_dimensions[0])?;
        check_limit(
            "maxViewportDimensions[1]",
            height.abs().ceil() as u64,
            limits.max_viewport_dimensions[1],
        )?;
        let [low, high] = limits.viewport_bounds_range;
        if !(width > 0.0
            && height != 0.0
            && [x, y, x + width, y + height].iter().all(|edge| (low..=high).contains(edge)))
        {
            let what = format!("a viewport of {width} x {height} at ({x}, {y})");
            return Err(Error::invalid(what, "it must have an area, and lie within `viewportBoundsRange`"));
        }
        encoder.dynamic.viewport = numbers;
        // SAFETY: the viewport was checked above.
        unsafe {
            encoder.device.raw.cmd_set_viewport(
                encoder.raw,
                0,
                &[vk::Viewport { x, y, width, height, min_depth, max_depth }],
            )
        };
        Ok(())
    }

    /// Limits the draws that follow to the part of `rect` that lies within the pass's area.
    pub fn set_scissor(&mut self, rect: Rect) {
        let rect = rect.clipped(self.targets.area).raw();
        let encoder = self.encoder();
        if encoder.dynamic.scissor.replace(rect) != Some(rect) {
            // SAFETY: the rectangle lies within the render area.
            unsafe { encoder.device.raw.cmd_set_scissor(encoder.raw, 0, &[rect]) };
        }
    }

    /// Sets the value that the stencil test compares and [`Replace`](super::StencilOp::Replace) stores.
    pub fn set_stencil_reference(&mut self, reference: u8) {
        let encoder = self.encoder();
        if encoder.dynamic.stencil_reference.replace(reference) == Some(reference) {
            return;
        }
        // SAFETY: any reference is valid.
        unsafe {
            encoder.device.raw.cmd_set_stencil_reference(
                encoder.raw,
                vk::StencilFaceFlags::FRONT_AND_BACK,
                reference.into(),
            )
        };
    }

    /// Fills the part of `rect` within the pass's area, in colour target number `index`, whatever
    /// the state and the scissor.
    ///
    /// # Errors
    /// If there is no such target.
    pub fn clear_color(&mut self, index: usize, color: [f32; 4], rect: Rect) -> Result<()> {
        check_range(
            "colour targets",
            index as u64,
            (index as u64).saturating_add(1),
            self.targets.key.color_count as u64,
        )?;
        let clear_value = clear_color(color.map(f64::from), self.targets.numerics[index]);
        self.clear(
            vk::ClearAttachment {
                aspect_mask: vk::ImageAspectFlags::COLOR,
                color_attachment: index as u32,
                clear_value,
            },
            rect,
        );
        Ok(())
    }

    /// As [`clear_color`](Self::clear_color), for the depth, the stencil or both.
    ///
    /// # Errors
    /// If the pass has no such target, or `depth` is outside 0 to 1.
    pub fn clear_depth_stencil(&mut self, depth: Option<f32>, stencil: Option<u8>, rect: Rect) -> Result<()> {
        let aspect_mask = depth.map(|_| vk::ImageAspectFlags::DEPTH).unwrap_or_default()
            | stencil.map(|_| vk::ImageAspectFlags::STENCIL).unwrap_or_default();
        if !self.targets.depth_aspect.contains(aspect_mask) {
            return Err(Error::invalid("the clear", "the pass has no target for it"));
        }
        let depth_stencil =
            vk::ClearDepthStencilValue { depth: depth.unwrap_or(0.0), stencil: stencil.unwrap_or(0).into() };
        check_depth(depth_stencil.depth)?;
        self.clear(
            vk::ClearAttachment {
                aspect_mask,
                color_attachment: 0,
                clear_value: vk::ClearValue { depth_stencil },
            },
            rect,
        );
        Ok(())
    }

    fn clear(&mut self, attachment: vk::ClearAttachment, rect: Rect) {
        let rect = rect.clipped(self.targets.area);
        if !rect.is_empty() && !attachment.aspect_mask.is_empty() {
            let (encoder, rect) =
                (self.encoder(), vk::ClearRect { rect: rect.raw(), base_array_layer: 0, layer_count: 1 });
            // SAFETY: the pass has this attachment, and the rectangle lies within its area.
            unsafe { encoder.device.raw.cmd_clear_attachments(encoder.raw, &[attachment], &[rect]) };
        }
    }

    /// Draws with `raster`. `draw` is a buffer of its vertices, a number of vertices if it takes no
    /// buffer, or a [`Draw`] for indices, instances and ranges.
    ///
    /// # Errors
    /// If a range does not lie within its buffer; the shaders, the state and the targets do not suit
    /// one another or the device; a field is a target of this pass; or as [`Gpu::run`](crate::Gpu::run).
    #[inline]
    pub fn draw<'d, R: Raster + ?Sized>(
        &mut self,
        raster: &R,
        draw: impl Into<Draw<'d, R::Vertex, R::Instance>>,
    ) -> Result<()> {
        let parts = draw.into().parts;
        let [(first, count), (first_instance, instances)] = parts.ranges()?;
        if count == 0 || instances == 0 {
            return Ok(());
        }
        self.prepare(raster, &parts, None)?;
        let encoder = self.encoder();
        let (device, cmd) = (&encoder.device.raw, encoder.raw);
        // SAFETY: the pipeline has all that it needs, the ranges lie within their buffers, and
        // robust access covers what indices name.
        unsafe {
            match parts.indices {
                Some(_) => {
                    device.cmd_draw_indexed(cmd, count, instances, first, parts.base_vertex, first_instance)
                }
                None => device.cmd_draw(cmd, count, instances, first, first_instance),
            }
        }
        Ok(())
    }

    /// As [`draw`](Self::draw), for the vertices that `indices` names.
    #[inline]
    pub fn draw_indexed<'d, R: Raster + ?Sized, X: Index>(
        &mut self,
        raster: &R,
        draw: impl Into<Draw<'d, R::Vertex, R::Instance>>,
        indices: &'d Buffer<X>,
    ) -> Result<()> {
        self.draw(raster, draw.into().indexed(indices))
    }

    /// Makes a draw for each element that `arguments` holds when the command runs, from the buffers
    /// of `draw`, whose indices and ranges are not used.
    ///
    /// # Safety
    /// Each element's ranges must lie within the buffers, and `first_instance` must be 0 unless the
    /// device has `drawIndirectFirstInstance`.
    pub unsafe fn draw_indirect<'d, R: Raster + ?Sized>(
        &mut self,
        raster: &R,
        draw: impl Into<Draw<'d, R::Vertex, R::Instance>>,
        arguments: &Buffer<DrawIndirect>,
    ) -> Result<()> {
        let mut parts = draw.into().parts;
        parts.indices = None;
        // SAFETY: the caller's promise.
        unsafe { self.indirect(raster, &parts, arguments) }
    }

    /// As [`draw_indirect`](Self::draw_indirect), through `indices`.
    ///
    /// # Safety
    /// As `draw_indirect`.
    pub unsafe fn draw_indexed_indirect<'d, R: Raster + ?Sized, X: Index>(
        &mut self,
        raster: &R,
        draw: impl Into<Draw<'d, R::Vertex, R::Instance>>,
        indices: &'d Buffer<X>,
        arguments: &Buffer<DrawIndexedIndirect>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.indirect(raster, &draw.into().indexed(indices).parts, arguments) }
    }

    unsafe fn indirect<R: Raster + ?Sized, A>(
        &mut self,
        raster: &R,
        parts: &Parts<'_>,
        arguments: &Buffer<A>,
    ) -> Result<()> {
        let mut read =
            [parts.vertices, parts.instances, parts.indices.map(|(bytes, _)| bytes)].into_iter().flatten();
        if arguments.is_empty() || read.any(|bytes| bytes.len == 0) {
            return Ok(());
        }
        self.prepare(raster, parts, Some(&arguments.bytes))?;
        let encoder = self.encoder();
        let (device, buffer, stride) = (&encoder.device, arguments.bytes.buffer.raw(), size_of::<A>());
        // The limit is 1 on a device without `multiDrawIndirect`.
        let most = device.info.limits.max_draw_indirect_count.max(1) as usize;
        let draw = if parts.indices.is_some() {
            ash::Device::cmd_draw_indexed_indirect
        } else {
            ash::Device::cmd_draw_indirect
        };
        for first in (0..arguments.len()).step_by(most) {
            let (offset, count) =
                (arguments.bytes.offset + (first * stride) as u64, most.min(arguments.len() - first));
            // SAFETY: as in `draw`; the caller vouches for the arguments, which lie within their buffer.
            unsafe { draw(&device.raw, encoder.raw, buffer, offset, count as u32, stride as u32) };
        }
        Ok(())
    }

    #[inline]
    pub(super) fn bind_pipeline<R: Raster + ?Sized>(
        &mut self,
        raster: &(impl Shader + ?Sized),
    ) -> Result<()> {
        let (program, bound_variant) = (raster.program(), self.bound_variant);
        let encoder = self.encoder();
        start_key(encoder, program, raster);
        let (wanted, bound) = (&encoder.wanted.key, &encoder.bound.key);
        if wanted.len() != bound_variant || wanted.iter().zip(bound).any(|(a, b)| a != b) {
            self.switch_pipeline(program, [size_of::<R::Vertex>() as u32, size_of::<R::Instance>() as u32])?;
        }
        Ok(())
    }

    /// Binds all that a draw needs.
    #[inline]
    fn prepare<R: Raster + ?Sized>(
        &mut self,
        raster: &R,
        parts: &Parts<'_>,
        arguments: Option<&Bytes>,
    ) -> Result<()> {
        with_newest!(raster => self.prepare_as::<R>(raster, parts, arguments))
    }

    /// `raster` is an `R`, or stands in for one.
    #[inline]
    fn prepare_as<R: Raster + ?Sized>(
        &mut self,
        raster: &(impl Shader + ?Sized),
        parts: &Parts<'_>,
        arguments: Option<&Bytes>,
    ) -> Result<()> {
        self.bind_pipeline::<R>(raster)?;
        let program = raster.program();
        bind_fields(self.encoder(), &program.desc, raster)?;
        let wanted = [
            parts.vertices.map(|bytes| (bytes, align_of::<R::Vertex>().min(8))),
            parts.instances.map(|bytes| (bytes, align_of::<R::Instance>().min(8))),
            parts.indices,
        ];
        let is_bound = |(wanted, bound): (&Option<(&Bytes, usize)>, _)| {
            wanted.is_none_or(|(bytes, _)| place(bytes) == bound)
        };
        let buffers_bound = wanted.iter().zip(self.buffers).all(is_bound)
            && parts.indices.is_none_or(|(_, width)| width == self.index_bytes);
        if !buffers_bound
            || arguments.is_some()
            || self.encoder().hazards.has_staged()
            || program.desc.pointers
        {
            self.commit(program, wanted, arguments)?;
        }
        // SAFETY: the binder checked each descriptor and holds its resource.
        unsafe { self.encoder().apply_bindings() }
    }

    /// Adds the draw's accesses to the pass, and binds the buffers that differ from those bound.
    fn commit(
        &mut self,
        program: &Program,
        wanted: [Option<(&Bytes, usize)>; 3],
        arguments: Option<&Bytes>,
    ) -> Result<()> {
        const NAMES: [&str; 4] =
            ["the vertex buffer", "the instance buffer", "the index buffer", "the indirect buffer"];
        let (encoder, gpu) = self.commands.parts();
        for (input, name) in wanted.into_iter().chain([arguments.map(|bytes| (bytes, 4))]).zip(NAMES) {
            let Some((bytes, alignment)) = input else { continue };
            bytes.check_aligned(alignment as u64, name)?;
            if bytes.len == 0 {
                return Err(Error::invalid(name, "it is empty, but the draw is not"));
            }
            encoder.access(&bytes.buffer, bytes.region(), false, name, u32::MAX)?;
        }
        encoder.hazards.staged_wild |= program.desc.pointers;
        if encoder.hazards.pass_needs_barrier() {
            self.targets.split(encoder, gpu)?;
        }
        let checked = if program.desc.in_place { Ok(()) } else { encoder.hazards.check_overlap() };
        checked
            .and_then(|()| encoder.hazards.commit_in_pass())
            .map_err(|conflict| explain_conflict(conflict, &program.desc))?;

        let (device, cmd) = (&encoder.device.raw, encoder.raw);
        for (slot, input) in wanted.into_iter().enumerate() {
            let Some((bytes, width)) = input else { continue };
            let (buffer, offset) = (bytes.buffer.raw(), bytes.offset);
            if slot == 2 && (self.buffers[slot], self.index_bytes) != (place(bytes), width) {
                self.index_bytes = width;
                // SAFETY: the buffer is held, and the offset is within it and aligned.
                unsafe { device.cmd_bind_index_buffer(cmd, buffer, offset, index_type(width)) };
            } else if self.buffers[slot] != place(bytes) {
                // SAFETY: as above.
                unsafe { device.cmd_bind_vertex_buffers(cmd, slot as u32, &[buffer], &[offset]) };
            }
            self.buffers[slot] = place(bytes);
        }
        Ok(())
    }

    fn switch_pipeline(&mut self, program: &Program, strides: [u32; 2]) -> Result<()> {
        self.bound_variant = 0;
        if Some(self.state.dynamic()) != self.encoder().dynamic.numbers {
            self.set_dynamic_state()?;
        }
        let ((encoder, gpu), state, targets) = (self.commands.parts(), &self.state, &self.targets);
        let variant_end = encoder.wanted.key.len();
        let mut key = Variant { key: &mut encoder.wanted.key, roomy_len: 0 };
        state.hash_baked(&mut key);
        (targets.key.colors(), targets.key.depth, targets.key.samples, strides).hash(&mut key);
        if !encoder.wants_bound_pipeline() {
            let create = |key: &[u64]| {
                super::pipeline::create(gpu, program, &key[1..variant_end], strides, state, targets)
            };
            encoder.switch_pipeline(gpu.store(), create)?;
        }
        self.bound_variant = variant_end;
        Ok(())
    }

    fn set_dynamic_state(&mut self) -> Result<()> {
        let numbers @ (line_width, [constant, clamp, slope], blend_constant) = self.state.dynamic();
        let encoder = self.encoder();
        let (device, cmd) = (&encoder.device, encoder.raw);
        if !(line_width > 0.0 && [line_width, constant, slope, clamp].iter().all(|x| x.is_finite())) {
            return Err(Error::invalid(
                "the draw state",
                "`line_width` must be positive, and it and `depth_bias` finite",
            ));
        }
        if line_width != 1.0 {
            device.info.require("wideLines", "a line width other than 1")?;
            check_limit(
                "lineWidthRange",
                line_width.ceil() as u64,
                device.info.limits.line_width_range[1].ceil() as u64,
            )?;
        }
        if clamp != 0.0 {
            device.info.require("depthBiasClamp", "a clamped depth bias")?;
        }
        // SAFETY: the values were checked above.
        unsafe {
            device.raw.cmd_set_line_width(cmd, line_width);
            device.raw.cmd_set_depth_bias(cmd, constant, clamp, slope);
            device.raw.cmd_set_blend_constants(cmd, &blend_constant);
        }
        encoder.dynamic.numbers = Some(numbers);
        Ok(())
    }
}

/// Handles of two devices can be equal, so a bound buffer goes by its address.
#[inline]
fn place(bytes: &Bytes) -> (usize, u64, usize) {
    (std::sync::Arc::as_ptr(&bytes.buffer).addr(), bytes.offset, bytes.len)
}

impl std::fmt::Debug for Pass<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pass").field("size", &self.size()).field("state", &self.state).finish_non_exhaustive()
    }
}
