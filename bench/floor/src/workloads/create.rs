//! `create`: resources are placed in a block that is allocated once.

use std::cell::OnceCell;

use ash::vk;
use common::Bench;
use common::create::{self, Shape};

use crate::vulkan::*;

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    common::isolated(create::cases(bench), |case| {
        let block = OnceCell::new();
        let place = |needs| block.get_or_init(|| Block::new(gpu, needs, DEVICE)).clone();
        match case.shape {
            Shape::Buffer(size) => {
                let create = || {
                    let buffers = Buffers::placed(gpu, case.count, size, place).expect("out of memory");
                    gpu.run(|cmd| {
                        for &buffer in &buffers.raw {
                            gpu.device.cmd_fill_buffer(cmd, buffer, 0, vk::WHOLE_SIZE, 0);
                        }
                    });
                    buffers
                };
                case.run(bench, create, drop, |buffers| BufferLink::new(gpu, buffers.raw[0], size));
            }
            Shape::Image(size) => {
                let create = || {
                    let desc = ImageDesc::rgba(size, vk::ImageUsageFlags::SAMPLED);
                    let images = Images::placed(gpu, case.count, desc, place);
                    gpu.run(|cmd| {
                        images.enter_layout(cmd);
                        (0..case.count).for_each(|index| images.clear(cmd, index, [0.0; 4]));
                    });
                    images
                };
                case.run(bench, create, drop, |images| ImageLink::new(gpu, images.raw[0], 0, size));
            }
        }
    });
}
