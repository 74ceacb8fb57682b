//! Meshes of paths, kept from frame to frame. One serves wherever its path is moved or turned.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;
use kurbo::{Affine, PathEl, Point, Rect, Stroke};
use peniko::Fill;

use super::crop::Cropper;
use super::fill::is_convex;
use super::flatten::Contours;
use super::strip::{CHUNK, Strip, check_point_count};
use super::stroke;
use super::winding::WindingCheck;
use crate::canvas::bounds::Bounds;
use crate::canvas::error::{CanvasError, Drawn, require};
use crate::canvas::quad::frame_of;

/// A shape wider than this, in pixels, is cropped before its coordinates lose 32 bits.
const LARGE: f64 = 16384.0;
/// Further out than this, in pixels, not even 64 bits place an edge within a sample.
const FAR: u64 = 1 << 40;
/// As many as fit the 128 MiB that every device can bind.
const MAX_POINTS: usize = 1 << 24;
/// Unused meshes are left alone until there are this many points.
const MIN_SWEEP: usize = 1 << 18;

/// What is made of a path.
#[derive(Clone, Copy)]
pub(in crate::canvas) enum Style<'a> {
    Fill(Fill),
    Stroke(&'a Stroke),
    /// The union of its subpaths, each of which is a triangle.
    Triangles,
}

/// How a mesh's triangles make up its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::canvas) enum Coverage {
    /// They do not overlap.
    Exact,
    Union,
    /// They are counted by the way they face.
    Winding,
}

/// A range of [`Meshes::points`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::canvas) struct Chunks {
    pub first_point: u32,
    pub count: u32,
}

impl Chunks {
    pub const NONE: Self = Self { first_point: 0, count: 0 };

    fn point_count(self) -> usize {
        self.count as usize * CHUNK
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::canvas) struct Mesh {
    pub chunks: Chunks,
    pub coverage: Coverage,
    /// Maps its points, which lie between -1 and 1, to pixels.
    pub frame: Affine,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u64,
    /// The box round the mesh, in the path's coordinates.
    extent: Rect,
    chunks: Chunks,
    coverage: Coverage,
    /// It was found again since the last sweep.
    reused: bool,
}

impl Entry {
    #[inline(always)]
    fn placed(&self, transform: &Affine) -> Mesh {
        Mesh { chunks: self.chunks, coverage: self.coverage, frame: *transform * frame_of(self.extent) }
    }
}

#[derive(Default)]
pub(in crate::canvas) struct Meshes {
    /// The triangle strips of all meshes.
    pub points: Vec<[f32; 2]>,
    /// How many of `points` the device has.
    pub uploaded: usize,
    /// In the order of `points`.
    entries: Vec<Entry>,
    by_hash: HashMap<u64, u32>,
    /// Frames repeat, so the entry after the last one found is tried before the table.
    next: usize,
    /// The last transform's linear part, and the detail for it.
    detail: ([f64; 4], Affine),
    hasher: foldhash::fast::RandomState,
    /// Points drawn in this frame, and in the largest frame since the last sweep.
    drawn: usize,
    most_drawn: usize,
    kept: usize,
    contours: Contours,
    cropped: Contours,
    strip: Strip,
    cropped_strip: Strip,
    cropper: Cropper,
    winding: WindingCheck,
}

impl Meshes {
    /// Drops the meshes that are no longer drawn, once they outweigh the rest.
    pub fn start_frame(&mut self) {
        self.most_drawn = self.most_drawn.max(std::mem::take(&mut self.drawn));
        self.next = 0;
        let crowded = self.points.len() > MAX_POINTS / 2 && self.points.len() > self.most_drawn;
        if !crowded && self.points.len() <= MIN_SWEEP.max(self.kept + 2 * self.most_drawn) {
            return;
        }
        let mut end = 0;
        self.entries.retain_mut(|entry| {
            let (first, count) = (entry.chunks.first_point as usize, entry.chunks.point_count());
            let keep = std::mem::take(&mut entry.reused) && !crowded;
            if keep {
                if first != end {
                    self.points.copy_within(first..first + count, end);
                    self.uploaded = self.uploaded.min(end);
                }
                entry.chunks.first_point = end as u32;
                end += count;
            }
            keep
        });
        self.points.truncate(end);
        self.by_hash.clear();
        self.by_hash.extend(self.entries.iter().map(|entry| entry.hash).zip(0..));
        (self.uploaded, self.kept, self.most_drawn) = (self.uploaded.min(end), end, 0);
    }

    /// The mesh of `path`, unless it is empty or found to miss `window`. An `id` stands for the path.
    #[inline(always)]
    pub fn mesh(
        &mut self,
        path: &[PathEl],
        id: Option<u64>,
        style: Style<'_>,
        transform: &Affine,
        window: Bounds,
    ) -> Drawn<Option<Mesh>> {
        let [a, b, c, d, ..] = transform.as_coeffs();
        if [a, b, c, d] != self.detail.0 {
            self.detail = ([a, b, c, d], detail_for(transform));
        }
        let detail = self.detail.1;
        let hash = self.hash(path, id, style, &detail);
        let expected = self.entries.get(self.next).is_some_and(|entry| entry.hash == hash);
        let found = if expected { Some(self.next) } else { self.by_hash.get(&hash).map(|&at| at as usize) };
        let Some(at) = found else { return self.make(path, style, transform, window, detail, hash) };
        self.next = at + 1;
        let entry = &mut self.entries[at];
        entry.reused = true;
        self.drawn += entry.chunks.point_count();
        Ok(Some(entry.placed(transform)))
    }

    /// Seeded at random and 64 bits wide, so it stands for the path without a comparison.
    #[inline]
    fn hash(&self, path: &[PathEl], id: Option<u64>, style: Style<'_>, detail: &Affine) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        let mut pair =
            |a: f64, b: f64| hasher.write_u128(u128::from(a.to_bits()) << 64 | u128::from(b.to_bits()));
        let [a, b, c, d, ..] = detail.as_coeffs();
        pair(a, b);
        pair(c, d);
        let count = path.len() as f64;
        match style {
            Style::Fill(rule) => pair(f64::from(rule as u8), count),
            Style::Triangles => pair(2.0, count),
            Style::Stroke(stroke) => {
                let ends = 4 + stroke.join as u8 + 4 * stroke.start_cap as u8 + 16 * stroke.end_cap as u8;
                pair(ends.into(), count);
                pair(stroke.width, stroke.miter_limit);
                stroke.dash_pattern.iter().for_each(|&dash| pair(dash, stroke.dash_offset));
            }
        }
        if let Some(id) = id {
            pair(f64::from_bits(id), 1.0);
            return hasher.finish();
        }
        // The verbs gather in a word of their own, which halves the multiplications.
        for elements in path.chunks(16) {
            let mut verbs = 0u64;
            for element in elements {
                let mut points = |points: &[Point], verb| {
                    points.iter().for_each(|point| pair(point.x, point.y));
                    verb
                };
                verbs = verbs << 3
                    | match *element {
                        PathEl::MoveTo(to) => points(&[to], 1),
                        PathEl::LineTo(to) => points(&[to], 2),
                        PathEl::QuadTo(a, to) => points(&[a, to], 3),
                        PathEl::CurveTo(a, b, to) => points(&[a, b, to], 4),
                        PathEl::ClosePath => 5,
                    };
            }
            pair(f64::from_bits(verbs), 0.0);
        }
        hasher.finish()
    }

    fn make(
        &mut self,
        path: &[PathEl],
        style: Style<'_>,
        transform: &Affine,
        window: Bounds,
        detail: Affine,
        hash: u64,
    ) -> Drawn<Option<Mesh>> {
        let Some(extent) = checked_extent(path, style)? else { return Ok(None) };
        let extent = transform.transform_rect_bbox(extent);
        require(extent.is_finite(), CanvasError::NotFinite)?;
        let visible = Bounds::touched_by(extent).intersect(window);
        if visible.is_empty() || transform.determinant() == 0.0 {
            return Ok(None);
        }
        let farthest = (-extent.x0).max(-extent.y0).max(extent.x1).max(extent.y1);
        require(farthest <= FAR as f64, CanvasError::TooFar { limit: FAR })?;

        self.strip.points.clear();
        let coverage = if let Style::Stroke(style) = style {
            stroke::stroke(path, style, detail, detail.spectral_norm(), &mut self.strip)?;
            Coverage::Union
        } else {
            self.contours.flatten(path, &detail)?;
            self.contours.iter().for_each(|polygon| self.strip.polygon(polygon));
            match style {
                _ if self.contours.iter().len() == 1 && is_convex(&self.contours.points) => Coverage::Exact,
                Style::Triangles => Coverage::Union,
                _ => Coverage::Winding,
            }
        };
        let counted = coverage == Coverage::Winding && matches!(style, Style::Fill(Fill::NonZero));
        if extent.size().max_side() > LARGE
            || counted && !self.winding.surely_fits(&self.contours, *transform, extent)
        {
            self.crop(coverage, counted, transform, visible.to_rect().inflate(1.0, 1.0))?;
            return Ok(self.store(coverage, hash)?.map(|entry| entry.placed(&Affine::IDENTITY)));
        }
        let Some(entry) = self.store(coverage, hash)? else { return Ok(None) };
        self.by_hash.insert(hash, self.entries.len() as u32);
        self.entries.push(entry);
        Ok(Some(entry.placed(transform)))
    }

    /// Replaces the strip by its part inside `window`, in pixels. That holds for this frame alone.
    fn crop(&mut self, coverage: Coverage, counted: bool, transform: &Affine, window: Rect) -> Drawn {
        self.cropped_strip.points.clear();
        if coverage == Coverage::Union {
            for triangle in self.strip.points.array_windows().filter(|[a, b, c]| a != b && b != c && a != c) {
                self.cropped_strip.polygon(self.cropper.crop(&triangle.map(|p| *transform * p), window));
                check_point_count(self.cropped_strip.points.len())?;
            }
        } else {
            self.contours.points.iter_mut().for_each(|point| *point = *transform * *point);
            self.cropped.clear();
            self.contours.iter().for_each(|polygon| self.cropped.push(self.cropper.crop(polygon, window)));
            if counted {
                self.winding.check(&self.cropped, window)?;
            }
            self.cropped.iter().for_each(|polygon| self.cropped_strip.polygon(polygon));
        }
        self.strip.points.clone_from(&self.cropped_strip.points);
        Ok(())
    }

    /// Moves the strip to `points`, scaled to its box so that 32 bits serve at any magnitude.
    fn store(&mut self, coverage: Coverage, hash: u64) -> Drawn<Option<Entry>> {
        self.strip.end_piece(CHUNK);
        let points = &self.strip.points;
        let extent = points.iter().fold(NOWHERE, |extent, &point| include(extent, point));
        if !(extent.width() > 0.0 && extent.height() > 0.0) {
            return Ok(None);
        }
        let too_many = CanvasError::TooMany { what: "vertices in different paths", limit: MAX_POINTS / 2 };
        require(self.points.len() + points.len() <= MAX_POINTS, too_many)?;
        let chunks = Chunks { first_point: self.points.len() as u32, count: (points.len() / CHUNK) as u32 };
        let (center, scale) = (extent.center(), [2.0 / extent.width(), 2.0 / extent.height()]);
        let unit = |p: &Point| [((p.x - center.x) * scale[0]) as f32, ((p.y - center.y) * scale[1]) as f32];
        self.points.extend(points.iter().map(unit));
        self.drawn += points.len();
        Ok(Some(Entry { hash, extent, chunks, coverage, reused: false }))
    }
}

const NOWHERE: Rect = Rect::new(f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);

/// As `Rect::union_pt`, without the cost of its care for NaN.
#[inline]
fn include(Rect { x0, y0, x1, y1 }: Rect, Point { x, y }: Point) -> Rect {
    let pick = |take, new, old| if take { new } else { old };
    Rect::new(pick(x < x0, x, x0), pick(y < y0, y, y0), pick(x > x1, x, x1), pick(y > y1, y, y1))
}

/// The map that curves are flattened for. Transforms of about the same scale share one, and so share meshes.
#[inline]
fn detail_for(transform: &Affine) -> Affine {
    let squares = transform.frobenius_norm_squared();
    let area = transform.determinant().abs();
    if squares > 3.0 * area {
        return transform.with_translation(kurbo::Vec2::ZERO);
    }
    let largest = transform.spectral_norm();
    // Rounds up to four steps an octave, with slack for a rotation's rounding error.
    const STEP: u64 = 1 << 50;
    Affine::scale(f64::from_bits((largest * 0.999).to_bits() / STEP * STEP + STEP))
}

/// A box that holds the shape, in the path's coordinates, unless the shape is empty.
fn checked_extent(path: &[PathEl], style: Style<'_>) -> Drawn<Option<Rect>> {
    require(path.iter().all(PathEl::is_finite), CanvasError::NotFinite)?;
    require(matches!(path.first(), None | Some(PathEl::MoveTo(_))), CanvasError::NoStart)?;
    let extent = path.iter().fold(NOWHERE, |extent, element| match *element {
        PathEl::MoveTo(to) | PathEl::LineTo(to) => include(extent, to),
        PathEl::QuadTo(a, to) => [a, to].into_iter().fold(extent, include),
        PathEl::CurveTo(a, b, to) => [a, b, to].into_iter().fold(extent, include),
        PathEl::ClosePath => extent,
    });
    let reach = if let Style::Stroke(style) = style { stroke::reach(style) } else { 0.0 };
    Ok((!path.is_empty()).then(|| extent.inflate(reach, reach)))
}

#[cfg(test)]
mod tests {
    use kurbo::{BezPath, Circle, Shape};

    use super::*;

    const FILL: Style<'_> = Style::Fill(Fill::NonZero);

    fn chunks(meshes: &mut Meshes, path: &BezPath, style: Style<'_>, transform: Affine) -> Chunks {
        meshes
            .mesh(path.elements(), None, style, &transform, Bounds::of_size([500, 500]))
            .unwrap()
            .unwrap()
            .chunks
    }

    #[test]
    fn a_mesh_is_shared_across_moves_and_turns_but_not_scales_or_styles() {
        let (mut meshes, path) = (Meshes::default(), Circle::new((50.0, 50.0), 20.0).to_path(0.1));
        let first = chunks(&mut meshes, &path, FILL, Affine::IDENTITY);
        for step in 0..50 {
            let turned = Affine::rotate(f64::from(step)).then_translate((200.0, 200.0).into());
            assert_eq!(chunks(&mut meshes, &path, FILL, turned), first);
        }
        assert!(chunks(&mut meshes, &path, FILL, Affine::scale(4.0)).count > first.count);
        assert_ne!(chunks(&mut meshes, &path, Style::Stroke(&Stroke::new(2.0)), Affine::IDENTITY), first);
    }

    #[test]
    fn changing_paths_are_swept_and_a_steady_one_is_kept() {
        let (mut meshes, steady) = (Meshes::default(), Circle::new((50.0, 50.0), 20.0).to_path(0.1));
        let mut expected = None;
        for frame in 0..20_000 {
            meshes.start_frame();
            let changing = Circle::new((50.0, 50.0), 90.0 + f64::from(frame) * 1e-3).to_path(0.1);
            chunks(&mut meshes, &changing, FILL, Affine::IDENTITY);
            let made = meshes.points.len();
            let kept = chunks(&mut meshes, &steady, FILL, Affine::IDENTITY);
            assert!(frame == 0 || meshes.points.len() == made);
            let points = &meshes.points[kept.first_point as usize..][..kept.point_count()];
            assert_eq!(points, expected.get_or_insert_with(|| points.to_vec()));
            assert!(meshes.points.len() < 2 * MIN_SWEEP);
        }
    }
}
