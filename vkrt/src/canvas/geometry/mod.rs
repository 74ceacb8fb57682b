//! From paths to triangle strips, and the boxes round things. Nothing here knows the device.
//!
//! `meshes` looks a figure up in the `store`. What is missing goes to the `workshop`, whose `job`s
//! `tessellate` it into `points`.

mod bounds;
mod crop;
mod extent;
mod fill;
mod flatten;
mod job;
mod meshes;
mod parallelogram;
mod points;
mod recipe;
mod store;
mod strip;
mod stroke;
mod survey;
mod tessellate;
mod winding;
mod workshop;

pub(super) use bounds::{Bounds, Edges};
pub(super) use crop::crop_rect;
pub(super) use flatten::{Contours, TOLERANCE};
pub(super) use meshes::{Mesh, Meshes, Ordered};
pub(super) use parallelogram::Parallelogram;
pub(super) use points::Points;
pub(super) use recipe::{Figure, Style};
pub(super) use store::Ticket;
pub(super) use strip::{CHUNK, Chunks};
pub(super) use survey::Survey;
pub(super) use tessellate::Coverage;
