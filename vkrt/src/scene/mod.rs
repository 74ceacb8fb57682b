//! A scene graph that culls, sorts and instances by itself.
//!
//! ```no_run
//! use vkrt::scene::{Camera, Light, Material, Mesh, Renderer, Scene, srgb};
//!
//! # fn main() -> vkrt::Result<()> {
//! let mut scene = Scene::new();
//! let cube = scene.add_mesh(scene.root(), &Mesh::cuboid([1.0; 3]))?;
//! scene.set_material(cube, &Material::lit(srgb(0xff8020)))?;
//! scene.add_light(scene.root(), Light::directional([-1.0, -3.0, -2.0], 1.0))?;
//! let camera = scene.add_camera(scene.root(), Camera::perspective().following_aspect())?;
//! scene.look_at(camera, [2.0, 1.5, 3.0], [0.0; 3])?;
//!
//! let mut renderer = Renderer::new(&vkrt::Gpu::new()?).with_samples(4);
//! let pixels = renderer.render(&mut scene, camera, [640, 480])?.to_vec()?;
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod bounds;
mod camera;
mod error;
#[cfg(feature = "gltf")]
mod gltf;
mod graph;
mod light;
mod material;
mod mesh;
mod nodes;
mod render;
mod shapes;
mod shared;
mod signal;
mod slots;
mod space;
mod table;
mod tree;
mod view;
mod workers;

pub use bounds::Bounds;
pub use camera::{Camera, Camera2D};
pub use error::SceneError;
#[cfg(feature = "gltf")]
pub use gltf::{GltfError, Model};
pub use graph::{Node, Node2D, Scene, Scene2D};
pub use light::Light;
pub use material::{Alpha, Instance, Material, Material2D, Poses, srgb};
pub use mesh::{Mesh, Mesh2D};
pub use render::Renderer;
pub use signal::Subscription;
pub use space::{Space, Space2D, Space3D, Vertex, Vertex2D};
pub use view::View;
