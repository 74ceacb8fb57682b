//! A picture of a glTF model, framed and lit: `model FILE OUT.png`.

use vkrt::format::Rgba8Srgb;
use vkrt::glam::Vec3;
use vkrt::scene::{Camera, Light, Model, Renderer, Scene, srgb};
use vkrt::{Gpu, Image2D};

/// Draws the picture.
pub fn draw(gpu: &Gpu, model: &Model) -> vkrt::Result<Image2D<Rgba8Srgb>> {
    let mut scene = Scene::new();
    scene.set_background(srgb(0x1a1e26));
    let model = scene.add_model(scene.root(), model)?;
    scene.add_light(scene.root(), Light::ambient(0.25))?;
    scene.add_light(scene.root(), Light::directional([-1.0, -3.0, -2.0], 0.75))?;

    // Models come in any unit, so the camera goes by the sphere around this one.
    let bounds = scene.bounds(model)?.unwrap_or_default();
    let radius = if bounds.radius() > 0.0 { bounds.radius() } else { 1.0 };
    let lens = Camera::perspective().with_fov_y(40f32.to_radians()).following_aspect();
    let camera = scene.add_camera(scene.root(), Camera { near: radius, far: 5.0 * radius, ..lens })?;
    scene.look_at(camera, bounds.center() + Vec3::new(1.0, 1.2, 2.5) * radius, bounds.center())?;
    Renderer::new(gpu).with_samples(4).render(&mut scene, camera, [960, 720])
}

fn main() -> vkrt::Result<()> {
    let [_, file, out] = &*std::env::args_os().collect::<Vec<_>>() else {
        eprintln!("usage: model FILE OUT.png");
        std::process::exit(2);
    };
    let gpu = Gpu::new()?;
    draw(&gpu, &Model::open(&gpu, file)?)?.save(out)
}
