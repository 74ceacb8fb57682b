//! From paths to triangle strips. Nothing here knows the device.

mod cache;
mod crop;
mod fill;
mod flatten;
mod strip;
mod stroke;
mod winding;

pub(super) use cache::{Chunks, Coverage, Mesh, Meshes, Style};
pub(super) use flatten::{Contours, TOLERANCE};
pub(super) use strip::CHUNK;
