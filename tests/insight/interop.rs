//! A `Gpu` over the test's own device, and buffers and images over its own handles.

use crate::common::with_gpu;
use crate::{Green, Square, assert_error};
use std::sync::Arc;
use vkrt::ash::{self, vk};
use vkrt::format::R32F;
use vkrt::{Buffer, Error, ForeignDevice, Gpu, Image2D, Image3D, Result, kernel};

/// Runs its closure when it is dropped.
struct Owner(Box<dyn Fn() + Send + Sync>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0();
    }
}

/// Opens a second device on the validated instance of `host`, whose functions `patch` may change.
pub fn adopt(
    host: &Gpu,
    create_info: vk::DeviceCreateInfo<'_>,
    queue_index: u32,
    patch: impl FnOnce(ash::Device) -> ash::Device,
) -> Result<Gpu> {
    let (raw, queue_family) = (host.raw(), host.info().queue_family);
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let create_info = &create_info.queue_create_infos(&queues);
    // SAFETY: the device offers what the tests enable.
    let device =
        patch(unsafe { raw.instance.create_device(raw.physical_device, create_info, None) }.unwrap());
    let foreign = ForeignDevice {
        entry: raw.entry,
        instance: raw.instance,
        api_version: host.info().api_version,
        instance_extensions: &[],
        physical_device: raw.physical_device,
        device: &device.clone(),
        create_info,
        queue_family,
        queue_index,
    };
    // SAFETY: `host` outlives the result. The layer reports any object that is left when the owner goes.
    unsafe { Gpu::from_raw(&foreign, Owner(Box::new(move || device.destroy_device(None)))) }
}

fn allocate(gpu: &Gpu, needs: vk::MemoryRequirements) -> vk::DeviceMemory {
    let info = vk::MemoryAllocateInfo::default()
        .allocation_size(needs.size)
        .memory_type_index(needs.memory_type_bits.trailing_zeros());
    // SAFETY: the type is one that the resource allows.
    unsafe { gpu.raw().device.allocate_memory(&info, None) }.unwrap()
}

fn own_image(gpu: &Gpu, info: &vk::ImageCreateInfo<'_>) -> (vk::Image, Arc<Owner>) {
    let device = gpu.raw().device.clone();
    // SAFETY: the image is valid, and is destroyed when nothing uses it.
    unsafe {
        let raw = device.create_image(info, None).unwrap();
        let memory = allocate(gpu, device.get_image_memory_requirements(raw));
        device.bind_image_memory(raw, memory, 0).unwrap();
        let free = move || {
            device.destroy_image(raw, None);
            device.free_memory(memory, None);
        };
        (raw, Arc::new(Owner(Box::new(free))))
    }
}

fn picture(usage: vk::ImageUsageFlags) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(vk::Format::R8G8B8A8_UNORM)
        .extent(vk::Extent3D { width: 3, height: 2, depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage)
}

#[kernel(glsl = "#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Values { uint64_t values[]; };
    void main() { values[0] <<= 40; }")]
struct Wide<'a> {
    values: &'a Buffer<u64>,
}

#[test]
fn a_bare_device_computes_and_draws_and_refuses_what_it_did_not_enable() {
    with_gpu(|host| {
        let gpu = adopt(host, Default::default(), 0, |device| device)?;
        assert_eq!(gpu.info().enabled_extensions().count(), 0);
        let values = Buffer::from_slice(&gpu, &[1, 2, 3])?;
        gpu.run(&Square { values: &values, rounds: 1 }, 3)?;
        assert_eq!(values.to_vec()?, [2, 5, 10]);

        let (image, mut cmd): (Image2D, _) = (Image2D::new(&gpu, [1, 1])?, gpu.commands()?);
        cmd.pass(image.overwrite(), None)?.draw(&Green {}, 3)?;
        cmd.submit()?;
        assert_eq!(image.to_vec()?, [[0, 255, 0, 255]]);

        let wide = gpu.run(&Wide { values: &Buffer::zeroed(&gpu, 1)? }, 1);
        assert_error!(wide, Error::Missing { feature, .. } if feature == "shaderInt64");
        assert_error!(values.ptr(), Error::Missing { .. });
        assert_error!(host.run(&Square { values: &values, rounds: 1 }, 3), Error::WrongDevice { .. });
        Ok(())
    });
}

#[test]
fn features_are_read_from_either_place_in_the_create_info() {
    with_gpu(|host| {
        host.warm(&Wide { values: &Buffer::zeroed(host, 1)? })?;
        let features = vk::PhysicalDeviceFeatures::default().shader_int64(true);
        let mut chained = vk::PhysicalDeviceFeatures2::default().features(features);
        let mut parameters =
            vk::PhysicalDeviceShaderDrawParametersFeatures::default().shader_draw_parameters(true);
        let plain = vk::DeviceCreateInfo::default().enabled_features(&features);
        let chain = vk::DeviceCreateInfo::default().push_next(&mut parameters).push_next(&mut chained);
        for (create_info, has_parameters) in [(plain, false), (chain, true)] {
            let gpu = adopt(host, create_info, 0, |device| device)?;
            assert_eq!(gpu.info().has("shaderDrawParameters"), has_parameters);
            assert!(!gpu.info().has("shaderFloat64"));
            let values = Buffer::from_slice(&gpu, &[3])?;
            gpu.run(&Wide { values: &values }, 1)?;
            assert_eq!(values.to_vec()?, [3 << 40]);
        }
        Ok(())
    });
}

#[test]
fn a_queue_that_was_not_created_is_refused() {
    with_gpu(|host| {
        let message =
            assert_error!(adopt(host, Default::default(), 1, |device| device), Error::Invalid { .. });
        assert!(message.starts_with("queue 1 of family"), "{message}");
        Ok(())
    });
}

#[test]
fn a_foreign_buffer_is_used_in_place_and_kept_until_the_work_is_done() {
    with_gpu(|gpu| {
        use vk::BufferUsageFlags as Usage;
        let device = gpu.raw().device.clone();
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // SAFETY: the buffer is valid, and is destroyed when nothing uses it.
        let (raw, owner) = unsafe {
            let raw =
                device.create_buffer(&vk::BufferCreateInfo::default().size(12).usage(usage), None).unwrap();
            let memory = allocate(gpu, device.get_buffer_memory_requirements(raw));
            device.bind_buffer_memory(raw, memory, 0).unwrap();
            let free = move || {
                device.destroy_buffer(raw, None);
                device.free_memory(memory, None);
            };
            (raw, Arc::new(Owner(Box::new(free))))
        };
        // SAFETY: the buffer holds three elements, and has these usages.
        let wrap = |len| unsafe { Buffer::<u32>::from_raw(gpu, raw, len, owner.clone()) };
        assert_error!(wrap(0), Error::Invalid { .. });
        assert_error!(wrap(usize::MAX), Error::Invalid { .. });

        let values = wrap(3)?;
        assert_eq!(values.raw(), raw);
        values.write(&[1, 2, 3])?;
        values.map_mut()?[0] = 4;
        gpu.run(&Square { values: &values, rounds: 1 }, 3)?;
        assert_eq!(values.to_vec()?, [17, 5, 10]);

        let mut cmd = gpu.commands()?;
        // SAFETY: the commands hold the buffer through the dispatch that follows.
        unsafe { cmd.raw(|device, cmd| device.cmd_fill_buffer(cmd, raw, 0, 12, 6))? };
        cmd.dispatch(&Square { values: &values, rounds: 1 }, 3)?;
        let copy = Buffer::zeroed(gpu, 3)?;
        cmd.copy(&values, &copy)?;
        drop(values);
        assert_eq!(Arc::strong_count(&owner), 2);
        cmd.submit()?;
        assert_eq!(copy.to_vec()?, [37; 3]);
        gpu.wait()?;
        assert_eq!(Arc::strong_count(&owner), 1);
        Ok(())
    });
}

#[test]
fn a_foreign_image_is_drawn_into_and_keeps_its_texels_when_wrapped_again() {
    with_gpu(|gpu| {
        use vk::ImageUsageFlags as Usage;
        let info = picture(Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let (raw, owner) = own_image(gpu, &info);
        // SAFETY: the image is new.
        let image: Image2D =
            unsafe { Image2D::from_raw(gpu, raw, &info, vk::ImageLayout::UNDEFINED, owner.clone())? };
        assert_eq!((image.raw(), image.size()), (raw, [3, 2]));
        let mut cmd = gpu.commands()?;
        cmd.pass(image.overwrite(), None)?.draw(&Green {}, 3)?;
        let layout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        let all = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let change = vk::ImageMemoryBarrier::default()
            .image(raw)
            .subresource_range(all.level_count(1).layer_count(1))
            .old_layout(vk::ImageLayout::GENERAL)
            .new_layout(layout)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ)
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE);
        let (stages, none) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: this is the last use of the handle.
        unsafe {
            cmd.raw(|device, cmd| {
                device.cmd_pipeline_barrier(cmd, stages, stages, none, &[], &[], &[change])
            })?
        };
        drop(image);
        cmd.submit()?.wait()?;
        assert_eq!(Arc::strong_count(&owner), 1);

        // SAFETY: the image was left in this layout.
        let again: Image2D = unsafe { Image2D::from_raw(gpu, raw, &info, layout, owner)? };
        assert_eq!(again.to_vec()?, [[0, 255, 0, 255]; 6]);
        Ok(())
    });
}

#[test]
fn a_foreign_image_of_another_type_or_without_the_usage_is_refused() {
    with_gpu(|gpu| {
        let (info, layout) = (picture(vk::ImageUsageFlags::SAMPLED), vk::ImageLayout::UNDEFINED);
        let (raw, owner) = own_image(gpu, &info);
        // SAFETY: the image is new, and only one handle to it is made.
        let (format, shape, fitting): (Result<Image2D<R32F>>, Result<Image3D>, Image2D) = unsafe {
            (
                Image2D::from_raw(gpu, raw, &info, layout, ()),
                Image3D::from_raw(gpu, raw, &info, layout, ()),
                Image2D::from_raw(gpu, raw, &info, layout, owner)?,
            )
        };
        assert!(assert_error!(format, Error::Invalid { .. }).contains("R8G8B8A8_UNORM as `R32F`"));
        assert!(assert_error!(shape, Error::Invalid { .. }).contains("shapes"));
        assert_error!(fitting.to_vec(), Error::Missing { .. });
        assert_error!(gpu.commands()?.pass(fitting.load(), None), Error::Missing { .. });
        Ok(())
    });
}
