//! The pipeline cache on disk, and warming.

use crate::common::shim::{Disguise, Fault};
use crate::common::{with_gpu, with_shim};
use crate::{Green, Square, assert_error, interop};
use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use vkrt::ash::{self, vk};
use vkrt::format::{Depth16, R32Uint};
use vkrt::{Blend, Buffer, DrawState, Error, Gpu, Image2D, Result};

fn new_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pipeline caché").join(name);
    _ = fs::remove_dir_all(&folder);
    folder
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

thread_local! {
    static REAL: Cell<Option<(vk::PFN_vkCreatePipelineCache, vk::PFN_vkCreateComputePipelines)>> =
        const { Cell::new(None) };
    static HANDED_BYTES: Cell<usize> = const { Cell::new(0) };
    static CACHE_WAS_USED: Cell<bool> = const { Cell::new(false) };
}

unsafe extern "system" fn create_cache(
    device: vk::Device,
    info: *const vk::PipelineCacheCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    made: *mut vk::PipelineCache,
) -> vk::Result {
    // SAFETY: the call is passed on as it came.
    unsafe {
        HANDED_BYTES.set((*info).initial_data_size);
        REAL.get().unwrap().0(device, info, allocator, made)
    }
}

unsafe extern "system" fn create_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    made: *mut vk::Pipeline,
) -> vk::Result {
    CACHE_WAS_USED.set(cache != vk::PipelineCache::null());
    // SAFETY: the call is passed on as it came.
    unsafe { REAL.get().unwrap().1(device, cache, count, infos, allocator, made) }
}

/// Runs a kernel on a new device with its cache in `folder`, and gives how many bytes the driver was handed.
fn run_cached(host: &Gpu, folder: &Path) -> Result<usize> {
    let gpu = interop::adopt(host, Default::default(), 0, |device| {
        let mut functions = device.fp_v1_0().clone();
        REAL.set(Some((functions.create_pipeline_cache, functions.create_compute_pipelines)));
        (functions.create_pipeline_cache, functions.create_compute_pipelines) =
            (create_cache, create_pipelines);
        let later = (device.fp_v1_1().clone(), device.fp_v1_2().clone(), device.fp_v1_3().clone());
        ash::Device::from_parts_1_3(device.handle(), functions, later.0, later.1, later.2)
    })?;
    gpu.cache_pipelines(folder)?;
    let values = Buffer::from_slice(&gpu, &[3])?;
    gpu.run(&Square { values: &values, rounds: 2 }, 1)?;
    assert_eq!(values.to_vec()?, [101]);
    assert!(CACHE_WAS_USED.take());
    Ok(HANDED_BYTES.get())
}

#[test]
fn the_driver_gets_its_own_cache_back_and_never_a_damaged_or_foreign_one() {
    with_gpu(|host| {
        let folder = new_folder("damage");
        assert_eq!(run_cached(host, &folder)?, 0);
        let [path] = &files(&folder)[..] else { panic!("expected one file") };
        let good = fs::read(path).unwrap();
        assert!(run_cached(host, &folder)? >= size_of::<vk::PipelineCacheHeaderVersionOne>());

        // The format, the vendor, the model, the driver, the pointer width, the UUID, the hash and the data.
        let flipped = [15, 16, 20, 24, 28, 32, 48, 56, good.len() - 1].map(|at| {
            let mut bytes = good.clone();
            bytes[at] ^= 1;
            bytes
        });
        let resized =
            [&[][..], &good[..50], &good[..good.len() - 1], &good[56..], &good.repeat(2)].map(Vec::from);
        for bad in flipped.iter().chain(&resized) {
            fs::write(path, bad).unwrap();
            assert_eq!(run_cached(host, &folder)?, 0);
        }
        assert!(run_cached(host, &folder)? > 0, "a good file takes the bad one's place");

        fs::File::create(path).unwrap().set_len(1 << 32).unwrap();
        assert_eq!(run_cached(host, &folder)?, 0);
        assert_eq!(files(&folder).len(), 1);
        Ok(())
    });
}

#[test]
fn a_cache_that_cannot_be_made_or_saved_is_an_error_that_leaves_nothing_behind() {
    with_shim(Disguise::from_environment(), |gpu, shim| {
        let folder = new_folder("faults");
        gpu.save_pipelines()?;
        assert_error!(gpu.cache_pipelines(Path::new(file!()).join("below a file")), Error::File { .. });
        shim.fail_next("vkCreatePipelineCache", Fault::OutOfMemory);
        assert_error!(gpu.cache_pipelines(&folder), Error::OutOfMemory { .. });
        shim.heal();
        gpu.cache_pipelines(&folder)?;
        assert_error!(gpu.cache_pipelines(&folder), Error::Invalid { .. });

        shim.fail_next("vkGetPipelineCacheData", Fault::OutOfMemory);
        assert_error!(gpu.save_pipelines(), Error::OutOfMemory { .. });
        shim.heal();
        let info = gpu.info();
        let path = folder.join(format!("{:04x}-{:04x}.vkrt-pipelines", info.vendor_id, info.device_id));
        fs::create_dir(&path).unwrap();
        assert_error!(gpu.save_pipelines(), Error::File { .. });
        fs::remove_dir(&path).unwrap();
        assert_eq!(files(&folder).len(), 0);
        gpu.save_pipelines()?;
        assert_eq!(files(&folder), [path]);
        Ok(())
    });
}

#[test]
fn any_call_may_fail_while_caching_warming_and_timing() {
    let folder = new_folder("every call");
    let program = |gpu: &Gpu| {
        gpu.cache_pipelines(&folder)?;
        gpu.set_kernel_timing(true)?;
        let (values, pixel): (_, Image2D) = (Buffer::from_slice(gpu, &[1])?, Image2D::new(gpu, [1, 1])?);
        gpu.warm_raster(&Green {}, &DrawState::default(), pixel.load(), None)?;
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&Square { values: &values, rounds: 1 }, 1)?;
        let recording = cmd.finish()?;
        recording.submit().and_then(|_| recording.submit())?;
        assert_eq!((gpu.take_timings()?[0].runs, values.to_vec()?), (2, vec![5]));
        gpu.save_pipelines()
    };
    for fault in [Fault::OutOfMemoryOnce, Fault::DeviceLost] {
        let (mut spared, mut struck) = (0, true);
        while struck {
            with_shim(Disguise::from_environment(), |gpu, shim| {
                shim.fail_after(spared, fault);
                let result = program(gpu);
                struck = shim.struck().is_some();
                shim.heal();
                result.or_else(|error| match error {
                    Error::OutOfMemory { .. } | Error::DeviceLost if struck => Ok(()),
                    other => Err(other),
                })
            });
            spared += 1;
        }
        assert!(spared > 3);
    }
}

#[test]
fn pipelines_warmed_on_other_threads_are_the_ones_that_are_used() {
    with_shim(Disguise::from_environment(), |gpu, shim| {
        let values = Buffer::from_slice(gpu, &[3])?;
        let (kernel, state) = (
            Square { values: &values, rounds: 1 },
            DrawState { blend: Some(Blend::ALPHA), ..Default::default() },
        );
        let pixel: Image2D = Image2D::from_texels(gpu, [1, 1], &[[9; 4]])?;
        let depth = Image2D::<Depth16>::new(gpu, [1, 1])?;
        std::thread::scope(|scope| {
            let compute = scope.spawn(|| gpu.warm(&kernel));
            let draw =
                scope.spawn(|| gpu.warm_raster(&Green {}, &state, pixel.clear([1.0; 4]), depth.load()));
            compute.join().unwrap().and(draw.join().unwrap())
        })?;
        let made = || ["vkCreateComputePipelines", "vkCreateGraphicsPipelines"].map(|call| shim.calls(call));
        assert_eq!(made(), [1, 1]);
        assert_eq!((values.to_vec()?, pixel.to_vec()?), (vec![3], vec![[9; 4]]));

        let (image, depth): (Image2D, _) =
            (Image2D::new(gpu, [2, 2])?, Image2D::<Depth16>::new(gpu, [2, 2])?);
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&kernel, 1)?;
        let mut pass = cmd.pass(image.load(), depth.clear(1.0))?;
        pass.set_state(&state);
        pass.draw(&Green {}, 3)?;
        cmd.submit()?;
        assert_eq!((values.to_vec()?, image.to_vec()?), (vec![10], vec![[0, 255, 0, 255]; 4]));
        assert_eq!(made(), [1, 1]);

        let integers = Image2D::<R32Uint>::new(gpu, [1, 1])?;
        assert_error!(gpu.warm_raster(&Green {}, &state, integers.load(), None), Error::Invalid { .. });
        Ok(())
    });
}
