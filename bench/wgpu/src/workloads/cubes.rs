//! `draws`.

use common::Bench;
use common::cubes::{self, Cube, SIZE};
use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::Gpu;
use crate::raster::{CubeRenderer, color_target, pixels};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let depth = gpu.texture(SIZE, TextureFormat::Depth32Float, 1, TextureUsages::RENDER_ATTACHMENT);
    let (color, renderer) = (color_target(gpu, SIZE), CubeRenderer::new(gpu, Some(depth)));
    let submit = |cubes: &[Cube]| gpu.submit(|encoder| renderer.pass(encoder, &color, [0.0; 4], cubes));
    cubes::run(bench, "draws", submit, |_| gpu.wait(), || pixels(gpu, &color));
}
