//! The raster backend: a frame drawn in one pass over what it changes.

use super::batch::Plan;
use super::painter::Painter;
use super::{Inputs, made};
use crate::canvas::frame::{Frame, Key, Method, Mode, Quad, Source, Sources};
use crate::canvas::geometry::Parallelogram;
use crate::format::{ColorFormat, DepthStencil};
use crate::{Commands, Gpu, Image2D, Image2DMultisampled, Result};

/// Its images are made when a frame first needs them.
pub(super) struct Raster<P> {
    plan: Plan,
    depth: Option<Image2D<DepthStencil>>,
    multisampled: Option<Image2DMultisampled<P>>,
    multisampled_depth: Option<Image2DMultisampled<DepthStencil>>,
}

/// Whether the frame goes through the four-sample image. Only triangles need that: the shaders find the
/// coverage of everything else.
pub(super) fn resolves(frame: &Frame, has_hard_edges: bool) -> bool {
    !has_hard_edges && frame.totals.chunk_count > 0
}

/// Has the frame start by bringing what it changes into the samples.
pub(super) fn prepend_reload(frame: &mut Frame, size: [u32; 2]) {
    let (scissor, area) = (frame.totals.changed.edges(), frame.totals.changed.to_rect());
    let key =
        Key { mode: Mode::new(Method::Reload).with(Mode::NEAREST, true), source: Sources::OWN, scissor };
    frame.prepend(
        key,
        Quad::of_image(Parallelogram::of_rect(area), area, area, &Source::new(None, size), 1.0),
    );
}

impl<P: ColorFormat> Raster<P> {
    pub fn new(gpu: &Gpu, samples: u32) -> Result<Self> {
        if samples > 1 {
            // So that a device without them refuses now, and not at the first path.
            Image2DMultisampled::<P>::new_multisampled(gpu, [1, 1], samples)?;
        }
        Ok(Self { plan: Plan::default(), depth: None, multisampled: None, multisampled_depth: None })
    }

    pub fn record(&mut self, commands: &mut Commands, target: &Image2D<P>, inputs: Inputs) -> Result<()> {
        let frame = inputs.frame;
        self.plan.make(frame);
        self.plan.write(frame, inputs.uploads.current_mut())?;

        let (gpu, size, needs_depth) = (target.gpu(), target.size(), frame.totals.needs_depth);
        let resolves = resolves(frame, inputs.has_hard_edges);
        let (color, depth) = if resolves {
            let color = made(&mut self.multisampled, || Image2DMultisampled::new_multisampled(gpu, size, 4))?;
            let make = || Image2DMultisampled::new_multisampled(gpu, size, 4);
            let depth = needs_depth.then(|| made(&mut self.multisampled_depth, make)).transpose()?;
            (color.overwrite().resolve(target).discard(), depth.map(|depth| depth.clear(0.0)))
        } else {
            let depth = needs_depth.then(|| made(&mut self.depth, || Image2D::new(gpu, size))).transpose()?;
            (target.load(), depth.map(|depth| depth.clear(0.0)))
        };
        let color = inputs.clear.map_or(color, |clear| color.cleared(clear));
        let pass =
            commands.pass_in(frame.totals.changed.into(), color, depth.map(|depth| depth.discard()))?;
        let mut painter = Painter::new(pass, &inputs, gpu.info(), size, resolves);
        self.plan.batches.iter().try_for_each(|batch| painter.draw(batch))
    }
}
