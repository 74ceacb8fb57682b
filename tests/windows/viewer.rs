//! The viewer, in winit windows that xdotool works on.

use crate::common::with_gpu;
use crate::desktop::{Desktop, Running, Screenshot, eventually, tool};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use vkrt::glam::{Affine3A, Vec3};
use vkrt::scene::{Camera, Light, Material, Mesh, Node, Scene, srgb};
use vkrt::viewer::winit::application::ApplicationHandler;
use vkrt::viewer::winit::dpi::LogicalSize;
use vkrt::viewer::winit::event::WindowEvent;
use vkrt::viewer::winit::event_loop::{ActiveEventLoop, EventLoop};
use vkrt::viewer::winit::platform::pump_events::EventLoopExtPumpEvents;
use vkrt::viewer::winit::platform::x11::EventLoopBuilderExtX11;
use vkrt::viewer::winit::window::{Window, WindowAttributes, WindowId};
use vkrt::viewer::{Event, Output, Pixels, Viewer};
use vkrt::{Error, Gpu, Result};

/// winit takes its display from the environment and allows a process one event loop, so each test
/// runs itself again in a process that has this set.
const INNER: &str = "VKRT_TEST_INNER";

fn run_again(prepare: impl FnOnce(&mut Command) -> &mut Command) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]).env(INNER, "1");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    let output = prepare(&mut command).output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains(" 1 passed"), "{out}{err}");
}

fn event_loop() -> EventLoop<()> {
    EventLoop::builder().with_any_thread(true).build().unwrap()
}

fn on_x11(scale_factor: &str, test: impl FnOnce(&Gpu, &Desktop) -> Result<()>) {
    if std::env::var_os(INNER).is_some() {
        return with_gpu(|gpu| test(gpu, &Desktop::connect(std::env::var("DISPLAY").unwrap(), None)));
    }
    let desktop = Desktop::start();
    run_again(|test| test.env("DISPLAY", &desktop.display).env("WINIT_X11_SCALE_FACTOR", scale_factor));
}

/// A lit cube, and a camera 4 away from it on the +Z axis.
fn cube() -> Result<(Scene, Node, Node)> {
    let mut scene = Scene::new();
    let cube = scene.add_mesh(scene.root(), &Mesh::cuboid([1.5; 3]))?;
    scene.set_material(cube, &Material::lit(srgb(0xff8030)))?;
    scene.set_pose(cube, Affine3A::from_axis_angle(Vec3::new(0.6, 0.8, 0.0), 0.7))?;
    scene.set_background(srgb(0x102030));
    scene.add_light(scene.root(), Light::directional([-1.0, -2.0, -3.0], 1.0))?;
    let camera = scene.add_camera(scene.root(), Camera::perspective().following_aspect())?;
    scene.look_at(camera, [0.0, 0.0, 4.0], [0.0; 3])?;
    Ok((scene, cube, camera))
}

fn small_window() -> WindowAttributes {
    Window::default_attributes().with_inner_size(LogicalSize::new(160, 120))
}

fn as_screenshot(pixels: Pixels<'_>) -> Screenshot {
    Screenshot { size: pixels.size, pixels: pixels.rgba.iter().map(|&[r, g, b, _]| [r, g, b]).collect() }
}

/// A program with an event loop of its own, which the test turns.
struct App {
    scene: Scene,
    viewers: Vec<Viewer>,
    events: u32,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        for (viewer, x) in self.viewers.iter_mut().zip([0, 400]) {
            let position = vkrt::viewer::winit::dpi::PhysicalPosition::new(x, 0);
            viewer
                .attach(Arc::new(event_loop.create_window(small_window().with_position(position)).unwrap()));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.events += 1;
        for viewer in
            self.viewers.iter_mut().filter(|viewer| viewer.window().is_some_and(|window| window.id() == id))
        {
            viewer.handle(&mut self.scene, &event).unwrap();
        }
    }
}

impl App {
    fn open(gpu: &Gpu, event_loop: &mut EventLoop<()>, windows: usize) -> Result<(Self, Node, Node)> {
        let (mut scene, cube, camera) = cube()?;
        let viewers = (0..windows).map(|_| Viewer::new(gpu, &mut scene, camera)).collect();
        let mut app = Self { scene, viewers, events: 0 };
        app.settle(event_loop);
        Ok((app, cube, camera))
    }

    /// Runs until nothing is left to do, which never comes about if a viewer draws for no reason.
    fn settle(&mut self, event_loop: &mut EventLoop<()>) {
        let mut quiet_turns = 0;
        eventually("an idle event loop", || {
            // A round trip, behind which are all the events that the server has sent so far.
            self.viewers.iter().flat_map(Viewer::window).for_each(|window| _ = window.inner_size());
            let before = self.events;
            event_loop.pump_app_events(Some(Duration::ZERO), self);
            quiet_turns = if self.events == before { quiet_turns + 1 } else { 0 };
            (quiet_turns == 3).then_some(())
        });
    }

    fn id(&self, viewer: usize) -> u32 {
        u64::from(self.viewers[viewer].window().unwrap().id()) as u32
    }

    /// What a viewer draws offscreen. It is left direct, and due to draw.
    fn offscreen(&mut self, viewer: usize) -> Result<Screenshot> {
        let viewer = &mut self.viewers[viewer];
        viewer.set_output(Output::Offscreen);
        assert!(viewer.swapchain().is_none() && viewer.draw(&mut self.scene)?);
        let shot = as_screenshot(viewer.pixels().unwrap());
        viewer.set_output(Output::Direct);
        assert!(viewer.pixels().is_none() && shot.colors() > 1);
        Ok(shot)
    }
}

#[test]
fn direct_and_offscreen_give_the_same_physical_pixels() {
    on_x11("1.5", |gpu, desktop| {
        let mut event_loop = event_loop();
        let (mut app, cube, _) = App::open(gpu, &mut event_loop, 1)?;
        let id = app.id(0);
        for (size, next) in [([240, 180], "333 201"), ([333, 201], "100 300"), ([100, 300], "50 50")] {
            let expected = app.offscreen(0)?;
            assert_eq!((expected.size, expected.at(0, 0)), (size, [0x10, 0x20, 0x30]));
            desktop.shows(id, "the offscreen pixels", |shot| *shot == expected);
            app.scene.set_pose(cube, Affine3A::from_rotation_y(size[0] as f32))?;
            desktop.xdotool(&format!("windowsize --sync {id} {next}"));
            app.settle(&mut event_loop);
        }
        Ok(())
    });
}

#[test]
fn two_viewers_of_a_scene_draw_once_for_any_number_of_edits_and_else_not_at_all() {
    on_x11("1", |gpu, desktop| {
        let mut event_loop = event_loop();
        let (mut app, cube, _) = App::open(gpu, &mut event_loop, 2)?;
        let frames = |app: &App| [0, 1].map(|viewer| app.viewers[viewer].frame_count());
        let before = frames(&app);
        desktop.xdotool("mousemove 20 20 mousemove 50 60 click 3 key a mousemove 450 30");
        app.settle(&mut event_loop);
        assert_eq!(frames(&app), before);

        (0..100).try_for_each(|turn| app.scene.set_pose(cube, Affine3A::from_rotation_x(turn as f32)))?;
        app.scene.set_background(srgb(0x00ff00));
        app.settle(&mut event_loop);
        assert_eq!(frames(&app), before.map(|frames| frames + 1));
        let shown = desktop.shows(app.id(0), "the edit", |shot| shot.at(0, 0) == [0, 255, 0]);
        desktop.shows(app.id(1), "the same picture", |shot| *shot == shown);

        // The server forgets an unmapped window's pixels, so they must be drawn again.
        desktop.xdotool(&format!("windowunmap --sync {0} windowmap --sync {0}", app.id(1)));
        app.settle(&mut event_loop);
        desktop.shows(app.id(1), "the picture again", |shot| *shot == shown);
        assert_eq!(frames(&app)[0], before[0] + 1);
        Ok(())
    });
}

#[test]
fn a_steady_frame_allocates_nothing() {
    on_x11("1", |gpu, _| {
        let mut event_loop = event_loop();
        let (mut app, cube, _) = App::open(gpu, &mut event_loop, 1)?;
        // Waking winit's loop allocates now and then, which is not the viewer's doing.
        app.viewers[0].set_waker(|| ());
        let mut allocations = |frames: u32| -> Result<u64> {
            let before = crate::heap::allocations();
            for frame in 0..frames {
                app.scene.set_pose(cube, Affine3A::from_rotation_y(frame as f32))?;
                assert!(app.viewers[0].draw(&mut app.scene)?);
            }
            Ok(crate::heap::allocations() - before)
        };
        // Pools grow to the most frames that happen to be in flight, so the first rounds may add to them.
        assert!((0..5).any(|_| allocations(30).unwrap() == 0), "{} in 30 frames", allocations(30)?);
        Ok(())
    });
}

#[test]
fn a_left_drag_orbits_and_the_wheel_dollies() {
    on_x11("2", |gpu, desktop| {
        let mut event_loop = event_loop();
        let (mut app, _, camera) = App::open(gpu, &mut event_loop, 1)?;
        let mut eye_after = |input: &str| {
            desktop.xdotool(input);
            app.settle(&mut event_loop);
            let expected = app.offscreen(0).unwrap();
            desktop.shows(app.id(0), "the new view", |shot| *shot == expected);
            Vec3::from(app.scene.world_pose(camera).unwrap().translation)
        };
        let at = |yaw: f32, pitch: f32, distance: f32| {
            Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()) * distance
        };
        let steps = [
            ("mousemove 10 10 mousedown 3 mousemove 100 100 mouseup 3", at(0.0, 0.0, 4.0)),
            // 100 and 40 physical pixels are 50 and 20 logical ones.
            ("mousedown 1 mousemove 200 140 mouseup 1 mousemove 10 10", at(-0.5, 0.2, 4.0)),
            // winit makes a notch of a synthetic press, and another of its release.
            ("mousedown 4", at(-0.5, 0.2, 4.0 / 1.1)),
            ("mouseup 4 click --repeat 2 --delay 1 5", at(-0.5, 0.2, 4.0 * 1.1 * 1.1)),
            ("mousedown 1 mousemove 10 700 mouseup 1 mousemove 10 10", at(-0.5, 1.5, 4.0 * 1.1 * 1.1)),
            ("click --repeat 20 --delay 1 5", at(-0.5, 1.5, 40.0)),
        ];
        for (input, expected) in steps {
            let eye = eye_after(input);
            assert!(eye.abs_diff_eq(expected, 1e-3), "after {input}: {eye} is not {expected}");
        }
        Ok(())
    });
}

#[test]
fn run_ends_at_the_first_error_and_closes_its_window() {
    on_x11("1", |gpu, desktop| {
        let ((mut scene, _, camera), mut id) = (cube()?, 0);
        let viewer = Viewer::new(gpu, &mut scene, camera);
        let result = viewer.run_with(&mut scene, event_loop(), small_window(), |viewer, scene, event| {
            if let Event::Drawn = event {
                id = u64::from(viewer.window().unwrap().id()) as u32;
                scene.remove(camera)?;
            }
            Ok(())
        });
        assert_error!(result, Error::Scene(_));
        eventually("the window to close", || desktop.size(id).is_none().then_some(()));
        Ok(())
    });
}

#[test]
fn a_toolkit_is_woken_once_and_gets_pixels_with_no_window() {
    with_gpu(|gpu| {
        let ((mut scene, cube, camera), wakes) = (cube()?, Arc::new(AtomicU32::new(0)));
        let (mut viewer, counter) = (Viewer::new(gpu, &mut scene, camera), wakes.clone());
        viewer.set_output(Output::Offscreen);
        viewer.set_waker(move || _ = counter.fetch_add(1, Relaxed));
        assert!(!viewer.draw(&mut scene)?, "it has no size yet");
        viewer.resize([40, 30]);
        assert!(wakes.swap(0, Relaxed) > 0 && viewer.draw(&mut scene)? && !viewer.draw(&mut scene)?);
        assert!(as_screenshot(viewer.pixels().unwrap()).colors() > 3);

        scene.set_visible(cube, false)?;
        scene.set_background(srgb(0x0000ff));
        assert!(wakes.load(Relaxed) == 1 && viewer.draw(&mut scene)?);
        assert!(as_screenshot(viewer.pixels().unwrap()).is_all([0, 0, 255]));
        Ok(())
    });
}

#[test]
fn it_animates_resizes_and_switches_output_under_wayland() {
    if std::env::var_os(INNER).is_none() {
        let folder = std::env::temp_dir().join(format!("vkrt-weston-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        let arguments = ["--backend=headless-backend.so", "--socket=test", "--no-config", "--idle-time=0"];
        let weston =
            tool("weston").args(arguments).env("XDG_RUNTIME_DIR", &folder).stderr(Stdio::null()).spawn();
        let weston = Running(weston.expect("Weston is installed"));
        eventually("Weston", || folder.join("test").exists().then_some(()));
        // conda-forge builds its driver without Wayland, so the system's runs under whichever layer is set.
        run_again(|test| {
            test.env("XDG_RUNTIME_DIR", &folder)
                .env("WAYLAND_DISPLAY", "test")
                .env_remove("VK_DRIVER_FILES")
                .env_remove("LD_LIBRARY_PATH")
        });
        drop(weston);
        return std::fs::remove_dir_all(folder).unwrap();
    }
    with_gpu(|gpu| {
        let ((mut scene, cube, camera), mut offscreen) = (cube()?, None);
        let viewer = Viewer::new(gpu, &mut scene, camera);
        let mut frames = 0;
        viewer.run_with(&mut scene, event_loop(), small_window(), |viewer, scene, event| {
            let Event::Drawn = event else { return Ok(()) };
            frames = viewer.frame_count();
            assert_eq!(viewer.swapchain().is_none(), frames == 21);
            match frames {
                5..15 => {
                    let size = viewer
                        .window()
                        .unwrap()
                        .request_inner_size(LogicalSize::new(100 + frames as u32, 90));
                    viewer.resize(size.expect("a Wayland client sizes itself"));
                }
                20 => viewer.set_output(Output::Offscreen),
                21 => {
                    offscreen = viewer.pixels().map(as_screenshot);
                    viewer.set_output(Output::Direct);
                }
                30 => viewer.close(),
                _ => {}
            }
            Ok(scene.set_pose(cube, Affine3A::from_rotation_y(frames as f32))?)
        })?;
        assert_eq!((frames, offscreen.map(|shot| shot.size)), (30, Some([114, 90])));
        Ok(())
    });
}
