//! Checks a pass's targets against one another, and begins the pass on them.

use super::Rect;
use super::target::{Attachment, ColorTarget, DepthTarget, clear_color};
use crate::device::Owned;
use crate::error::{Error, Result, check_length, check_limit, check_range};
use crate::layout::Numeric;
use crate::program::{AttachmentKey, MAX_COLORS, PassKey};
use crate::queue::{Encoder, Gpu, Op, Scope};
use crate::resource::{FramebufferKey, View};
use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
use std::sync::Arc;

/// How many framebuffers an image keeps: enough for each layer of a cube, or each image of a swapchain.
const CACHED_FRAMEBUFFERS: usize = 16;

/// A barrier costs far more than a pass this small. So such a pass begins without one unless its
/// targets need it, and is split by one if a draw turns out to.
const SMALL_PASS_SAMPLES: u64 = 256 * 256;

/// What draws need to know of the pass that they are in.
pub(super) struct Targets {
    /// With each attachment loaded and stored, since no pipeline depends on that.
    pub key: PassKey,
    pub render_pass: vk::RenderPass,
    pub numerics: [Numeric; MAX_COLORS],
    pub blendable: [bool; MAX_COLORS],
    pub depth_aspect: vk::ImageAspectFlags,
    pub size: [u32; 2],
    pub area: Rect,
    /// Set once the pass has begun.
    framebuffer: vk::Framebuffer,
}

pub(super) fn check_depth(depth: f32) -> Result<()> {
    if (0.0..=1.0).contains(&depth) {
        return Ok(());
    }
    Err(Error::invalid(format!("the depth {depth}"), "it must be within 0 to 1"))
}

fn attachment_key(attachment: &Attachment<'_>, resolved: bool) -> AttachmentKey {
    AttachmentKey {
        format: attachment.view.info().format,
        load: attachment.load,
        store: attachment.store,
        resolved,
    }
}

/// Colours, then depth, then resolve targets.
fn views<'a>(colors: &[ColorTarget<'a>], depth: Option<DepthTarget<'a>>) -> impl Iterator<Item = &'a View> {
    let drawn =
        colors.iter().map(|color| color.attachment.view).chain(depth.map(|depth| depth.attachment.view));
    drawn.chain(colors.iter().filter_map(|color| color.resolve))
}

impl Targets {
    pub fn new(
        gpu: &Gpu,
        colors: &[ColorTarget<'_>],
        depth: Option<DepthTarget<'_>>,
        area: Option<Rect>,
    ) -> Result<Self> {
        let limits = &gpu.info().limits;
        gpu.info().require_graphics("a pass")?;
        check_limit(
            "maxColorAttachments",
            colors.len() as u64,
            limits.max_color_attachments.min(MAX_COLORS as u32),
        )?;
        let first =
            views(colors, depth).next().ok_or_else(|| Error::invalid("the pass", "it needs a target"))?;
        let ([width, height, _], samples) = (first.size(), first.info().samples);
        check_limit("maxFramebufferWidth", width, limits.max_framebuffer_width)?;
        check_limit("maxFramebufferHeight", height, limits.max_framebuffer_height)?;
        let area = area.unwrap_or(Rect::of_size([width, height]));
        check_range("columns", area.x.into(), u64::from(area.x) + u64::from(area.width), width.into())?;
        check_range("rows", area.y.into(), u64::from(area.y) + u64::from(area.height), height.into())?;
        if area.is_empty() {
            return Err(Error::invalid("the area of the pass", "it cannot be empty"));
        }
        for (place, view) in views(colors, depth).enumerate() {
            if view.gpu != *gpu {
                return Err(Error::WrongDevice { what: "a target of the pass".into() });
            }
            let (info, [its_width, its_height, _]) = (view.info(), view.size());
            let drawable = info.usage.intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT);
            info.require(drawable, "drawing", || "this pass".into())?;
            check_length("the width of each target of a pass", width as usize, its_width as usize)?;
            check_length("the height of each target of a pass", height as usize, its_height as usize)?;
            if place < colors.len() + usize::from(depth.is_some()) {
                check_length(
                    "the samples of each target of a pass",
                    samples.as_raw() as usize,
                    info.samples.as_raw() as usize,
                )?;
            }
        }

        let mut key = PassKey { color_count: colors.len(), samples, ..Default::default() };
        let (mut numerics, mut blendable) = ([Numeric::Float; MAX_COLORS], [false; MAX_COLORS]);
        for (place, color) in colors.iter().enumerate() {
            let info = color.attachment.view.info();
            if color.resolve.is_some_and(|to| {
                samples == vk::SampleCountFlags::TYPE_1
                    || (to.info().format, to.info().samples) != (info.format, vk::SampleCountFlags::TYPE_1)
            }) {
                return Err(Error::invalid(
                    "the resolve",
                    "it goes from several samples to one, in the same format",
                ));
            }
            key.colors[place] = attachment_key(&color.attachment, color.resolve.is_some());
            numerics[place] = info.desc.numeric;
            blendable[place] = info.features.contains(Feature::COLOR_ATTACHMENT_BLEND);
        }
        if let Some(depth) = depth {
            check_depth(depth.clear.depth)?;
            key.depth = Some(attachment_key(&depth.attachment, false));
        }
        Ok(Self {
            key: key.compatible(),
            render_pass: gpu.store().render_pass(gpu.device(), &key)?,
            numerics,
            blendable,
            depth_aspect: depth.map(|depth| depth.attachment.view.info().aspect()).unwrap_or_default(),
            size: [width, height],
            area,
            framebuffer: vk::Framebuffer::null(),
        })
    }

    /// Begins the render pass on the targets that `self` was made from.
    pub fn begin(
        &mut self,
        encoder: &mut Encoder,
        colors: &[ColorTarget<'_>],
        depth: Option<DepthTarget<'_>>,
    ) -> Result<()> {
        let stage = |encoder: &mut Encoder, write| {
            let mut labelled = views(colors, depth).zip(0..);
            labelled.try_for_each(|(view, label)| {
                encoder.access(&view.image, view.top_region(), write, "a target", label)
            })
        };
        encoder.hazards.start_command();
        stage(encoder, true)?;
        encoder
            .hazards
            .check_overlap()
            .map_err(|conflict| conflict.explain(|label| format!("target {label} of the pass")))?;
        // Counted as read too, so that no draw may use them in any way.
        stage(encoder, false)?;
        let framebuffer = self.framebuffer(colors, depth)?;
        let stored = |attachment: Attachment<'_>| attachment.store == vk::AttachmentStoreOp::STORE;
        let samples =
            u64::from(self.area.width) * u64::from(self.area.height) * u64::from(self.key.samples.as_raw());
        let may_split = samples <= SMALL_PASS_SAMPLES
            && colors.iter().all(|color| stored(color.attachment))
            && depth.is_none_or(|depth| stored(depth.attachment));
        encoder.commit(Scope::Graphics, !may_split)?;

        let mut clears = [vk::ClearValue::default(); MAX_COLORS + 1];
        for (place, color) in colors.iter().enumerate() {
            clears[place] = clear_color(color.clear, self.numerics[place]);
        }
        if let Some(depth) = depth {
            clears[colors.len()] = vk::ClearValue { depth_stencil: depth.clear };
        }
        self.framebuffer = framebuffer.raw;
        encoder.retained.push(framebuffer);
        self.enter(encoder, self.render_pass, &clears[..colors.len() + usize::from(depth.is_some())]);
        Ok(())
    }

    /// Ends the render pass, and takes it up again behind a barrier. What is bound stays bound.
    #[cold]
    pub fn split(&self, encoder: &mut Encoder, gpu: &Gpu) -> Result<()> {
        // The key's ops are to load and to store.
        let resumed = gpu.store().render_pass(gpu.device(), &self.key)?;
        let barrier = encoder.hazards.split_pass();
        // SAFETY: the command buffer is in the only subpass, and outside a pass a global barrier is always valid.
        unsafe {
            encoder.device.raw.cmd_end_render_pass(encoder.raw);
            encoder.emit(Op::Barrier(barrier));
        }
        self.enter(encoder, resumed, &[]);
        Ok(())
    }

    fn enter(&self, encoder: &mut Encoder, render_pass: vk::RenderPass, clears: &[vk::ClearValue]) {
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(render_pass)
            .framebuffer(self.framebuffer)
            .render_area(self.area.raw())
            .clear_values(clears);
        // SAFETY: the command buffer is outside any pass; the targets are held and suit the render pass.
        unsafe { encoder.device.raw.cmd_begin_render_pass(encoder.raw, &info, vk::SubpassContents::INLINE) };
    }

    /// Kept by the first target. One whose other targets are gone is never found again, and ages out.
    fn framebuffer(
        &self,
        colors: &[ColorTarget<'_>],
        depth: Option<DepthTarget<'_>>,
    ) -> Result<Arc<Owned<vk::Framebuffer>>> {
        let mut key: FramebufferKey = (self.render_pass, Default::default());
        for (part, view) in key.1.iter_mut().zip(views(colors, depth)) {
            *part = (view.image.number, view.mips.start, view.layers.start);
        }
        let first = views(colors, depth).next().expect("`new` saw a target");
        let mut cached = first.image.framebuffers.lock();
        if let Some((_, framebuffer)) = cached.iter().rfind(|(its_key, _)| *its_key == key) {
            return Ok(framebuffer.clone());
        }
        let attachments = views(colors, depth).map(View::for_pass).collect::<Result<Vec<_>>>()?;
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(self.render_pass)
            .attachments(&attachments)
            .width(self.size[0])
            .height(self.size[1])
            .layers(1);
        let device = first.gpu.device();
        // SAFETY: `new` checked the views against one another, and made the render pass from them.
        let framebuffer = Arc::new(
            device.own("vkCreateFramebuffer", unsafe { device.raw.create_framebuffer(&info, None) })?,
        );
        if cached.len() == CACHED_FRAMEBUFFERS {
            cached.remove(0);
        }
        cached.push((key, framebuffer.clone()));
        Ok(framebuffer)
    }
}
