//! Dispatches: order, barriers, replay, threads, and each way that one is refused.

mod common;

use common::{on_both_descriptor_paths, with_gpu};
use vkrt::{Buffer, Error, Gpu, Image2D, Kernel, Result, kernel};

#[kernel(glsl = r#"#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer X { uint x[]; };
    layout(binding = 1) buffer Y { uint y[]; };
    layout(push_constant) uniform Push { uint a; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        if (i < min(x.length(), y.length())) y[i] = a * y[i] + x[i];
    }"#)]
struct Step<'a> {
    x: &'a Buffer<u32>,
    y: &'a Buffer<u32>,
    #[push]
    a: u32,
}

fn pair(gpu: &Gpu, len: usize) -> Result<(Buffer<u32>, Buffer<u32>)> {
    Ok((Buffer::from_slice(gpu, &vec![1; len])?, Buffer::zeroed(gpu, len)?))
}

#[test]
fn a_chain_of_dependent_dispatches_runs_in_order_each_way() {
    on_both_descriptor_paths(|gpu| {
        let (mut p, mut q) = (1u32, 0u32);
        for a in 0..700u32 {
            (p, q) = (a.wrapping_mul(q).wrapping_add(p), p);
        }
        for recorded in [false, true] {
            let (first, second) = pair(gpu, 5000)?;
            let (mut x, mut y, mut cmd) = (&first, &second, gpu.commands()?);
            for a in 0..700 {
                let step = Step { x, y, a };
                if recorded { cmd.dispatch(&step, 5000) } else { gpu.run(&step, 5000) }?;
                (x, y) = (y, x);
            }
            cmd.submit()?;
            assert_eq!((x.to_vec()?, y.to_vec()?), (vec![p; 5000], vec![q; 5000]));
        }
        Ok(())
    });
}

#[test]
fn a_result_that_is_polled_is_never_stale() {
    with_gpu(|gpu| {
        let (x, y) = &pair(gpu, 100)?;
        let step = Step { x, y, a: 1 };
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&step, 100)?;
        let replay = cmd.finish()?;
        let mut expected = 0;
        for round in 0..60 {
            for _ in 0..round % 3 {
                gpu.run(&step, 100)?;
                expected += 1;
            }
            if round % 7 == 0 {
                y.write(&[expected * 2; 100])?;
                expected *= 2;
            }
            if round % 5 == 0 {
                replay.submit()?;
                expected += 1;
            }
            assert_eq!(
                (y.to_vec()?, y.slice(9..10)?.to_vec()?),
                (vec![expected; 100], vec![expected]),
                "round {round}"
            );
        }
        Ok(())
    });
}

#[test]
fn commands_take_effect_at_their_submit() {
    with_gpu(|gpu| {
        let (x, y) = &pair(gpu, 1)?;
        let (mut early, mut dropped) = (gpu.commands()?, gpu.commands()?);
        early.dispatch(&Step { x, y, a: 10 }, 1)?;
        let seen = early.read(y)?;
        early.write(y, &[0])?;
        dropped.fill(y, 99)?;
        drop(dropped);
        x.write(&[2])?;
        gpu.run(&Step { x, y, a: 0 }, 1)?;
        assert!(!seen.is_done()?);
        assert_error!(seen.to_vec(), Error::NotSubmitted);
        let submission = early.submit()?;
        x.write(&[5])?;
        submission.wait()?;
        assert!(submission.is_done()? && seen.is_done()?);
        assert_eq!((&*seen.map()?, y.to_vec()?), (&[22][..], vec![0]));
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(constant_id = 3) const uint SHIFT = 0;
    layout(binding = 0) uniform Term { uint term; };
    layout(set = 2, binding = 5) buffer Total { uint total[]; };
    void main() { total[0] += term << SHIFT; }"#)]
struct Add {
    #[spec]
    shift: u32,
    #[uniform]
    term: u32,
    total: Buffer<u32>,
}

#[test]
fn a_recording_replays_with_its_own_uniforms_after_its_handles_are_gone() {
    on_both_descriptor_paths(|gpu| {
        let (total, scratch) = (Buffer::zeroed(gpu, 1)?, Buffer::zeroed(gpu, 1)?);
        let mut cmd = gpu.commands()?;
        for term in 0..600 {
            cmd.dispatch(&Add { shift: term % 3, term, total: scratch.clone() }, 1)?;
        }
        cmd.copy(&scratch, &total)?;
        let recording = cmd.finish()?;
        drop(scratch);
        for _ in 0..3 {
            recording.submit()?;
            gpu.run(&Add { shift: 0, term: 7, total: Buffer::zeroed(gpu, 1)? }, 1)?;
        }
        drop(recording);
        assert_eq!(total.to_vec()?, [3 * (0..600).map(|term| term << (term % 3)).sum::<u32>()]);
        Ok(())
    });
}

#[test]
fn threads_record_at_once() {
    on_both_descriptor_paths(|gpu| {
        let total = Buffer::zeroed(gpu, 1)?;
        let record = |term| {
            let mut cmd = gpu.commands()?;
            (0..50)
                .try_for_each(|_| cmd.dispatch(&Add { shift: 1, term, total: total.clone() }, 1))
                .map(|()| cmd)
        };
        std::thread::scope(|scope| {
            let threads = [1, 2, 3, 4].map(|term| scope.spawn(move || record(term)));
            threads.into_iter().try_for_each(|thread| thread.join().unwrap()?.submit().map(drop))
        })?;
        assert_eq!(total.to_vec()?, [1000]);
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(local_size_x = 4, local_size_y = 2) in;
    layout(binding = 0) buffer Out { uint groups[]; };
    void main() { for (int i = 0; i < 3; ++i) groups[i] = gl_NumWorkGroups[i]; }"#)]
struct Groups<groups: Buffer<u32>>;

#[test]
fn invocations_round_up_to_groups_whatever_their_type() {
    with_gpu(|gpu| {
        let kernel = Groups { groups: Buffer::zeroed(gpu, 3)? };
        let after = |run: Result<()>| run.and_then(|()| kernel.groups.to_vec());
        assert_eq!(Groups::LOCAL_SIZE, [4, 2, 1]);
        assert_eq!(after(gpu.run(&kernel, 9))?, [3, 1, 1]);
        assert_eq!(after(gpu.run(&kernel, 4usize))?, [1, 1, 1]);
        assert_eq!(after(gpu.run(&kernel, [5u32, 5]))?, [2, 3, 1]);
        assert_eq!(after(gpu.run(&kernel as &dyn Kernel, [1, 2, 3]))?, [1, 1, 3]);
        assert_eq!(after(gpu.run_groups(&kernel, [5, 4]))?, [5, 4, 1]);
        assert_eq!(after(gpu.run(&kernel, [7, 0]))?, [5, 4, 1]);
        assert_error!(gpu.run(&kernel, -1), Error::Invalid { .. });
        let most = gpu.info().limits.max_compute_work_group_count[1];
        let message = assert_error!(gpu.run_groups(&kernel, [1, u64::from(most) + 1]), Error::Limit { .. });
        assert!(
            message.contains("maxComputeWorkGroupCount[1]") && message.contains(&most.to_string()),
            "{message}"
        );
        Ok(())
    });
}

#[test]
fn a_kernel_sizes_the_next_dispatch() {
    with_gpu(|gpu| {
        let (first, second) =
            (Groups { groups: Buffer::zeroed(gpu, 3)? }, Groups { groups: Buffer::zeroed(gpu, 3)? });
        let counts = first.groups.cast()?;
        let mut cmd = gpu.commands()?;
        cmd.dispatch_groups(&first, [2, 3, 4])?;
        // SAFETY: the counts are small.
        unsafe {
            assert_error!(cmd.dispatch_indirect(&first, &counts), Error::Overlap { .. });
            assert_error!(cmd.dispatch_indirect(&second, &counts.slice(1..)?), Error::OutOfRange { .. });
            cmd.dispatch_indirect(&second, &counts)?;
        }
        cmd.fill(&first.groups, 0)?;
        cmd.submit()?;
        assert_eq!(second.groups.to_vec()?, [2, 3, 4]);
        Ok(())
    });
}

#[test]
fn ranges_bind_with_their_own_length_and_bad_ones_record_nothing() {
    on_both_descriptor_paths(|gpu| {
        let all = Buffer::from_slice(gpu, &[1; 192])?;
        let mut cmd = gpu.commands()?;
        let mut step = |x: std::ops::Range<usize>, y| {
            cmd.dispatch(&Step { x: &all.slice(x)?, y: &all.slice(y)?, a: 2 }, 64)
        };
        let message = assert_error!(step(0..65, 64..128), Error::Overlap { .. });
        assert_eq!(message, "`x` and `y` overlap, and one of them is written");
        assert!(
            assert_error!(step(0..64, 65..128), Error::Misaligned { offset_bytes: 260, .. }).contains("`y`")
        );
        step(0..64, 64..67)?;
        step(64..128, 128..130)?;
        step(0..64, 131..131)?;
        cmd.submit()?;
        let mut expected = [1; 192];
        expected[64..67].fill(3);
        expected[128..130].fill(5);
        assert_eq!(all.to_vec()?, expected);
        Ok(())
    });
}

#[test]
fn a_range_past_the_limit_is_refused_by_name() {
    with_gpu(|gpu| {
        let most = gpu.info().limits.max_storage_buffer_range as usize;
        match Buffer::zeroed(gpu, most / 4 + 1) {
            Ok(groups) => assert_error!(
                gpu.run(&Groups { groups }, 1),
                Error::Limit { limit: "maxStorageBufferRange", .. }
            ),
            // Some devices can bind more than they can allocate.
            other => {
                assert_error!(other, Error::Limit { limit: "maxMemoryAllocationSize" | "maxBufferSize", .. })
            }
        };
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(binding = 0, rgba8) writeonly uniform image2D picture;
    void main() { imageStore(picture, ivec2(0), vec4(1.0)); }"#)]
struct Paint<picture: Image2D>;

#[test]
fn resources_of_another_device_are_refused() {
    with_gpu(|ours| {
        with_gpu(|theirs| {
            let ((x, y), foreign) = (&pair(ours, 1)?, &Buffer::zeroed(theirs, 1)?);
            let message =
                assert_error!(ours.run(&Step { x, y: foreign, a: 0 }, 1), Error::WrongDevice { .. });
            assert_eq!(message, "`y` belongs to another `Gpu`");
            assert_error!(
                ours.run(&Paint { picture: Image2D::new(theirs, [1, 1])? }, 1),
                Error::WrongDevice { .. }
            );
            let mut cmd = ours.commands()?;
            assert_error!(cmd.copy(foreign, y), Error::WrongDevice { .. });
            assert_error!(cmd.write(foreign, &[1]), Error::WrongDevice { .. });
            assert_error!(cmd.fill(foreign, 1), Error::WrongDevice { .. });
            cmd.dispatch(&Step { x, y, a: 0 }, 1)?;
            cmd.submit()?;
            assert_eq!((y.to_vec()?, foreign.to_vec()?), (vec![1], vec![0]));
            Ok(())
        });
        Ok(())
    });
}

#[test]
fn timestamps_bracket_work() {
    with_gpu(|gpu| {
        let (x, y) = &pair(gpu, 100_000)?;
        let mut cmd = gpu.commands()?;
        let start = cmd.timestamp()?;
        // More than one pool of queries.
        let stamps =
            (0..130).map(|_| cmd.dispatch(&Step { x, y, a: 1 }, x.len()).and_then(|()| cmd.timestamp()));
        let stamps = stamps.collect::<Result<Vec<_>>>()?;
        assert_error!(stamps[0].since(&start), Error::NotSubmitted);
        let recording = cmd.finish()?;
        for _ in 0..2 {
            recording.submit()?;
            assert!(stamps[129].since(&start)? > stamps[0].since(&start)?);
            assert!(start.since(&stamps[129])?.is_zero());
        }
        assert_eq!(y.slice(99_999..)?.to_vec()?, [260]);
        Ok(())
    });
}

#[test]
fn raw_commands_are_ordered_with_the_rest() {
    with_gpu(|gpu| {
        let (x, y) = &pair(gpu, 4)?;
        assert_eq!(x.to_vec()?, [1; 4]);
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&Step { x, y, a: 0 }, 4)?;
        // SAFETY: `x` outlives the commands, and the range lies within it.
        unsafe { cmd.raw(|device, raw| device.cmd_fill_buffer(raw, x.raw(), x.offset_bytes(), 8, 5))? };
        cmd.dispatch(&Step { x, y, a: 10 }, 4)?;
        cmd.submit()?;
        // SAFETY: the queue is lent to this call alone.
        gpu.with_raw_queue(|queue| unsafe { gpu.raw().device.queue_wait_idle(queue) })?.unwrap();
        assert_eq!((x.to_vec()?, y.to_vec()?), (vec![5, 5, 1, 1], vec![15, 15, 11, 11]));
        Ok(())
    });
}
