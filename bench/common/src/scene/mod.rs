//! `scene` and `gltf`: trees of cubes in a scene graph, laid out as in [`cubes`](crate::cubes).
//!
//! A unit is a pixel. The camera is orthographic, stands at (0, 0, [`EYE`]) and looks down -Z.

mod field;
mod model;

use crate::{Bench, SubmitTiming, Unit, time};
use field::Field;
pub use model::run as gltf;
use std::path::Path;

/// How far the camera is from the origin. It sees from 1 to twice as far.
pub const EYE: f32 = 2000.0;
/// The way that the light of a lit scene travels.
pub const LIGHT: [f32; 3] = [-0.2, -0.3, -1.0];
/// How many nodes each frame of the edit figures touches.
const EDITS: usize = 1000;

/// What the cubes of a scene look like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    /// Their own colour, as in the floor.
    Flat,
    /// Their own colour under ambient light and [`LIGHT`].
    Lit,
    /// Flat, and each of 1,000 meshes in each of 100 colours.
    Meshes,
    /// The same, with each colour in a texture.
    Textures,
}

/// A scene graph that draws to an sRGB target of [`SIZE`](crate::cubes::SIZE), on black.
pub trait Subject {
    /// A handle.
    type Node;
    /// A pose, in the form that the library takes.
    type Pose: Copy;

    /// From a quaternion and a translation.
    fn pose(rotation: [f32; 4], translation: [f32; 3]) -> Self::Pose;
    /// Starts an empty scene for cubes with this side, and returns its root.
    fn reset(&mut self, look: Look, side: f32) -> Self::Node;
    /// Adds an empty node.
    fn add_group(&mut self, parent: &mut Self::Node) -> Self::Node;
    /// Adds a cube. `mesh` and `material` pick one of [`MESHES`] and of [`MATERIALS`], where the look has them.
    fn add_cube(&mut self, parent: &mut Self::Node, mesh: usize, material: usize) -> Self::Node;
    /// Adds a glTF file, lit.
    fn add_model(&mut self, parent: &mut Self::Node, path: &Path);
    /// Sets a local pose.
    fn set_pose(&mut self, node: &mut Self::Node, pose: Self::Pose);
    /// Sets a cube's material.
    fn set_material(&mut self, node: &mut Self::Node, material: usize);
    /// Moves a node under another.
    fn reparent(&mut self, node: &mut Self::Node, parent: &mut Self::Node);
    /// Removes a node.
    fn remove(&mut self, node: &mut Self::Node);
    /// Moves the camera this far from its place, along Z.
    fn dolly(&mut self, distance: f32);
    /// Records and submits a frame.
    fn submit(&mut self);
    /// Waits for it.
    fn wait(&mut self);
    /// Its pixels, top row first.
    fn pixels(&mut self) -> Vec<[u8; 3]>;
}

/// The number of meshes in [`Look::Meshes`] and [`Look::Textures`]. They are all the same cube.
pub const MESHES: usize = 1000;
/// The number of materials.
pub const MATERIALS: usize = 100;

/// The linear colour of a material: one of six hues, at a brightness of its own.
pub fn color(material: usize) -> [f32; 3] {
    let level = 1.0 - 0.5 * material as f32 / MATERIALS as f32;
    [1, 2, 4].map(|bit| if (material % 6 + 1) & bit == 0 { 0.0 } else { level })
}

/// Times an edit and the frame that shows it.
fn frame<S: Subject>(subject: &mut S, edit: impl FnOnce(&mut S)) -> SubmitTiming {
    let cpu = time(|| {
        edit(subject);
        subject.submit();
    });
    SubmitTiming { cpu, total: cpu + time(|| subject.wait()) }
}

/// Reports frames in which `edit(field, subject, n)` is called, and checks the last.
fn report<S: Subject>(
    bench: &Bench,
    figure: &str,
    (field, subject): (&mut Field<S>, &mut S),
    edit: impl Fn(&mut Field<S>, &mut S, usize),
) {
    let timings = bench.sample(|call| frame(subject, |subject| edit(field, subject, call)));
    field.check(figure, &subject.pixels());
    bench.report_submits(figure, &timings, 1, Unit::Millis);
}

/// 100,000 cubes that all move, that hardly move, and that are edited.
pub fn run<S: Subject>(bench: &Bench, subject: &mut S) {
    let cubes = crate::cubes::count(bench);
    let field = &mut Field::new(subject, Look::Flat, cubes, 100);
    report(bench, "scene", (field, subject), |field, subject, call| field.spin(subject, call, 1));
    report(bench, "scene.few", (field, subject), |field, subject, call| field.spin(subject, call, 100));
    report(bench, "scene.camera", (field, subject), |_, subject, call| subject.dolly((call % 2) as f32));

    let edited = (0..cubes).step_by(100).take(EDITS);
    report(bench, "scene.material", (field, subject), |field, subject, _| {
        edited.clone().for_each(|cube| field.repaint(subject, cube));
    });
    report(bench, "scene.reparent", (field, subject), |field, subject, call| {
        edited.clone().for_each(|cube| field.reparent(subject, cube, cube / 100 + call + 1));
    });
    let both = bench.sample(|_| {
        let remove = frame(subject, |subject| edited.clone().for_each(|cube| field.remove(subject, cube)));
        [remove, frame(subject, |subject| edited.clone().for_each(|cube| field.restore(subject, cube)))]
    });
    field.check("scene.add", &subject.pixels());
    for (index, figure) in ["scene.remove", "scene.add"].into_iter().enumerate() {
        let timings: Vec<_> = both.iter().map(|pair| pair[index]).collect();
        bench.report_submits(figure, &timings, 1, Unit::Millis);
    }

    *field = Field::new(subject, Look::Lit, cubes, 100);
    report(bench, "scene.lit", (field, subject), |field, subject, call| field.spin(subject, call, 1));
}

/// Scenes of growing size, variety and depth. `heap_bytes` tells how much of the heap is in use.
pub fn growth<S: Subject>(bench: &Bench, subject: &mut S, heap_bytes: fn() -> usize) {
    for (size, cubes) in [("10k", 10_007), ("100k", 100_003), ("1M", 1_000_003)] {
        for (shape, fan_out) in [("wide", 100), ("deep", 1)] {
            let (figure, cubes) = (format!("scene.{shape}{size}"), bench.scaled(cubes));
            subject.reset(Look::Flat, 1.0);
            frame(subject, |_| {});
            let (before, mut field) = (heap_bytes(), Field::plan(Look::Flat, cubes, fan_out));
            let planned = heap_bytes() - before;
            let build = frame(subject, |subject| field.build(subject));
            report(bench, &figure, (&mut field, subject), |field, subject, call| {
                field.spin(subject, call, 1)
            });
            let nodes = field.nodes() as f64;
            bench.report_time(&format!("{figure}.build"), [build.cpu], Unit::Millis);
            bench.report(
                &format!("{figure}.memory"),
                [(heap_bytes() - before - planned) as f64 / nodes],
                "B",
            );
        }
    }
    for (figure, look) in [("scene.meshes", Look::Meshes), ("scene.textures", Look::Textures)] {
        let field = &mut Field::new(subject, look, bench.scaled(MESHES * MATERIALS), 100);
        report(bench, figure, (field, subject), |field, subject, call| field.spin(subject, call, 1));
    }
}
