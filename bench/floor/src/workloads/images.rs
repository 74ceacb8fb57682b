//! `images`. Mips are a chain of blits.

use ash::vk;
use common::{Bench, images};

use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    common::isolated(images::cases(bench), |case| {
        let desc =
            ImageDesc { mips: case.mips(), ..ImageDesc::rgba(case.size, vk::ImageUsageFlags::SAMPLED) };
        let images = Images::new(gpu, 1, desc);
        let image = images.raw[0];
        let corners = |mip| {
            let [x, y] = case.mip_size(mip).map(u32::cast_signed);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        let blit_chain = |cmd| {
            for mip in 1..case.mips() {
                if mip > 1 {
                    gpu.barrier(cmd, COPY, COPY);
                }
                let blit = vk::ImageBlit {
                    src_subresource: level(mip - 1),
                    src_offsets: corners(mip - 1),
                    dst_subresource: level(mip),
                    dst_offsets: corners(mip),
                };
                gpu.device.cmd_blit_image(cmd, image, LAYOUT, image, LAYOUT, &[blit], vk::Filter::LINEAR);
            }
        };
        case.run(bench, |mip| ImageLink::new(gpu, image, mip, case.mip_size(mip)), || gpu.run(blit_chain));
    });
}
