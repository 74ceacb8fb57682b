//! The 2D canvas, against tiny-skia and the blending formula.

#[path = "../common/mod.rs"]
mod common;

mod blending;
mod frames;
mod images;
mod limits;
mod reference;
mod shapes;
mod text;

use common::font_path;
use vkrt::canvas::kurbo::{BezPath, Point, Vec2};
use vkrt::canvas::peniko::Color;
use vkrt::canvas::{Backend, Canvas, DrawList};
use vkrt::{Gpu, Result};

const SIZE: [u32; 2] = [128, 96];
const BOTH: [u32; 2] = [1, 4];
const NIGHT: Color = Color::from_rgb8(16, 24, 32);
const ORANGE: Color = Color::from_rgb8(255, 128, 0);
const GLASS: Color = Color::from_rgba8(40, 200, 255, 140);

/// A device, and the backend that its canvases use.
struct Rig<'a>(&'a Gpu, Backend);

impl Rig<'_> {
    fn canvas(&self, size: [u32; 2], samples: u32) -> Result<Canvas> {
        let mut canvas = Canvas::new(self, size, samples)?;
        canvas.set_backend(self.1);
        Ok(canvas)
    }
}

impl std::ops::Deref for Rig<'_> {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        self.0
    }
}

/// The compute backend is not meant for a device with only the minimum limits.
#[track_caller]
fn on_both_backends(test: impl Fn(&Rig) -> Result<()>) {
    common::with_gpu(|gpu| {
        test(&Rig(gpu, Backend::Raster))?;
        let roomy = gpu.info().limits.max_compute_work_group_invocations >= 256;
        if roomy { test(&Rig(gpu, Backend::Compute)) } else { Ok(()) }
    });
}

/// Draws one frame, and returns what it changed.
fn frame(canvas: &mut Canvas, draw: impl FnOnce(&mut DrawList)) -> Result<Option<vkrt::Rect>> {
    let mut list = canvas.list();
    draw(&mut list);
    Ok(list.submit()?.changed().first().copied())
}

/// The pixels of a new canvas after one frame.
fn picture(rig: &Rig, samples: u32, draw: impl FnOnce(&mut DrawList)) -> Result<Vec<[u8; 4]>> {
    let mut canvas = rig.canvas(SIZE, samples)?;
    frame(&mut canvas, draw)?;
    canvas.image().to_vec()
}

fn at(pixels: &[[u8; 4]], x: u32, y: u32) -> [u8; 4] {
    pixels[(y * SIZE[0] + x) as usize]
}

fn area(x: u32, y: u32, width: u32, height: u32) -> vkrt::Rect {
    vkrt::Rect { x, y, width, height }
}

fn polyline<P: Into<Point>>(points: impl IntoIterator<Item = P>) -> BezPath {
    let mut path = BezPath::new();
    for point in points {
        if path.elements().is_empty() { path.move_to(point) } else { path.line_to(point) }
    }
    path
}

/// Crosses itself, and winds twice round its middle.
fn pentagram(x: f64, y: f64, radius: f64) -> BezPath {
    let corner = |i| Point::new(x, y) + Vec2::from_angle(f64::from(i) * 0.8 * std::f64::consts::PI) * radius;
    let mut path = polyline((0..5).map(corner));
    path.close_path();
    path
}
