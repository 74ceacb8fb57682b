//! The draw calls for each method.

use super::Inputs;
use super::batch::Batch;
use super::programs::{
    HIDE_EARLIER, Images, Shapes, Strips, View, counting, covering, has_leaky_scissor, nudge, painting,
    unseen,
};
use crate::canvas::frame::{Key, Method, Mode, Transfer};
use crate::canvas::geometry::{Bounds, CHUNK};
use crate::{DeviceInfo, Draw, DrawState, Pass, Result};

pub(super) struct Painter<'a> {
    pass: Pass<'a>,
    inputs: &'a Inputs<'a>,
    view: View,
    leaky_scissor: bool,
    scissor: Bounds,
}

impl<'a> Painter<'a> {
    pub fn new(
        pass: Pass<'a>,
        inputs: &'a Inputs,
        device: &DeviceInfo,
        size: [u32; 2],
        resolves: bool,
    ) -> Self {
        let view = View {
            to_clip: size.map(|side| 2.0 / side as f32),
            margin: if resolves { 1.0 } else { 0.5 },
            nudge: nudge(inputs.has_hard_edges),
            scissor: [0.0; 2],
        };
        let leaky_scissor = resolves && has_leaky_scissor(device);
        Self { pass, inputs, view, leaky_scissor, scissor: inputs.frame.totals.changed }
    }

    pub fn draw(&mut self, batch: &Batch) -> Result<()> {
        let (totals, mode) = (&self.inputs.frame.totals, batch.key.mode);
        let scissor = totals.changed.intersect(batch.key.scissor.into());
        if std::mem::replace(&mut self.scissor, scissor) != scissor {
            self.pass.set_scissor(scissor.into());
            self.view.scissor = [0, 1].map(|axis| scissor.to_f32()[axis]);
        }
        let (paint, gradient) = (painting(totals.has_clips), mode.has(Mode::GRADIENT));
        let cover = |inside| covering(mode.has(Mode::EVEN_ODD), inside);
        match mode.method() {
            Method::Shapes => self.shapes(batch, paint),
            Method::Clear => self.shapes(batch, DrawState { blend: None, ..paint }),
            Method::Images => self.images(batch, paint),
            Method::Reload => self.images(batch, DrawState { blend: None, ..paint }),
            Method::Mesh => self.strips(batch, gradient, paint),
            Method::Union => self.strips(batch, gradient, DrawState { depth: HIDE_EARLIER, ..paint }),
            Method::Stencil => {
                self.strips(batch, false, counting())?;
                self.shapes(batch, DrawState { stencil: cover(true), ..paint })
            }
            Method::Clip => {
                self.strips(batch, false, counting())?;
                self.shapes(batch, DrawState { stencil: cover(false), depth: HIDE_EARLIER, ..unseen(paint) })
            }
        }
    }

    /// Solid colours were converted when they were recorded.
    fn transfer(&self, gradient: bool) -> u32 {
        Transfer::between(false, gradient && self.inputs.frame.inks.is_linear) as u32
    }

    fn shapes(&mut self, batch: &Batch, state: DrawState) -> Result<()> {
        let (buffers, gradient) = (self.inputs.uploads.current(), batch.key.mode.has(Mode::GRADIENT));
        let shapes = Shapes {
            view: self.view,
            leaky_scissor: self.leaky_scissor,
            hard_edges: self.inputs.has_hard_edges,
            transfer: self.transfer(gradient),
            gradient,
            gradients: &buffers.gradients,
            atlas: &self.inputs.uploads.atlas,
        };
        self.pass.set_state(&state);
        self.pass.draw(&shapes, Draw::count(4).instances(&buffers.quads).instance_range(batch.quads.clone()))
    }

    fn images(&mut self, batch: &Batch, state: DrawState) -> Result<()> {
        let (Key { mode, source, .. }, quads) = (batch.key, &self.inputs.uploads.current().quads);
        let images = Images {
            view: self.view,
            leaky_scissor: self.leaky_scissor,
            hard_edges: self.inputs.has_hard_edges,
            transfer: mode.transfer(),
            nearest: mode.has(Mode::NEAREST),
            straight_alpha: mode.has(Mode::STRAIGHT_ALPHA),
            part: mode.has(Mode::PART),
            source: self.inputs.source(source).expect("the image is copied for a frame that reads it"),
        };
        self.pass.set_state(&state);
        self.pass.draw(&images, Draw::count(4).instances(quads).instance_range(batch.quads.clone()))
    }

    fn strips(&mut self, batch: &Batch, gradient: bool, state: DrawState) -> Result<()> {
        let buffers = self.inputs.uploads.current();
        let strips = Strips {
            view: self.view,
            leaky_scissor: self.leaky_scissor,
            transfer: self.transfer(gradient),
            gradient,
            gradients: &buffers.gradients,
            chunks: &buffers.chunks,
            points: &self.inputs.uploads.points,
            quads: &buffers.quads,
        };
        let [start, end] = [batch.chunks.start, batch.chunks.end].map(|chunk| chunk * CHUNK as u32);
        self.pass.set_state(&state);
        self.pass.draw(&strips, Draw::count(end).range(start..end))
    }
}
