//! Paths, as meshes. One that is new leaves a blank in the frame until the list ends.

use kurbo::{Affine, PathEl, Shape, Stroke};
use peniko::Fill;

use super::Recorder;
use crate::canvas::error::{Call, CanvasError, Drawn, require};
use crate::canvas::frame::{Blank, Ink};
use crate::canvas::geometry::{Bounds, Found, Recipe, Style, Survey, TOLERANCE, Ticket};
use crate::canvas::paint::Paint;
use crate::canvas::path::Outline;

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
        let state = &self.frame.state;
        let recipe = recipe(outline, style, &state.transform, &mut self.path)?;
        let found = self.meshes.soon(&recipe, &state.transform, state.visible)?;
        self.paint(found, style, paint)
    }

    pub(super) fn elements(
        &mut self,
        elements: impl Iterator<Item = PathEl>,
        style: Style<&Stroke>,
        paint: Paint<'_>,
    ) -> Drawn {
        let state = &self.frame.state;
        let path = listed(elements, &mut self.path)?;
        let recipe = Recipe::new(path, &Survey::of(path), style, &state.transform);
        let found = self.meshes.soon(&recipe, &state.transform, state.visible)?;
        self.paint(found, style, paint)
    }

    #[inline(always)]
    fn paint(&mut self, found: Found, style: Style<&Stroke>, paint: Paint<'_>) -> Drawn {
        let ink = self.frame.ink(paint)?;
        let rule = if let Style::Fill(rule) = style { rule } else { Fill::NonZero };
        match found {
            Found::Now(Some(mesh)) => self.frame.push_mesh(&mesh, rule, &ink)?,
            Found::Now(None) => {}
            Found::Later(ticket, bounds) => {
                let (blank, transform) = (self.frame.push_blank(bounds)?, self.frame.state.transform);
                self.waiting.push(Waiting { blank, ticket, transform, rule, ink, call: self.call });
            }
        }
        Ok(())
    }

    /// What follows is culled by the mask's bounds, so its mesh cannot wait.
    pub(super) fn push_mask(&mut self, outline: &impl Outline, rule: Fill) -> Drawn {
        let (transform, window) = (self.frame.state.transform, self.frame.state.clip_bounds);
        let recipe = recipe(outline, Style::Fill(rule), &transform, &mut self.path)?;
        if let Some(mesh) = self.meshes.now(&recipe, &transform, window)?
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

/// A shape that stores no path is listed in `scratch`.
#[inline(always)]
fn recipe<'a>(
    outline: &'a impl Outline,
    style: Style<&'a Stroke>,
    transform: &Affine,
    scratch: &'a mut Vec<PathEl>,
) -> Drawn<Recipe<'a>> {
    let shape = outline.shape();
    let path = match shape.as_path_slice() {
        Some(path) => path,
        None => listed(shape.path_elements(tolerance(shape, transform)), scratch)?,
    };
    let survey = outline.as_fixed().map_or_else(|| Survey::of(path), |fixed| fixed.survey);
    Ok(Recipe::new(path, &survey, style, transform))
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
