//! One scene drawn twice, for depth from the sun and then lit by it: `shadows [OUT.png]`.

use vkrt::format::{Depth32F, Rgba8Srgb};
use vkrt::glam::{Affine3A, Mat4, Quat, Vec3};
use vkrt::scene::{Camera, Instance, Material, Mesh, Renderer, Scene, Vertex, srgb};
use vkrt::{Gpu, Image2D, raster, uniform};

/// A vertex stage alone writes only depth.
#[raster("shadows.vert", vertex = Vertex, instance = Instance)]
struct Caster {
    #[push]
    proj_view: Mat4,
}

#[uniform]
struct Surface {
    sun_proj_view: Mat4,
    towards_sun: Vec3,
    albedo: Vec3,
}

#[raster("shadows.vert", "shadows.frag", vertex = Vertex, instance = Instance)]
struct Sunlit {
    #[push]
    proj_view: Mat4,
    #[uniform]
    surface: Surface,
    shadow_map: Image2D<Depth32F>,
}

/// Draws the picture.
pub fn draw(gpu: &Gpu) -> vkrt::Result<Image2D<Rgba8Srgb>> {
    let mut scene = Scene::new();
    let root = scene.root();
    scene.set_background(srgb(0x1a1e26));
    let ground = scene.add_mesh(root, &Mesh::plane([6.0, 6.0]))?;
    let ball = scene.add_mesh(root, &Mesh::sphere(0.8))?;
    scene.set_pose(ball, Affine3A::from_translation(Vec3::Y * 0.8))?;
    let (ring, pillar) = (scene.add(root)?, Mesh::cuboid([0.35, 1.2, 0.35]));
    for turn in (0..9).map(|index| Quat::from_rotation_y((index as f32 + 0.5) * std::f32::consts::TAU / 9.0))
    {
        let node = scene.add_mesh(ring, &pillar)?;
        scene.set_pose(node, Affine3A::from_rotation_translation(turn, turn * Vec3::new(0.0, 0.6, 2.0)))?;
    }

    let towards_sun = Vec3::new(-3.0, 4.0, 1.5).normalize();
    let sun =
        scene.add_camera(root, Camera { far: 12.0, ..Camera::orthographic().with_screen([9.0, 9.0]) })?;
    scene.look_at(sun, towards_sun * 6.0, Vec3::ZERO)?;
    let camera = scene.add_camera(root, Camera::perspective().with_fov_y(0.6).following_aspect())?;
    scene.look_at(camera, [2.5, 5.5, 7.5], [0.0, -0.2, 0.0])?;

    // The first pass: everything inherits the root's material.
    let shadow_map = Image2D::<Depth32F>::new(gpu, [1024, 1024])?;
    let mut renderer = Renderer::new(gpu).with_samples(4);
    scene.set_material(root, &Material::instanced(|view| Caster { proj_view: view.proj_view }))?;
    let mut cmd = gpu.commands()?;
    renderer.draw(&mut cmd.pass((), shadow_map.clear(1.0))?, &mut scene, sun)?;
    cmd.submit()?;

    // The second reads what the first wrote.
    let sun_proj_view = scene.view(sun, shadow_map.size())?.proj_view;
    for (node, color) in [(ground, 0xd8d4c8), (ball, 0xe8603c), (ring, 0x5c9ce0)] {
        let (shadow_map, albedo) = (shadow_map.clone(), srgb(color).truncate());
        let material = Material::instanced(move |view| Sunlit {
            proj_view: view.proj_view,
            surface: Surface { sun_proj_view, towards_sun, albedo },
            shadow_map: shadow_map.clone(),
        });
        scene.set_material(node, &material)?;
    }
    renderer.render(&mut scene, camera, [480, 360])
}

fn main() -> vkrt::Result<()> {
    let out = std::env::args_os().nth(1).unwrap_or("shadows.png".into());
    draw(&Gpu::new()?)?.save(out)
}
