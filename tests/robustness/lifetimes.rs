//! Handles that go in any order and at any moment, with work in flight.

use crate::common::shim::Disguise;
use crate::common::{builder, noise, validated, with_gpu, with_shim};
use crate::in_child;
use crate::shaders::{Add, CORNERS, Paint};
use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use vkrt::{Buffer, Gpu, Image2D, Result, Sampler, TexelBuffer, format::R32Uint};

type Handles = Vec<Box<dyn Any + Send>>;

/// A handle of every kind, with work submitted, batched, finished and half recorded.
fn one_of_everything(gpu: Gpu) -> Result<Handles> {
    let (add, corners) = (Add::one(&gpu, 1024)?, Buffer::from_slice(&gpu, &CORNERS)?);
    let (picture, target) = (Image2D::new(&gpu, [4, 4])?, <Image2D>::new(&gpu, [64, 64])?);
    let record = || -> Result<_> {
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&add, 1024)?;
        cmd.pass(target.load(), None)?.draw(&Paint { picture: &picture, gain: 1.0 }, &corners)?;
        Ok(cmd)
    };
    let (unfinished, mut cmd) = (record()?, record()?);
    let (readback, timestamp, recording) = (cmd.read(&add.values)?, cmd.timestamp()?, cmd.finish()?);
    let submission = recording.submit()?;
    gpu.run(&add, 1024)?;
    Ok(vec![
        Box::new(Sampler::new(&gpu, &Default::default())?),
        Box::new(TexelBuffer::<R32Uint>::new(&add.values)?),
        Box::new(add.values.slice(5..)?),
        Box::new(add),
        Box::new(corners),
        Box::new(picture),
        Box::new(target),
        Box::new(unfinished),
        Box::new(readback),
        Box::new(timestamp),
        Box::new(recording),
        Box::new(submission),
        Box::new(gpu),
    ])
}

#[test]
fn any_handle_can_be_the_last() {
    let (mut last, mut count) = (0, 1);
    while last < count {
        let shim = crate::common::shim::Shim::new(Disguise::discrete());
        shim.stay_busy();
        validated(shim.builder(), |builder| {
            let mut handles = one_of_everything(builder.build()?)?;
            count = handles.len();
            let survivor = handles.remove(last);
            for pick in noise(last as u32).take(handles.len()) {
                handles.swap_remove(pick as usize % handles.len());
            }
            drop(survivor);
            Ok(())
        });
        assert_eq!(shim.live_objects(), [].into());
        last += 1;
    }
}

#[test]
fn a_thread_local_closes_the_device_as_its_thread_ends() {
    thread_local! {
        static KEPT: RefCell<Handles> = RefCell::default();
    }
    validated(builder(), |builder| {
        let gpu = builder.build()?;
        // It is touched first, so that it outlives every thread-local that the work itself uses.
        let work =
            move || KEPT.with(|kept| one_of_everything(gpu).map(|handles| *kept.borrow_mut() = handles));
        std::thread::spawn(work).join().unwrap()
    });
}

#[test]
fn a_panic_leaves_the_device_usable() {
    with_shim(Disguise::discrete(), |gpu, shim| {
        shim.stay_busy();
        let add = Add::one(gpu, 2)?;
        let unwound = catch_unwind(AssertUnwindSafe(|| -> Result<()> {
            let _handles = one_of_everything(gpu.clone())?;
            let mut mapped = add.values.map_mut()?;
            mapped[1] = 5;
            gpu.with_raw_queue(|_| panic!("with the queue locked"))
        }));
        assert!(unwound.is_err());
        gpu.run(&add, 2)?;
        assert_eq!(add.values.to_vec()?, [1, 6]);
        Ok(())
    });
}

#[test]
fn a_panic_closes_the_device() {
    validated(builder(), |builder| {
        let handles = one_of_everything(builder.build()?)?;
        let unwound = catch_unwind(AssertUnwindSafe(move || panic!("holding {} handles", { handles }.len())));
        assert!(unwound.is_err());
        Ok(())
    });
}

#[test]
fn the_process_can_exit_with_work_in_flight() {
    if let Some(output) = in_child(|child| child) {
        return assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    }
    with_gpu(|gpu| {
        // A software driver compiles on its queue's thread, and its compiler does not survive an exit.
        drop(one_of_everything(gpu.clone())?);
        gpu.wait()?;
        let _handles = one_of_everything(gpu.clone())?;
        let add = Add::one(gpu, 1 << 20)?;
        (0..20).try_for_each(|_| gpu.run(&add, 1 << 20))?;
        gpu.flush()?;
        std::process::exit(0)
    });
}
