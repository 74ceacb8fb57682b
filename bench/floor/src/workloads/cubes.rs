//! `draws`, and the floor of `scene`.

use ash::vk::{self, ImageUsageFlags as Usage};
use common::Bench;
use common::cubes::{self, Cube, SIZE};

use crate::vulkan::*;

pub unsafe fn one_draw_each(bench: &Bench, gpu: &Gpu) {
    run(bench, gpu, (&["draws"], 1), false, |renderer, cmd, cubes, _| {
        cubes.iter().for_each(|cube| renderer.draw(cmd, cube))
    });
}

/// The poses are ready, so this is all that is left of a scene graph's work.
pub unsafe fn instanced(bench: &Bench, gpu: &Gpu) {
    let instances = Buffers::streamed(gpu, cubes::count(bench) * size_of::<Cube>());
    let draw = |renderer: &CubeRenderer, cmd, cubes: &[Cube], step| {
        let (to, from) = (instances.host(0), bytemuck::cast_slice(cubes));
        if step == 1 {
            memcpy::copy_to_device(to, from);
        } else {
            let pairs = to.chunks_mut(2 * size_of::<Cube>()).zip(from.chunks(2 * size_of::<Cube>()));
            pairs.step_by(step).for_each(|(to, from)| to.copy_from_slice(from));
        }
        renderer.draw_instances(cmd, instances.raw[0], cubes.len());
    };
    run(bench, gpu, (&["scene"], 1), true, draw);
    // With no tree to keep, each of these edits comes down to rewriting 1,000 instances in place.
    let edits = ["scene.few", "scene.material", "scene.reparent", "scene.remove", "scene.add"];
    run(bench, gpu, (&edits, 100), true, draw);
}

unsafe fn run(
    bench: &Bench,
    gpu: &Gpu,
    case: (&[&str], usize),
    instanced: bool,
    draw: impl Fn(&CubeRenderer, vk::CommandBuffer, &[Cube], usize),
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
    let submit = |cubes: &[Cube], step| {
        gpu.submit(|cmd| {
            renderer.bind(cmd);
            renderer.pass(cmd, color.views[0], [0.0; 4], || draw(&renderer, cmd, cubes, step));
        })
    };
    let mut link = ImageLink::new(gpu, color.raw[0], 0, SIZE);
    cubes::run_sparse(bench, case, submit, |done| gpu.wait(done), || link.pixels());
}
