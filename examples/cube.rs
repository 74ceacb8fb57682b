//! A scene whose material is your own two shaders: `cube OUT.png`.

use vkrt::format::Rgba8Srgb;
use vkrt::glam::Affine3A;
use vkrt::scene::{Camera, Material, Mesh, Poses, Renderer, Scene, Vertex, srgb};
use vkrt::{Gpu, Image2D, raster};

#[raster("cube.vert", "cube.frag", vertex = Vertex)]
struct Checker {
    #[push]
    push: Poses,
}

/// Draws the picture.
pub fn draw(gpu: &Gpu) -> vkrt::Result<Image2D<Rgba8Srgb>> {
    let mut scene = Scene::new();
    scene.set_background(srgb(0x1a1e26));
    let cube = scene.add_mesh(scene.root(), &Mesh::cuboid([1.0; 3]))?;
    scene.set_material(cube, &Material::per_node(|push| Checker { push }))?;
    scene.set_pose(cube, Affine3A::from_rotation_y(-0.6))?;
    let lens = Camera::perspective().with_screen([4.0, 3.0]).with_fov_y(40f32.to_radians());
    let camera = scene.add_camera(scene.root(), lens)?;
    scene.look_at(camera, [0.0, 1.4, 2.5], [0.0; 3])?;
    Renderer::new(gpu).with_samples(4).render(&mut scene, camera, [480, 360])
}

fn main() -> vkrt::Result<()> {
    let [_, out] = &*std::env::args_os().collect::<Vec<_>>() else {
        eprintln!("usage: cube OUT.png");
        std::process::exit(2);
    };
    draw(&Gpu::new()?)?.save(out)
}
