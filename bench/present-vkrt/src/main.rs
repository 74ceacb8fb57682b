//! `present` on vkrt, and the CPU time of a viewer that has nothing to do.
#![forbid(unsafe_code)]

use bench_window::{SIZE, Window};
use common::Bench;
use common::cubes::{INDICES, VERTICES};
use cpu_time::ProcessTime;
use std::time::Duration;
use vkrt::format::Depth32F;
use vkrt::glam::{Mat4, Vec3};
use vkrt::present::{Acquired, Surface, Swapchain, SwapchainDesc, Vsync};
use vkrt::scene::{Camera, Mesh, Scene};
use vkrt::viewer::{Event, Viewer};
use vkrt::{Buffer, Cull, DrawState, Gpu, Image2D, Result, raster, vertex};

#[vertex]
struct Corner {
    pos: Vec3,
}

#[raster("../shaders/cube.vert", "../shaders/cube.frag", vertex = Corner)]
struct Cube {
    #[push]
    pose: Mat4,
    #[push]
    tint: Mat4,
}

fn frames(bench: &Bench, gpu: &Gpu) -> Result<()> {
    let (window, desc) = (Window::open(), SwapchainDesc { vsync: Vsync::Off, ..Default::default() });
    let mut swapchain = Swapchain::with_desc(Surface::new(gpu, window.clone())?, SIZE, &desc)?;
    let vertices = Buffer::from_slice(gpu, &VERTICES.map(|pos| Corner { pos: pos.into() }))?;
    let (indices, depth) = (Buffer::from_slice(gpu, &INDICES)?, Image2D::<Depth32F>::new(gpu, SIZE)?);
    bench_window::run(bench, &window, |cubes| {
        let Acquired::Frame(frame) = swapchain.acquire().unwrap() else { panic!("no frame") };
        let mut cmd = gpu.commands().unwrap();
        let mut pass = cmd.pass(frame.clear([0.0, 0.0, 0.0, 1.0]), depth.clear(1.0).discard()).unwrap();
        pass.set_state(&DrawState { cull: Cull::Back, ..Default::default() });
        for [pose, tint] in cubes {
            let cube = Cube { pose: Mat4::from_cols_array_2d(pose), tint: Mat4::from_cols_array_2d(tint) };
            pass.draw_indexed(&cube, &vertices, &indices).unwrap();
        }
        frame.present(cmd).unwrap();
    });
    Ok(())
}

/// The CPU time that all threads take in each of three seconds, from one second after the first frame.
fn idle(bench: &Bench, gpu: &Gpu) -> Result<()> {
    let mut scene = Scene::new();
    scene.add_mesh(scene.root(), &Mesh::cuboid([1.0; 3]))?;
    let camera = scene.add_camera(scene.root(), Camera::perspective())?;
    scene.look_at(camera, [1.0, 2.0, 3.0], [0.0; 3])?;
    let (mut watcher, (send, seconds)) = (None, std::sync::mpsc::channel());
    Viewer::new(gpu, &mut scene, camera).run(&mut scene, "idle", |viewer, _, event| {
        if let (Event::Drawn, None) = (event, &watcher) {
            let (window, send) = (viewer.window().unwrap().clone(), send.clone());
            watcher = Some(std::thread::spawn(move || {
                let second = |_| {
                    let (all, own) = (ProcessTime::now(), cpu_time::ThreadTime::now());
                    std::thread::sleep(Duration::from_secs(1));
                    all.elapsed().saturating_sub(own.elapsed()).as_secs_f64()
                };
                send.send((0..4).map(second).collect::<Vec<_>>()).unwrap();
                window.request_redraw();
            }));
        }
        if let Ok(seconds) = seconds.try_recv() {
            bench.report_time("present.idle", seconds.into_iter().skip(1), common::Unit::Micros);
            viewer.close();
        }
        Ok(())
    })
}

fn main() -> Result<()> {
    let gpu = Gpu::new()?;
    let bench = Bench::new("vkrt", &gpu.info().name);
    // In this order, since Mesa 22 takes a new X connection for a closed one that had its address.
    idle(&bench, &gpu)?;
    frames(&bench, &gpu)
}
