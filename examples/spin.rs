//! A spinning lit cube in a window. Drag to orbit, and scroll to dolly.

use vkrt::scene::{Camera, Light, Material, Mesh, Scene, srgb};
use vkrt::viewer::{Event, Viewer};

fn main() -> vkrt::Result<()> {
    let mut scene = Scene::new();
    let cube = scene.add_mesh(scene.root(), &Mesh::cuboid([1.0; 3]))?;
    scene.set_material(cube, &Material::lit(srgb(0xff8030)))?;
    scene.add_light(scene.root(), Light::ambient(0.1))?;
    scene.add_light(scene.root(), Light::directional([-1.0, -3.0, -2.0], 1.0))?;
    let camera = scene.add_camera(scene.root(), Camera::perspective().following_aspect())?;
    scene.look_at(camera, [0.0, 1.4, 2.5], [0.0; 3])?;

    let start = std::time::Instant::now();
    Viewer::new(&vkrt::Gpu::new()?, &mut scene, camera).run(&mut scene, "spin", |_, scene, event| {
        if let Event::Drawn = event {
            scene.set_pose(cube, vkrt::glam::Affine3A::from_rotation_y(start.elapsed().as_secs_f32()))?;
        }
        Ok(())
    })
}
