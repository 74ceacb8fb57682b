//! A kernel moves a fountain's drops, and an instanced draw reads the same buffer: `particles [OUT.png]`.

use vkrt::format::Rgba8Srgb;
use vkrt::glam::{Mat4, Vec2, Vec3, camera};
use vkrt::scene::Camera;
use vkrt::{Blend, Buffer, Draw, DrawState, Gpu, Image2D, Topology, kernel, raster, vertex};

#[vertex]
struct Particle {
    position: Vec3,
    age: f32,
    velocity: Vec3,
    hue: f32,
}

#[kernel("particles.comp")]
struct Fall<'a> {
    particles: &'a Buffer<Particle>,
    #[push]
    seconds: f32,
}

#[raster("particles.vert", "particles.frag", instance = Particle)]
struct Sparks {
    #[push]
    view: Mat4,
    #[push]
    projection: Mat4,
}

/// Multiples of irrational numbers spread evenly, with no random source.
fn launch(index: u32) -> Particle {
    let [angle, spread, delay] = [2f64, 3.0, 5.0].map(|n| (f64::from(index) * n.sqrt()).fract() as f32);
    let sideways = Vec2::from_angle(angle * std::f32::consts::TAU) * (0.4 + spread);
    let velocity = Vec3::new(sideways.x, 7.5 - 2.5 * spread, sideways.y);
    Particle { position: Vec3::ZERO, age: -2.0 * delay, velocity, hue: spread }
}

/// Draws the picture.
pub fn draw(gpu: &Gpu) -> vkrt::Result<Image2D<Rgba8Srgb>> {
    let particles = Buffer::from_slice(gpu, &(0..30_000).map(launch).collect::<Vec<_>>())?;
    let image = Image2D::<Rgba8Srgb>::new(gpu, [480, 360])?;
    let sparks = Sparks {
        view: camera::rh::view::look_at_mat4(Vec3::new(0.0, 2.6, 6.5), Vec3::Y, Vec3::Y),
        projection: Camera::perspective().with_screen([4.0, 3.0]).with_fov_y(0.7).projection(),
    };

    // Each step waits for the one before, and the draw for the last, with no barrier written here.
    let mut cmd = gpu.commands()?;
    for _ in 0..120 {
        cmd.dispatch(&Fall { particles: &particles, seconds: 1.0 / 60.0 }, particles.len())?;
    }
    let mut pass = cmd.pass(image.clear([0.003, 0.004, 0.008, 1.0]), None)?;
    pass.set_state(&DrawState {
        topology: Topology::TriangleStrip,
        blend: Some(Blend::ADD),
        ..Default::default()
    });
    pass.draw(&sparks, Draw::count(4).instances(&particles))?;
    cmd.submit()?;
    Ok(image)
}

fn main() -> vkrt::Result<()> {
    let out = std::env::args_os().nth(1).unwrap_or("particles.png".into());
    draw(&Gpu::new()?)?.save(out)
}
