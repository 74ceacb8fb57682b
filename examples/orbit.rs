//! The cube of `cube`, or a glTF model, spinning in a window: `orbit [--frames N] [MODEL]`.
//!
//! Drag to orbit and scroll to dolly. Space pauses, Q quits, and O switches between direct presentation
//! and offscreen pixels, which softbuffer paints as a toolkit would.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Instant;
use vkrt::glam::{Affine3A, Vec3};
use vkrt::scene::{Camera, Light, Material, Mesh, Model, Node, Poses, Scene, Vertex, srgb};
use vkrt::viewer::winit::window::Window;
use vkrt::viewer::{Event, Output, Pixels, Viewer};
use vkrt::{BuiltIn, Error, Gpu, raster};

#[raster("cube.vert", "cube.frag", vertex = Vertex)]
struct Checker {
    #[push]
    push: Poses,
}

type Toolkit = Option<softbuffer::Surface<Arc<Window>, Arc<Window>>>;

fn arguments() -> Option<(Option<u64>, Option<OsString>)> {
    let (mut frames, mut model, mut arguments) = (None, None, std::env::args_os().skip(1));
    while let Some(argument) = arguments.next() {
        if argument == "--frames" {
            frames = Some(arguments.next()?.to_str()?.parse().ok().filter(|&frames| frames > 0)?);
        } else if argument.as_encoded_bytes().starts_with(b"-") || model.replace(argument).is_some() {
            return None;
        }
    }
    Some((frames, model))
}

/// Adds a model, lit, and moved and scaled to take about the cube's place.
fn add_model(scene: &mut Scene, parent: Node, model: &Model) -> vkrt::Result<()> {
    let fitted = scene.add(parent)?;
    scene.add_model(fitted, model)?;
    let bounds = scene.bounds(fitted)?.unwrap_or_default();
    let scale = if bounds.radius() > 0.0 { bounds.radius().recip() } else { 1.0 };
    scene.set_pose(
        fitted,
        Affine3A::from_scale(Vec3::splat(scale)) * Affine3A::from_translation(-bounds.center()),
    )?;
    scene.add_light(scene.root(), Light::ambient(0.25))?;
    scene.add_light(scene.root(), Light::directional([-1.0, -3.0, -2.0], 0.75))?;
    Ok(())
}

fn paint(
    toolkit: &mut Toolkit,
    window: &Arc<Window>,
    pixels: Pixels<'_>,
) -> Result<(), Box<dyn std::error::Error>> {
    let surface = match toolkit {
        Some(surface) => surface,
        None => toolkit
            .insert(softbuffer::Surface::new(&softbuffer::Context::new(window.clone())?, window.clone())?),
    };
    surface.resize(pixels.size[0].try_into()?, pixels.size[1].try_into()?)?;
    let mut buffer = surface.buffer_mut()?;
    for (word, &[red, green, blue, _]) in buffer.iter_mut().zip(pixels.rgba) {
        *word = u32::from_be_bytes([0, red, green, blue]);
    }
    window.pre_present_notify();
    Ok(buffer.present()?)
}

fn main() -> vkrt::Result<()> {
    let Some((frames, model)) = arguments() else {
        eprintln!("usage: orbit [--frames N] [MODEL]");
        std::process::exit(2);
    };
    let gpu = Gpu::new()?;
    let mut scene = Scene::new();
    scene.set_background(srgb(0x1a1e26));
    let spinner = scene.add(scene.root())?;
    if let Some(file) = model {
        add_model(&mut scene, spinner, &Model::open(&gpu, file)?)?;
    } else {
        scene.set_mesh(spinner, &Mesh::cuboid([1.0; 3]))?;
        scene.set_material(spinner, &Material::per_node(|push| Checker { push }))?;
    }
    let lens = Camera::perspective().with_screen([4.0, 3.0]).with_fov_y(40f32.to_radians());
    let camera = scene.add_camera(scene.root(), lens)?;
    scene.look_at(camera, [0.0, 1.4, 2.5], [0.0; 3])?;

    println!("device: {}", gpu.info().name);
    println!("queue family: {}", gpu.info().queue_family);
    println!("extensions: {}", gpu.info().enabled_extensions().collect::<Vec<_>>().join(" "));
    println!("SPIR-V bytes: {:?}", Checker::spirv().iter().map(|stage| stage.len()).collect::<Vec<_>>());
    println!("camera: {lens:?}");

    let (mut angle, mut turned_at, mut toolkit) = (0.0, Some(Instant::now()), None);
    Viewer::new(&gpu, &mut scene, camera).run(&mut scene, "orbit", |viewer, scene, event| {
        match event.key() {
            Some(" ") => {
                turned_at = turned_at.xor(Some(Instant::now()));
                viewer.invalidate();
                println!(
                    "{}, from {:.2}",
                    if turned_at.is_some() { "spinning" } else { "paused" },
                    viewer.orbit().eye()
                );
            }
            Some("o") => {
                toolkit = None;
                viewer.set_output(if viewer.output() == Output::Direct {
                    Output::Offscreen
                } else {
                    Output::Direct
                });
                println!("output: {:?}", viewer.output());
            }
            Some("q" | "\x1b") => viewer.close(),
            _ => {}
        }
        let Event::Drawn = event else { return Ok(()) };
        if let Some((window, pixels)) = viewer.window().zip(viewer.pixels()) {
            paint(&mut toolkit, window, pixels)
                .map_err(|cause| Error::NoWindow { cause: cause.to_string() })?;
        }
        if Some(viewer.frame_count()) == frames {
            println!("drew {} frames", viewer.frame_count());
            viewer.close();
        }
        if let Some(before) = &mut turned_at {
            angle += std::mem::replace(before, Instant::now()).elapsed().as_secs_f32();
            scene.set_pose(spinner, Affine3A::from_rotation_y(angle))?;
        }
        Ok(())
    })
}
