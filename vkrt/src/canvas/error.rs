//! Why a canvas refuses.

/// What is wrong with one operation of a draw list: see [`Error::Canvas`](crate::Error::Canvas).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CanvasError {
    /// A number is NaN or infinite, or becomes so under the transform.
    #[error("has a coordinate, size or colour that is NaN or infinite")]
    NotFinite,
    /// A width, radius or dash is below zero.
    #[error("has a negative width, radius or dash")]
    Negative,
    /// A path's first element is not a `MoveTo`.
    #[error("has a path that does not start with a move")]
    NoStart,
    /// A shape reaches too far from the canvas to place its edges exactly.
    #[error("reaches more than {limit} pixels from the canvas")]
    TooFar {
        /// The greatest distance, in pixels.
        limit: u64,
    },
    /// A non-zero fill winds round some pixel more often than the stencil counts.
    #[error("winds round a pixel more than {limit} times")]
    Winding {
        /// The greatest winding number.
        limit: u32,
    },
    /// A path or the whole list has too many parts.
    #[error("needs more than {limit} {what}")]
    TooMany {
        /// What is counted.
        what: &'static str,
        /// The most there may be.
        limit: usize,
    },
    /// An image's region does not lie inside the image.
    #[error("names a region outside its {}x{} image", size[0], size[1])]
    Region {
        /// The size of the image.
        size: [u32; 2],
    },
    /// A pop has no push before it.
    #[error("has no push to undo")]
    Unbalanced,
}

/// One call to a draw list.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Call {
    pub number: usize,
    pub name: &'static str,
}

impl Call {
    pub fn refused(self, cause: CanvasError) -> crate::Error {
        crate::Error::Canvas { operation: self.number, name: self.name, cause }
    }
}

/// The outcome of one operation.
pub(super) type Drawn<T = ()> = Result<T, CanvasError>;

#[inline]
pub(super) fn require(condition: bool, error: CanvasError) -> Drawn {
    if condition { Ok(()) } else { Err(error) }
}
