//! The state that a pass's draws take: what is baked into pipelines, and what the command buffer is told.

use super::pass_targets::check_depth;
use super::{DrawState, Pass, Rect, Viewport};
use crate::error::{Error, Result, check_limit};
use ash::vk;

impl Pass<'_> {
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
        let rect = rect.clipped(self.area).raw();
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

    #[cold]
    pub(super) fn set_dynamic_state(&mut self) -> Result<()> {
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
