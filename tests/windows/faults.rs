//! Every fallible call of a window's life fails in turn.

use crate::common::shim::{Disguise, Fault, Shim};
use crate::common::with_gpu_from;
use crate::desktop::{Desktop, Window};
use crate::swapchain::{BLUE, GREEN, RED, SIZE, fill, frame, open};
use std::sync::Arc;
use vkrt::present::{Acquired, Swapchain};
use vkrt::{Error, Gpu, Result};

#[track_caller]
fn with_shim(test: impl FnOnce(&Gpu, &Shim) -> Result<()>) {
    let shim = Shim::new(Disguise::default());
    with_gpu_from(crate::for_windows(shim.builder()), |gpu| test(gpu, &shim));
    assert_eq!(shim.live_objects(), [].into(), "objects were leaked");
}

/// Makes a swapchain, presents, drops a frame, rebuilds, and leaves a frame held.
fn life(gpu: &Gpu, window: &Arc<Window>, kept: &mut Option<Swapchain>) -> Result<()> {
    window.resize(SIZE);
    let swapchain = kept.insert(Swapchain::new(gpu, window.clone(), SIZE)?);
    fill(swapchain, RED)?;
    drop(frame(swapchain)?);
    window.resize([20, 10]);
    swapchain.resize([20, 10]);
    fill(swapchain, GREEN)?;
    frame(swapchain).map(drop)
}

#[test]
fn running_out_of_memory_at_any_call_is_an_error_that_passes() {
    let window = open();
    for fault in [Fault::OutOfMemoryOnce, Fault::OutOfMemory] {
        with_shim(|gpu, shim| {
            for calls in 0.. {
                let mut kept = None;
                shim.fail_after(calls, fault);
                let result = life(gpu, &window, &mut kept);
                let struck = shim.struck();
                shim.heal();
                assert!(matches!(result, Ok(()) | Err(Error::OutOfMemory { .. })), "{struck:?}: {result:?}");
                if let Some(swapchain) = &mut kept {
                    fill(swapchain, BLUE)?;
                    window.turns(BLUE);
                }
                if struck.is_none() {
                    assert!(calls > 50, "only {calls} calls can fail");
                    break;
                }
            }
            Ok(())
        });
    }
    assert_eq!(Arc::strong_count(&window), 1);
}

#[test]
fn a_drop_that_cannot_wait_leaks_its_frames_and_returns() {
    // The leaked window must not keep the server running.
    let (server, shim) = (Desktop::start(), Shim::new(Disguise::default()));
    let window = Desktop::connect(server.display.clone(), None).window([0, 0], SIZE);
    let gpu = crate::for_windows(shim.builder()).validation(false).build().unwrap();
    let mut swapchain = Swapchain::new(&gpu, window.clone(), SIZE).unwrap();
    fill(&mut swapchain, RED).unwrap();
    shim.fail_after(0, Fault::OutOfMemory);
    drop(swapchain);
    assert_eq!((shim.struck().is_some(), Arc::strong_count(&window)), (true, 2));
    shim.heal();
    gpu.wait().unwrap();
}

#[test]
fn a_lost_device_is_an_error_at_any_call_and_lets_go_of_the_window() {
    let (window, mut calls, mut struck) = (open(), 0, true);
    while struck {
        with_shim(|gpu, shim| {
            let mut kept = None;
            shim.fail_after(calls, Fault::DeviceLost);
            let result = life(gpu, &window, &mut kept);
            struck = shim.struck().is_some();
            if struck {
                assert_error!(result, Error::DeviceLost);
                assert_error!(kept.unwrap().acquire(), Error::DeviceLost);
            }
            Ok(())
        });
        assert_eq!(Arc::strong_count(&window), 1);
        calls += 1;
    }
    assert!(calls > 5, "only {calls} calls can fail");
}

#[test]
fn try_acquire_is_busy_while_the_frames_in_flight_are() {
    let window = open();
    with_shim(|gpu, shim| {
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        shim.stay_busy();
        fill(&mut swapchain, RED)?;
        fill(&mut swapchain, RED)?;
        assert!(matches!(swapchain.try_acquire()?, Acquired::Busy));
        assert_eq!(shim.calls("vkWaitForFences") + shim.calls("vkQueueWaitIdle"), 0);
        fill(&mut swapchain, GREEN)?;
        assert_eq!((shim.calls("vkQueueSubmit"), shim.calls("vkCreateSwapchainKHR")), (3, 1));
        Ok(())
    });
}
