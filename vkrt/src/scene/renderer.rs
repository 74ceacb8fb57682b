//! Turns a scene into draws.

use super::batches::{Key, Run};
use super::builtin::{Drawable, Inputs, Params, gather_lights};
use super::follower::Follower;
use super::frames::Frames;
use super::material::{Group, Style};
use super::mesh::Primitive;
use super::targets::Targets;
use super::uploads::Uploads;
use super::{Alpha, Node, Scene, Space, Space3D, View};
use crate::format::Rgba8Srgb;
use crate::{
    Blend, Buffer, ColorTarget, Commands, Cull, Depth, DrawState, FrontFace, Gpu, Image2D, Pass, Rect,
    Result, Submission, Texture, Topology,
};
use glam::Vec4;

/// Welding a mesh costs about as much as drawing it many times, so it waits for this many instances.
const WELD_FROM: usize = 16;

/// Draws scenes: into an image of its own, into any colour target, or within a pass.
///
/// It remembers the last scene and view, and a frame costs what has changed since. It can draw any
/// number of them in turn, but a renderer for each is faster.
pub struct Renderer<S: Space = Space3D> {
    gpu: Gpu,
    samples: u32,
    follower: Option<Follower>,
    frames: Frames,
    uploads: Uploads<S>,
    /// How many meshes the scene had lost when `uploads` was last swept.
    swept_at: u64,
    /// Bound in place of a texture or of vertex colours, and never read.
    blanks: Option<(Texture, Buffer<Vec4>)>,
    targets: Option<Targets>,
    image: Option<Image2D<Rgba8Srgb>>,
    /// The last two frames of `render`, oldest first.
    in_flight: [Option<Submission>; 2],
    draws: usize,
}

impl<S: Space> Renderer<S> {
    /// A renderer with one sample a pixel. It takes nothing from the device until it draws.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            samples: 1,
            follower: None,
            frames: Frames::default(),
            uploads: Uploads::new(),
            swept_at: 0,
            blanks: None,
            targets: None,
            image: None,
            in_flight: [None, None],
            draws: 0,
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
        size: [u32; 2],
    ) -> Result<Image2D<Rgba8Srgb>> {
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
        self.draws
    }

    fn draw_view(&mut self, pass: &mut Pass<'_>, scene: &Scene<S>, view: &View) -> Result<()> {
        let (gpu, known) =
            (&self.gpu, self.follower.as_ref().is_some_and(|follower| follower.scene == scene.id));
        if std::mem::replace(&mut self.swept_at, scene.meshes.removals) != self.swept_at || !known {
            self.uploads.sweep();
        }
        if !known {
            self.follower = None;
            self.frames.forget();
        }
        let (no_texture, no_colors) = match &mut self.blanks {
            Some(blanks) => blanks,
            none => none.insert((Image2D::<Rgba8Srgb>::new(gpu, [1, 1])?.into(), Buffer::zeroed(gpu, 1)?)),
        };
        let follower = self.follower.get_or_insert_with(|| Follower::new(scene.id));
        let frame = self.frames.next(gpu, follower, scene, view)?;
        let (light_count, ambient) = gather_lights(scene, &mut frame.lamps.map_mut()?);
        let params = Params { proj_view: view.proj_view, ambient, light_count, cutoff: 0.0 };

        let ([x, y], [width, height]) = (view.origin, view.size);
        pass.set_viewport(Rect { x, y, width, height })?;
        let view_mirrored = view.view.determinant() < 0.0;
        self.draws = 0;
        for Run { key, slots, instances } in follower.batches.runs() {
            let used = scene.meshes.get(key.mesh()).zip(scene.styles.get(key.style()));
            let (mesh, style) = used.expect("the tables keep what nodes use");
            let uploaded = self.uploads.get(gpu, mesh)?;
            pass.set_state(&state(style, mesh.0.primitive, key, view_mirrored));
            if let Some(custom) = &style.custom {
                let poses = &mut slots.iter().map(|&slot| scene.nodes.resolve(slot).world.into());
                let group = Group {
                    mesh: uploaded.draw(false),
                    view,
                    instances: &frame.instances,
                    range: instances,
                    poses,
                };
                self.draws += custom(pass, group)?;
                continue;
            }
            let (textured, colored) = (style.texture.is_some(), uploaded.colors.is_some());
            let positions_only = !(style.lit || textured || colored);
            if positions_only && slots.len() >= WELD_FROM {
                uploaded.weld(mesh)?;
            }
            for (poses, range) in frame.windows(instances) {
                let inputs = Inputs {
                    poses,
                    params: Params { cutoff: style.cutoff().unwrap_or(0.0), ..params },
                    lit: style.lit,
                    textured,
                    colored,
                    points: mesh.0.primitive == Primitive::Point,
                    masked: style.cutoff().is_some(),
                    blended: style.alpha == Alpha::Blend,
                    picture: style.texture.as_ref().unwrap_or(no_texture),
                    lamps: &frame.lamps,
                    colors: uploaded.colors.as_ref().unwrap_or(no_colors),
                };
                S::Vertex::draw(pass, inputs, uploaded.draw(positions_only).instance_range(range))?;
                self.draws += 1;
            }
        }
        pass.set_state(&DrawState::default());
        Ok(())
    }
}

fn state<S: Space>(style: &Style<S>, primitive: Primitive, key: Key, view_mirrored: bool) -> DrawState {
    DrawState {
        topology: match primitive {
            Primitive::Point => Topology::Points,
            Primitive::Line => Topology::Lines,
            Primitive::Triangle => Topology::Triangles,
        },
        cull: if S::FLAT || style.double_sided { Cull::None } else { Cull::Back },
        front_face: if key.mirrored() == view_mirrored {
            FrontFace::CounterClockwise
        } else {
            FrontFace::Clockwise
        },
        depth: match style.alpha {
            _ if S::FLAT => Depth::OFF,
            Alpha::Blend => Depth::READ_ONLY,
            Alpha::Opaque | Alpha::Mask(_) => Depth::default(),
        },
        blend: (style.alpha == Alpha::Blend).then_some(Blend::ALPHA),
        ..DrawState::default()
    }
}

impl<S: Space> std::fmt::Debug for Renderer<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("samples", &self.samples).finish_non_exhaustive()
    }
}
