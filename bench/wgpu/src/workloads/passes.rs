//! `passes`.

use common::Bench;
use common::cubes::Cube;
use common::passes::{self, BACKGROUND, SIZE, TARGETS};

use crate::gpu::Gpu;
use crate::raster::{CubeRenderer, color_target, pixels};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let targets: Vec<_> = (0..TARGETS).map(|_| color_target(gpu, SIZE)).collect();
    let renderer = CubeRenderer::new(gpu, None);
    let submit = |cubes: &[Cube]| {
        gpu.submit(|encoder| {
            for (cube, target) in cubes.chunks(1).zip(targets.iter().cycle()) {
                renderer.pass(encoder, target, BACKGROUND, cube);
            }
        })
    };
    passes::run(bench, submit, |_| gpu.wait(), |target| pixels(gpu, &targets[target]));
}
