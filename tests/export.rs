//! Exported frames, imported by a second device.
#![cfg(target_os = "linux")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "the importer repeats what the frame says of itself")]

mod common;

use common::shim::{Disguise, Fault};
use common::{builder, noise, with_gpu, with_gpu_from, with_shim};
use std::os::fd::IntoRawFd;
use vkrt::ash::vk;
use vkrt::format::Rgba16F;
use vkrt::half::f16;
use vkrt::present::{ExportKind, Exported, ExportedFrame, Exporter};
use vkrt::{Error, Gpu, Image2D, Result, Texture};

fn picture(seed: u32, [width, height]: [u32; 2]) -> Vec<[u8; 4]> {
    noise(seed).map(u32::to_le_bytes).take((width * height) as usize).collect()
}

fn export(exporter: &mut Exporter, image: impl Into<Texture>) -> Result<Option<ExportedFrame>> {
    Ok(match exporter.export(image)? {
        Exported::Frame(frame) => Some(frame),
        Exported::Busy => None,
    })
}

fn export_noise(
    gpu: &Gpu,
    exporter: &mut Exporter,
    seed: u32,
    size: [u32; 2],
) -> Result<Option<ExportedFrame>> {
    export(exporter, <Image2D>::from_texels(gpu, size, &picture(seed, size))?)
}

/// Imports a frame as another program would, and reads it.
fn import(gpu: &Gpu, frame: &ExportedFrame) -> Result<Vec<[u8; 4]>> {
    let (device, [width, height]) = (gpu.raw().device, frame.size());
    let kind = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
    let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(kind);
    let create = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(vk::Format::R8G8B8A8_UNORM)
        .extent(vk::Extent3D { width, height, depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .tiling(vk::ImageTiling::LINEAR)
        .usage(frame.raw_usage())
        .push_next(&mut external);
    let image = unsafe { device.create_image(&create, None) }.unwrap();
    let color = vk::ImageAspectFlags::COLOR;
    let layout = unsafe {
        device.get_image_subresource_layout(image, vk::ImageSubresource::default().aspect_mask(color))
    };
    assert_eq!((layout.offset, layout.row_pitch), (frame.offset_bytes(), frame.stride_bytes()));

    let mut fd = vk::ImportMemoryFdInfoKHR::default().handle_type(kind).fd(frame
        .fd()
        .try_clone_to_owned()
        .unwrap()
        .into_raw_fd());
    let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image);
    let allocate = vk::MemoryAllocateInfo::default()
        .allocation_size(frame.size_bytes())
        .memory_type_index(frame.raw_memory_type())
        .push_next(&mut fd)
        .push_next(&mut dedicated);
    let memory = unsafe { device.allocate_memory(&allocate, None) }.unwrap();
    unsafe { device.bind_image_memory(image, memory, 0) }.unwrap();

    let acquire = vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(
            vk::ImageSubresourceRange::default().aspect_mask(color).level_count(1).layer_count(1),
        )
        .old_layout(vk::ImageLayout::GENERAL)
        .new_layout(vk::ImageLayout::GENERAL)
        .src_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL)
        .dst_queue_family_index(gpu.info().queue_family);
    let (mut cmd, all) = (gpu.commands()?, vk::PipelineStageFlags::ALL_COMMANDS);
    unsafe {
        cmd.raw(|device, cmd| {
            device.cmd_pipeline_barrier(cmd, all, all, Default::default(), &[], &[], &[acquire])
        })
    }?;
    cmd.submit()?;
    let pixels =
        unsafe { <Image2D>::from_raw(gpu, image, &create, vk::ImageLayout::GENERAL, ()) }?.to_vec()?;
    gpu.wait()?;
    unsafe {
        device.destroy_image(image, None);
        device.free_memory(memory, None);
    }
    Ok(pixels)
}

#[test]
fn held_frames_keep_their_pixels_and_three_make_the_pool_busy() {
    with_gpu(|gpu| {
        let (mut exporter, size) = (Exporter::new(gpu, ExportKind::OpaqueFd)?, [37, 21]);
        let mut next = |seed| export_noise(gpu, &mut exporter, seed, size);
        let [first, second, third] = [next(1)?, next(2)?, next(3)?].map(Option::unwrap);
        assert!(next(4)?.is_none());
        let reused = second.id();
        std::thread::spawn(|| drop(second)).join().unwrap();
        let fifth = next(5)?.unwrap();
        assert_eq!(fifth.id(), reused);
        assert!(next(6)?.is_none());
        with_gpu(|importer| {
            for (frame, seed) in [(&first, 1), (&third, 3), (&fifth, 5)] {
                assert!(
                    frame.stride_bytes() >= 37 * 4
                        && frame.size_bytes() >= frame.stride_bytes() * 20 + 37 * 4
                );
                assert_eq!(import(importer, frame)?, picture(seed, size));
            }
            Ok(())
        });
        Ok(())
    });
}

#[test]
fn a_frame_outlives_a_resize_its_exporter_and_its_gpu() {
    common::validated(builder(), |builder| {
        let gpu = builder.build()?;
        let mut exporter = Exporter::new(&gpu, ExportKind::OpaqueFd)?;
        let old = export_noise(&gpu, &mut exporter, 1, [16, 9])?.unwrap();
        for seed in 2..9 {
            assert_eq!(export_noise(&gpu, &mut exporter, seed, [seed, 40])?.unwrap().size(), [seed, 40]);
        }
        let new =
            [export_noise(&gpu, &mut exporter, 9, [50, 3])?, export_noise(&gpu, &mut exporter, 10, [1, 1])?];
        assert!(
            export_noise(&gpu, &mut exporter, 11, [2, 2])?.is_none(),
            "a frame of an old size still counts"
        );
        drop((exporter, gpu));
        with_gpu(|importer| {
            assert_eq!(import(importer, &old)?, picture(1, [16, 9]));
            assert_eq!(import(importer, new[0].as_ref().unwrap())?, picture(9, [50, 3]));
            Ok(())
        });
        Ok(())
    });
}

#[test]
fn linear_light_is_encoded_and_keeps_its_alpha() {
    with_gpu(|gpu| {
        let image =
            Image2D::<Rgba16F>::from_texels(gpu, [1, 1], &[[0.0, 0.216, 3.0, 0.2].map(f16::from_f32)])?;
        let frame = export(&mut Exporter::new(gpu, ExportKind::OpaqueFd)?, image)?.unwrap();
        with_gpu(|importer| import(importer, &frame).map(|pixels| assert_eq!(pixels, [[0, 128, 255, 51]])));
        Ok(())
    });
}

#[test]
fn running_out_of_memory_at_any_call_loses_no_image_of_the_pool() {
    with_shim(Disguise::default(), |gpu, shim| {
        let image: Image2D = Image2D::from_texels(gpu, [5, 5], &picture(1, [5, 5]))?;
        for calls in 0.. {
            let mut exporter = Exporter::new(gpu, ExportKind::OpaqueFd)?;
            shim.fail_after(calls, Fault::OutOfMemory);
            let (result, struck) = (export(&mut exporter, &image).map(drop), shim.struck());
            shim.heal();
            assert!(matches!(result, Ok(()) | Err(Error::OutOfMemory { .. })), "{struck:?}: {result:?}");
            let frames = [(); 3].map(|()| export(&mut exporter, &image).unwrap().expect("none is held"));
            if struck.is_none() {
                assert!(calls > 5, "only {calls} calls can fail");
                with_gpu(|importer| {
                    import(importer, &frames[0]).map(|got| assert_eq!(got, picture(1, [5, 5])))
                });
                break;
            }
        }
        Ok(())
    });
}

#[test]
fn a_missing_kind_is_refused_by_its_extension() {
    assert_eq!((ExportedFrame::FOURCC, ExportedFrame::MODIFIER), (0x3432_4241, 0));
    for (kind, name) in [
        (ExportKind::DmaBuf, "VK_EXT_external_memory_dma_buf"),
        (ExportKind::OpaqueFd, "VK_KHR_external_memory_fd"),
    ] {
        with_gpu_from(builder().without_extension(name), |gpu| {
            assert_error!(Exporter::new(gpu, kind), Error::Missing { feature, .. } if feature == name);
            Ok(())
        });
    }
}
