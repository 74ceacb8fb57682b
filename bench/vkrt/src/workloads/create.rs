//! `create`.

use common::Bench;
use common::create::{self, Shape};
use vkrt::{Buffer, Gpu, Image2D, Result};

use crate::link::{BufferLink, ImageLink};

pub fn run(bench: &Bench, gpu: &Gpu) {
    common::isolated(create::cases(bench), |case| match case.shape {
        Shape::Buffer(size) => {
            let create = || ready(gpu, case.count, || Buffer::zeroed(gpu, size));
            case.run(bench, create, drop, |buffers| BufferLink(gpu, buffers[0].clone()));
        }
        Shape::Image(size) => {
            let create = || ready(gpu, case.count, || Image2D::new(gpu, size));
            case.run(bench, create, drop, |images| ImageLink(gpu, images[0].clone()));
        }
    });
}

fn ready<Resource>(gpu: &Gpu, count: usize, create: impl Fn() -> Result<Resource>) -> Vec<Resource> {
    let resources = (0..count).map(|_| create().unwrap()).collect();
    gpu.wait().unwrap();
    resources
}
