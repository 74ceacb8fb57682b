//! The scene graph: its tree, what it draws, glTF models, and the examples that draw.

#[path = "../common/mod.rs"]
mod common;

mod cameras;
mod edits;
mod examples;
mod flat;
mod gltf;
mod gltf_errors;
mod gltf_file;
#[path = "../robustness/heap.rs"]
#[allow(dead_code, reason = "these tests count only allocations")]
mod heap;
mod materials;
mod picture;
mod renderer;
mod tree;
