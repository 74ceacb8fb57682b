//! The transforms, scissor and clips that are in force at one point of a list.

use kurbo::Affine;

use crate::canvas::error::{CanvasError, Drawn, require};
use crate::canvas::geometry::{Bounds, Edges};

struct Clip {
    outer_bounds: Bounds,
    /// The quad that hides what lies outside a clip that is no plain rectangle.
    mask: Option<usize>,
}

pub(crate) struct State {
    pub transform: Affine,
    /// What the scissor and the clips leave.
    pub visible: Bounds,
    pub(super) visible_edges: Edges,
    pub clip_bounds: Bounds,
    scissor: Bounds,
    clips: Vec<Clip>,
    transforms: Vec<Affine>,
}

impl State {
    pub(super) fn new(whole: Bounds) -> Self {
        let (clips, transforms) = Default::default();
        Self {
            transform: Affine::IDENTITY,
            visible: whole,
            visible_edges: whole.edges(),
            clip_bounds: whole,
            scissor: whole,
            clips,
            transforms,
        }
    }

    pub(super) fn reset(&mut self, whole: Bounds) {
        self.transform = Affine::IDENTITY;
        self.clip_bounds = whole;
        self.set_scissor(whole);
        self.clips.clear();
        self.transforms.clear();
    }

    pub fn set_scissor(&mut self, scissor: Bounds) {
        self.scissor = scissor;
        self.visible = scissor.intersect(self.clip_bounds);
        self.visible_edges = self.visible.edges();
    }

    #[inline]
    pub fn push_transform(&mut self, transform: Affine) -> Drawn {
        self.transforms.push(self.transform);
        self.transform *= transform;
        require(self.transform.is_finite(), CanvasError::NotFinite)
    }

    #[inline]
    pub fn pop_transform(&mut self) -> Drawn {
        self.transform = self.transforms.pop().ok_or(CanvasError::Unbalanced)?;
        Ok(())
    }

    pub(super) fn push_clip(&mut self, bounds: Bounds, mask: Option<usize>) {
        self.clips.push(Clip { outer_bounds: self.clip_bounds, mask });
        self.clip_bounds = bounds.intersect(self.clip_bounds);
        self.set_scissor(self.scissor);
    }

    /// Gives the clip's mask.
    pub(super) fn pop_clip(&mut self) -> Drawn<Option<usize>> {
        let clip = self.clips.pop().ok_or(CanvasError::Unbalanced)?;
        self.clip_bounds = clip.outer_bounds;
        self.set_scissor(self.scissor);
        Ok(clip.mask)
    }

    pub(super) fn is_masked(&self) -> bool {
        self.clips.iter().any(|clip| clip.mask.is_some())
    }
}
