//! Times 2D scenes from the first call that builds a frame to the finished picture.
//!
//! `VKRT_FONT` names the font file. `CANVAS_SCENES` and `CANVAS_SUBJECTS` pick some by name, and
//! `CANVAS_PICTURES` names a folder for their pictures.
//! A subject whose picture differs from vkrt's gets no figure.

mod scenes;
mod wgpu_target;
mod with_femtovg;
mod with_vello;
mod with_vello_gpu;
mod with_vkrt;

use std::process::ExitCode;

use common::{Bench, Unit};
use scenes::{Assets, Scene};
use vkrt::canvas::Backend;

/// The most that two pictures may differ by on average, in levels: edges differ, the rest must not.
const MAX_MEAN_DIFFERENCE: f64 = 5.0;

/// One library, set up for one scene.
trait Subject {
    /// Builds frame number `frame` of the scene from its items, and submits it.
    fn submit(&mut self, frame: usize);
    fn wait(&mut self);
    fn pixels(&mut self) -> Vec<[u8; 4]>;
}

type Maker<'a> = &'a dyn Fn(&'a Scene) -> Box<dyn Subject + 'a>;

fn main() -> ExitCode {
    if !common::wanted("canvas") {
        return ExitCode::SUCCESS;
    }
    let (gpu, wgpu) = (vkrt::Gpu::new().unwrap(), wgpu_target::Context::new());
    let ours = Bench::new("vkrt", &gpu.info().name);
    let [femtovg, vello_gpu, vello] =
        ["femtovg", "vello_gpu", "vello"].map(|name| Bench::new(name, &wgpu.name));
    let assets = Assets::load();
    let scenes = scenes::all(&assets, |count| ours.scaled(count));
    let subjects: [(&str, &Bench, Maker); 6] = [
        ("vkrt", &ours, &|scene| Box::new(with_vkrt::Drawer::new(&gpu, scene, &assets, None, true))),
        ("vkrt-bezpath", &ours.variant("bezpath"), &|scene| {
            Box::new(with_vkrt::Drawer::new(&gpu, scene, &assets, None, false))
        }),
        ("vkrt-raster", &ours.variant("raster"), &|scene| {
            Box::new(with_vkrt::Drawer::new(&gpu, scene, &assets, Some(Backend::Raster), true))
        }),
        ("femtovg", &femtovg, &|scene| Box::new(with_femtovg::Drawer::new(&wgpu, scene, &assets))),
        ("vello_gpu", &vello_gpu, &|scene| Box::new(with_vello_gpu::Drawer::new(&wgpu, scene, &assets))),
        ("vello", &vello, &|scene| Box::new(with_vello::Drawer::new(&wgpu, scene, &assets))),
    ];
    let mut status = ExitCode::SUCCESS;

    for scene in scenes.iter().filter(|scene| picked("CANVAS_SCENES", scene.name)) {
        let mut expected = None;
        for (name, bench, make) in subjects.iter().filter(|(name, ..)| picked("CANVAS_SUBJECTS", name)) {
            let subject = std::cell::RefCell::new(make(scene));
            warm_up(bench, &mut **subject.borrow_mut());
            let timings = bench
                .sample_submits(|frame| subject.borrow_mut().submit(frame), |()| subject.borrow_mut().wait());
            let pixels = picture(name, scene, &mut *subject.into_inner());
            let difference =
                mean_difference(expected.get_or_insert_with(|| pixels.clone()), &pixels, scene.size);
            println!(
                "# {} by {name} differs from the first by {difference:.2} levels on average",
                scene.name
            );
            if difference <= MAX_MEAN_DIFFERENCE {
                bench.report_submits(&format!("canvas.{}", scene.name), &timings, 1, Unit::Micros);
            } else {
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

/// The GPU's clocks fall while another subject works on the CPU, and take a second to follow this one.
fn warm_up(bench: &Bench, subject: &mut dyn Subject) {
    let start = std::time::Instant::now();
    for frame in (1000..).take_while(|_| !bench.is_software() && start.elapsed().as_secs_f64() < 1.0) {
        subject.submit(frame);
        subject.wait();
    }
}

fn picked(variable: &str, name: &str) -> bool {
    std::env::var(variable).ok().is_none_or(|names| names.split(',').any(|picked| picked == name))
}

fn picture(name: &str, scene: &Scene, subject: &mut dyn Subject) -> Vec<[u8; 4]> {
    subject.submit(0);
    subject.wait();
    let pixels = subject.pixels();
    if let Some(folder) = std::env::var_os("CANVAS_PICTURES") {
        let path = std::path::Path::new(&folder).join(format!("{}-{name}.png", scene.name));
        image::save_buffer(
            path,
            pixels.as_flattened(),
            scene.size[0],
            scene.size[1],
            image::ColorType::Rgba8,
        )
        .unwrap();
    }
    pixels
}

/// Between blocks of 8 by 8 pixels, so that a glyph may be rounded to another place; over those drawn on.
fn mean_difference(a: &[[u8; 4]], b: &[[u8; 4]], [width, height]: [u32; 2]) -> f64 {
    let (width, mut blocks) = (width as usize, vec![None::<[i32; 3]>; (width * height / 64) as usize]);
    for (index, (a, b)) in a.iter().zip(b).enumerate().filter(|(_, (a, b))| a[3] != 0 || b[3] != 0) {
        let sums = blocks[index / width / 8 * (width / 8) + index % width / 8].get_or_insert_default();
        (0..3).for_each(|channel| sums[channel] += i32::from(a[channel]) - i32::from(b[channel]));
    }
    let sums = || blocks.iter().flatten().flatten();
    sums().map(|sum| f64::from(sum.abs()) / 64.0).sum::<f64>() / sums().count() as f64
}
