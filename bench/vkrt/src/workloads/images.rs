//! `images`.

use common::{Bench, images};
use vkrt::{Gpu, Image2D, ImageDesc};

use crate::link::ImageLink;

pub fn run(bench: &Bench, gpu: &Gpu) {
    common::isolated(images::cases(bench), |case| {
        let desc = ImageDesc { mip_count: case.mips() };
        let image: Image2D = Image2D::with_desc(gpu, case.size, &desc).unwrap();
        let generate_mips = || image.generate_mips().and_then(|()| gpu.wait()).unwrap();
        case.run(bench, |mip| ImageLink(gpu, image.mip(mip).unwrap()), generate_mips);
    });
}
