//! Sends a frame to the device, and has one of the two backends draw it.
//!
//! The canvas's image alone holds its contents, so anyone may write it. All other images are scratch.

mod batch;
mod grid;
mod overlay;
mod painter;
mod programs;
mod raster;
mod tiles;
mod upload;

use std::any::Any;

pub(super) use overlay::overlay;
use raster::Raster;
use tiles::Tiles;
use upload::Uploads;

use super::frame::{Frame, Key, Method, Mode, Quad, Sources};
use super::geometry::Bounds;
use super::record::Recorder;
use crate::format::ColorFormat;
use crate::{Commands, Image2D, Result, Submission, Texture};

/// Which part of the device draws. Both follow the same rules, and differ only by rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The rasteriser, which every device has. It is the default on all but the devices below.
    Raster,
    /// A kernel: the default on NVIDIA's H100 and H200, whose rasteriser is small for their size. It leaves
    /// to `Raster` all formats but `Rgba8`, frames with over seven other images, and very long, wide paths.
    Compute,
}

/// Lets a list serve a canvas of any format.
pub(super) trait Render: Send {
    /// The frame must change some pixels.
    fn render(&mut self, recorder: &mut Recorder) -> Result<Submission>;
}

pub(super) struct Renderer<P> {
    pub image: Image2D<P>,
    pub samples: u32,
    pub backend: Backend,
    /// The image as it was before this frame, as far as the frame reads it.
    before: Option<Image2D<P>>,
    uploads: Uploads,
    raster: Raster<P>,
    tiles: Tiles,
}

/// What a backend draws from.
struct Inputs<'a> {
    frame: &'a Frame,
    uploads: &'a mut Uploads,
    has_hard_edges: bool,
    /// The colour under all that the frame changes, if it starts by clearing that.
    clear: Option<[f32; 4]>,
    before: Option<&'a Texture>,
}

impl Inputs<'_> {
    fn source(&self, number: u32) -> Option<&Texture> {
        match number {
            Sources::OWN => self.before,
            _ => self.frame.sources.textures.get(number as usize - 1),
        }
    }
}

impl<P: ColorFormat> Renderer<P> {
    pub fn new(image: Image2D<P>, samples: u32) -> Result<Self> {
        let gpu = image.gpu();
        Ok(Self {
            samples,
            backend: if Tiles::is_faster_on(gpu) { Backend::Compute } else { Backend::Raster },
            before: None,
            uploads: Uploads::new(gpu)?,
            raster: Raster::new(gpu, samples)?,
            tiles: Tiles::default(),
            image,
        })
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
        let changed = frame.totals.changed;
        let clear = frame.backdrop.filter(|(bounds, _)| *bounds == changed).map(|(_, ink)| ink.color);
        if let Some((bounds, ink)) = frame.backdrop.filter(|_| clear.is_none()) {
            frame.prepend(
                Key { mode: Mode::new(Method::Clear), source: 0, scissor: bounds.edges() },
                Quad::of_pixels(bounds, &ink),
            );
        }
        let computes = self.backend == Backend::Compute
            && as_rgba8(&self.image).is_some()
            && Tiles::suits(frame, self.image.gpu());
        let has_hard_edges = self.samples == 1;
        let reloads = !computes && clear.is_none() && raster::resolves(frame, has_hard_edges);
        if reloads {
            raster::prepend_reload(frame, self.image.size());
        }
        self.uploads.write_meshes(&mut meshes.store.points)?;
        self.uploads.write_glyphs(atlas)?;
        self.uploads.start_frame(&frame.inks.gradients)?;

        let mut commands = self.image.gpu().commands()?;
        let read_area = if frame.sources.draws_own { Some(frame.whole) } else { reloads.then_some(changed) };
        let before = read_area.map(|area| self.keep_before(&mut commands, area)).transpose()?;
        let inputs =
            Inputs { frame, uploads: &mut self.uploads, has_hard_edges, clear, before: before.as_ref() };
        match as_rgba8(&self.image).filter(|_| computes) {
            Some(target) => self.tiles.record(&mut commands, target, inputs)?,
            None => self.raster.record(&mut commands, &self.image, inputs)?,
        }
        // The commands keep them alive for as long as it takes.
        frame.sources.clear();
        commands.submit()
    }
}

fn as_rgba8<P: ColorFormat>(image: &Image2D<P>) -> Option<&Image2D> {
    (image as &dyn Any).downcast_ref()
}

/// What is in `slot`, which is made when it is first needed.
fn made<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    Ok(match slot {
        Some(value) => value,
        None => slot.insert(make()?),
    })
}
