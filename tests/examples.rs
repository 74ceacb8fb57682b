//! The compute examples: their shaders against the CPU, and the programs as a user runs them.

mod common;

use common::{noise, with_gpu};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use vkrt::glam::{Vec2, Vec3};
use vkrt::{Buffer, Image1D, Image2D, Sampler, SamplerDesc, Wrap, kernel};

#[kernel("blur.comp")]
struct Blur;

fn blurred(pixels: &[[u8; 4]], [width, height]: [i32; 2], radius: i32, weights: Vec3) -> Vec<f32> {
    let brightness = |x: i32, y: i32| {
        let [r, g, b, _] =
            pixels[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize].map(f32::from);
        weights.dot(Vec3::new(r, g, b)) / 255.0
    };
    let mean = |x, y| {
        let rows =
            (-radius..=radius).map(|dy| (-radius..=radius).map(|dx| brightness(x + dx, y + dy)).sum::<f32>());
        rows.sum::<f32>() / (2 * radius + 1).pow(2) as f32
    };
    (0..width * height).map(|i| mean(i % width, i / width)).collect()
}

fn random_pixels(count: i32) -> Vec<[u8; 4]> {
    noise(3).map(u32::to_le_bytes).take(count as usize).collect()
}

#[test]
fn the_blur_is_a_box_filter_at_any_size_and_radius() {
    with_gpu(|gpu| {
        for (size, radius) in [([1, 1], 4), ([37, 21], 0), ([50, 33], 4), ([19, 40], 21)] {
            let (pixels, weights) = (random_pixels(size[0] * size[1]), Vec3::new(0.2, 0.7, 0.1));
            let blur = Blur {
                src: Image2D::from_texels(gpu, size.map(i32::cast_unsigned), &pixels)?,
                dst: Buffer::zeroed(gpu, pixels.len())?,
                params: blur::Params { radius, weights, ..Default::default() },
            };
            gpu.run(&blur, size)?;
            for (got, wanted) in blur.dst.to_vec()?.into_iter().zip(blurred(&pixels, size, radius, weights)) {
                assert!((got - wanted).abs() < 1e-4, "{got} for {wanted} at {size:?}, radius {radius}");
            }
        }
        Ok(())
    });
}

#[kernel("mandelbrot.comp")]
struct Mandelbrot;

#[test]
fn the_mandelbrot_set_is_coloured_by_escape_time() {
    const SIDE: u32 = 40;
    with_gpu(|gpu| {
        let window = mandelbrot::Window { centre: Vec2::new(-0.6, 0.1), width: 3.0, ..Default::default() };
        let colouring = mandelbrot::Colouring { inside: Vec3::Z, steps_per_cycle: 16.0 };
        let kernel = Mandelbrot {
            settings: mandelbrot::Settings { window, colouring, max_steps: 20, ..Default::default() },
            palette: Image1D::from_texels(gpu, 2, &[[0, 0, 0, 255], [255, 0, 0, 255]])?,
            cycling: Sampler::new(gpu, &SamplerDesc { wrap: [Wrap::Repeat; 3], ..Default::default() })?,
            picture: Image2D::new(gpu, [SIDE; 2])?,
        };
        gpu.run(&kernel, [SIDE; 2])?;
        let mut inside = 0;
        for (pixel, i) in kernel.picture.to_vec()?.into_iter().zip(0..) {
            let place = Vec2::new((i % SIDE) as f32, (i / SIDE) as f32) + 0.5;
            let c = (window.centre + (place / SIDE as f32 - 0.5) * window.width).as_dvec2();
            let mut orbit =
                std::iter::successors(Some(c * 0.0), |z| Some(z.rotate(*z) + c)).take(20).zip(0..);
            let Some((z, steps)) = orbit.find(|(z, _)| z.length_squared() > 256.0) else {
                assert_eq!(pixel, [0, 0, 255, 255], "at {c}");
                inside += 1;
                continue;
            };
            // Two texels that repeat make a triangle wave, which is 0 a quarter of the way along.
            let phase = ((f64::from(steps) - z.length_squared().log2().log2()) / 16.0 - 0.25).rem_euclid(1.0);
            let red = 255.0 * (1.0 - (2.0 * phase - 1.0).abs());
            assert!((f64::from(pixel[0]) - red).abs() <= 3.0 && pixel[2] == 0, "{pixel:?} for {red} at {c}");
        }
        assert!((200..600).contains(&inside), "{inside} pixels are inside");
        Ok(())
    });
}

/// Runs an example that `cargo test` has built, under the validation layer, which prints what it finds.
fn run_example(name: &str, args: &[&str]) -> (Output, PathBuf) {
    let program = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples").join(name);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("exemples à part");
    std::fs::create_dir_all(&folder).unwrap();
    let run = Command::new(&program)
        .args(args)
        .current_dir(&folder)
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .output();
    let output =
        run.unwrap_or_else(|error| panic!("{}: {error}; run `cargo build --examples`", program.display()));
    assert!(!String::from_utf8_lossy(&output.stdout).contains("Validation Error"), "{output:?}");
    (output, folder)
}

#[test]
fn blur_reads_and_writes_files() {
    let (output, folder) = run_example("blur", &[]);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(image::image_dimensions(folder.join("blur.png")).unwrap(), (640, 480));

    let pixels = random_pixels(23 * 17);
    image::save_buffer(folder.join("ma photo.png"), pixels.as_flattened(), 23, 17, image::ColorType::Rgba8)
        .unwrap();
    assert!(run_example("blur", &["ma photo.png", "flou é.png"]).0.status.success());
    let grey = image::open(folder.join("flou é.png")).unwrap().into_luma8().into_raw();
    let wanted = blurred(&pixels, [23, 17], 4, Vec3::splat(1.0 / 3.0));
    assert!(
        grey.len() == wanted.len()
            && grey.iter().zip(wanted).all(|(&got, x)| (f32::from(got) - x * 255.0).abs() < 0.6)
    );

    let (output, _) = run_example("blur", &["absent.png", "out.png"]);
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("absent.png")
    );
}

#[test]
fn scan_agrees_with_the_cpu_at_every_depth() {
    for count in [0u32, 1, 1024, 1025, 1_100_003] {
        let (output, _) = run_example("scan", &[&count.to_string()]);
        let total: u32 = (0..count).map(|i| i.wrapping_mul(2_654_435_761) >> 24).sum();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && said.contains(&format!("sum to {total} ")), "{output:?}");
    }
}

#[test]
fn mandelbrot_saves_its_picture() {
    let (output, folder) = run_example("mandelbrot", &[]);
    assert!(output.status.success(), "{output:?}");
    let picture = image::open(folder.join("mandelbrot.png")).unwrap().into_rgb8();
    assert!(picture[(500, 300)].0 == [0; 3] && picture[(10, 10)].0 != [0; 3]);
}

/// Runs an example that saves a picture, and opens that.
#[cfg(feature = "canvas")]
fn picture_by(example: &str) -> image::RgbaImage {
    let file = format!("{example}.png");
    let (output, folder) = run_example(example, &[&file]);
    assert!(output.status.success(), "{output:?}");
    image::open(folder.join(file)).unwrap().into_rgba8()
}

#[cfg(feature = "canvas")]
#[test]
fn ellipse_is_orange_on_dark_blue() {
    let picture = picture_by("ellipse");
    assert_eq!(picture.dimensions(), (320, 240));
    assert_eq!([picture[(160, 120)].0, picture[(0, 0)].0], [[0xff, 0x80, 0, 0xff], [0x10, 0x18, 0x20, 0xff]]);
}

#[cfg(all(feature = "canvas", feature = "viewer"))]
#[test]
fn dashboard_looks_as_in_the_manual() {
    let (picture, manual) =
        (picture_by("dashboard"), image::open("docs/images/dashboard.png").unwrap().into_rgba8());
    assert_eq!(picture.dimensions(), manual.dimensions());
    assert!(picture.iter().zip(manual.iter()).all(|(found, shown)| found.abs_diff(*shown) <= 80));
}
