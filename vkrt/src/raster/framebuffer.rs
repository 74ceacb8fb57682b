//! Checks a pass's targets against one another, and finds or makes their framebuffer.

use super::target::{Attachment, ColorTarget, DepthTarget};
use crate::error::{Error, Result, check_length, check_limit};
use crate::layout::Numeric;
use crate::program::{AttachmentId, AttachmentKey, Framebuffer, MAX_COLORS, PassKey};
use crate::queue::{Encoder, Gpu};
use crate::resource::View;
use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
use std::sync::Arc;

/// How many framebuffers an image keeps: enough for each layer of a cube, or each image of a swapchain.
const CACHED_FRAMEBUFFERS: usize = 16;

/// What a pass draws into.
#[derive(Clone, Copy)]
pub(super) struct Targets<'a> {
    pub colors: &'a [ColorTarget<'a>],
    pub depth: Option<&'a DepthTarget<'a>>,
}

impl<'a> Targets<'a> {
    /// Colours, then depth, each with whether it is resolved.
    #[inline]
    pub fn drawn(self) -> impl Iterator<Item = (&'a Attachment<'a>, bool)> {
        let colors = self.colors.iter().map(|color| (&color.attachment, color.resolve.is_some()));
        colors.chain(self.depth.map(|depth| (&depth.attachment, false)))
    }

    #[inline]
    fn resolves(self) -> impl Iterator<Item = &'a View> {
        self.colors.iter().filter_map(|color| color.resolve)
    }

    /// Colours, then depth, then resolve targets.
    #[inline]
    pub fn views(self) -> impl Iterator<Item = &'a View> {
        self.drawn().map(|(attachment, _)| attachment.view).chain(self.resolves())
    }

    /// Makes their framebuffer the encoder's current one. They are all of `gpu`, and not too many.
    #[inline]
    pub fn select(self, encoder: &mut Encoder, gpu: &Gpu) -> Result<()> {
        let first = self.views().next().ok_or_else(|| Error::invalid("the pass", "it needs a target"))?;
        let id = |view: &View, load, store, resolved| AttachmentId {
            image: (view.image.number, view.mips.start, view.layers.start),
            load,
            store,
            resolved,
        };
        let ids = &mut encoder.wanted.attachments;
        ids.clear();
        self.drawn().for_each(|(it, resolved)| ids.push(id(it.view, it.load, it.store, resolved)));
        self.resolves().for_each(|view| ids.push(id(view, Default::default(), Default::default(), false)));
        encoder.framebuffers.select(ids, || self.cached(gpu, first, ids))
    }

    /// Kept by the first target. One whose other targets are gone is never found again, and ages out.
    fn cached(self, gpu: &Gpu, first: &View, ids: &[AttachmentId]) -> Result<Arc<Framebuffer>> {
        let mut cached = first.image.framebuffers.lock();
        if let Some(framebuffer) = cached.iter().rfind(|framebuffer| framebuffer.attachments == ids) {
            return Ok(framebuffer.clone());
        }
        self.check(gpu, first)?;
        let framebuffer = Arc::new(self.create(gpu, first, ids)?);
        if cached.len() == CACHED_FRAMEBUFFERS {
            cached.remove(0);
        }
        cached.push(framebuffer.clone());
        Ok(framebuffer)
    }

    fn check(self, gpu: &Gpu, first: &View) -> Result<()> {
        gpu.info().require_graphics("a pass")?;
        let (limits, [width, height, _], samples) = (&gpu.info().limits, first.size(), first.info().samples);
        check_limit("maxFramebufferWidth", width, limits.max_framebuffer_width)?;
        check_limit("maxFramebufferHeight", height, limits.max_framebuffer_height)?;
        for view in self.views() {
            let (info, [its_width, its_height, _]) = (view.info(), view.size());
            let drawable = info.usage.intersects(Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT);
            info.require(drawable, "drawing", || "this pass".into())?;
            check_length("the width of each target of a pass", width as usize, its_width as usize)?;
            check_length("the height of each target of a pass", height as usize, its_height as usize)?;
        }
        for (attachment, _) in self.drawn() {
            let [ours, its] = [samples, attachment.view.info().samples].map(|flags| flags.as_raw() as usize);
            check_length("the samples of each target of a pass", ours, its)?;
        }
        let one = vk::SampleCountFlags::TYPE_1;
        let resolves_wrongly = |color: &ColorTarget<'_>| {
            let format = color.attachment.view.info().format;
            color
                .resolve
                .is_some_and(|to| samples == one || (to.info().format, to.info().samples) != (format, one))
        };
        if self.colors.iter().any(resolves_wrongly) {
            return Err(Error::invalid(
                "the resolve",
                "it goes from several samples to one, in the same format",
            ));
        }
        Ok(())
    }

    /// They have passed [`check`](Self::check).
    fn create(self, gpu: &Gpu, first: &View, ids: &[AttachmentId]) -> Result<Framebuffer> {
        let key_of = |&Attachment { view, load, store }: &Attachment<'_>, resolved| AttachmentKey {
            format: view.info().format,
            load,
            store,
            resolved,
        };
        let mut key = PassKey {
            color_count: self.colors.len(),
            depth: self.depth.map(|depth| key_of(&depth.attachment, false)),
            samples: first.info().samples,
            ..Default::default()
        };
        let (mut numerics, mut blendable) = ([Numeric::Float; MAX_COLORS], [false; MAX_COLORS]);
        for (place, color) in self.colors.iter().enumerate() {
            let info = color.attachment.view.info();
            key.colors[place] = key_of(&color.attachment, color.resolve.is_some());
            numerics[place] = info.desc.numeric;
            blendable[place] = info.features.contains(Feature::COLOR_ATTACHMENT_BLEND);
        }
        let (device, [width, height, _]) = (gpu.device(), first.size());
        let render_pass = gpu.store().render_pass(device, &key)?;
        let views = self.views().map(View::for_pass).collect::<Result<Vec<_>>>()?;
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(render_pass)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        // SAFETY: the views were checked against one another, and the render pass was made from them.
        let handle =
            device.own("vkCreateFramebuffer", unsafe { device.raw.create_framebuffer(&info, None) })?;
        Ok(Framebuffer {
            handle,
            attachments: ids.to_vec(),
            size: [width, height],
            render_pass,
            resumed: gpu.store().render_pass(device, &key.compatible())?,
            key,
            numerics,
            blendable,
            depth_aspect: self.depth.map(|depth| depth.attachment.view.info().aspect()).unwrap_or_default(),
        })
    }
}
