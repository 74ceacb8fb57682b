//! Submits a frame. The raster backend draws it in one pass over its damage.
//!
//! The canvas's image alone holds its contents, so anyone may write it. The four-sample image is
//! scratch, and only triangles need it: the shaders find the coverage of everything else.

use super::batch::{Batch, Plan};
use super::bounds::Bounds;
use super::frame::{Frame, Key, Method};
use super::geometry::CHUNK;
use super::image::{Sampling, Sources, image_quad, is_linear};
use super::paint::Transfer;
use super::programs::{
    HIDE_EARLIER, Images, Overlay, Shapes, Strips, View, counting, covering, has_leaky_scissor, nudge,
    painting, unseen,
};
use super::quad::{Quad, frame_of};
use super::record::Recorder;
use super::target::Backend;
use super::tiles::{Tiles, has_weak_raster};
use super::upload::Uploads;
use crate::format::{ColorFormat, DepthStencil};
use crate::{
    Blend, Commands, Draw, DrawState, Image2D, Image2DMultisampled, Pass, Result, Submission, Texture,
};

/// Lets a list serve a canvas of any format.
pub(super) trait Render: Send {
    /// The frame must have some damage.
    fn render(&mut self, recorder: &mut Recorder) -> Result<Submission>;
}

pub(super) struct Renderer<P> {
    pub image: Image2D<P>,
    multisampled: Option<Image2DMultisampled<P>>,
    // Made when a frame first needs them.
    depth: Option<Image2D<DepthStencil>>,
    multisampled_depth: Option<Image2DMultisampled<DepthStencil>>,
    /// The image as it was before this frame, as far as the frame reads it.
    before: Option<Image2D<P>>,
    uploads: Uploads,
    plan: Plan,
    tiles: Option<Tiles>,
}

impl<P: ColorFormat> Renderer<P> {
    pub fn new(image: Image2D<P>, samples: u32) -> Result<Self> {
        let gpu = image.gpu();
        let multisampled =
            (samples == 4).then(|| Image2DMultisampled::new_multisampled(gpu, image.size(), 4));
        let computes = has_weak_raster(gpu.info()) && Tiles::is_supported(gpu);
        let mut renderer = Self {
            tiles: None,
            multisampled: multisampled.transpose()?,
            depth: None,
            multisampled_depth: None,
            before: None,
            uploads: Uploads::new(gpu)?,
            plan: Plan::default(),
            image,
        };
        renderer.set_backend(if computes { Backend::Compute } else { Backend::Raster })?;
        Ok(renderer)
    }

    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        let target =
            (&self.image as &dyn std::any::Any).downcast_ref().filter(|_| backend == Backend::Compute);
        self.tiles = target.map(|target| Tiles::new(target, self.multisampled.is_none())).transpose()?;
        Ok(())
    }

    /// Records the plan as one pass, through the four-sample image if it `resolves`.
    fn rasterize(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        resolves: bool,
        clear: Option<[f32; 4]>,
        before: Option<&Texture>,
    ) -> Result<()> {
        let (gpu, size, damage) = (self.image.gpu(), self.image.size(), frame.damage);
        let (color, depth) = match self.multisampled.as_ref().filter(|_| resolves) {
            Some(samples) => {
                let make = || Image2DMultisampled::new_multisampled(gpu, size, 4);
                let depth =
                    frame.needs_depth.then(|| made(&mut self.multisampled_depth, make)).transpose()?;
                (samples.overwrite().resolve(&self.image).discard(), depth.map(|depth| depth.clear(0.0)))
            }
            None => {
                let depth = frame
                    .needs_depth
                    .then(|| made(&mut self.depth, || Image2D::new(gpu, size)))
                    .transpose()?;
                (self.image.load(), depth.map(|depth| depth.clear(0.0)))
            }
        };
        let color = clear.map_or(color, |clear| color.cleared(clear));
        let hard_edges = self.multisampled.is_none();
        let mut painter = Painter {
            pass: commands.pass_in(damage.into(), color, depth.map(|depth| depth.discard()))?,
            frame,
            uploads: &self.uploads,
            before,
            view: View {
                to_clip: size.map(|side| 2.0 / side as f32),
                margin: if resolves { 1.0 } else { 0.5 },
                nudge: nudge(hard_edges),
                scissor: [0.0; 2],
            },
            hard_edges,
            leaky_scissor: resolves && has_leaky_scissor(gpu.info()),
            scissor: damage,
        };
        self.plan.batches.iter().try_for_each(|batch| painter.batch(batch))
    }

    /// Copies `area` of the image aside.
    fn keep_before(&mut self, commands: &mut Commands, area: Bounds) -> Result<Texture> {
        let before = made(&mut self.before, || Image2D::new(self.image.gpu(), self.image.size()))?;
        let crate::Rect { x, y, width, height } = area.into();
        commands.copy_image_region((&self.image, [x, y]), (before, [x, y]), [width, height])?;
        Ok(before.into())
    }
}

impl<P: ColorFormat> Render for Renderer<P> {
    fn render(&mut self, Recorder { frame, meshes, atlas, .. }: &mut Recorder) -> Result<Submission> {
        let (size, damage) = (self.image.size(), frame.damage);
        frame.end_clips();
        let clear = frame.backdrop.filter(|(bounds, _)| *bounds == damage).map(|(_, ink)| ink.color);
        if let Some((scissor, ink)) = frame.backdrop.filter(|_| clear.is_none()) {
            frame.prepend(Key { scissor, ..frame.key(Method::Clear, &ink) }, Quad::of_pixels(scissor, &ink));
        }
        let computes = self.tiles.as_ref().is_some_and(|tiles| tiles.suits(frame));
        let resolves = !computes && self.multisampled.is_some() && frame.chunk_count > 0;
        let reloads = resolves && clear.is_none();
        if reloads {
            let key = Key {
                method: Method::Images(Sampling::COPY),
                gradient: false,
                source: Sources::OWN,
                scissor: damage,
            };
            let area = damage.to_rect();
            frame.prepend(key, image_quad(frame_of(area), area, area, size));
        }
        if !computes {
            self.plan.make(frame);
        }
        self.uploads.write_meshes(meshes)?;
        self.uploads.write_glyphs(atlas)?;
        self.uploads.write_frame(frame, (!computes).then_some(&self.plan))?;

        let mut commands = self.image.gpu().commands()?;
        let read_area = if frame.sources.draws_own { Some(frame.whole) } else { reloads.then_some(damage) };
        let before = read_area.map(|area| self.keep_before(&mut commands, area)).transpose()?;
        match self.tiles.as_mut().filter(|_| computes) {
            Some(tiles) => tiles.record(&mut commands, frame, &self.uploads, clear, before.as_ref())?,
            None => self.rasterize(&mut commands, frame, resolves, clear, before.as_ref())?,
        }
        // The commands keep them alive for as long as it takes.
        frame.sources.clear();
        commands.submit()
    }
}

fn made<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    Ok(match slot {
        Some(value) => value,
        None => slot.insert(make()?),
    })
}

struct Painter<'a> {
    pass: Pass<'a>,
    frame: &'a Frame,
    uploads: &'a Uploads,
    before: Option<&'a Texture>,
    view: View,
    hard_edges: bool,
    leaky_scissor: bool,
    scissor: Bounds,
}

impl Painter<'_> {
    fn batch(&mut self, batch: &Batch) -> Result<()> {
        let scissor = batch.key.scissor.intersect(self.frame.damage);
        if std::mem::replace(&mut self.scissor, scissor) != scissor {
            self.pass.set_scissor(scissor.into());
            self.view.scissor = [scissor.x0.into(), scissor.y0.into()];
        }
        let paint = painting(self.frame.has_clips);
        match batch.key.method {
            Method::Shapes => self.shapes(batch, paint),
            Method::Clear => self.shapes(batch, DrawState { blend: None, ..paint }),
            Method::Images(sampling) if sampling.replace => {
                self.images(batch, sampling, DrawState { blend: None, ..paint })
            }
            Method::Images(sampling) => self.images(batch, sampling, paint),
            Method::Mesh => self.strips(batch, batch.key.gradient, paint),
            Method::Union => {
                self.strips(batch, batch.key.gradient, DrawState { depth: HIDE_EARLIER, ..paint })
            }
            Method::Stencil(rule) => {
                self.strips(batch, false, counting())?;
                self.shapes(batch, DrawState { stencil: covering(rule, true), ..paint })
            }
            Method::Clip(rule) => {
                self.strips(batch, false, counting())?;
                self.shapes(
                    batch,
                    DrawState { stencil: covering(rule, false), depth: HIDE_EARLIER, ..unseen(paint) },
                )
            }
        }
    }

    /// Solid colours were converted when they were recorded.
    fn transfer(&self, gradient: bool) -> u32 {
        Transfer::between(false, gradient && self.frame.inks.linear) as u32
    }

    fn shapes(&mut self, batch: &Batch, state: DrawState) -> Result<()> {
        let (buffers, gradient) = (self.uploads.current(), batch.key.gradient);
        let shapes = Shapes {
            view: self.view,
            leaky_scissor: self.leaky_scissor,
            hard_edges: self.hard_edges,
            transfer: self.transfer(gradient),
            gradient,
            gradients: &buffers.gradients,
            atlas: &self.uploads.atlas,
        };
        self.pass.set_state(&state);
        self.pass.draw(&shapes, Draw::count(4).instances(&buffers.quads).instance_range(batch.quads.clone()))
    }

    fn images(&mut self, batch: &Batch, sampling: Sampling, state: DrawState) -> Result<()> {
        let Sampling { nearest, straight_alpha, part, transfer, .. } = sampling;
        let source = match batch.key.source {
            Sources::OWN => self.before.expect("the image is copied for a frame that reads it"),
            number => &self.frame.sources.textures[number as usize - 1],
        };
        let (view, hard_edges, quads) = (self.view, self.hard_edges, &self.uploads.current().quads);
        let images = Images {
            view,
            leaky_scissor: self.leaky_scissor,
            hard_edges,
            transfer: transfer as u32,
            nearest,
            straight_alpha,
            part,
            source,
        };
        self.pass.set_state(&state);
        self.pass.draw(&images, Draw::count(4).instances(quads).instance_range(batch.quads.clone()))
    }

    fn strips(&mut self, batch: &Batch, gradient: bool, state: DrawState) -> Result<()> {
        let buffers = self.uploads.current();
        let strips = Strips {
            view: self.view,
            leaky_scissor: self.leaky_scissor,
            transfer: self.transfer(gradient),
            gradient,
            gradients: &buffers.gradients,
            chunks: &buffers.chunks,
            points: &self.uploads.points,
            quads: &buffers.quads,
        };
        let [start, end] = [batch.chunks.start, batch.chunks.end].map(|chunk| chunk * CHUNK as u32);
        self.pass.set_state(&state);
        self.pass.draw(&strips, Draw::count(end).range(start..end))
    }
}

pub(super) fn overlay<P: ColorFormat, Q: ColorFormat>(
    commands: &mut Commands,
    source: &Image2D<P>,
    target: &Image2D<Q>,
) -> Result<()> {
    let transfer = Transfer::between(is_linear::<P>(), is_linear::<Q>()) as u32;
    let mut pass = commands.pass(target.load(), None)?;
    pass.set_state(&DrawState { blend: Some(Blend::PREMULTIPLIED), ..DrawState::default() });
    pass.draw(&Overlay { transfer, source: source.into() }, 3)
}
