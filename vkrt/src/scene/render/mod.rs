//! Turns a scene into draws.
//!
//! A [`Follower`] keeps the nodes in batches as the scene and the view change, [`Frames`] has their
//! instances in a buffer that is free, and [`Draws`] records a draw for each batch.

mod batches;
mod blocks;
mod builtin;
mod draws;
mod follower;
mod frames;
mod pictures;
mod targets;
mod uploads;

pub(super) use builtin::Drawable;

use super::workers::Workers;
use super::{Node, Scene, Space, Space3D, View};
use crate::format::Rgba8Srgb;
use crate::{ColorTarget, Commands, Gpu, Image2D, Pass, Result, Submission};
use draws::Draws;
use follower::Follower;
use frames::Frames;
use targets::Targets;

/// More than this take longer to wake than they save.
const MOST_THREADS: usize = 8;

/// Draws scenes: into an image of its own, into any colour target, or within a pass.
///
/// It remembers the last scene and view, and a frame costs what has changed since. It can draw any
/// number of them in turn, but a renderer for each is faster. It shares a large frame among threads of
/// its own, which start at the first such frame and end with it.
pub struct Renderer<S: Space = Space3D> {
    gpu: Gpu,
    samples: u32,
    /// The id of the scene that `follower` follows.
    scene: Option<u32>,
    follower: Follower,
    workers: Workers,
    frames: Frames,
    /// Made at the first frame.
    draws: Option<Draws<S>>,
    targets: Option<Targets>,
    image: Option<Image2D<Rgba8Srgb>>,
    /// The last two frames of `render`, oldest first.
    in_flight: [Option<Submission>; 2],
    draw_count: usize,
}

impl<S: Space> Renderer<S> {
    /// A renderer with one sample a pixel. It takes nothing from the device until it draws.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            samples: 1,
            scene: None,
            follower: Follower::default(),
            workers: Workers::new(MOST_THREADS),
            frames: Frames::default(),
            draws: None,
            targets: None,
            image: None,
            in_flight: [None, None],
            draw_count: 0,
        }
    }

    /// Smooths edges with this many samples a pixel. Every device has 1 and 4; with a number that it
    /// lacks, drawing fails.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Draws what `camera` sees into the renderer's own image, which stays the same one until `size`
    /// changes. It submits the work, and waits only if two earlier frames are unfinished.
    ///
    /// # Errors
    /// As [`record`](Self::record), and if a side is 0 or past the device's limits.
    pub fn render(
        &mut self,
        scene: &mut Scene<S>,
        camera: Node<S>,
        size: impl Into<[u32; 2]>,
    ) -> Result<Image2D<Rgba8Srgb>> {
        let size = size.into();
        self.in_flight[0].take().map_or(Ok(()), |frame| frame.wait())?;
        let image = match &self.image {
            Some(image) if image.size() == size => image.clone(),
            _ => self.image.insert(Image2D::new(&self.gpu, size)?).clone(),
        };
        let mut commands = self.gpu.commands()?;
        self.record(&mut commands, scene, camera, image.overwrite())?;
        self.in_flight = [self.in_flight[1].take(), Some(commands.submit()?)];
        Ok(image)
    }

    /// Records a pass that clears `target` to the scene's background and draws what `camera` sees.
    /// More can be drawn in the pass that it returns, against the scene's depth.
    ///
    /// Colours are linear, so the target should have an `Srgb` or a float format. One that is
    /// multisampled sets the number of samples itself. The commands keep the scene as it is now.
    ///
    /// # Errors
    /// As [`draw`](Self::draw), and if the device lacks the number of samples.
    pub fn record<'c>(
        &mut self,
        commands: &'c mut Commands,
        scene: &mut Scene<S>,
        camera: Node<S>,
        target: ColorTarget<'_>,
    ) -> Result<Pass<'c>> {
        // First, so that a bad camera leaves the target alone.
        scene.nodes.commit();
        let view = scene.view(camera, target.size())?;
        let background = scene.background().into();
        let mut pass =
            Targets::begin(&mut self.targets, commands, target, background, self.samples, !S::FLAT)?;
        self.draw_view(&mut pass, scene, &view)?;
        Ok(pass)
    }

    /// Draws what `camera` sees within a pass, and clears nothing: for a 2D scene over a 3D one, or a
    /// shadow map. It leaves the viewport on the picture, and the default state.
    ///
    /// # Errors
    /// If `camera` is not a camera of this scene or its pose has no inverse, a material does not suit
    /// the pass or the device, or memory runs out.
    pub fn draw(&mut self, pass: &mut Pass<'_>, scene: &mut Scene<S>, camera: Node<S>) -> Result<()> {
        scene.nodes.commit();
        self.draw_view(pass, scene, &scene.view(camera, pass.size())?)
    }

    /// How many draws the last frame took.
    pub fn draw_count(&self) -> usize {
        self.draw_count
    }

    /// The device that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn draw_view(&mut self, pass: &mut Pass<'_>, scene: &Scene<S>, view: &View) -> Result<()> {
        if self.scene.replace(scene.id) != Some(scene.id) {
            self.follower = Follower::default();
            self.frames.forget();
        }
        let draws = match &mut self.draws {
            Some(draws) => draws,
            none => none.insert(Draws::new(&self.gpu)?),
        };
        let frame = self.frames.next(&self.gpu, &mut self.follower, scene, view, &self.workers)?;
        self.draw_count = draws.record(pass, scene, view, &self.follower.batches, frame)?;
        Ok(())
    }
}

impl<S: Space> std::fmt::Debug for Renderer<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("samples", &self.samples).finish_non_exhaustive()
    }
}
