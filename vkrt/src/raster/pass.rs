//! A pass, and recording its draws.

use super::draw::{Parts, index_type};
use super::{Draw, DrawIndexedIndirect, DrawIndirect, DrawState, Index, Raster, Rect};
use crate::Buffer;
use crate::command::{Binder, Commands, Shader, check_fields, explain_conflict, start_key};
use crate::error::{Error, Result};
use crate::program::{KeyWriter, Program};
use crate::queue::Encoder;
use crate::resource::Bytes;
use ash::vk::Handle;

/// Draws into one set of targets. It ends by itself when its [`Commands`] are next used.
///
/// It starts with the default [`DrawState`], and with viewport and scissor over the whole target.
/// A draw sees all that earlier commands wrote, and later commands see what it drew.
pub struct Pass<'a> {
    pub(super) commands: &'a mut Commands,
    pub(super) area: Rect,
    pub(super) state: DrawState,
    /// How much of the bound pipeline's key names its program and variant; 0 once the state has changed.
    pub(super) bound_variant: usize,
    /// The vertex, instance and index buffers that the command buffer has.
    pub(super) buffers: [(usize, u64, usize); 3],
    pub(super) index_bytes: usize,
}

impl Pass<'_> {
    #[inline]
    pub(super) fn encoder(&mut self) -> &mut Encoder {
        self.commands.parts().0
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
        let (device, buffer, stride) = (&encoder.device, arguments.bytes.raw, size_of::<A>());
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
        if !encoder.wants_bound_prefix(bound_variant) {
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
        raster.bind(&mut Binder::start(self.encoder(), &program.desc))?;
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
        let encoder = self.commands.parts().0;
        for (input, name) in wanted.into_iter().chain([arguments.map(|bytes| (bytes, 4))]).zip(NAMES) {
            let Some((bytes, alignment)) = input else { continue };
            bytes.check_aligned(alignment as u64, name)?;
            if bytes.len == 0 {
                return Err(Error::invalid(name, "it is empty, but the draw is not"));
            }
            encoder.access(&bytes.buffer, bytes.region(), false, name, u32::MAX)?;
        }
        encoder.hazards.staged_wild |= program.desc.pointers;
        check_fields(encoder, &program.desc)?;
        if encoder.hazards.pass_needs_barrier() {
            super::pass_targets::split(encoder, self.area);
        }
        encoder.hazards.commit_in_pass().map_err(|conflict| explain_conflict(conflict, &program.desc))?;

        let (device, cmd) = (&encoder.device.raw, encoder.raw);
        for (slot, input) in wanted.into_iter().enumerate() {
            let Some((bytes, width)) = input else { continue };
            let (buffer, offset) = (bytes.raw, bytes.offset);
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
        let ((encoder, gpu), state) = (self.commands.parts(), &self.state);
        let key = &mut encoder.wanted.key;
        let variant_end = key.len();
        key.extend([encoder.framebuffers.current().resumed.as_raw(), bytemuck::cast(strides)]);
        KeyWriter::append(key, |key| state.hash_baked(key));
        if !encoder.wants_bound_pipeline() {
            encoder.switch_pipeline(gpu.store(), |key, framebuffers| {
                super::pipeline::create(
                    gpu,
                    program,
                    &key[1..variant_end],
                    strides,
                    state,
                    framebuffers.current(),
                )
            })?;
        }
        self.bound_variant = variant_end;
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
