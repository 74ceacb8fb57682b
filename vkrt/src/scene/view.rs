//! How a camera's screen is fitted to a target.

use super::SceneError;
use super::camera::Lens;
use crate::Rect;
use glam::{Affine3A, Mat4, UVec2, Vec3};

/// How one camera sees into one target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// From world space to the camera's: the inverse of its world pose.
    pub view: Mat4,
    /// From the camera's space to clip space.
    pub projection: Mat4,
    /// `projection * view`.
    pub proj_view: Mat4,
    /// Where the camera is, in world space.
    pub eye: Vec3,
    /// The picture's pixels: the largest centred part of the target that has the camera's aspect.
    pub viewport: Rect,
}

impl View {
    pub(super) fn new(lens: &impl Lens, world: Affine3A, target: [u32; 2]) -> Result<Self, SceneError> {
        let view = Mat4::from(invert(world)?);
        let room = UVec2::from(target).max(UVec2::ONE);
        let (screen, projection) = lens.fit(room.x as f32 / room.y as f32);
        let size = screen * (room.as_vec2() / screen).min_element();
        let size = size.round().as_uvec2().clamp(UVec2::ONE, room);
        let UVec2 { x, y } = (room - size) / 2;
        let (viewport, eye) = (Rect { x, y, width: size.x, height: size.y }, world.translation.into());
        Ok(Self { view, projection, proj_view: projection * view, eye, viewport })
    }
}

pub(super) fn invert(pose: Affine3A) -> Result<Affine3A, SceneError> {
    let inverse = (pose.matrix3.determinant() != 0.0).then(|| pose.inverse());
    inverse.filter(Affine3A::is_finite).ok_or(SceneError::SingularPose)
}
