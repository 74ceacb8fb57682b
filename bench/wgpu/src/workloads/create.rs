//! `create`. wgpu zeroes at the first use, so an explicit clear brings that work into the timing.

use common::Bench;
use common::create::{self, Shape};
use wgpu::TextureUsages;

use crate::gpu::{Gpu, RGBA, STORAGE};
use crate::link::{Resource, StagedLink};

pub fn run(bench: &Bench, gpu: &Gpu) {
    common::isolated(create::cases(bench), |case| match case.shape {
        Shape::Buffer(size) => {
            let create = || {
                let buffers: Vec<_> = (0..case.count).map(|_| gpu.buffer(size, STORAGE)).collect();
                gpu.submit(|encoder| buffers.iter().for_each(|buffer| encoder.clear_buffer(buffer, 0, None)));
                gpu.wait();
                buffers
            };
            case.run(bench, create, drop, |buffers| {
                StagedLink::new(gpu, Resource::Buffer(buffers[0].clone()))
            });
        }
        Shape::Image(size) => {
            let create = || {
                let texture = |_| gpu.texture(size, RGBA, 1, TextureUsages::TEXTURE_BINDING);
                let views: Vec<_> = (0..case.count).map(texture).collect();
                gpu.submit(|encoder| {
                    views.iter().for_each(|view| encoder.clear_texture(view.texture(), &Default::default()));
                });
                gpu.wait();
                views
            };
            case.run(bench, create, drop, |views| {
                StagedLink::new(gpu, Resource::Level(views[0].texture().clone(), 0))
            });
        }
    });
}
