//! What can be filled and stroked.

use kurbo::{BezPath, Shape};

use super::geometry::Survey;

/// A path that never changes, so a canvas finds its cached triangles without reading it.
///
/// A plain `BezPath` is cached too, but has to be hashed each time it is drawn. That shows only with
/// thousands of paths, or very long ones.
#[derive(Clone, Debug)]
pub struct FixedPath {
    pub(super) path: BezPath,
    pub(super) survey: Survey,
}

impl FixedPath {
    /// Its elements.
    pub fn path(&self) -> &BezPath {
        &self.path
    }
}

impl From<BezPath> for FixedPath {
    fn from(path: BezPath) -> Self {
        Self { survey: Survey::of(path.elements()), path }
    }
}

/// What can be filled, stroked or clipped to: any kurbo [`Shape`], or a [`FixedPath`].
pub trait Outline: sealed::Outline {}

impl<S: Shape> Outline for S {}
impl Outline for FixedPath {}

mod sealed {
    use super::{FixedPath, Shape};

    pub trait Outline {
        fn shape(&self) -> &impl Shape;

        fn as_fixed(&self) -> Option<&FixedPath> {
            None
        }
    }

    impl<S: Shape> Outline for S {
        fn shape(&self) -> &impl Shape {
            self
        }
    }

    impl Outline for FixedPath {
        #[inline]
        fn shape(&self) -> &impl Shape {
            &self.path
        }

        #[inline]
        fn as_fixed(&self) -> Option<&FixedPath> {
            Some(self)
        }
    }
}
