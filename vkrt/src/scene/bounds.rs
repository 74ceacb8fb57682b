//! Boxes around meshes, and whether a camera can see one.

use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    center: Vec3A,
    half_size: Vec3A,
}

impl Bounds {
    /// The least box that holds the finite points, if there are any.
    pub(super) fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let corners = points
            .into_iter()
            .filter(|point| point.is_finite())
            .map(|point| (Vec3A::from(point), Vec3A::from(point)));
        let (min, max) = corners.reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))?;
        Some(Self { center: min * 0.5 + max * 0.5, half_size: max * 0.5 - min * 0.5 })
    }

    /// The middle of the box.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.center.into()
    }

    /// The corner with the least coordinates.
    pub fn min(&self) -> Vec3 {
        (self.center - self.half_size).into()
    }

    /// The corner with the greatest coordinates.
    pub fn max(&self) -> Vec3 {
        (self.center + self.half_size).into()
    }

    /// The distance from the middle to a corner.
    pub fn radius(&self) -> f32 {
        self.half_size.length()
    }

    /// A box around this one once it is posed, which may scale and shear it.
    #[inline]
    pub(super) fn posed(&self, pose: &Affine3A) -> Self {
        Self { center: pose.transform_point3a(self.center), half_size: pose.matrix3.abs() * self.half_size }
    }
}

/// Where a box lies with respect to a view.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Inside,
    Outside,
    /// Or too near a corner to tell.
    Across,
}

/// The six planes of a view, as the rows of two matrices so that four are tested at a time.
#[derive(Clone, Copy)]
pub(super) struct Frustum {
    planes: [Mat4; 2],
    magnitudes: [Mat4; 2],
}

impl Frustum {
    pub fn new(proj_view: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| proj_view.row(row));
        let sides = Mat4::from_cols(w + x, w - x, w + y, w - y);
        let planes =
            [sides, Mat4::from_cols(z, w - z, Vec4::ZERO, Vec4::ZERO)].map(|planes| planes.transpose());
        Self { planes, magnitudes: planes.map(|planes| planes.abs()) }
    }

    /// How far within each plane a point lies.
    #[inline]
    fn depths(&self, point: Vec3A) -> [Vec4; 2] {
        [0, 1].map(|i| dot(&self.planes[i], point) + self.planes[i].w_axis)
    }

    #[inline]
    pub fn side_of(&self, bounds: &Bounds) -> Side {
        let middle = self.depths(bounds.center);
        let reach = [0, 1].map(|i| dot(&self.magnitudes[i], bounds.half_size));
        match [1.0, -1.0].map(|sign| within([0, 1].map(|i| middle[i] + sign * reach[i]))) {
            [false, _] => Side::Outside,
            [true, true] => Side::Inside,
            [true, false] => Side::Across,
        }
    }

    /// False only if no part of the posed box is in view. Its middle settles most cases.
    #[inline]
    pub fn may_see(&self, bounds: &Bounds, pose: &Affine3A) -> bool {
        within(self.depths(pose.transform_point3a(bounds.center)))
            || self.side_of(&bounds.posed(pose)) != Side::Outside
    }
}

#[inline]
fn dot(rows: &Mat4, v: Vec3A) -> Vec4 {
    rows.x_axis * v.x + rows.y_axis * v.y + rows.z_axis * v.z
}

#[inline]
fn within([sides, ends]: [Vec4; 2]) -> bool {
    !sides.min(ends).cmplt(Vec4::ZERO).any()
}
