//! `draws`, and the floor of `scene`.

use ash::vk::{self, ImageUsageFlags as Usage};
use common::Bench;
use common::cubes::{self, Cube, SIZE};

use crate::vulkan::*;

pub unsafe fn one_draw_each(bench: &Bench, gpu: &Gpu) {
    run(bench, gpu, "draws", false, |renderer, cmd, cubes| {
        cubes.iter().for_each(|cube| renderer.draw(cmd, cube))
    });
}

/// The poses are ready, so this is all that is left of a scene graph's work.
pub unsafe fn instanced(bench: &Bench, gpu: &Gpu) {
    let instances = Buffers::streamed(gpu, cubes::count(bench) * size_of::<Cube>());
    run(bench, gpu, "scene", true, |renderer, cmd, cubes| {
        instances.host(0).copy_from_slice(bytemuck::cast_slice(cubes));
        renderer.draw_instances(cmd, instances.raw[0], cubes.len());
    });
}

unsafe fn run(
    bench: &Bench,
    gpu: &Gpu,
    workload: &str,
    instanced: bool,
    draw: impl Fn(&CubeRenderer, vk::CommandBuffer, &[Cube]),
) {
    let color = Images::new(gpu, 1, ImageDesc::rgba(SIZE, Usage::COLOR_ATTACHMENT));
    let depth = ImageDesc {
        size: SIZE,
        format: vk::Format::D32_SFLOAT,
        mips: 1,
        usage: Usage::DEPTH_STENCIL_ATTACHMENT,
    };
    let depth = Images::new(gpu, 1, depth);
    let renderer = CubeRenderer::new(gpu, SIZE, Some(depth.views[0]), instanced);
    let submit = |cubes: &[Cube]| {
        gpu.submit(|cmd| {
            renderer.bind(cmd);
            renderer.pass(cmd, color.views[0], [0.0; 4], || draw(&renderer, cmd, cubes));
        })
    };
    let mut link = ImageLink::new(gpu, color.raw[0], 0, SIZE);
    cubes::run(bench, workload, submit, |done| gpu.wait(done), || link.pixels());
}
