//! The scene workloads on kiss3d, with shadows, bloom, tone mapping and multisampling off.

use common::cubes::SIZE;
use common::scene::{self, EYE, LIGHT, Look, Subject};
use common::{Bench, wanted};
use kiss3d::camera::Projection;
use kiss3d::context::Context;
use kiss3d::pollster;
use kiss3d::post_processing::Tonemap;
use kiss3d::prelude::*;
use std::path::Path;

struct Kiss {
    surface: OffscreenSurface,
    camera: OrbitCamera3d,
    root: SceneNode3d,
    side: f32,
}

/// Its orthographic height follows from the angle and the distance.
fn camera(dolly: f32) -> OrbitCamera3d {
    let fov = 2.0 * (SIZE[1] as f32 / 2.0 / EYE).atan();
    let mut camera =
        OrbitCamera3d::new_with_frustum(fov, 1.0, 2.0 * EYE, Vec3::Z * (EYE + dolly), Vec3::Z * dolly);
    camera.set_projection(Projection::Orthographic);
    camera
}

impl Subject for Kiss {
    type Node = SceneNode3d;
    type Pose = Pose3;

    fn pose(rotation: [f32; 4], translation: [f32; 3]) -> Pose3 {
        Pose3::from_parts(translation.into(), Quat::from_array(rotation))
    }

    fn reset(&mut self, look: Look, side: f32) -> SceneNode3d {
        (self.root, self.side) = (SceneNode3d::empty(), side);
        // It has no unlit material, and ambient light alone is the nearest thing.
        self.surface.set_ambient(if look == Look::Lit { 0.3 } else { 1.0 });
        let sun = Light::directional(LIGHT.into()).with_casts_shadows(false);
        self.root.add_light(sun.with_intensity(if look == Look::Lit { 0.7 } else { 0.0 }));
        self.root.clone()
    }

    fn add_group(&mut self, parent: &mut SceneNode3d) -> SceneNode3d {
        parent.add_group()
    }

    fn add_cube(&mut self, parent: &mut SceneNode3d, _mesh: usize, material: usize) -> SceneNode3d {
        let mut node = parent.add_cube(self.side, self.side, self.side).set_roughness(1.0);
        self.set_material(&mut node, material);
        node
    }

    fn add_model(&mut self, parent: &mut SceneNode3d, path: &Path) {
        parent.add_gltf(path, Vec3::ONE);
    }

    fn set_pose(&mut self, node: &mut SceneNode3d, pose: Pose3) {
        node.set_pose(pose);
    }

    fn set_material(&mut self, node: &mut SceneNode3d, material: usize) {
        let [r, g, b] = scene::color(material);
        node.set_color(Color::new(r, g, b, 1.0));
    }

    fn reparent(&mut self, node: &mut SceneNode3d, parent: &mut SceneNode3d) {
        node.detach();
        parent.add_child(node.clone());
    }

    fn remove(&mut self, node: &mut SceneNode3d) {
        node.remove();
    }

    fn dolly(&mut self, distance: f32) {
        self.camera = camera(distance);
    }

    fn submit(&mut self) {
        pollster::block_on(self.surface.render_3d(&mut self.root, &mut self.camera));
    }

    fn wait(&mut self) {
        Context::get().device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    fn pixels(&mut self) -> Vec<[u8; 3]> {
        self.surface.snap_image().pixels().map(|pixel| pixel.0).collect()
    }
}

fn main() {
    let mut surface = pollster::block_on(OffscreenSurface::new(SIZE[0], SIZE[1]));
    surface.set_background_color(BLACK);
    surface.set_shadows_enabled(false);
    surface.set_bloom_enabled(false);
    surface.set_tonemap(Tonemap::None);
    let bench = Bench::new("kiss3d", &Context::get().adapter.get_info().name);
    let kiss = &mut Kiss { surface, camera: camera(0.0), root: SceneNode3d::empty(), side: 1.0 };
    if wanted("scene") {
        scene::run(&bench, kiss);
    }
    if wanted("gltf") {
        scene::gltf(&bench, kiss);
    }
}
