//! Makes one mesh from its recipe.

use kurbo::{Affine, Point, Rect};
use peniko::Fill;

use super::crop::Cropper;
use super::extent::extent_of;
use super::fill::is_convex;
use super::flatten::Contours;
use super::recipe::{Recipe, Style};
use super::strip::{CHUNK, Chunks, Strip, check_point_count};
use super::stroke::stroke;
use super::winding::WindingCheck;
use crate::canvas::error::Drawn;

/// How a mesh's triangles make up its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// They do not overlap.
    Exact,
    /// They may overlap, and all lie inside.
    Union,
    /// They are counted by the way they face.
    Winding,
}

/// A mesh among the points of others. Its own are scaled to its box, so that 32 bits serve at any magnitude.
#[derive(Clone, Copy, Debug)]
pub(super) struct Packed {
    pub extent: Rect,
    pub chunks: Chunks,
    pub coverage: Coverage,
}

impl Packed {
    /// Once the points that it was packed into follow `count` others.
    #[inline]
    pub fn after(mut self, count: usize) -> Self {
        self.chunks.first_point += count as u32;
        self
    }
}

/// Holds the mesh that it made last, and memory to work in.
#[derive(Default)]
pub(super) struct Tessellator {
    strip: Strip,
    contours: Contours,
    uncropped: Strip,
    cropped: Contours,
    cropper: Cropper,
    winding: WindingCheck,
}

impl Tessellator {
    /// Makes a mesh that serves wherever the path is moved or turned. There is none if the path may wind
    /// too often somewhere.
    pub fn whole(&mut self, recipe: &Recipe) -> Drawn<Option<Coverage>> {
        let coverage = self.outline(recipe)?;
        if is_counted(recipe, coverage) && !self.winding.surely_fits(&self.contours, recipe.detail) {
            return Ok(None);
        }
        self.contours.iter().for_each(|polygon| self.strip.polygon(polygon));
        Ok(Some(coverage))
    }

    /// Makes a mesh in pixels, of the part inside `window`.
    pub fn cropped(&mut self, recipe: &Recipe, transform: &Affine, window: Rect) -> Drawn<Coverage> {
        let coverage = self.outline(recipe)?;
        std::mem::swap(&mut self.strip, &mut self.uncropped);
        self.strip.points.clear();
        for triangle in self.uncropped.points.array_windows().filter(|[a, b, c]| a != b && b != c && a != c) {
            self.strip.polygon(self.cropper.crop(&triangle.map(|point| *transform * point), window));
            check_point_count(self.strip.points.len())?;
        }
        self.contours.points.iter_mut().for_each(|point| *point = *transform * *point);
        self.cropped.clear();
        self.contours.iter().for_each(|polygon| self.cropped.push(self.cropper.crop(polygon, window)));
        if is_counted(recipe, coverage) {
            self.winding.check(&self.cropped, window)?;
        }
        self.cropped.iter().for_each(|polygon| self.strip.polygon(polygon));
        Ok(coverage)
    }

    /// Leaves a stroke in the strip, and anything else in the contours.
    fn outline(&mut self, &Recipe { path, style, ref detail }: &Recipe) -> Drawn<Coverage> {
        self.strip.points.clear();
        self.contours.clear();
        if let Style::Stroke(pen) = style {
            return stroke(path, pen, detail, &mut self.strip).map(|()| Coverage::Union);
        }
        self.contours.flatten(path, detail)?;
        Ok(match style {
            _ if self.contours.iter().len() == 1 && is_convex(&self.contours.points) => Coverage::Exact,
            Style::Triangles => Coverage::Union,
            _ => Coverage::Winding,
        })
    }

    pub fn point_count(&self) -> usize {
        self.strip.points.len()
    }

    /// Adds the mesh to `points`, unless it has no area.
    pub fn pack(&mut self, coverage: Coverage, points: &mut Vec<[f32; 2]>) -> Option<Packed> {
        let extent = extent_of(&self.strip.points);
        if !(extent.width() > 0.0 && extent.height() > 0.0) {
            return None;
        }
        self.strip.end_piece(CHUNK);
        let count = (self.strip.points.len() / CHUNK) as u32;
        let chunks = Chunks { first_point: points.len() as u32, count };
        let (center, scale) = (extent.center(), [2.0 / extent.width(), 2.0 / extent.height()]);
        let unit = |p: &Point| [((p.x - center.x) * scale[0]) as f32, ((p.y - center.y) * scale[1]) as f32];
        points.extend(self.strip.points.iter().map(unit));
        Some(Packed { extent, chunks, coverage })
    }
}

/// Whether the stencil has to hold the whole winding number.
fn is_counted(recipe: &Recipe, coverage: Coverage) -> bool {
    coverage == Coverage::Winding && matches!(recipe.style, Style::Fill(Fill::NonZero))
}
