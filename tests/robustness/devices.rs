//! Finding, choosing and opening devices of every sort.

use crate::common::shim::{Disguise, Fault, Shim};
use crate::common::with_shim;
use crate::shaders::{Add, CORNERS, Paint};
use crate::{assert_error, in_child};
use std::sync::Mutex;
use vkrt::ash::vk;
use vkrt::format::{Depth32F, Rgba8};
use vkrt::{Buffer, Compare, DrawState, Error, Gpu, Image2D, Image2DMultisampledArray, ImageDesc};
use vkrt::{PolygonMode, Result, Sampler, SamplerDesc, Topology};

fn computes(gpu: &Gpu) -> Result<()> {
    for len in [100, 100_000] {
        let add = Add::one(gpu, len)?;
        gpu.run(&add, len)?;
        assert_eq!(add.values.to_vec()?, vec![1; len]);
        add.values.map_mut()?[7] = 70;
        assert_eq!(add.values.map()?[6..9], [1, 70, 1]);
    }
    let image: Image2D = Image2D::new(gpu, [2, 1])?;
    image.write_region([1, 0], [1, 1], &[[1, 2, 3, 4]])?;
    assert_eq!(image.to_vec()?, [[0; 4], [1, 2, 3, 4]]);
    Ok(())
}

fn draws(gpu: &Gpu, state: &DrawState) -> Result<()> {
    let picture = Image2D::from_texels(gpu, [1, 1], &[[9, 8, 7, 6]])?;
    let target: Image2D = Image2D::new(gpu, [1, 1])?;
    let mut cmd = gpu.commands()?;
    let mut pass = cmd.pass(target.load(), None)?;
    pass.set_state(state);
    pass.draw(&Paint { picture: &picture, gain: 1.0 }, &Buffer::from_slice(gpu, &CORNERS)?)?;
    cmd.submit()?;
    assert_eq!(target.to_vec()?, [[9, 8, 7, 6]]);
    Ok(())
}

#[track_caller]
fn lacks<T>(result: Result<T>, name: &str) {
    assert_error!(result, Error::Missing { feature, .. } if feature == name);
}

#[test]
fn memory_that_the_host_cannot_map_is_staged() {
    with_shim(Disguise::discrete(), |gpu, _| {
        computes(gpu)?;
        assert!(gpu.memory_report().staging_bytes > 0);
        Ok(())
    });
}

#[test]
fn the_least_of_vulkan_1_1_is_enough() {
    with_shim(Disguise::minimum(), |gpu, _| {
        assert_eq!(gpu.info().api_version, vk::API_VERSION_1_1);
        assert!(!gpu.info().has("VK_KHR_push_descriptor") && !gpu.info().has("independentBlend"));
        computes(gpu)?;
        draws(gpu, &DrawState::default())
    });
}

#[test]
fn a_device_that_cannot_draw_computes() {
    let disguise = Disguise { compute_only: true, ..Disguise::discrete() };
    with_shim(disguise, |gpu, _| {
        assert!(!gpu.info().can_draw() && gpu.supports::<Add>() && !gpu.supports::<Paint>());
        let mipped: Image2D = Image2D::with_desc(gpu, [2, 2], &ImageDesc { mip_count: 2 })?;
        lacks(mipped.generate_mips(), "a graphics queue");
        lacks(Image2D::<Depth32F>::new(gpu, [1, 1]), "a graphics queue");
        lacks(draws(gpu, &DrawState::default()), "a graphics queue");
        computes(gpu)
    });
    let message = assert_error!(Shim::new(disguise).builder().graphics().build(), Error::NoDevice { .. });
    assert!(message.ends_with("lacks a graphics queue"), "{message}");
}

#[test]
fn a_portability_device_opens_and_refuses_what_it_lacks_by_name() {
    with_shim(Disguise { portable: true, ..Disguise::default() }, |gpu, _| {
        let sampler = |desc| Sampler::new(gpu, &desc);
        lacks(sampler(SamplerDesc { lod_bias: 1.0, ..Default::default() }), "samplerMipLodBias");
        let comparing = SamplerDesc { compare: Some(Compare::Less), ..Default::default() };
        lacks(sampler(comparing), "mutableComparisonSamplers");
        let layered = Image2DMultisampledArray::<Rgba8>::new_multisampled(gpu, [1, 1, 2], 4);
        lacks(layered, "multisampleArrayImage");
        let plain = DrawState::default();
        lacks(draws(gpu, &DrawState { topology: Topology::TriangleFan, ..plain }), "triangleFans");
        lacks(draws(gpu, &DrawState { polygon_mode: PolygonMode::Point, ..plain }), "pointPolygons");
        draws(gpu, &plain)?;
        computes(gpu)
    });
}

#[test]
fn a_rejected_device_is_listed_with_what_it_lacks() {
    let old = Shim::new(Disguise { minor_version: Some(0), ..Disguise::default() });
    let device = &old.builder().devices().unwrap()[0];
    assert_eq!(device.lacks, ["Vulkan 1.1"]);
    let message = assert_error!(old.builder().build(), Error::NoDevice { .. });
    assert!(message.contains(&format!("device 0 ({}) lacks Vulkan 1.1", device.name)), "{message}");

    let least = Shim::new(Disguise::minimum()).builder();
    let asking = least.feature("shaderFloat64").extension("VK_KHR_push_descriptor").build();
    assert_error!(asking, Error::NoDevice { rejected } if rejected[0].lacks == ["VK_KHR_push_descriptor", "shaderFloat64"]);
    lacks(Gpu::builder().instance_extension("VK_EXT_unheard_of").build(), "VK_EXT_unheard_of");
}

#[test]
fn the_environment_chooses_a_device_by_name_or_index() {
    let last = || Gpu::devices().unwrap().pop().unwrap();
    for choice in [last().name.to_uppercase(), last().index.to_string()] {
        if in_child(|child| child.env("VKRT_DEVICE", choice)).is_none() {
            return assert_eq!(Gpu::new().unwrap().info().name, last().name);
        }
    }
}

#[test]
fn the_builder_overrides_the_environment() {
    if in_child(|child| child.env("VKRT_DEVICE", "Voodoo")).is_none() {
        let message = assert_error!(Gpu::new(), Error::NoDevice { .. });
        assert!(message.ends_with("lacks `Voodoo` in its name"), "{message}");
        assert_eq!(Gpu::builder().device(0).build().unwrap().info().index, 0);
    }
}

#[test]
fn no_driver_is_an_error() {
    let none = [("VK_DRIVER_FILES", "none.json"), ("VK_ICD_FILENAMES", "none.json")];
    if in_child(|child| child.envs(none)).is_none() {
        let message = assert_error!(Gpu::new(), Error::NoDevice { rejected } if rejected.is_empty());
        assert!(message.contains("found no driver"), "{message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_loader_is_an_error() {
    // The search for a library ends at the first file of its name, even one that cannot be loaded.
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-loader");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("libvulkan.so.1"), "").unwrap();
    if in_child(|child| child.env("LD_LIBRARY_PATH", folder)).is_none() {
        assert_error!(Gpu::new(), Error::NoLoader { .. });
        assert_error!(Gpu::devices(), Error::NoLoader { .. });
    }
}

#[test]
fn validation_messages_reach_the_log_and_name_objects() {
    struct Recorder(Mutex<Vec<String>>);
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }
        fn log(&self, record: &log::Record<'_>) {
            self.0.lock().unwrap().push(format!("{} {} {}", record.level(), record.target(), record.args()));
        }
        fn flush(&self) {}
    }
    static LOG: Recorder = Recorder(Mutex::new(Vec::new()));

    if in_child(|child| child.env("VKRT_VALIDATION", "1")).is_some() {
        return;
    }
    log::set_logger(&LOG).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let gpu = Gpu::new().unwrap();
    let unnamed = Buffer::<f32>::zeroed(&gpu, 4).unwrap();
    let named = Buffer::<u32>::zeroed(&gpu, 4).unwrap().with_name("particles");
    for (buffer, name) in [(unnamed.raw(), "Buffer<f32> of 16 bytes"), (named.raw(), "particles")] {
        let mut cmd = gpu.commands().unwrap();
        // SAFETY: the fill is past the buffer's end on purpose, and is never submitted.
        unsafe { cmd.raw(|device, raw| device.cmd_fill_buffer(raw, buffer, 64, 4, 0)) }.unwrap();
        let log = std::mem::take(&mut *LOG.0.lock().unwrap());
        assert!(
            log.iter().any(|line| line.starts_with("ERROR vkrt::validation") && line.contains(name)),
            "{log:?}"
        );
    }
}

#[test]
fn a_lost_device_fails_every_call_and_a_new_one_opens() {
    with_shim(Disguise::discrete(), |gpu, shim| {
        let add = Add::one(gpu, 64)?;
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&add, 64)?;
        let (readback, recording) = (cmd.read(&add.values)?, cmd.finish()?);
        shim.stay_busy();
        let pending = recording.submit()?;
        shim.fail_next("vkWaitForFences", Fault::DeviceLost);
        for result in [
            pending.wait(),
            pending.is_done().map(drop),
            gpu.run(&add, 64),
            gpu.flush(),
            gpu.commands().map(drop),
            recording.submit().map(drop),
            readback.to_vec().map(drop),
            add.values.to_vec().map(drop),
            add.values.map_mut().map(drop),
            add.values.write(&[0; 64]),
            Buffer::<u32>::zeroed(gpu, 1).map(drop),
        ] {
            assert_error!(result, Error::DeviceLost);
        }
        with_shim(Disguise::discrete(), |gpu, _| computes(gpu));
        Ok(())
    });
}
