//! Fills, strokes and clips: as one quad or a scissor where that will do, and otherwise as paths.

use kurbo::{Ellipse, PathEl, Point, Shape, Stroke, Vec2};
use peniko::Fill;

use super::Recorder;
use super::form::Form;
use crate::canvas::error::{CanvasError, Drawn, require};
use crate::canvas::frame::{Method, Mode};
use crate::canvas::geometry::{Bounds, Style, crop_rect};
use crate::canvas::paint::Paint;
use crate::canvas::path::Outline;

impl Recorder {
    #[inline]
    pub fn fill(&mut self, outline: &impl Outline, rule: Fill, paint: Paint<'_>) -> Drawn {
        let shape = outline.shape();
        if let Some(form) = Form::of_fill(shape)
            && self.form(form, paint)?
        {
            return Ok(());
        }
        let Some(rect) = shape.as_rect() else { return self.outline(outline, Style::Fill(rule), paint) };
        let part = crop_rect(rect, &self.frame.state.transform, self.frame.state.visible);
        if self.form(Form::rect(part), paint)? {
            Ok(())
        } else {
            self.outline(&rect, Style::Fill(rule), paint)
        }
    }

    #[inline]
    pub fn stroke(&mut self, outline: &impl Outline, pen: &Stroke, paint: Paint<'_>) -> Drawn {
        require(pen.is_finite(), CanvasError::NotFinite)?;
        require(pen.width >= 0.0 && pen.dash_pattern.iter().all(|&dash| dash >= 0.0), CanvasError::Negative)?;
        if pen.width == 0.0 {
            return Ok(());
        }
        match Form::of_stroke(outline.shape(), pen) {
            Some(form) if self.form(form, paint)? => Ok(()),
            _ => self.outline(outline, Style::Stroke(pen), paint),
        }
    }

    /// With a `width`, only that much inside the rim.
    #[inline]
    pub fn ellipse(&mut self, ellipse: Ellipse, width: Option<f64>, paint: Paint<'_>) -> Drawn {
        require(ellipse.is_finite() && width.is_none_or(f64::is_finite), CanvasError::NotFinite)?;
        require(width.is_none_or(|width| width >= 0.0), CanvasError::Negative)?;
        if width == Some(0.0) || self.form(Form::ellipse(ellipse, width), paint)? {
            return Ok(());
        }
        let hole = width.map(|width| ellipse.radii() - Vec2::splat(width)).filter(|radii| radii.y > 0.0);
        let tolerance = super::paths::tolerance(&ellipse, &self.frame.state.transform);
        let rims = [ellipse].into_iter().chain(hole.map(|radii| ellipse.with_radii(radii)));
        self.elements(rims.flat_map(|rim| rim.path_elements(tolerance)), Style::Fill(Fill::EvenOdd), paint)
    }

    pub fn triangles(&mut self, triangles: impl Iterator<Item = [Point; 3]>, paint: Paint<'_>) -> Drawn {
        let sides = |[a, b, c]: [Point; 3]| [PathEl::MoveTo(a), PathEl::LineTo(b), PathEl::LineTo(c)];
        self.elements(triangles.flat_map(sides), Style::Triangles, paint)
    }

    pub fn push_clip(&mut self, outline: &impl Outline, rule: Fill) -> Drawn {
        if let Some(rect) = outline.shape().as_rect() {
            require(rect.is_finite(), CanvasError::NotFinite)?;
            let [_, shear_y, shear_x, ..] = self.frame.state.transform.as_coeffs();
            let pixels = self.frame.state.transform.transform_rect_bbox(rect);
            if shear_x == 0.0 && shear_y == 0.0 && pixels.is_finite() && pixels == pixels.round() {
                let bounds = self.frame.state.clip_bounds.part_under(pixels)?;
                return self.frame.push_clip(bounds.unwrap_or(Bounds::NONE), None);
            }
        }
        self.push_mask(outline, rule)
    }

    /// False if the shape has to be drawn as a path.
    #[inline(always)]
    fn form(&mut self, form: Form, paint: Paint<'_>) -> Drawn<bool> {
        let frame = &mut self.frame;
        let Some(form) = form.in_pixels(&frame.state.transform) else { return Ok(false) };
        let bounds = frame.state.visible.part_under(form.hull.extent())?;
        if form.hull.is_huge() {
            return Ok(false);
        }
        let Some(bounds) = bounds.filter(|_| form.hull.has_area()) else { return Ok(true) };
        let ink = frame.ink(paint)?;
        frame.push(frame.key(Mode::new(Method::Shapes).with_ink(&ink)), bounds, form.quad(&ink))?;
        Ok(true)
    }
}
