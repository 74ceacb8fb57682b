//! What one frame draws, as plain data: its quads, its operations and the pixels they change.

mod ink;
mod op;
mod quad;
mod sources;
mod state;
mod totals;
mod transfer;

use peniko::{Color, Fill};

pub(super) use ink::Ink;
use ink::Inks;
pub(super) use op::{Key, Method, Mode, Op};
pub(super) use quad::{Kind, Quad};
pub(super) use sources::{Source, Sources};
use state::State;
use totals::Totals;
pub(super) use transfer::{Transfer, is_linear};

use super::error::{CanvasError, Drawn, require};
use super::geometry::{Bounds, Chunks, Mesh};
use super::paint::Paint;

/// With two more, as many as fit the 128 MiB that every device can bind. The depth buffer tells them apart.
const MAX_QUADS: usize = (1 << 21) - 2;

/// An operation that draws nothing, and holds the place of a mesh that is still being made.
#[derive(Clone, Copy)]
pub(super) struct Blank(usize);

/// The way from a list into a frame is inlined by force: a quad that is built field by field and then passed
/// through memory stalls the loads that copy it.
pub(super) struct Frame {
    pub whole: Bounds,
    pub state: State,
    pub inks: Inks,
    pub sources: Sources,
    pub quads: Vec<Quad>,
    pub ops: Vec<Op>,
    /// A clear that comes before all of `ops`.
    pub backdrop: Option<(Bounds, Ink)>,
    pub totals: Totals,
}

impl Frame {
    pub fn new([width, height]: [u32; 2], is_linear: bool, sources: Sources) -> Self {
        let whole = crate::Rect { x: 0, y: 0, width, height }.into();
        Self {
            whole,
            state: State::new(whole),
            inks: Inks { is_linear, gradients: Vec::new() },
            sources,
            quads: Vec::new(),
            ops: Vec::new(),
            backdrop: None,
            totals: Totals::NONE,
        }
    }

    /// Empties the frame and keeps its memory.
    pub fn reset(&mut self) {
        self.discard_drawing();
        self.state.reset(self.whole);
    }

    fn discard_drawing(&mut self) {
        self.inks.gradients.clear();
        self.sources.clear();
        self.quads.clear();
        self.ops.clear();
        (self.backdrop, self.totals) = (None, Totals::NONE);
    }

    #[inline(always)]
    pub fn ink(&mut self, paint: Paint<'_>) -> Drawn<Ink> {
        self.inks.ink(paint, &self.state.transform)
    }

    #[inline(always)]
    pub fn key(&self, mode: Mode) -> Key {
        Key { mode, source: 0, scissor: self.state.visible_edges }
    }

    pub fn clear(&mut self, color: Color) -> Drawn {
        let (ink, bounds) = (self.inks.solid(color)?, self.state.visible);
        if bounds.is_empty() {
            return Ok(());
        }
        let hides_all = self.totals.changed.union(bounds) == bounds && !self.totals.has_blanks;
        if hides_all && !self.state.is_masked() {
            self.discard_drawing();
            (self.backdrop, self.totals.changed) = (Some((bounds, ink)), bounds);
            return Ok(());
        }
        self.push(self.key(Mode::new(Method::Clear)), bounds, Quad::of_pixels(bounds, &ink))
    }

    /// Limits drawing to `bounds` and, if there is a mask, to its inside.
    pub fn push_clip(&mut self, bounds: Bounds, mask: Option<(&Mesh, Fill)>) -> Drawn {
        self.state.push_clip(bounds, mask.map(|_| self.quads.len()));
        let Some((mesh, rule)) = mask else { return Ok(()) };
        // The mask ignores the scissor, which may widen while the clip lasts, and changes no pixel.
        let bounds = self.state.clip_bounds;
        let key = Key { mode: Mode::new(Method::Clip).with_rule(rule), source: 0, scissor: bounds.edges() };
        (self.totals.has_clips, self.totals.needs_depth) = (true, true);
        self.totals.add_chunks(mesh.chunks, bounds)?;
        self.push_op(key, bounds, Quad::of_mesh(mesh, bounds, &Ink::default()), mesh.chunks)
    }

    pub fn pop_clip(&mut self) -> Drawn {
        if let Some(mask) = self.state.pop_clip()? {
            self.quads[mask] = self.quads[mask].with_order(self.quads.len());
        }
        Ok(())
    }

    pub fn end_clips(&mut self) {
        while self.pop_clip().is_ok() {}
    }

    /// Adds a shape or an image.
    #[inline(always)]
    pub fn push(&mut self, key: Key, bounds: Bounds, quad: Quad) -> Drawn {
        self.totals.changed = self.totals.changed.union(bounds);
        self.push_op(key, bounds, quad, Chunks::NONE)
    }

    #[inline(always)]
    pub fn push_mesh(&mut self, mesh: &Mesh, rule: Fill, ink: &Ink) -> Drawn {
        let Some(bounds) = self.state.visible.part_under(mesh.hull.extent())? else { return Ok(()) };
        let mode = self.totals.add_mesh(mesh, bounds, rule, ink)?;
        self.push_op(self.key(mode), bounds, Quad::of_mesh(mesh, bounds, ink), mesh.chunks)
    }

    #[inline]
    pub fn push_blank(&mut self, bounds: Bounds) -> Drawn<Blank> {
        self.totals.has_blanks = true;
        let unseen = Quad::new(Kind::Box, Default::default(), [0.0; 4], &Ink::default());
        self.push_op(self.key(Mode::new(Method::Shapes)), bounds, unseen, Chunks::NONE)?;
        Ok(Blank(self.ops.len() - 1))
    }

    /// What the scissor and the clips left when the blank was pushed.
    #[inline]
    pub fn visible_at(&self, blank: Blank) -> Bounds {
        self.ops[blank.0].key.scissor.into()
    }

    #[inline(always)]
    pub fn fill_blank(&mut self, blank: Blank, mesh: &Mesh, rule: Fill, ink: &Ink) -> Drawn {
        let Some(bounds) = self.visible_at(blank).part_under(mesh.hull.extent())? else { return Ok(()) };
        let op = &mut self.ops[blank.0];
        (op.key.mode, op.bounds, op.chunks) =
            (self.totals.add_mesh(mesh, bounds, rule, ink)?, bounds.edges(), mesh.chunks);
        let at = op.first_quad as usize;
        self.quads[at] = Quad::of_mesh(mesh, bounds, ink).with_order(at + 1);
        Ok(())
    }

    #[inline(always)]
    fn push_op(&mut self, key: Key, bounds: Bounds, quad: Quad, chunks: Chunks) -> Drawn {
        let first_quad = self.quads.len() as u32;
        self.push_quad(quad)?;
        self.ops.push(Op { key, bounds: bounds.edges(), chunks, first_quad, quad_count: 1 });
        Ok(())
    }

    #[inline(always)]
    pub fn push_quad(&mut self, quad: Quad) -> Drawn {
        let order = self.quads.len() + 1;
        require(order <= MAX_QUADS, CanvasError::TooMany { what: "shapes and glyphs", limit: MAX_QUADS })?;
        self.quads.push(quad.with_order(order));
        Ok(())
    }

    /// Makes one operation of the quads that belong to none yet, which lie within `bounds`.
    pub fn group_quads(&mut self, key: Key, bounds: Bounds) {
        let first_quad = self.ops.last().map_or(0, |op| op.first_quad + op.quad_count);
        let quad_count = self.quads.len() as u32 - first_quad;
        if quad_count > 0 {
            self.ops.push(Op { key, bounds: bounds.edges(), chunks: Chunks::NONE, first_quad, quad_count });
            self.totals.changed = self.totals.changed.union(bounds);
        }
    }

    /// Adds an operation under all the others, once the list has ended.
    pub fn prepend(&mut self, key: Key, quad: Quad) {
        self.ops.iter_mut().for_each(|op| op.first_quad += 1);
        self.ops
            .insert(0, Op { key, bounds: key.scissor, chunks: Chunks::NONE, first_quad: 0, quad_count: 1 });
        self.quads.insert(0, quad.with_order(1));
    }
}
