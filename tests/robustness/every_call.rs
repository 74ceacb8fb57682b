//! Runs each program once for each fallible Vulkan call that it makes, with that call failing.

use crate::common::shim::{Disguise, Fault, Shim};
use crate::common::validated;
use crate::shaders::{Add, Probe, Scale};
use std::collections::BTreeSet;
use vkrt::{Buffer, Error, Gpu, Image2D, Result, TexelBuffer, format::R32Uint};

/// One run of a program.
struct Trial {
    shim: Shim,
}

impl Trial {
    /// A step that runs out of memory must have had no effect, and must work once there is memory.
    fn step<T>(&self, mut step: impl FnMut() -> Result<T>) -> Result<T> {
        match step() {
            Err(Error::OutOfMemory { .. }) => {
                self.shim.heal();
                step()
            }
            other => other,
        }
    }
}

/// Gives the names of the calls that were made to fail.
fn fail_each_call(
    disguise: Disguise,
    fault: Fault,
    program: impl Fn(&Gpu, &Trial) -> Result<()>,
) -> BTreeSet<&'static str> {
    let run = |n| {
        let trial = Trial { shim: Shim::new(disguise) };
        let shim = &trial.shim;
        // Work that never finishes by chance makes the same calls in each run.
        shim.stay_busy();
        shim.fail_after(n, fault);
        validated(shim.builder(), |builder| {
            let result = trial.step(|| builder.clone().build()).and_then(|gpu| {
                let result = program(&gpu, &trial).and_then(|()| trial.step(|| gpu.wait()));
                assert_eq!(
                    result.is_err(),
                    fault == Fault::DeviceLost && shim.struck().is_some(),
                    "{result:?}"
                );
                // Closing waits for memory, since nothing may be destroyed before the queue is idle.
                if fault == Fault::OutOfMemory {
                    shim.heal();
                }
                result
            });
            println!("call {n}: {:?} gave {result:?}", shim.struck());
            match result {
                Err(Error::DeviceLost) if fault == Fault::DeviceLost => Ok(()),
                other => other,
            }
        });
        assert_eq!(shim.live_objects(), [].into(), "objects were leaked");
        shim.struck()
    };
    (0..).map_while(run).collect()
}

/// Each step adds to what the one before left, so that one which is lost or made twice shows.
fn compute(gpu: &Gpu, trial: &Trial) -> Result<()> {
    const LARGE: usize = 70_000;
    let kept = trial.step(|| Buffer::from_slice(gpu, &Vec::from_iter(0..LARGE as u32)))?;
    let add = trial.step(|| Add::one(gpu, 4))?;
    trial.step(|| gpu.run(&add, 4))?;
    assert_eq!(trial.step(|| add.values.to_vec())?, [1; 4]);
    trial.step(|| gpu.run(&add, 4))?;
    trial.step(|| {
        let mut mapped = add.values.map_mut()?;
        mapped[0] = 10;
        mapped.unmap()
    })?;

    let picture = trial.step(|| Image2D::from_texels(gpu, [1, 1], &[[50, 0, 0, 0]]))?;
    let scaled = trial.step(|| Buffer::zeroed(gpu, 4))?;
    trial.step(|| TexelBuffer::<R32Uint>::new(&scaled))?;
    let (start, readback, end, recording) = trial.step(|| {
        let mut cmd = gpu.commands()?;
        let start = trial.step(|| cmd.timestamp())?;
        trial.step(|| cmd.dispatch(&add, 4))?;
        trial.step(|| cmd.dispatch(&Scale { from: &add.values, to: &scaled, factor: 2 }, 4))?;
        trial.step(|| cmd.dispatch(&Probe { picture: &picture, red: &scaled }, 1))?;
        Ok((start, trial.step(|| cmd.read(&scaled))?, cmd.timestamp()?, cmd.finish()?))
    })?;
    trial.step(|| recording.submit())?;
    trial.step(|| recording.submit())?;
    assert_eq!(trial.step(|| readback.to_vec())?, [50, 8, 8, 8]);
    trial.step(|| end.since(&start))?;
    assert_eq!(trial.step(|| add.values.to_vec())?, [12, 4, 4, 4]);
    assert!(trial.step(|| kept.to_vec())?.into_iter().eq(0..LARGE as u32));
    Ok(())
}

/// Two frames of one renderer, with the scene edited between them.
fn scene(gpu: &Gpu, trial: &Trial) -> Result<()> {
    use vkrt::scene::{Camera, Material, Mesh, Renderer, Scene};
    let (mut scene, mut renderer) = (Scene::new(), Renderer::new(gpu));
    let camera = scene.add_camera(scene.root(), Camera::perspective())?;
    scene.look_at(camera, [0.0, 0.0, 4.0], [0.0; 3])?;
    for (side, color) in [(1.0, [1.0, 0.0, 0.0, 1.0]), (2.0, [0.0, 1.0, 0.0, 1.0])] {
        let cube = scene.add_mesh(scene.root(), &Mesh::cuboid([side; 3]))?;
        scene.set_material(cube, &Material::unlit(color))?;
        let picture = trial.step(|| renderer.render(&mut scene, camera, [3, 3]))?;
        assert_eq!(trial.step(|| picture.to_vec())?[4], color.map(|channel| channel as u8 * 255));
    }
    Ok(())
}

#[test]
fn a_scene_is_drawn_after_any_call_runs_out_of_memory() {
    let failed = fail_each_call(Disguise::minimum(), Fault::OutOfMemory, scene);
    assert!(
        failed.contains("vkCreateGraphicsPipelines") && failed.contains("vkCreateFramebuffer"),
        "{failed:?}"
    );
}

#[test]
fn a_scene_ends_cleanly_wherever_the_device_is_lost() {
    assert!(fail_each_call(Disguise::default(), Fault::DeviceLost, scene).contains("vkQueueSubmit"));
}

#[test]
fn compute_goes_on_after_any_call_runs_out_of_memory() {
    let failed = fail_each_call(Disguise::minimum(), Fault::OutOfMemory, compute);
    for call in ["vkCreateInstance", "vkAllocateMemory", "vkAllocateDescriptorSets", "vkEndCommandBuffer"] {
        assert!(failed.contains(call), "{failed:?}");
    }
}

#[test]
fn compute_goes_on_after_memory_is_short_for_one_call() {
    let failed = fail_each_call(Disguise::bar(), Fault::OutOfMemoryOnce, compute);
    assert!(failed.contains("vkQueueSubmit") && failed.contains("vkWaitForFences"), "{failed:?}");
}

#[test]
fn compute_ends_cleanly_wherever_the_device_is_lost() {
    let failed = fail_each_call(Disguise::discrete(), Fault::DeviceLost, compute);
    assert!(failed.contains("vkQueueSubmit") && failed.contains("vkGetQueryPoolResults"), "{failed:?}");
}
