//! `blur`, with the example's shader.

use ash::vk;
use bytemuck::cast_slice_mut;
use common::Bench;
use common::blur::{Picture, RADIUS, REPEATS, WEIGHTS};
use common::transfer::Link;

use crate::vulkan::*;

/// The pixels of a workgroup.
const TILE: [u32; 2] = [16, 16];

pub unsafe fn run(bench: &Bench, gpu: &Gpu) {
    const IMAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_IMAGE;
    let picture = Picture::new(bench);
    let size = picture.bytes.len();
    let image = Images::new(gpu, 1, ImageDesc::rgba(picture.size, vk::ImageUsageFlags::STORAGE));
    ImageLink::new(gpu, image.raw[0], 0, picture.size).upload(&picture.bytes);
    let buffers = Buffers::new(gpu, 1, size, DEVICE);

    let [red, green, blue] = WEIGHTS.map(f32::to_bits);
    let params = [RADIUS.cast_unsigned(), 0, 0, 0, red, green, blue];
    let descriptors = Descriptors::pushed(gpu, &[IMAGE, STORAGE]);
    let kernel = Kernel::new(gpu, spirv!("blur"), &[&descriptors], size_of_val(&params) as u32);
    let pipeline = kernel.pipeline(None);
    let src = [vk::DescriptorImageInfo::default().image_view(image.views[0]).image_layout(LAYOUT)];
    let (dst, write) = ([whole(buffers.raw[0])], vk::WriteDescriptorSet::default());
    let writes = [
        write.descriptor_type(IMAGE).image_info(&src),
        write.dst_binding(1).descriptor_type(STORAGE).buffer_info(&dst),
    ];
    let [columns, rows] = [0, 1].map(|axis| picture.size[axis].div_ceil(TILE[axis]));
    let blur = |cmd| {
        kernel.bind_pipeline(cmd, pipeline);
        kernel.push_writes(cmd, &writes);
        kernel.push_constants(cmd, params);
        for _ in 0..REPEATS {
            gpu.barrier(cmd, COMPUTE, COMPUTE);
            gpu.device.cmd_dispatch(cmd, columns, rows, 1);
        }
    };
    let read = || {
        let mut blurred = vec![0.0; size / 4];
        BufferLink::new(gpu, buffers.raw[0], size).download(cast_slice_mut(&mut blurred));
        blurred
    };
    picture.run(bench, || gpu.run(blur), read);
}
