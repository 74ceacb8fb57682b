//! Kernel timings and the memory report.

use crate::common::shim::{Disguise, Fault};
use crate::common::{with_gpu, with_shim};
use crate::{Square, assert_error};
use std::time::Instant;
use vkrt::{Buffer, Error, Gpu, Image2D, Result, kernel};

#[kernel(glsl = "#version 450
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Count { uint count; };
    void main() { count++; }")]
struct Tick<'a> {
    count: &'a Buffer<u32>,
}

fn runs(gpu: &Gpu) -> Result<Vec<(String, u64)>> {
    Ok(gpu.take_timings()?.into_iter().map(|timing| (timing.name, timing.runs)).collect())
}

#[test]
fn every_dispatch_is_counted_once_however_it_is_submitted() {
    with_shim(Disguise::from_environment(), |gpu, shim| {
        let count = Buffer::zeroed(gpu, 1)?;
        let tick = Tick { count: &count };
        shim.stay_busy();
        gpu.run(&tick, 1)?;
        gpu.run(&tick, 1)?;
        assert_eq!(shim.calls("vkCreateQueryPool"), 0);

        gpu.set_kernel_timing(true)?;
        (0..3).try_for_each(|_| gpu.run(&tick, 1))?;
        gpu.run(&tick, 0)?;
        let mut cmd = gpu.commands()?;
        (0..300).try_for_each(|_| cmd.dispatch(&tick, 1))?;
        cmd.submit()?;
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&tick, 1)?;
        let recording = cmd.finish()?;
        (0..5).try_for_each(|_| recording.submit().map(drop))?;
        gpu.commands()?.dispatch(&tick, 1)?;
        assert_eq!(runs(gpu)?, [("Tick".into(), 308)]);

        gpu.set_kernel_timing(false)?;
        gpu.run(&tick, 1)?;
        assert_eq!(runs(gpu)?, []);
        assert_eq!(count.to_vec()?, [311]);
        Ok(())
    });
}

#[test]
fn the_time_goes_to_the_kernel_that_took_it() {
    with_gpu(|gpu| {
        let (count, values) = (Buffer::zeroed(gpu, 1)?, Buffer::zeroed(gpu, 1 << 16)?);
        let run_both = || {
            gpu.run(&Square { values: &values, rounds: 4000 }, values.len())?;
            gpu.run(&Tick { count: &count }, 1)
        };
        // A software driver compiles at the first dispatch.
        run_both()?;
        gpu.wait()?;
        gpu.set_kernel_timing(true)?;
        let start = Instant::now();
        (0..3).try_for_each(|_| run_both())?;
        let [heavy, light] = &gpu.take_timings()?[..] else { panic!("expected two kernels") };
        assert_eq!((&*heavy.name, &*light.name), ("Square", "Tick"));
        assert!(heavy.total + light.total <= start.elapsed());
        assert!(heavy.longest < heavy.total && heavy.total <= 3 * heavy.longest, "{heavy}");
        Ok(())
    });
}

#[test]
fn timings_outlast_a_lack_of_memory() {
    with_shim(Disguise::from_environment(), |gpu, shim| {
        let count = Buffer::zeroed(gpu, 1)?;
        gpu.set_kernel_timing(true)?;
        shim.fail_next("vkCreateQueryPool", Fault::OutOfMemory);
        assert_error!(gpu.run(&Tick { count: &count }, 1), Error::OutOfMemory { .. });
        for call in ["vkEndCommandBuffer", "vkGetQueryPoolResults"] {
            shim.fail_next(call, Fault::OutOfMemory);
            gpu.run(&Tick { count: &count }, 1)?;
            _ = gpu.wait();
            assert_eq!(shim.struck(), Some(call));
            shim.heal();
            assert_eq!(runs(gpu)?, [("Tick".into(), 1)]);
        }
        assert_eq!(count.to_vec()?, [2]);
        Ok(())
    });
}

#[test]
fn the_memory_report_tells_buffers_from_images_and_falls_when_they_go() {
    with_gpu(|gpu| {
        const MIB: u64 = 1 << 20;
        let buffer = Buffer::<u8>::zeroed(gpu, 3 << 20)?;
        let image: Image2D = Image2D::from_texels(gpu, [512, 512], &vec![[1; 4]; 512 * 512])?;
        let report = gpu.memory_report();
        assert_eq!((report.buffer_bytes / MIB, report.image_bytes / MIB), (3, 1));
        assert_eq!(report.used_bytes, report.buffer_bytes + report.image_bytes + report.staging_bytes);
        assert!(report.used_bytes <= report.reserved_bytes);
        assert!(report.to_string().contains("(buffers 3.0, images 1.0, staging"), "{report}");
        drop((buffer, image));
        gpu.wait()?;
        assert_eq!((gpu.memory_report().buffer_bytes, gpu.memory_report().image_bytes), (0, 0));
        Ok(())
    });
}
