//! `passes`, with a barrier only where a target comes round again.

use ash::vk;
use common::Bench;
use common::cubes::Cube;
use common::passes::{self, BACKGROUND, SIZE, TARGETS};

use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    let targets = Images::new(gpu, TARGETS, ImageDesc::rgba(SIZE, vk::ImageUsageFlags::COLOR_ATTACHMENT));
    let renderer = CubeRenderer::new(gpu, SIZE, None, false);
    let submit = |cubes: &[Cube]| {
        gpu.submit(|cmd| {
            renderer.bind(cmd);
            for round in cubes.chunks(TARGETS) {
                gpu.barrier(cmd, ATTACHMENT, ATTACHMENT);
                for (cube, &target) in round.iter().zip(&targets.views) {
                    renderer.pass(cmd, target, BACKGROUND, || renderer.draw(cmd, cube));
                }
            }
        })
    };
    let read = |target: usize| ImageLink::new(gpu, targets.raw[target], 0, SIZE).pixels();
    passes::run(bench, submit, |done| gpu.wait(done), read);
}
