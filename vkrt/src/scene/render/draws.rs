//! Records the draws of a frame's batches.

use super::batches::{Batches, Key, Run};
use super::builtin::{Drawable, Inputs, Params, coarse, gather_lights};
use super::frames::Frame;
use super::pictures::Pictures;
use super::uploads::Uploads;
use crate::scene::material::{Group, Style};
use crate::scene::mesh::Primitive;
use crate::scene::{Alpha, Scene, Space, View};
use crate::{Blend, Buffer, Cull, Depth, DrawState, FrontFace, Gpu, Pass, Result, Topology};
use glam::Vec4;

/// Welding a mesh costs about as much as drawing it many times, so it waits for this many instances.
const WELD_FROM: usize = 16;

/// What draws bind besides a [`Frame`].
pub(super) struct Draws<S: Space> {
    uploads: Uploads<S>,
    pictures: Pictures,
    /// Bound in place of vertex colours, and never read.
    no_colors: Buffer<Vec4>,
}

impl<S: Space> Draws<S> {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            uploads: Uploads::new(),
            pictures: Pictures::new(gpu)?,
            no_colors: Buffer::zeroed(gpu, 1)?,
        })
    }

    /// Returns how many draws it took.
    pub fn record(
        &mut self,
        pass: &mut Pass<'_>,
        scene: &Scene<S>,
        view: &View,
        batches: &Batches,
        frame: &Frame,
    ) -> Result<usize> {
        self.uploads.sweep(scene);
        self.pictures.begin(scene, batches.runs().map(|run| run.textures));
        let (light_count, ambient) = gather_lights(scene, &mut frame.lamps.map_mut()?);
        let params = Params { proj_view: view.proj_view, ambient, light_count, cutoff: 0.0 };
        let (view_mirrored, mut count) = (view.view.determinant() < 0.0, 0);
        pass.set_viewport(view.viewport)?;
        for Run { key, textures, slots, instances } in batches.runs() {
            let used = scene.meshes.get(key.mesh).zip(scene.styles.get(key.style()));
            let (mesh, style) = used.expect("the tables keep what nodes use");
            let uploaded = self.uploads.get(frame.instances.gpu(), mesh)?;
            pass.set_state(&state(style, mesh.0.primitive, key, view_mirrored));
            if let Some(custom) = &style.custom {
                let poses = &mut slots.iter().map(|&slot| scene.nodes.resolve(slot).world.into());
                let group = Group {
                    mesh: uploaded.draw(false),
                    view,
                    instances: &frame.instances.cast()?,
                    range: instances,
                    poses,
                };
                count += custom(pass, group)?;
                continue;
            }
            let (textured, colored) = (!textures.is_untextured(), uploaded.colors.is_some());
            let positions_only = !(style.lit || textured || colored);
            if positions_only && slots.len() >= WELD_FROM {
                uploaded.weld(mesh)?;
            }
            let pictures = self.pictures.get(scene, textures);
            for (nodes, range) in frame.windows(instances) {
                let inputs = Inputs {
                    nodes,
                    params: Params { cutoff: style.cutoff().map_or(0.0, coarse), ..params },
                    lit: style.lit,
                    textured,
                    colored,
                    points: mesh.0.primitive == Primitive::Point,
                    masked: style.cutoff().is_some(),
                    blended: style.alpha == Alpha::Blend,
                    picture_count: pictures.len() as u32,
                    pictures,
                    lamps: &frame.lamps,
                    colors: uploaded.colors.as_ref().unwrap_or(&self.no_colors),
                };
                S::Vertex::draw(pass, inputs, uploaded.draw(positions_only).instance_range(range))?;
                count += 1;
            }
        }
        pass.set_state(&DrawState::default());
        Ok(count)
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
