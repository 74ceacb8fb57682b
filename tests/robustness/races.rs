//! Threads that share one `Gpu`.

use crate::common::shim::Disguise;
use crate::common::with_shim;
use crate::shaders::{Add, CORNERS, Paint};
use vkrt::{Buffer, Error, Image2D, Result};

const THREADS: u32 = 8;

fn on_threads(work: impl Fn(u32) -> Result<()> + Sync) -> Result<()> {
    let work = &work;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// Tries again while another thread's mapping is in the way.
fn when_unmapped<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    loop {
        match call() {
            Err(Error::Mapped) => std::thread::yield_now(),
            other => return other,
        }
    }
}

#[test]
fn eight_threads_do_everything_at_once() {
    const ROUNDS: u32 = 12;
    for disguise in [Disguise::default(), Disguise::minimum()] {
        with_shim(disguise, |gpu, _| {
            let (shared, corners) = (Add::one(gpu, 1)?, Buffer::from_slice(gpu, &CORNERS)?);
            let mut cmd = gpu.commands()?;
            cmd.dispatch(&shared, 1)?;
            let recording = cmd.finish()?;
            on_threads(|thread| {
                let mut seen = 0;
                for round in 0..ROUNDS {
                    let (value, len) = (thread * ROUNDS + round, [3, 5000, 80_000][round as usize % 3]);
                    let own = Add { values: Buffer::from_slice(gpu, &vec![value; len])?, amount: 2 };
                    gpu.run(&own, len)?;
                    gpu.run(&shared, 1)?;
                    recording.submit()?;

                    let picture = Image2D::from_texels(gpu, [1, 1], &[[value as u8; 4]])?;
                    let (target, mut cmd) = (<Image2D>::new(gpu, [2, 1])?, gpu.commands()?);
                    cmd.pass(target.load(), None)?.draw(&Paint { picture: &picture, gain: 1.0 }, &corners)?;
                    cmd.dispatch(&shared, 1)?;
                    cmd.submit()?;

                    let now = shared.values.to_vec()?[0];
                    assert!(
                        now >= std::mem::replace(&mut seen, now) + 3,
                        "a read missed this thread's own work"
                    );
                    assert_eq!(own.values.to_vec()?, vec![value + 2; len]);
                    assert_eq!(target.to_vec()?, [[value as u8; 4]; 2]);
                }
                Ok(())
            })?;
            assert_eq!(shared.values.to_vec()?, [3 * THREADS * ROUNDS]);
            Ok(())
        });
    }
}

#[test]
fn a_mutable_mapping_excludes_all_others_until_it_is_written_back() {
    const ROUNDS: u32 = 25;
    for disguise in [Disguise::default(), Disguise::discrete(), Disguise::bar()] {
        with_shim(disguise, |gpu, _| {
            let add = Add::one(gpu, 1)?;
            on_threads(|_| {
                (0..ROUNDS).try_for_each(|_| {
                    let mut mapped = when_unmapped(|| add.values.map_mut())?;
                    mapped[0] += 1;
                    mapped.unmap()?;
                    when_unmapped(|| gpu.run(&add, 1))
                })
            })?;
            assert_eq!(add.values.to_vec()?, [2 * THREADS * ROUNDS]);
            Ok(())
        });
    }
}
