//! Finds the mesh of a path: in the store, or by having it made.

use kurbo::{Affine, PathEl};

use super::bounds::Bounds;
use super::extent::transformed_extent;
use super::parallelogram::Parallelogram;
use super::points::{MAX_POINTS, Page};
use super::recipe::{Figure, Recipe, Style};
use super::store::{Contents, Store, Ticket};
use super::strip::Chunks;
use super::stroke;
use super::survey::Survey;
use super::tessellate::{Coverage, Packed, Tessellator};
use super::workshop::Workshop;
use crate::canvas::error::{CanvasError, Drawn, require};

/// A shape wider than this, in pixels, is cropped before its coordinates lose 32 bits.
const LARGE: f64 = 16384.0;
/// Further out than this, in pixels, not even 64 bits place an edge within a sample.
const FAR: u64 = 1 << 40;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mesh {
    pub chunks: Chunks,
    pub coverage: Coverage,
    /// Where its points, which lie between -1 and 1, go in pixels.
    pub hull: Parallelogram,
}

impl Mesh {
    #[inline(always)]
    fn placed(&Packed { extent, chunks, coverage }: &Packed, transform: &Affine) -> Self {
        Self { chunks, coverage, hull: Parallelogram::of_rect_in(extent, transform) }
    }
}

/// What becomes of a figure that the store lacks.
pub(crate) enum Ordered {
    /// There is no mesh if the shape is empty, or was seen to miss the window.
    Now(Option<Mesh>),
    /// It is being made, and will lie within these pixels.
    Later(Ticket, Bounds),
}

#[derive(Default)]
pub(crate) struct Meshes {
    pub store: Store,
    maker: Maker,
    workshop: Workshop,
}

impl Meshes {
    pub fn start_frame(&mut self) {
        self.workshop.clear();
        self.store.start_frame();
    }

    /// The mesh of the figure with this hash, if it is in the store.
    #[inline(always)]
    pub fn find(&mut self, hash: u64, transform: &Affine) -> Option<Mesh> {
        self.store.find(hash).map(|mesh| Mesh::placed(mesh, transform))
    }

    /// The mesh, made at once if need be.
    pub fn now(&mut self, figure: &Figure, window: Bounds) -> Drawn<Option<Mesh>> {
        self.maker.find_or_make(&mut self.store, figure, window)
    }

    #[inline]
    pub fn order(&mut self, hash: u64, figure: &Figure, window: Bounds) -> Drawn<Ordered> {
        Ok(match reach(figure, window)? {
            None => Ordered::Now(None),
            Some(Reach { is_large: true, .. }) => Ordered::Now(self.now(figure, window)?),
            Some(Reach { visible, .. }) => {
                Ordered::Later(self.workshop.hand_in(hash, &figure.recipe(), &mut self.store), visible)
            }
        })
    }

    /// Waits for all that was ordered. No more may be ordered in this frame.
    pub fn finish(&mut self) {
        self.workshop.finish(&mut self.store);
    }

    /// The mesh for a ticket, after [`finish`](Self::finish).
    #[inline(always)]
    pub fn collect(&mut self, ticket: Ticket, transform: &Affine, window: Bounds) -> Drawn<Option<Mesh>> {
        match *self.store.contents(ticket) {
            Contents::Made(ref mesh) => Ok(Some(Mesh::placed(mesh, transform))),
            Contents::Ordered(order) => self.workshop.with_recipe(order, |Recipe { path, style, .. }| {
                let figure = Figure { path, survey: &Survey::of(path), style, transform };
                self.maker.find_or_make(&mut self.store, &figure, window)
            }),
        }
    }
}

/// What a shape's control points tell of it.
struct Reach {
    visible: Bounds,
    is_large: bool,
}

/// Nothing if the shape is empty or misses `window`.
#[inline]
fn reach(&Figure { path, survey, style, transform }: &Figure, window: Bounds) -> Drawn<Option<Reach>> {
    let Some(first) = path.first() else { return Ok(None) };
    require(matches!(first, PathEl::MoveTo(_)), CanvasError::NoStart)?;
    let margin = if let Style::Stroke(pen) = style { stroke::reach(pen) } else { 0.0 };
    let extent = transformed_extent(survey.extent.inflate(margin, margin), transform);
    let Some(visible) = window.part_under(extent)?.filter(|_| transform.determinant() != 0.0) else {
        return Ok(None);
    };
    let is_near = [-extent.x0, -extent.y0, extent.x1, extent.y1].iter().all(|&edge| edge <= FAR as f64);
    require(is_near, CanvasError::TooFar { limit: FAR })?;
    Ok(Some(Reach { visible, is_large: extent.width() > LARGE || extent.height() > LARGE }))
}

/// Makes meshes on the list's own thread.
#[derive(Default)]
struct Maker {
    tessellator: Tessellator,
    page: Page,
}

impl Maker {
    fn find_or_make(&mut self, store: &mut Store, figure: &Figure, window: Bounds) -> Drawn<Option<Mesh>> {
        let (Self { tessellator, page }, hash, recipe) = (self, figure.hash(), figure.recipe());
        if let Some(mesh) = store.find(hash) {
            return Ok(Some(Mesh::placed(mesh, figure.transform)));
        }
        let Some(Reach { visible, is_large }) = reach(figure, window)? else { return Ok(None) };
        let whole = if is_large { None } else { tessellator.whole(&recipe)? };
        let coverage = match whole {
            Some(coverage) => coverage,
            None => tessellator.cropped(&recipe, figure.transform, visible.to_rect().inflate(1.0, 1.0))?,
        };
        page.points.clear();
        let Some(mesh) = tessellator.pack(coverage, &mut page.points) else { return Ok(None) };
        let too_many = CanvasError::TooMany { what: "vertices in different paths", limit: MAX_POINTS / 2 };
        page.start = store.points.end.claim(page.points.len()).ok_or(too_many)?;
        store.points.add(page);
        let mesh = mesh.after(page.start);
        if whole.is_none() {
            // It is in pixels, and holds for this frame alone.
            return Ok(Some(Mesh::placed(&mesh, &Affine::IDENTITY)));
        }
        store.keep(hash, mesh);
        Ok(Some(Mesh::placed(&mesh, figure.transform)))
    }
}

#[cfg(test)]
mod tests {
    use kurbo::{BezPath, Circle, Shape, Stroke};
    use peniko::Fill;

    use super::super::store::MIN_SWEEP;
    use super::*;

    const FILL: Style<&Stroke> = Style::Fill(Fill::NonZero);

    fn window() -> Bounds {
        [0, 0, 500, 500].into()
    }

    fn circle(radius: f64) -> BezPath {
        Circle::new((50.0, 50.0), radius).to_path(0.1)
    }

    fn chunks(meshes: &mut Meshes, path: &BezPath, style: Style<&Stroke>, transform: Affine) -> Chunks {
        let (path, transform) = (path.elements(), &transform);
        meshes
            .now(&Figure { path, survey: &Survey::of(path), style, transform }, window())
            .unwrap()
            .unwrap()
            .chunks
    }

    #[test]
    fn a_mesh_is_shared_across_moves_and_turns_but_not_scales_or_styles() {
        let (mut meshes, path) = (Meshes::default(), circle(20.0));
        let first = chunks(&mut meshes, &path, FILL, Affine::IDENTITY);
        for step in 0..50 {
            let turned = Affine::rotate(f64::from(step)).then_translate((200.0, 200.0).into());
            assert_eq!(chunks(&mut meshes, &path, FILL, turned), first);
        }
        assert_eq!(chunks(&mut meshes, &path, FILL, Affine::scale(0.95)), first);
        assert!(chunks(&mut meshes, &path, FILL, Affine::scale(4.0)).count > first.count);
        assert_ne!(chunks(&mut meshes, &path, Style::Stroke(&Stroke::new(2.0)), Affine::IDENTITY), first);
    }

    #[test]
    fn a_path_that_is_ordered_again_and_again_is_made_once() {
        let (mut meshes, same) = (Meshes::default(), Affine::IDENTITY);
        let paths: Vec<_> = (0..700).map(|index| circle(9.0 + f64::from(index) * 0.1)).collect();
        let order = |path: &BezPath| {
            let path = path.elements();
            let figure = Figure { path, survey: &Survey::of(path), style: FILL, transform: &same };
            let Ok(Ordered::Later(ticket, _)) = meshes.order(figure.hash(), &figure, window()) else {
                panic!()
            };
            ticket
        };
        let tickets: Vec<_> = paths.iter().chain(&paths).map(order).collect();
        meshes.finish();
        let point_count = meshes.store.points.len();
        for (path, ticket) in paths.iter().cycle().zip(tickets) {
            let collected = meshes.collect(ticket, &same, window()).unwrap().unwrap().chunks;
            assert_eq!(collected, chunks(&mut meshes, path, FILL, same));
        }
        assert_eq!(meshes.store.points.len(), point_count);
    }

    #[test]
    fn changing_paths_are_swept_and_a_steady_one_is_kept() {
        let (mut meshes, steady) = (Meshes::default(), circle(20.0));
        let (mut expected, mut array) = (None, Vec::new());
        for frame in 0..20_000 {
            meshes.start_frame();
            chunks(&mut meshes, &circle(90.0 + f64::from(frame) * 1e-3), FILL, Affine::IDENTITY);
            let made = meshes.store.points.len();
            let kept = chunks(&mut meshes, &steady, FILL, Affine::IDENTITY);
            assert!(frame == 0 || meshes.store.points.len() == made);
            meshes.store.points.upload_to(&mut array);
            let points = &array[kept.points()];
            assert_eq!(points, expected.get_or_insert_with(|| points.to_vec()));
            assert!(meshes.store.points.len() < 2 * MIN_SWEEP);
        }
    }
}
