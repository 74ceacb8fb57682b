//! A window onto a scene, which redraws when the scene changes and only then.
//!
//! ```no_run
//! use vkrt::scene::{Camera, Mesh, Scene};
//! use vkrt::viewer::Viewer;
//!
//! let mut scene = Scene::new();
//! scene.add_mesh(scene.root(), &Mesh::cuboid([1.0; 3]))?;
//! let camera = scene.add_camera(scene.root(), Camera::perspective().following_aspect())?;
//! scene.look_at(camera, [2.0, 1.0, 3.0], [0.0; 3])?;
//! Viewer::new(&vkrt::Gpu::new()?, &mut scene, camera).run(&mut scene, "a cube", |_, _, _| Ok(()))?;
//! # Ok::<(), vkrt::Error>(())
//! ```
#![forbid(unsafe_code)]

mod attached;
mod event_loop;
mod mouse;
mod orbit;
mod redraw;
mod wake;

pub use event_loop::Event;
pub use orbit::Orbit;
pub use redraw::{Output, Pixels, Viewer};
pub use winit;
