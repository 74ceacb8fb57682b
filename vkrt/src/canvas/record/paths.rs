//! Paths, as meshes. One that is new leaves a blank in the frame until the list ends.

use kurbo::{Affine, PathEl, Shape, Stroke};
use peniko::Fill;

use super::Recorder;
use crate::canvas::error::{Call, CanvasError, Drawn, require};
use crate::canvas::frame::{Blank, Ink};
use crate::canvas::geometry::{Bounds, Figure, Ordered, Style, Survey, TOLERANCE, Ticket};
use crate::canvas::paint::Paint;
use crate::canvas::path::{FixedPath, Outline};

/// A shape that is not a stored path is listed up to this length.
const MAX_ELEMENTS: usize = 1 << 22;

/// What it takes to fill a blank, once its mesh is made.
pub(super) struct Waiting {
    blank: Blank,
    ticket: Ticket,
    transform: Affine,
    rule: Fill,
    ink: Ink,
    call: Call,
}

impl Recorder {
    #[inline(always)]
    pub(super) fn outline(
        &mut self,
        outline: &impl Outline,
        style: Style<&Stroke>,
        paint: Paint<'_>,
    ) -> Drawn {
        let Some(FixedPath { path, survey }) = outline.as_fixed() else {
            return self.shape(outline.shape(), style, paint);
        };
        self.path(path.elements(), survey, style, paint)
    }

    #[inline(always)]
    fn shape(&mut self, shape: &impl Shape, style: Style<&Stroke>, paint: Paint<'_>) -> Drawn {
        match shape.as_path_slice() {
            Some(path) => self.path(path, &Survey::of(path), style, paint),
            None => self.elements(
                shape.path_elements(tolerance(shape, &self.frame.state.transform)),
                style,
                paint,
            ),
        }
    }

    pub(super) fn elements(
        &mut self,
        elements: impl Iterator<Item = PathEl>,
        style: Style<&Stroke>,
        paint: Paint<'_>,
    ) -> Drawn {
        let mut scratch = std::mem::take(&mut self.scratch);
        let drawn =
            listed(elements, &mut scratch).and_then(|path| self.path(path, &Survey::of(path), style, paint));
        self.scratch = scratch;
        drawn
    }

    #[inline(always)]
    fn path(&mut self, path: &[PathEl], survey: &Survey, style: Style<&Stroke>, paint: Paint<'_>) -> Drawn {
        let ink = self.frame.ink(paint)?;
        let transform = &self.frame.state.transform;
        let hash = Figure { path, survey, style, transform }.hash();
        match self.meshes.find(hash, transform) {
            Some(mesh) => self.frame.push_mesh(&mesh, style.rule(), &ink),
            None => self.new_path(hash, path, survey, style, ink),
        }
    }

    fn new_path(
        &mut self,
        hash: u64,
        path: &[PathEl],
        survey: &Survey,
        style: Style<&Stroke>,
        ink: Ink,
    ) -> Drawn {
        let (transform, rule) = (self.frame.state.transform, style.rule());
        match self.meshes.order(
            hash,
            &Figure { path, survey, style, transform: &transform },
            self.frame.state.visible,
        )? {
            Ordered::Now(Some(mesh)) => self.frame.push_mesh(&mesh, rule, &ink)?,
            Ordered::Now(None) => {}
            Ordered::Later(ticket, bounds) => {
                let blank = self.frame.push_blank(bounds)?;
                self.waiting.push(Waiting { blank, ticket, transform, rule, ink, call: self.call });
            }
        }
        Ok(())
    }

    /// What follows is culled by the mask's bounds, so its mesh cannot wait.
    pub(super) fn push_mask(&mut self, outline: &impl Outline, rule: Fill) -> Drawn {
        let (transform, window) = (self.frame.state.transform, self.frame.state.clip_bounds);
        let shape = outline.shape();
        let path = match shape.as_path_slice() {
            Some(path) => path,
            None => listed(shape.path_elements(tolerance(shape, &transform)), &mut self.scratch)?,
        };
        let survey = &outline.as_fixed().map_or_else(|| Survey::of(path), |fixed| fixed.survey);
        let figure = Figure { path, survey, style: Style::Fill(rule), transform: &transform };
        if let Some(mesh) = self.meshes.now(&figure, window)?
            && let Some(bounds) = window.part_under(mesh.hull.extent())?
        {
            return self.frame.push_clip(bounds, Some((&mesh, rule)));
        }
        self.frame.push_clip(Bounds::NONE, None)
    }

    /// Fills the blanks, once the list has ended.
    pub fn collect_meshes(&mut self) -> crate::Result<()> {
        let Self { frame, meshes, waiting, .. } = self;
        if !waiting.is_empty() {
            meshes.finish();
        }
        for &Waiting { blank, ticket, ref transform, rule, ref ink, call } in &*waiting {
            let mut fill = || match meshes.collect(ticket, transform, frame.visible_at(blank))? {
                Some(mesh) => frame.fill_blank(blank, &mesh, rule, ink),
                None => Ok(()),
            };
            fill().map_err(|cause| call.refused(cause))?;
        }
        Ok(())
    }
}

fn listed(elements: impl Iterator<Item = PathEl>, path: &mut Vec<PathEl>) -> Drawn<&[PathEl]> {
    path.clear();
    for element in elements {
        require(element.is_finite(), CanvasError::NotFinite)?;
        require(path.len() < MAX_ELEMENTS, CanvasError::TooMany { what: "segments", limit: MAX_ELEMENTS })?;
        path.push(element);
    }
    Ok(path)
}

/// In user space, for shapes that approximate their arcs. It is no finer than 64 bits can follow, or a vast
/// circle would be listed without end.
pub(super) fn tolerance(shape: &impl Shape, transform: &Affine) -> f64 {
    let corners = shape.path_elements(f64::MAX).take(8).filter_map(|element| element.end_point());
    let magnitude = corners.fold(0.0f64, |most, point| most.max(point.x.abs()).max(point.y.abs()));
    (0.1 * TOLERANCE / transform.spectral_norm()).max(magnitude * f64::EPSILON).max(f64::MIN_POSITIVE)
}
