//! What all of a frame's operations add up to.

use std::hint::select_unpredictable;

use peniko::Fill;

use super::ink::Ink;
use super::op::{Method, Mode};
use crate::canvas::error::{CanvasError, Drawn, require};
use crate::canvas::geometry::{Bounds, CHUNK, Chunks, Coverage, Mesh};

const MAX_CHUNKS: usize = 1 << 24;

pub(crate) struct Totals {
    /// A box round the pixels that they change.
    pub changed: Bounds,
    pub chunk_count: usize,
    /// The sum of each mesh's chunks times the pixels in its bounds.
    pub chunk_pixels: f64,
    pub needs_depth: bool,
    pub has_clips: bool,
    pub(super) has_blanks: bool,
}

impl Totals {
    pub(super) const NONE: Self = Self {
        changed: Bounds::NONE,
        chunk_count: 0,
        chunk_pixels: 0.0,
        needs_depth: false,
        has_clips: false,
        has_blanks: false,
    };

    #[inline(always)]
    pub(super) fn add_chunks(&mut self, chunks: Chunks, bounds: Bounds) -> Drawn {
        self.chunk_count += chunks.count as usize;
        self.chunk_pixels += f64::from(chunks.count) * f64::from(bounds.area());
        require(
            self.chunk_count <= MAX_CHUNKS,
            CanvasError::TooMany { what: "vertices", limit: MAX_CHUNKS * CHUNK },
        )
    }

    /// Counts a mesh in, and chooses how to draw it.
    #[inline(always)]
    pub(super) fn add_mesh(&mut self, mesh: &Mesh, bounds: Bounds, rule: Fill, ink: &Ink) -> Drawn<Mode> {
        // Chosen without branches, which a mix of paths would keep mispredicting.
        let is_counted = mesh.coverage == Coverage::Winding;
        let overlaps = (mesh.coverage == Coverage::Union) & !ink.is_opaque();
        let direct = select_unpredictable(overlaps, Method::Union, Method::Mesh);
        self.needs_depth |= is_counted | overlaps;
        self.changed = self.changed.union(bounds);
        self.add_chunks(mesh.chunks, bounds)?;
        Ok(Mode::new(select_unpredictable(is_counted, Method::Stencil, direct)).with_rule(rule).with_ink(ink))
    }
}
