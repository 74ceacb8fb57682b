//! Meshes on the device.

use crate::scene::mesh::Geometry;
use crate::scene::{Mesh, Scene, Space};
use crate::{Buffer, Draw, Gpu, Result};
use glam::Vec4;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

enum Indices {
    Narrow(Buffer<u16>),
    Wide(Buffer<u32>),
}

impl Indices {
    fn new(gpu: &Gpu, indices: &[u32], vertices: usize) -> Result<Self> {
        if vertices > usize::from(u16::MAX) {
            return Buffer::from_slice(gpu, indices).map(Self::Wide);
        }
        Buffer::from_slice(gpu, &indices.iter().map(|&index| index as u16).collect::<Vec<_>>())
            .map(Self::Narrow)
    }
}

pub(super) struct Uploaded<S: Space> {
    /// Also keeps the address that this is filed under from being given to another mesh.
    source: Weak<Geometry<S>>,
    vertices: Buffer<S::Vertex>,
    indices: Indices,
    /// Indices that name one vertex for each position. A cube has 24 vertices and 8 positions, so a
    /// shader that reads nothing else runs a third as often.
    welded: Option<Indices>,
    pub colors: Option<Buffer<Vec4>>,
}

impl<S: Space> Uploaded<S> {
    /// `welded` asks for indices that are right for positions alone, if they have been made.
    #[inline]
    pub fn draw(&self, welded: bool) -> Draw<'_, S::Vertex> {
        match self.welded.as_ref().filter(|_| welded).unwrap_or(&self.indices) {
            Indices::Narrow(indices) => Draw::vertices(&self.vertices).indexed(indices),
            Indices::Wide(indices) => Draw::vertices(&self.vertices).indexed(indices),
        }
    }

    /// Makes the welded indices, unless it has them.
    pub fn weld(&mut self, mesh: &Mesh<S>) -> Result<()> {
        if self.welded.is_none() {
            let mut first_at = foldhash::HashMap::default();
            let bits = |vertex| S::position(vertex).to_array().map(f32::to_bits);
            let twins: Vec<u32> = mesh
                .vertices()
                .iter()
                .zip(0..)
                .map(|(vertex, index)| *first_at.entry(bits(vertex)).or_insert(index))
                .collect();
            let indices: Vec<u32> = mesh.indices().iter().map(|&index| twins[index as usize]).collect();
            self.welded = Some(Indices::new(self.vertices.gpu(), &indices, twins.len())?);
        }
        Ok(())
    }
}

/// The meshes that one renderer has drawn, by address.
pub(super) struct Uploads<S: Space> {
    meshes: foldhash::HashMap<usize, Uploaded<S>>,
    /// The id of the scene at the last sweep, and how many meshes it had lost.
    swept_at: (u32, u64),
}

impl<S: Space> Uploads<S> {
    pub fn new() -> Self {
        Self { meshes: Default::default(), swept_at: (0, 0) }
    }

    #[inline]
    pub fn get(&mut self, gpu: &Gpu, mesh: &Mesh<S>) -> Result<&mut Uploaded<S>> {
        let vacant = match self.meshes.entry(mesh.0.address()) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let Geometry { vertices, indices, colors, .. } = &*mesh.0;
        Ok(vacant.insert(Uploaded {
            source: Arc::downgrade(&mesh.0.0),
            vertices: Buffer::from_slice(gpu, vertices)?,
            indices: Indices::new(gpu, indices, vertices.len())?,
            welded: None,
            colors: (!colors.is_empty()).then(|| Buffer::from_slice(gpu, colors)).transpose()?,
        }))
    }

    /// Frees the meshes that nothing holds any more, if the scene is another or has lost some.
    pub fn sweep(&mut self, scene: &Scene<S>) {
        if std::mem::replace(&mut self.swept_at, (scene.id, scene.meshes.removals)) != self.swept_at {
            self.meshes.retain(|_, uploaded| uploaded.source.strong_count() > 0);
        }
    }
}
