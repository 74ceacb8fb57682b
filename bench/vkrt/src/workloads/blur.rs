//! `blur`.

use common::Bench;
use common::blur::{Picture, RADIUS, REPEATS, WEIGHTS};
use vkrt::{Buffer, Gpu, Image2D};

use crate::shaders::Blur;

pub fn run(bench: &Bench, gpu: &Gpu) {
    let picture = Picture::new(bench);
    let texels = picture.bytes.as_chunks().0;
    let src = Image2D::from_texels(gpu, picture.size, texels).unwrap();
    let dst = Buffer::zeroed(gpu, texels.len()).unwrap();
    let kernel = Blur { src, dst, radius: RADIUS, weights: WEIGHTS.into() };
    let blur = || {
        (0..REPEATS).try_for_each(|_| gpu.run(&kernel, picture.size)).unwrap();
        gpu.wait().unwrap();
    };
    picture.run(bench, blur, || kernel.dst.to_vec().unwrap());
}
