//! Finds the mesh of a path: in the store, or by having it made.

use kurbo::{Affine, PathEl};

use super::bounds::Bounds;
use super::extent::transformed_extent;
use super::parallelogram::Parallelogram;
use super::recipe::{Recipe, Style};
use super::store::{MAX_POINTS, Store};
use super::strip::Chunks;
use super::stroke;
use super::tessellate::{Coverage, Packed, Tessellator};
use super::workshop::{Ticket, Workshop};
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

pub(crate) enum Found {
    /// There is no mesh if the shape is empty, or was seen to miss the window.
    Now(Option<Mesh>),
    /// It is being made, and will lie within these pixels.
    Later(Ticket, Bounds),
}

#[derive(Default)]
pub(crate) struct Meshes {
    pub store: Store,
    tessellator: Tessellator,
    workshop: Workshop,
    /// For each of the workshop's orders, the number of its mesh in the store; and where each job's start.
    made: Vec<Option<u32>>,
    job_starts: Vec<usize>,
}

impl Meshes {
    pub fn start_frame(&mut self) {
        self.store.start_frame();
        self.workshop.clear();
    }

    /// The mesh, made at once if need be.
    pub fn now(&mut self, recipe: &Recipe, transform: &Affine, window: Bounds) -> Drawn<Option<Mesh>> {
        find_or_make(&mut self.store, &mut self.tessellator, recipe, transform, window)
    }

    /// The mesh if it is at hand, or else most often a ticket for it.
    #[inline(always)]
    pub fn soon(&mut self, recipe: &Recipe, transform: &Affine, window: Bounds) -> Drawn<Found> {
        match self.store.find(recipe.hash) {
            Some(mesh) => Ok(Found::Now(Some(Mesh::placed(mesh, transform)))),
            None => self.order(recipe, transform, window),
        }
    }

    fn order(&mut self, recipe: &Recipe, transform: &Affine, window: Bounds) -> Drawn<Found> {
        Ok(match reach(recipe, transform, window)? {
            None => Found::Now(None),
            Some(Reach { is_large: true, .. }) => Found::Now(self.now(recipe, transform, window)?),
            Some(Reach { visible, .. }) => Found::Later(self.workshop.hand_in(recipe), visible),
        })
    }

    /// Waits for all that was ordered, and stores it. No more may be ordered in this frame.
    pub fn finish(&mut self) {
        self.made.clear();
        self.job_starts.clear();
        self.workshop.finish(|job| {
            let (start, first_point) = (self.made.len(), self.store.points.len() as u32);
            self.job_starts.push(start);
            self.made.resize(start + job.len(), None);
            if !self.store.has_room_for(job.points.len()) {
                return;
            }
            self.store.points.extend_from_slice(&job.points);
            for &(order, hash, mut mesh) in &job.made {
                mesh.chunks.first_point += first_point;
                self.made[start + order as usize] = Some(self.store.keep(hash, mesh));
            }
        });
    }

    /// The mesh for a ticket, after [`finish`](Self::finish).
    #[inline(always)]
    pub fn collect(&mut self, ticket: Ticket, transform: &Affine, window: Bounds) -> Drawn<Option<Mesh>> {
        match self.made[self.job_starts[ticket.job as usize] + ticket.order as usize] {
            Some(number) => Ok(Some(Mesh::placed(self.store.get(number), transform))),
            None => self.workshop.with_recipe(ticket, |recipe| {
                find_or_make(&mut self.store, &mut self.tessellator, recipe, transform, window)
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
fn reach(recipe: &Recipe, transform: &Affine, window: Bounds) -> Drawn<Option<Reach>> {
    let Some(first) = recipe.path.first() else { return Ok(None) };
    require(matches!(first, PathEl::MoveTo(_)), CanvasError::NoStart)?;
    let margin = if let Style::Stroke(pen) = recipe.style { stroke::reach(pen) } else { 0.0 };
    let extent = transformed_extent(recipe.extent.inflate(margin, margin), transform);
    let Some(visible) = window.part_under(extent)?.filter(|_| transform.determinant() != 0.0) else {
        return Ok(None);
    };
    let is_near = [-extent.x0, -extent.y0, extent.x1, extent.y1].iter().all(|&edge| edge <= FAR as f64);
    require(is_near, CanvasError::TooFar { limit: FAR })?;
    Ok(Some(Reach { visible, is_large: extent.width() > LARGE || extent.height() > LARGE }))
}

fn find_or_make(
    store: &mut Store,
    tessellator: &mut Tessellator,
    recipe: &Recipe,
    transform: &Affine,
    window: Bounds,
) -> Drawn<Option<Mesh>> {
    if let Some(mesh) = store.find(recipe.hash) {
        return Ok(Some(Mesh::placed(mesh, transform)));
    }
    let Some(Reach { visible, is_large }) = reach(recipe, transform, window)? else { return Ok(None) };
    let whole = if is_large { None } else { tessellator.whole(recipe)? };
    let coverage = match whole {
        Some(coverage) => coverage,
        None => tessellator.cropped(recipe, transform, visible.to_rect().inflate(1.0, 1.0))?,
    };
    let too_many = CanvasError::TooMany { what: "vertices in different paths", limit: MAX_POINTS / 2 };
    require(store.has_room_for(tessellator.point_count()), too_many)?;
    let Some(mesh) = tessellator.pack(coverage, &mut store.points) else { return Ok(None) };
    if whole.is_none() {
        // It is in pixels, and holds for this frame alone.
        return Ok(Some(Mesh::placed(&mesh, &Affine::IDENTITY)));
    }
    store.keep(recipe.hash, mesh);
    Ok(Some(Mesh::placed(&mesh, transform)))
}

#[cfg(test)]
mod tests {
    use kurbo::{BezPath, Circle, Shape, Stroke};
    use peniko::Fill;

    use super::super::store::MIN_SWEEP;
    use super::super::survey::Survey;
    use super::*;

    const FILL: Style<&Stroke> = Style::Fill(Fill::NonZero);

    fn window() -> Bounds {
        [0, 0, 500, 500].into()
    }

    fn circle(radius: f64) -> BezPath {
        Circle::new((50.0, 50.0), radius).to_path(0.1)
    }

    fn chunks(meshes: &mut Meshes, path: &BezPath, style: Style<&Stroke>, transform: Affine) -> Chunks {
        let recipe = Recipe::new(path.elements(), &Survey::of(path.elements()), style, &transform);
        meshes.now(&recipe, &transform, window()).unwrap().unwrap().chunks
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
        let order = |path: &BezPath| match meshes.soon(
            &Recipe::new(path.elements(), &Survey::of(path.elements()), FILL, &same),
            &same,
            window(),
        ) {
            Ok(Found::Later(ticket, _)) => ticket,
            _ => panic!("it cannot be at hand yet"),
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
        let mut expected = None;
        for frame in 0..20_000 {
            meshes.start_frame();
            chunks(&mut meshes, &circle(90.0 + f64::from(frame) * 1e-3), FILL, Affine::IDENTITY);
            let made = meshes.store.points.len();
            let kept = chunks(&mut meshes, &steady, FILL, Affine::IDENTITY);
            assert!(frame == 0 || meshes.store.points.len() == made);
            let points = &meshes.store.points[kept.points()];
            assert_eq!(points, expected.get_or_insert_with(|| points.to_vec()));
            assert!(meshes.store.points.len() < 2 * MIN_SWEEP);
        }
    }
}
