//! Geometry that any number of nodes share.

use super::shared::Shared;
use super::{Bounds, SceneError, Space, Space2D, Space3D};
use glam::Vec4;
use std::sync::Arc;

/// Vertices and indices that never change. Clones are cheap and count as the same mesh, so give
/// nodes that look alike clones of one, and they are drawn together.
///
/// A mesh needs no device: a renderer uploads it when it first draws it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Mesh<S: Space = Space3D>(pub(super) Shared<Geometry<S>>);

/// A mesh of a 2D scene.
pub type Mesh2D = Mesh<Space2D>;

/// What indices are taken as, with the number that one takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Primitive {
    Point = 1,
    Line = 2,
    Triangle = 3,
}

#[derive(Clone)]
pub(super) struct Geometry<S: Space> {
    pub bounds: Bounds,
    pub primitive: Primitive,
    pub vertices: Vec<S::Vertex>,
    pub indices: Vec<u32>,
    /// One for each vertex, or none.
    pub colors: Vec<Vec4>,
}

impl<S: Space> Mesh<S> {
    /// Triangles, three indices each. In 3D their fronts are counter-clockwise.
    ///
    /// Fails if an index names no vertex, the last triangle is incomplete or a position is not finite.
    pub fn new(
        vertices: impl Into<Vec<S::Vertex>>,
        indices: impl Into<Vec<u32>>,
    ) -> Result<Self, SceneError> {
        Self::checked(Primitive::Triangle, vertices.into(), indices.into())
    }

    /// Lines one pixel wide, two indices each. Fails as [`Mesh::new`] does.
    pub fn lines(
        vertices: impl Into<Vec<S::Vertex>>,
        indices: impl Into<Vec<u32>>,
    ) -> Result<Self, SceneError> {
        Self::checked(Primitive::Line, vertices.into(), indices.into())
    }

    /// A point of one pixel at each vertex. Fails if a position is not finite.
    pub fn points(vertices: impl Into<Vec<S::Vertex>>) -> Result<Self, SceneError> {
        let vertices = vertices.into();
        let indices = (0..vertices.len() as u32).collect();
        Self::checked(Primitive::Point, vertices, indices)
    }

    pub(super) fn checked(
        primitive: Primitive,
        vertices: Vec<S::Vertex>,
        indices: Vec<u32>,
    ) -> Result<Self, SceneError> {
        if !indices.len().is_multiple_of(primitive as usize) {
            return Err(SceneError::IndexCount { indices: indices.len(), per_primitive: primitive as usize });
        }
        if let Some(index) =
            indices.iter().copied().reduce(u32::max).filter(|&index| index as usize >= vertices.len())
        {
            return Err(SceneError::Index { index, vertices: vertices.len() });
        }
        if let Some(vertex) = vertices.iter().position(|vertex| !S::position(vertex).is_finite()) {
            return Err(SceneError::Position { vertex });
        }
        Ok(Self::trusted(primitive, vertices, indices))
    }

    /// For indices that are right by construction.
    pub(super) fn trusted(primitive: Primitive, vertices: Vec<S::Vertex>, indices: Vec<u32>) -> Self {
        let bounds = Bounds::around(vertices.iter().map(S::position)).unwrap_or_default();
        let geometry = Geometry { bounds, primitive, vertices, indices, colors: Vec::new() };
        Self(Shared(Arc::new(geometry)))
    }

    /// A mesh with a linear RGBA colour for each vertex, by which built-in materials multiply their own.
    ///
    /// Fails unless there are as many colours as vertices.
    pub fn with_colors(mut self, colors: impl Into<Vec<Vec4>>) -> Result<Self, SceneError> {
        let (colors, vertices) = (colors.into(), self.vertices().len());
        if colors.len() != vertices {
            return Err(SceneError::ColorCount { colors: colors.len(), vertices });
        }
        // This moves or copies geometry that a renderer knows, so it is uploaded anew.
        Arc::make_mut(&mut self.0.0).colors = colors;
        Ok(self)
    }

    /// The vertices.
    pub fn vertices(&self) -> &[S::Vertex] {
        &self.0.vertices
    }

    /// The indices.
    pub fn indices(&self) -> &[u32] {
        &self.0.indices
    }

    /// The box around the vertices.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }
}

impl<S: Space> std::fmt::Debug for Mesh<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (vertices, indices) = (self.vertices().len(), self.indices().len());
        f.debug_struct("Mesh").field("vertices", &vertices).field("indices", &indices).finish_non_exhaustive()
    }
}
