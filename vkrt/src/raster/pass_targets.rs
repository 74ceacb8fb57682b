//! Beginning a pass, and clearing parts of its targets.

use super::framebuffer::Targets;
use super::target::clear_color;
use super::{ColorTargets, DepthTarget, DrawState, Pass, Rect};
use crate::command::Commands;
use crate::error::{Error, Result, check_limit, check_range};
use crate::program::{Framebuffer, MAX_COLORS};
use crate::queue::{Encoder, Op, Scope};
use ash::vk;

/// A barrier costs far more than a pass this small. So such a pass begins without one unless its
/// targets need it, and is split by one if a draw turns out to.
const SMALL_PASS_SAMPLES: u64 = 256 * 256;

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
        self.begin_pass(None, Targets { colors: colors.list().as_ref(), depth: depth.into().as_ref() })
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
        self.begin_pass(Some(area), Targets { colors: colors.list().as_ref(), depth: depth.into().as_ref() })
    }

    fn begin_pass(&mut self, area: Option<Rect>, targets: Targets<'_>) -> Result<Pass<'_>> {
        let (encoder, gpu) = self.outside_pass();
        let most_colors = gpu.info().limits.max_color_attachments.min(MAX_COLORS as u32);
        check_limit("maxColorAttachments", targets.colors.len() as u64, most_colors)?;
        stage_targets(encoder, targets)?;
        targets.select(encoder, gpu)?;
        let framebuffer = encoder.framebuffers.current();
        let whole = Rect::of_size(framebuffer.size);
        let area = area.map_or(Ok(whole), |area| check_area(area, framebuffer.size))?;

        let mut clears = [vk::ClearValue::default(); MAX_COLORS + 1];
        for (place, color) in targets.colors.iter().enumerate() {
            clears[place] = clear_color(color.clear, framebuffer.numerics[place]);
        }
        if let Some(depth) = targets.depth {
            check_depth(depth.clear.depth)?;
            clears[targets.colors.len()] = vk::ClearValue { depth_stencil: depth.clear };
        }
        let samples =
            u64::from(area.width) * u64::from(area.height) * u64::from(framebuffer.key.samples.as_raw());
        let may_split = samples <= SMALL_PASS_SAMPLES
            && targets.drawn().all(|(it, _)| it.store == vk::AttachmentStoreOp::STORE);
        let render_pass = framebuffer.render_pass;
        encoder.commit(Scope::Graphics, !may_split)?;
        enter(encoder, render_pass, area, &clears[..targets.drawn().count()]);
        self.in_pass = true;

        let mut pass = Pass {
            commands: self,
            area,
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

pub(super) fn check_depth(depth: f32) -> Result<()> {
    if (0.0..=1.0).contains(&depth) {
        return Ok(());
    }
    Err(Error::invalid(format!("the depth {depth}"), "it must be within 0 to 1"))
}

fn check_area(area: Rect, [width, height]: [u32; 2]) -> Result<Rect> {
    check_range("columns", area.x.into(), u64::from(area.x) + u64::from(area.width), width.into())?;
    check_range("rows", area.y.into(), u64::from(area.y) + u64::from(area.height), height.into())?;
    if area.is_empty() {
        return Err(Error::invalid("the area of the pass", "it cannot be empty"));
    }
    Ok(area)
}

fn stage_targets(encoder: &mut Encoder, targets: Targets<'_>) -> Result<()> {
    let stage = |encoder: &mut Encoder, write| {
        targets.views().enumerate().try_for_each(|(label, view)| {
            encoder.access(&view.image, view.top_region(), write, "a target of the pass", label as u32)
        })
    };
    encoder.hazards.start_command();
    stage(encoder, true)?;
    let apart = encoder.hazards.check_overlap();
    apart.map_err(|conflict| conflict.explain(|label| format!("target {label} of the pass")))?;
    // Counted as read too, so that no draw may use them in any way.
    stage(encoder, false)
}

fn enter(encoder: &mut Encoder, render_pass: vk::RenderPass, area: Rect, clears: &[vk::ClearValue]) {
    let info = vk::RenderPassBeginInfo::default()
        .render_pass(render_pass)
        .framebuffer(encoder.framebuffers.current().handle.raw)
        .render_area(area.raw())
        .clear_values(clears);
    // SAFETY: the command buffer is outside any pass; the targets are held and suit the render pass.
    unsafe { encoder.device.raw.cmd_begin_render_pass(encoder.raw, &info, vk::SubpassContents::INLINE) };
}

/// Ends the render pass, and takes it up again behind a barrier. What is bound stays bound.
#[cold]
pub(super) fn split(encoder: &mut Encoder, area: Rect) {
    let barrier = encoder.hazards.split_pass();
    // SAFETY: the command buffer is in the only subpass, and outside a pass a global barrier is always valid.
    unsafe {
        encoder.device.raw.cmd_end_render_pass(encoder.raw);
        encoder.emit(Op::Barrier(barrier));
    }
    enter(encoder, encoder.framebuffers.current().resumed, area, &[]);
}

impl Pass<'_> {
    fn framebuffer(&self) -> &Framebuffer {
        self.commands.encoder().framebuffers.current()
    }

    /// The size of its targets, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.framebuffer().size
    }

    /// The number of samples a pixel in its targets.
    pub fn samples(&self) -> u32 {
        self.framebuffer().key.samples.as_raw()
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
            self.framebuffer().key.color_count as u64,
        )?;
        let clear_value = clear_color(color.map(f64::from), self.framebuffer().numerics[index]);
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
        if !self.framebuffer().depth_aspect.contains(aspect_mask) {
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
        let rect = rect.clipped(self.area);
        if !rect.is_empty() && !attachment.aspect_mask.is_empty() {
            let (encoder, rect) =
                (self.encoder(), vk::ClearRect { rect: rect.raw(), base_array_layer: 0, layer_count: 1 });
            // SAFETY: the pass has this attachment, and the rectangle lies within its area.
            unsafe { encoder.device.raw.cmd_clear_attachments(encoder.raw, &[attachment], &[rect]) };
        }
    }
}
