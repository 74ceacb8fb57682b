//! Runs each program once for each fallible Vulkan call that it makes, with that call failing.

use crate::common::shim::{Disguise, Fault, Shim};
use crate::common::validated;
use crate::in_child;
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

/// `among` are some of the calls that must have been made to fail. It works in a process of its own, so
/// that it need not take turns with other tests.
fn fail_each_call(
    disguise: Disguise,
    fault: Fault,
    among: &[&str],
    program: impl Fn(&Gpu, &Trial) -> Result<()>,
) {
    if in_child(|child| child).is_some() {
        return;
    }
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
    let failed: BTreeSet<_> = (0..).map_while(run).collect();
    assert!(among.iter().all(|call| failed.contains(call)), "{failed:?}");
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
    fail_each_call(
        Disguise::minimum(),
        Fault::OutOfMemory,
        &["vkCreateGraphicsPipelines", "vkCreateFramebuffer"],
        scene,
    );
}

#[test]
fn a_scene_ends_cleanly_wherever_the_device_is_lost() {
    fail_each_call(Disguise::default(), Fault::DeviceLost, &["vkQueueSubmit"], scene);
}

#[test]
fn compute_goes_on_after_any_call_runs_out_of_memory() {
    let among = ["vkCreateInstance", "vkAllocateMemory", "vkAllocateDescriptorSets", "vkEndCommandBuffer"];
    fail_each_call(Disguise::minimum(), Fault::OutOfMemory, &among, compute);
}

#[test]
fn compute_goes_on_after_memory_is_short_for_one_call() {
    fail_each_call(Disguise::bar(), Fault::OutOfMemoryOnce, &["vkQueueSubmit", "vkWaitForFences"], compute);
}

#[test]
fn compute_ends_cleanly_wherever_the_device_is_lost() {
    fail_each_call(
        Disguise::discrete(),
        Fault::DeviceLost,
        &["vkQueueSubmit", "vkGetQueryPoolResults"],
        compute,
    );
}

#[cfg(feature = "canvas")]
mod canvas {
    use super::*;
    use crate::common::{font_path, with_shim};
    use vkrt::canvas::kurbo::{BezPath, Circle};
    use vkrt::canvas::peniko::Color;
    use vkrt::canvas::{Backend, Canvas, Font};

    /// Two translucent frames, so that one which is lost or drawn twice shows. The second has new glyphs.
    fn draw(gpu: &Gpu, trial: &Trial, backend: Backend) -> Result<Vec<[u8; 4]>> {
        let mut canvas = trial.step(|| Canvas::new(gpu, [24, 16], 4))?;
        canvas.set_backend(backend);
        let (font, bow) = (Font::open(font_path())?, BezPath::from_svg("M0 0 L24 16 L24 0 L0 16Z").unwrap());
        for (word, color) in
            [("ab", Color::from_rgba8(255, 0, 0, 128)), ("bc", Color::from_rgba8(0, 255, 0, 128))]
        {
            trial.step(|| {
                let mut list = canvas.list();
                list.fill(&bow, color);
                list.fill(&Circle::new((12.0, 8.0), 3.0), color);
                list.text(&font.shape(word, 14.0), (2.0, 0.0), color);
                list.submit()
            })?;
        }
        trial.step(|| canvas.image().to_vec())
    }

    fn fail_each_canvas_call(disguise: Disguise, fault: Fault, backend: Backend) {
        let mut expected = Vec::new();
        with_shim(disguise, |gpu, shim| {
            draw(gpu, &Trial { shim: shim.clone() }, backend).map(|drawn| expected = drawn)
        });
        assert!(BTreeSet::from_iter(&expected).len() > 20, "the picture is nearly blank");
        fail_each_call(disguise, fault, &["vkQueueSubmit"], |gpu, trial| {
            draw(gpu, trial, backend)
                .map(|drawn| assert!(drawn == expected, "after {:?}", trial.shim.struck()))
        });
    }

    #[test]
    fn is_drawn_after_any_call_runs_out_of_memory() {
        fail_each_canvas_call(Disguise::minimum(), Fault::OutOfMemory, Backend::Raster);
    }

    #[test]
    fn is_computed_after_any_call_runs_out_of_memory() {
        fail_each_canvas_call(Disguise::bar(), Fault::OutOfMemory, Backend::Compute);
    }

    #[test]
    fn ends_cleanly_wherever_the_device_is_lost() {
        fail_each_canvas_call(Disguise::default(), Fault::DeviceLost, Backend::Raster);
    }
}
