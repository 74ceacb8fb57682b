//! What one frame draws, as plain data: its quads, its operations and the pixels they change.

use kurbo::{Affine, Rect};
use peniko::{Color, Fill};

use super::bounds::Bounds;
use super::error::{CanvasError, Drawn, require};
use super::geometry::Chunks;
use super::image::{Sampling, Sources};
use super::paint::{Ink, Inks};
use super::quad::{KIND_BITS, Quad};

/// As many as fit the 128 MiB that every device can bind. The depth buffer tells that many apart.
pub(super) const MAX_QUADS: usize = (1 << 21) - 2;
const MAX_CHUNKS: usize = 1 << 24;

/// How an operation reaches the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Quads whose coverage the fragment shader finds.
    Shapes,
    /// Quads that overwrite.
    Clear,
    Images(Sampling),
    /// Triangles that need no stencil: they do not overlap, or are opaque.
    Mesh,
    /// Triangles that may overlap. Writing depth lets each sample take one of them.
    Union,
    /// Triangles counted in the stencil, then covered.
    Stencil(Fill),
    /// As `Stencil`, but what lies outside gets a depth that hides all drawing until the clip ends.
    Clip(Fill),
}

impl Method {
    #[inline]
    pub fn uses_stencil(self) -> bool {
        matches!(self, Self::Stencil(_) | Self::Clip(_))
    }
}

/// Operations with equal keys can share a draw call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    pub method: Method,
    pub gradient: bool,
    /// The number in [`Frame::sources`], for images.
    pub source: u32,
    pub scissor: Bounds,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Op {
    pub key: Key,
    pub bounds: Bounds,
    pub first_quad: u32,
    pub quad_count: u32,
    pub chunks: Chunks,
}

struct Clip {
    outer_bounds: Bounds,
    /// The quad whose depth is to be set when the clip ends.
    cover: Option<usize>,
}

pub(super) struct Frame {
    pub whole: Bounds,
    pub inks: Inks,
    pub sources: Sources,
    pub quads: Vec<Quad>,
    pub ops: Vec<Op>,
    pub chunk_count: usize,
    /// The sum of each mesh's chunks times the pixels in its bounds.
    pub chunk_pixels: u64,
    pub damage: Bounds,
    /// A clear that comes before all of `ops`.
    pub backdrop: Option<(Bounds, Ink)>,
    pub needs_depth: bool,
    pub has_clips: bool,
    pub transform: Affine,
    /// What the scissor and the clips leave.
    pub visible: Bounds,
    scissor: Bounds,
    pub clip_bounds: Bounds,
    clips: Vec<Clip>,
    transforms: Vec<Affine>,
}

impl Frame {
    pub fn new(size: [u32; 2], linear: bool, sources: Sources) -> Self {
        let whole = Bounds::of_size(size);
        Self {
            whole,
            inks: Inks { linear, gradients: Vec::new() },
            sources,
            quads: Vec::new(),
            ops: Vec::new(),
            chunk_count: 0,
            chunk_pixels: 0,
            damage: Bounds::NONE,
            backdrop: None,
            needs_depth: false,
            has_clips: false,
            transform: Affine::IDENTITY,
            visible: whole,
            scissor: whole,
            clip_bounds: whole,
            clips: Vec::new(),
            transforms: Vec::new(),
        }
    }

    /// Empties the frame and keeps its memory.
    pub fn reset(&mut self) {
        self.discard_drawing();
        self.transform = Affine::IDENTITY;
        (self.visible, self.scissor, self.clip_bounds) = (self.whole, self.whole, self.whole);
        self.clips.clear();
        self.transforms.clear();
    }

    fn discard_drawing(&mut self) {
        self.inks.gradients.clear();
        self.sources.clear();
        self.quads.clear();
        self.ops.clear();
        (self.chunk_count, self.chunk_pixels) = (0, 0);
        self.damage = Bounds::NONE;
        self.backdrop = None;
        (self.needs_depth, self.has_clips) = (false, false);
    }

    pub fn set_scissor(&mut self, scissor: Bounds) {
        self.scissor = scissor;
        self.visible = scissor.intersect(self.clip_bounds);
    }

    pub fn push_transform(&mut self, transform: Affine) -> Drawn {
        self.transforms.push(self.transform);
        self.transform *= transform;
        require(self.transform.is_finite(), CanvasError::NotFinite)
    }

    pub fn pop_transform(&mut self) -> Drawn {
        self.transform = self.transforms.pop().ok_or(CanvasError::Unbalanced)?;
        Ok(())
    }

    pub fn clear(&mut self, color: Color) -> Drawn {
        let (ink, bounds) = (self.inks.solid(color)?, self.visible);
        if bounds.is_empty() {
            return Ok(());
        }
        if self.damage.union(bounds) == bounds && self.clips.iter().all(|clip| clip.cover.is_none()) {
            self.discard_drawing();
            (self.backdrop, self.damage) = (Some((bounds, ink)), bounds);
            return Ok(());
        }
        self.push(self.key(Method::Clear, &ink), bounds, Quad::of_pixels(bounds, &ink), Chunks::NONE)
    }

    /// Limits drawing to `bounds` and, if there is a mask, to its inside.
    pub fn push_clip(&mut self, bounds: Bounds, mask: Option<(Fill, Quad, Chunks)>) -> Drawn {
        let outer_bounds = self.clip_bounds;
        self.clip_bounds = bounds.intersect(outer_bounds);
        self.set_scissor(self.scissor);
        self.clips.push(Clip { outer_bounds, cover: mask.map(|_| self.quads.len()) });
        let Some((rule, quad, chunks)) = mask else { return Ok(()) };
        // The mask ignores the scissor, which may widen while the clip lasts, and changes no pixel.
        let key = Key { scissor: self.clip_bounds, ..self.key(Method::Clip(rule), &Ink::default()) };
        let damage = self.damage;
        self.push(key, self.clip_bounds, quad, chunks)?;
        (self.damage, self.has_clips, self.needs_depth) = (damage, true, true);
        Ok(())
    }

    pub fn pop_clip(&mut self) -> Drawn {
        let clip = self.clips.pop().ok_or(CanvasError::Unbalanced)?;
        if let Some(cover) = clip.cover {
            let last = self.quads.len() as u32;
            let tag = &mut self.quads[cover].tag;
            *tag = last << KIND_BITS | *tag & ((1 << KIND_BITS) - 1);
        }
        self.clip_bounds = clip.outer_bounds;
        self.set_scissor(self.scissor);
        Ok(())
    }

    pub fn end_clips(&mut self) {
        while self.pop_clip().is_ok() {}
    }

    /// The visible pixels among those that `extent` touches, if there are any.
    #[inline(always)]
    pub fn visible_part(&self, extent: Rect) -> Drawn<Option<Bounds>> {
        // Scaled first, so that no finite edges add up to infinity.
        let sum = 0.0 * extent.x0 + 0.0 * extent.y0 + 0.0 * extent.x1 + 0.0 * extent.y1;
        require(sum == 0.0, CanvasError::NotFinite)?;
        let bounds = Bounds::touched_by(extent).intersect(self.visible);
        Ok((!bounds.is_empty()).then_some(bounds))
    }

    #[inline(always)]
    pub fn key(&self, method: Method, ink: &Ink) -> Key {
        Key { method, gradient: ink.gradient.is_some(), source: 0, scissor: self.visible }
    }

    /// Adds an operation of one quad.
    ///
    /// The way from a list to here is inlined by force: a quad that is built field by field and then passed
    /// through memory stalls the loads that copy it.
    #[inline(always)]
    pub fn push(&mut self, key: Key, bounds: Bounds, quad: Quad, chunks: Chunks) -> Drawn {
        let first_quad = self.quads.len();
        self.push_quad(quad)?;
        self.chunk_count += chunks.count as usize;
        self.chunk_pixels += u64::from(chunks.count) * bounds.area();
        require(
            self.chunk_count <= MAX_CHUNKS,
            CanvasError::TooMany { what: "vertices", limit: MAX_CHUNKS * 8 },
        )?;
        self.end_op(key, bounds, first_quad, chunks);
        Ok(())
    }

    #[inline(always)]
    pub fn push_quad(&mut self, mut quad: Quad) -> Drawn {
        let order = self.quads.len() + 1;
        require(order <= MAX_QUADS, CanvasError::TooMany { what: "shapes and glyphs", limit: MAX_QUADS })?;
        quad.tag |= (order as u32) << KIND_BITS;
        self.quads.push(quad);
        Ok(())
    }

    /// Makes one operation of the quads from `first_quad` on.
    #[inline(always)]
    pub fn end_op(&mut self, key: Key, bounds: Bounds, first_quad: usize, chunks: Chunks) {
        let quad_count = (self.quads.len() - first_quad) as u32;
        if quad_count == 0 {
            return;
        }
        self.ops.push(Op { key, bounds, first_quad: first_quad as u32, quad_count, chunks });
        self.damage = self.damage.union(bounds);
    }

    /// Adds an operation under all the others. [`MAX_QUADS`] leaves room for two.
    pub fn prepend(&mut self, key: Key, mut quad: Quad) {
        quad.tag |= 1 << KIND_BITS;
        let first_quad = self.quads.len() as u32;
        let op = Op { key, bounds: key.scissor, first_quad, quad_count: 1, chunks: Chunks::NONE };
        self.ops.insert(0, op);
        self.quads.push(quad);
    }
}
