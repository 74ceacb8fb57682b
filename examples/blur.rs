//! Blurs a picture's brightness: `blur [IN OUT]`. With no arguments it draws a picture of its own.

use vkrt::{Buffer, Gpu, Image2D, format::R8, glam::Vec3, kernel, push};

#[push]
struct Params {
    radius: i32,
    weights: Vec3,
}

#[kernel("blur.comp")]
struct Blur {
    src: Image2D,
    dst: Buffer<f32>,
    #[push]
    params: Params,
}

fn main() -> vkrt::Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let gpu = Gpu::new()?;
    let (src, out) = match &args[..] {
        [] => (rings(&gpu)?, "blur.png".into()),
        [input, output] => (Image2D::open(&gpu, input)?, output.clone()),
        _ => {
            eprintln!("usage: blur [IN OUT]");
            std::process::exit(2);
        }
    };

    let [w, h] = src.size();
    let dst = Buffer::zeroed(&gpu, w as usize * h as usize)?;
    let blur = Blur { src, dst, params: Params { radius: 4, weights: Vec3::splat(1.0 / 3.0) } };
    gpu.run(&blur, [w, h])?;

    let grey: Vec<u8> = blur.dst.to_vec()?.iter().map(|value| (value * 255.0).round() as u8).collect();
    Image2D::<R8>::from_texels(&gpu, [w, h], &grey)?.save(&out)?;
    println!("blurred {w} x {h} pixels on {} into {}", gpu.info().name, out.display());
    Ok(())
}

/// Rings that grow finer outwards, so that the blur shows.
fn rings(gpu: &Gpu) -> vkrt::Result<Image2D> {
    let pixel = |i: i32| {
        let (x, y) = (i % 640 - 320, i / 640 - 240);
        if (x * x + y * y) / 3000 % 2 == 0 { [255, 240, 200, 255] } else { [20, 30, 70, 255] }
    };
    Image2D::from_texels(gpu, [640, 480], &(0..640 * 480).map(pixel).collect::<Vec<_>>())
}
