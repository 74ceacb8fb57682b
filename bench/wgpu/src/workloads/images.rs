//! `images`. wgpu has no blit, so mips are a chain of passes by its own `TextureBlitter`.

use common::{Bench, images};
use wgpu::util::TextureBlitterBuilder;
use wgpu::{FilterMode, TextureUsages, TextureViewDescriptor};

use crate::gpu::{Gpu, RGBA};
use crate::link::{Resource, StagedLink};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let blitter = TextureBlitterBuilder::new(&gpu.device, RGBA).sample_type(FilterMode::Linear).build();
    common::isolated(images::cases(bench), |case| {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let texture = gpu.texture(case.size, RGBA, case.mips(), usage).texture().clone();
        let level = |base_mip_level| {
            texture.create_view(&TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let levels: Vec<_> = (0..case.mips()).map(level).collect();
        let generate_mips = || {
            gpu.submit(|encoder| {
                levels.array_windows().for_each(|[from, to]| blitter.copy(&gpu.device, encoder, from, to));
            });
            gpu.wait();
        };
        case.run(bench, |mip| StagedLink::new(gpu, Resource::Level(texture.clone(), mip)), generate_mips);
    });
}
