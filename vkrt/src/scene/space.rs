//! What tells a 3D scene from a 2D one: its poses, vertices and cameras.

use super::camera::{Camera, Camera2D, Lens};
use super::render::Drawable;
use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3A};
use std::fmt::Debug;
use std::hash::Hash;

/// The vertex of a 3D mesh: 32 bytes, read at locations 0 to 2.
#[crate::vertex]
#[derive(Debug, Default, PartialEq)]
pub struct Vertex {
    /// In the node's space.
    #[glsl(location = 0)]
    pub position: Vec3,
    /// Points out of the front face.
    #[glsl(location = 1)]
    pub normal: Vec3,
    /// The texture coordinate, with (0, 0) at the image's top left.
    #[glsl(location = 2)]
    pub uv: Vec2,
}

/// The vertex of a 2D mesh: 16 bytes, read at locations 0 and 1.
#[crate::vertex]
#[derive(Debug, Default, PartialEq)]
pub struct Vertex2D {
    /// In the node's space.
    #[glsl(location = 0)]
    pub position: Vec2,
    /// The texture coordinate, with (0, 0) at the image's top left.
    #[glsl(location = 1)]
    pub uv: Vec2,
}

/// Three dimensions: right-handed, Y up, with cameras that look down -Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space3D {}

/// Two dimensions: X right and Y down, painted in tree order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space2D {}

/// [`Space3D`] or [`Space2D`]. Scenes, nodes, meshes and materials carry it in their types, so the
/// two cannot be mixed.
#[expect(private_bounds, reason = "the supertrait seals this one")]
pub trait Space: Sealed + Copy + Debug + Eq + Hash + Send + Sync + 'static {
    /// Where a node is: [`Affine3A`] or [`Affine2`].
    type Pose: Copy;
    /// [`Vertex`] or [`Vertex2D`].
    type Vertex: Drawable + Debug + Send + Sync;
    /// [`Camera`] or [`Camera2D`].
    type Camera: Lens;
}

pub(super) trait Sealed {
    const FLAT: bool;

    /// A scene keeps every pose in three dimensions.
    fn embed(pose: <Self as Space>::Pose) -> Affine3A
    where
        Self: Space;
    fn extract(pose: Affine3A) -> <Self as Space>::Pose
    where
        Self: Space;
    fn position(vertex: &<Self as Space>::Vertex) -> Vec3
    where
        Self: Space;
}

impl Space for Space3D {
    type Pose = Affine3A;
    type Vertex = Vertex;
    type Camera = Camera;
}

impl Sealed for Space3D {
    const FLAT: bool = false;

    #[inline]
    fn embed(pose: Affine3A) -> Affine3A {
        pose
    }

    #[inline]
    fn extract(pose: Affine3A) -> Affine3A {
        pose
    }

    #[inline]
    fn position(vertex: &Vertex) -> Vec3 {
        vertex.position
    }
}

impl Space for Space2D {
    type Pose = Affine2;
    type Vertex = Vertex2D;
    type Camera = Camera2D;
}

impl Sealed for Space2D {
    const FLAT: bool = true;

    #[inline]
    fn embed(pose: Affine2) -> Affine3A {
        let [x, y, at] = [pose.x_axis, pose.y_axis, pose.translation].map(|column| column.extend(0.0).into());
        Affine3A::from_cols(x, y, Vec3A::Z, at)
    }

    #[inline]
    fn extract(pose: Affine3A) -> Affine2 {
        Affine2::from_cols(pose.x_axis.truncate(), pose.y_axis.truncate(), pose.translation.truncate())
    }

    #[inline]
    fn position(vertex: &Vertex2D) -> Vec3 {
        vertex.position.extend(0.0)
    }
}
