//! Memory stays flat under long use, and running out of it loses nothing.

use crate::common::shim::{Disguise, Shim};
use crate::common::with_shim;
use crate::shaders::Add;
use crate::{assert_error, heap, in_child};
use vkrt::{Buffer, Error, Gpu, Image2D, Result};

/// Calls `step` `count` times, and fails if the peaks of the second half are well above the first's.
/// Validation is off, since it would take minutes and has memory of its own.
fn stays_flat<S>(
    count: u32,
    start: fn(&Gpu) -> Result<S>,
    step: fn(&Gpu, &S, u32) -> Result<()>,
) -> Option<S> {
    if in_child(|child| child).is_some() {
        return None;
    }
    let shim = Shim::new(Disguise::discrete());
    let gpu = shim.builder().validation(false).build().unwrap();
    // So that as much is in flight as the bounds allow.
    shim.stay_busy();
    let state = start(&gpu).unwrap();
    let mut peaks = [[0; 4]; 2];
    for i in 0..count {
        step(&gpu, &state, i).unwrap();
        if i % 97 == 0 {
            let objects = shim.live_objects().values().sum::<i64>() as u64;
            let now = [objects, shim.memory_bytes(), heap::live_bytes(), resident_bytes()];
            let peak = &mut peaks[usize::from(i >= count / 2)];
            *peak = std::array::from_fn(|kind| peak[kind].max(now[kind]));
        }
    }
    let [early, late] = peaks;
    assert!(
        late.iter().zip(early).all(|(&late, early)| late <= early + early / 10),
        "{early:?} grew to {late:?}"
    );
    Some(state)
}

/// It counts what the driver takes too, on systems that tell.
fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    kilobytes.map_or(0, |text| text.trim().parse::<u64>().unwrap() << 10)
}

#[test]
fn a_million_dispatches_that_never_wait() {
    if let Some(add) = stays_flat(1_000_000, |gpu| Add::one(gpu, 1), |gpu, add, _| gpu.run(add, 1)) {
        assert_eq!(add.values.to_vec().unwrap(), [1_000_000]);
    }
}

#[test]
fn a_hundred_thousand_resources_that_are_dropped_in_use() {
    let cycle = |gpu: &Gpu, _: &(), i: u32| match i % 10 {
        0 => <Image2D>::new(gpu, [1 + i % 7, 3]).map(drop),
        1 => {
            let mut cmd = gpu.commands()?;
            cmd.dispatch(&Add::one(gpu, 8)?, 8)?;
            cmd.submit().map(drop)
        }
        _ => Buffer::from_slice(gpu, &[i; 64][..1 + i as usize % 64]).map(drop),
    };
    stays_flat(100_000, |_| Ok(()), cycle);
}

#[test]
fn a_full_device_keeps_its_buffers_and_reuses_what_is_dropped() {
    const LEN: usize = 1 << 18;
    with_shim(Disguise::discrete(), |gpu, shim| {
        shim.stay_busy();
        let first = Add::one(gpu, LEN)?;
        gpu.run(&first, LEN)?;
        assert_eq!(first.values.to_vec()?, [1; LEN]);
        let room = 50;
        shim.limit_memory(shim.memory_bytes() + (room << 20));
        let mut buffers = Vec::new();
        let mut fill = || -> Result<()> {
            loop {
                buffers.push(Buffer::<u32>::zeroed(gpu, LEN)?);
            }
        };
        assert_error!(fill(), Error::OutOfMemory { .. });
        assert!(buffers.len() as u64 >= room * 9 / 10, "only {} MiB of {room} were used", buffers.len());
        // Each is still in use by its zero-fill when the next needs its memory.
        buffers.pop();
        for _ in 0..10 {
            Buffer::<u32>::zeroed(gpu, LEN)?;
        }
        gpu.run(&first, LEN)?;
        assert_eq!(first.values.to_vec()?, [2; LEN]);
        Ok(())
    });
}

#[test]
fn a_call_that_fails_does_not_leave_its_buffers_busy() {
    with_shim(Disguise::default(), |gpu, _| {
        let add = Add::one(gpu, 4)?;
        gpu.wait()?;
        assert_error!(gpu.run(&add, u64::MAX), Error::Limit { .. });
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(10);
        while add.values.is_busy() {
            assert!(std::time::Instant::now() < deadline);
            std::thread::yield_now();
        }
        Ok(())
    });
}
