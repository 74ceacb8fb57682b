//! What can be filled and stroked.

use std::sync::atomic::{AtomicU64, Ordering};

use kurbo::{BezPath, Shape};

/// A path that never changes, so a canvas finds its cached triangles without reading it.
///
/// A plain `BezPath` is cached too, but has to be hashed each time it is drawn. That shows only with
/// thousands of paths, or very long ones.
#[derive(Clone, Debug)]
pub struct FixedPath {
    path: BezPath,
    id: u64,
}

impl FixedPath {
    /// Its elements.
    pub fn path(&self) -> &BezPath {
        &self.path
    }
}

impl From<BezPath> for FixedPath {
    fn from(path: BezPath) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { path, id: MADE.fetch_add(1, Ordering::Relaxed) }
    }
}

/// What can be filled, stroked or clipped to: any kurbo [`Shape`], or a [`FixedPath`].
pub trait Outline: sealed::Outline {}

impl<S: Shape> Outline for S {}
impl Outline for FixedPath {}

mod sealed {
    use super::{FixedPath, Shape};

    pub trait Outline {
        /// The shape, and a number that stands for it if it has one.
        fn shape_and_id(&self) -> (&impl Shape, Option<u64>);
    }

    impl<S: Shape> Outline for S {
        #[inline]
        fn shape_and_id(&self) -> (&impl Shape, Option<u64>) {
            (self, None)
        }
    }

    impl Outline for FixedPath {
        #[inline]
        fn shape_and_id(&self) -> (&impl Shape, Option<u64>) {
            (&self.path, Some(self.id))
        }
    }
}
