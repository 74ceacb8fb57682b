//! Draws the Mandelbrot set: `mandelbrot [OUT]`. It shows nested structs in a uniform block, a
//! texture with a separate sampler, an `#include` and a storage image.

use vkrt::glam::{Vec2, Vec3};
use vkrt::{Gpu, Image1D, Image2D, Sampler, SamplerDesc, Wrap, kernel, uniform};

#[uniform]
struct Window {
    centre: Vec2,
    width: f32,
}

#[uniform]
struct Colouring {
    inside: Vec3,
    steps_per_cycle: f32,
}

#[uniform]
struct Settings {
    window: Window,
    colouring: Colouring,
    max_steps: u32,
}

#[kernel("mandelbrot.comp")]
struct Mandelbrot {
    #[uniform]
    settings: Settings,
    palette: Image1D,
    cycling: Sampler,
    picture: Image2D,
}

const PALETTE: [[u8; 4]; 5] =
    [[10, 20, 70, 255], [30, 120, 200, 255], [240, 250, 245, 255], [250, 170, 40, 255], [110, 20, 40, 255]];

fn main() -> vkrt::Result<()> {
    let out = std::env::args_os().nth(1).unwrap_or("mandelbrot.png".into());
    let gpu = Gpu::new()?;
    let mandelbrot = Mandelbrot {
        settings: Settings {
            window: Window { centre: Vec2::new(-0.7, 0.0), width: 3.2 },
            colouring: Colouring { inside: Vec3::ZERO, steps_per_cycle: 40.0 },
            max_steps: 256,
        },
        palette: Image1D::from_texels(&gpu, 5, &PALETTE)?,
        cycling: Sampler::new(&gpu, &SamplerDesc { wrap: [Wrap::Repeat; 3], ..Default::default() })?,
        picture: Image2D::new(&gpu, [800, 600])?,
    };
    gpu.run(&mandelbrot, mandelbrot.picture.size())?;
    mandelbrot.picture.save(&out)?;
    println!("drew {} on {}", out.display(), gpu.info().name);
    Ok(())
}
