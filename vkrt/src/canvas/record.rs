//! Turns shapes and text into a frame's operations, each by the cheapest method that draws it right.

use std::hint::select_unpredictable;

use kurbo::{Affine, Ellipse, PathEl, Point, Rect, Shape, Stroke, Vec2};
use peniko::{Color, Fill};

use super::bounds::Bounds;
use super::error::{CanvasError, Drawn, require};
use super::form::{Form, crop, has_area, is_huge};
use super::frame::{Frame, Method};
use super::geometry::{Chunks, Coverage, Mesh, Meshes, Style, TOLERANCE};
use super::glyphs::{Atlas, SUBPIXEL_BITS};
use super::paint::{Ink, Paint};
use super::path::Outline;
use super::quad::{Kind, Quad, extent_of};
use super::text::{Run, Text};

/// A shape that is not a stored path is listed up to this length.
const MAX_ELEMENTS: usize = 1 << 22;

pub(super) struct Recorder {
    pub frame: Frame,
    pub meshes: Meshes,
    pub atlas: Atlas,
    path: Vec<PathEl>,
}

impl Recorder {
    pub fn new(frame: Frame) -> Self {
        Self { frame, meshes: Meshes::default(), atlas: Atlas::new(), path: Vec::new() }
    }

    pub fn start_frame(&mut self) {
        self.frame.reset();
        self.meshes.start_frame();
        self.atlas.start_frame();
    }

    #[inline]
    pub fn fill(&mut self, outline: &impl Outline, rule: Fill, paint: Paint<'_>) -> Drawn {
        let (shape, _) = outline.shape_and_id();
        if let Some(form) = Form::of_fill(shape)
            && self.form(form, paint)?
        {
            return Ok(());
        }
        let Some(rect) = shape.as_rect() else { return self.shape(outline, Style::Fill(rule), paint) };
        let part = crop(rect, &self.frame.transform, self.frame.visible);
        if self.form(Form::rect(part), paint)? { Ok(()) } else { self.shape(&rect, Style::Fill(rule), paint) }
    }

    #[inline]
    pub fn stroke(&mut self, outline: &impl Outline, style: &Stroke, paint: Paint<'_>) -> Drawn {
        let (shape, _) = outline.shape_and_id();
        require(style.is_finite(), CanvasError::NotFinite)?;
        require(
            style.width >= 0.0 && style.dash_pattern.iter().all(|&dash| dash >= 0.0),
            CanvasError::Negative,
        )?;
        if style.width == 0.0 {
            return Ok(());
        }
        match Form::of_stroke(shape, style) {
            Some(form) if self.form(form, paint)? => Ok(()),
            _ => self.shape(outline, Style::Stroke(style), paint),
        }
    }

    #[inline]
    pub fn ellipse(&mut self, ellipse: Ellipse, width: Option<f64>, paint: Paint<'_>) -> Drawn {
        require(ellipse.is_finite() && width.is_none_or(f64::is_finite), CanvasError::NotFinite)?;
        require(width.is_none_or(|width| width >= 0.0), CanvasError::Negative)?;
        if width == Some(0.0) || self.form(Form::ellipse(ellipse, width), paint)? {
            return Ok(());
        }
        let hole = width.map(|width| ellipse.radii() - Vec2::splat(width)).filter(|radii| radii.y > 0.0);
        let tolerance = self.tolerance(&ellipse);
        let outlines = [ellipse].into_iter().chain(hole.map(|radii| ellipse.with_radii(radii)));
        self.list(outlines.flat_map(|ellipse| ellipse.path_elements(tolerance)))?;
        self.listed(Style::Fill(Fill::EvenOdd), paint)
    }

    #[inline]
    pub fn rects(&mut self, mut rects: impl Iterator<Item = (Rect, Color)>) -> Drawn {
        rects.try_for_each(|(rect, color)| self.fill(&rect, Fill::NonZero, color.into()))
    }

    pub fn triangles(&mut self, triangles: impl Iterator<Item = [Point; 3]>, paint: Paint<'_>) -> Drawn {
        self.list(triangles.flat_map(|[a, b, c]| [PathEl::MoveTo(a), PathEl::LineTo(b), PathEl::LineTo(c)]))?;
        self.listed(Style::Triangles, paint)
    }

    pub fn push_clip(&mut self, outline: &impl Outline, rule: Fill) -> Drawn {
        let (shape, _) = outline.shape_and_id();
        let (transform, window) = (self.frame.transform, self.frame.clip_bounds);
        if let Some(rect) = shape.as_rect() {
            require(rect.is_finite(), CanvasError::NotFinite)?;
            let [_, shear_y, shear_x, ..] = transform.as_coeffs();
            let pixels = transform.transform_rect_bbox(rect);
            if shear_x == 0.0 && shear_y == 0.0 && pixels.is_finite() && pixels == pixels.round() {
                return self.frame.push_clip(Bounds::touched_by(pixels), None);
            }
        }
        let mesh = self.mesh(outline, Style::Fill(rule), window)?;
        let visible = mesh.map(|mesh| (mesh, Bounds::touched_by(extent_of(mesh.frame)).intersect(window)));
        require(mesh.is_none_or(|mesh| mesh.frame.is_finite()), CanvasError::NotFinite)?;
        match visible.filter(|(_, bounds)| !bounds.is_empty()) {
            Some((mesh, bounds)) => {
                let quad = Quad::new(Kind::Box, mesh.frame, bounds.to_f32(), &Ink::default());
                self.frame.push_clip(bounds, Some((rule, quad, mesh.chunks)))
            }
            None => self.frame.push_clip(Bounds::NONE, None),
        }
    }

    /// False if the shape has to be drawn as a path.
    #[inline(always)]
    fn form(&mut self, form: Form, paint: Paint<'_>) -> Drawn<bool> {
        let frame = &mut self.frame;
        let Some(form) = form.in_pixels(&frame.transform) else { return Ok(false) };
        let extent = extent_of(form.frame);
        let bounds = frame.visible_part(extent)?;
        if is_huge(extent) {
            return Ok(false);
        }
        let Some(bounds) = bounds.filter(|_| has_area(&form.frame)) else { return Ok(true) };
        let ink = frame.inks.ink(paint, &frame.transform)?;
        frame.push(frame.key(Method::Shapes, &ink), bounds, form.quad(&ink), Chunks::NONE)?;
        Ok(true)
    }

    #[inline(always)]
    fn shape(&mut self, shape: &impl Outline, style: Style<'_>, paint: Paint<'_>) -> Drawn {
        let mesh = self.mesh(shape, style, self.frame.visible)?;
        self.paint_mesh(mesh, style, paint)
    }

    fn listed(&mut self, style: Style<'_>, paint: Paint<'_>) -> Drawn {
        let mesh = self.meshes.mesh(&self.path, None, style, &self.frame.transform, self.frame.visible)?;
        self.paint_mesh(mesh, style, paint)
    }

    #[inline(always)]
    fn mesh(&mut self, outline: &impl Outline, style: Style<'_>, window: Bounds) -> Drawn<Option<Mesh>> {
        let (shape, id) = outline.shape_and_id();
        let path = match shape.as_path_slice() {
            Some(path) => path,
            None => {
                self.list(shape.path_elements(self.tolerance(shape)))?;
                &self.path
            }
        };
        self.meshes.mesh(path, id, style, &self.frame.transform, window)
    }

    /// In user space, for shapes that approximate their arcs. It is no finer than 64 bits can follow, or
    /// a vast circle would be listed without end.
    fn tolerance(&self, shape: &impl Shape) -> f64 {
        let corners = shape.path_elements(f64::MAX).take(8).filter_map(|element| element.end_point());
        let magnitude = corners.fold(0.0f64, |most, point| most.max(point.x.abs()).max(point.y.abs()));
        (0.1 * TOLERANCE / self.frame.transform.spectral_norm())
            .max(magnitude * f64::EPSILON)
            .max(f64::MIN_POSITIVE)
    }

    fn list(&mut self, elements: impl Iterator<Item = PathEl>) -> Drawn {
        self.path.clear();
        for element in elements {
            require(element.is_finite(), CanvasError::NotFinite)?;
            require(
                self.path.len() < MAX_ELEMENTS,
                CanvasError::TooMany { what: "segments", limit: MAX_ELEMENTS },
            )?;
            self.path.push(element);
        }
        Ok(())
    }

    #[inline(always)]
    fn paint_mesh(&mut self, mesh: Option<Mesh>, style: Style<'_>, paint: Paint<'_>) -> Drawn {
        let Some(mesh) = mesh else { return Ok(()) };
        let ink = self.frame.inks.ink(paint, &self.frame.transform)?;
        self.push_mesh(&mesh, if let Style::Fill(rule) = style { rule } else { Fill::NonZero }, &ink)
    }

    #[inline(always)]
    fn push_mesh(&mut self, mesh: &Mesh, rule: Fill, ink: &Ink) -> Drawn {
        let frame = &mut self.frame;
        let Some(bounds) = frame.visible_part(extent_of(mesh.frame))? else { return Ok(()) };
        // Chosen without branches, which a mix of paths would keep mispredicting.
        let stencilled = mesh.coverage == Coverage::Winding;
        let overlaps = (mesh.coverage == Coverage::Union) & !ink.is_opaque();
        let direct = select_unpredictable(overlaps, Method::Union, Method::Mesh);
        let method = select_unpredictable(stencilled, Method::Stencil(rule), direct);
        frame.needs_depth |= stencilled | overlaps;
        frame.push(
            frame.key(method, ink),
            bounds,
            Quad::new(Kind::Box, mesh.frame, bounds.to_f32(), ink),
            mesh.chunks,
        )
    }

    pub fn text(&mut self, text: &Text, origin: Point, paint: Paint<'_>) -> Drawn {
        require(origin.is_finite() && text.size().is_finite(), CanvasError::NotFinite)?;
        require(text.size().min_side() >= 0.0, CanvasError::Negative)?;
        let ink = self.frame.inks.ink(paint, &self.frame.transform)?;
        let to_pixels = self.frame.transform.pre_translate(origin.to_vec2());
        for run in &text.runs {
            if self.frame.visible_part(to_pixels.transform_rect_bbox(run.reach))?.is_some() {
                self.run(text, run, &to_pixels, &ink)?;
            }
        }
        Ok(())
    }

    fn run(&mut self, text: &Text, run: &Run, to_pixels: &Affine, ink: &Ink) -> Drawn {
        // Keeps positions positive, so that a cast rounds them down.
        const BIAS: i32 = 1 << 16;
        const STEPS: f64 = (1 << SUBPIXEL_BITS) as f64;
        let em_to_pixels =
            *to_pixels * Affine::new([run.size, 0.0, run.slant * run.size, -run.size, 0.0, 0.0]);
        let strike = self.atlas.strike(run, em_to_pixels);
        let to_steps = to_pixels.then_translate(Vec2::splat(f64::from(BIAS) + 0.5 / STEPS)).then_scale(STEPS);
        let key = self.frame.key(Method::Shapes, ink);
        let visible = self.frame.visible;
        let [left, top, right, bottom] = [visible.x0, visible.y0, visible.x1, visible.y1].map(i32::from);
        let (mut first_quad, mut bounds) = (self.frame.quads.len(), Bounds::NONE);
        let blank = Quad::new(Kind::Glyph, Affine::IDENTITY, [0.0; 4], ink);

        for glyph in &text.glyphs[run.glyphs.clone()] {
            let at = Point::new(glyph.x.into(), glyph.y.into());
            let steps = to_steps * at;
            let steps = [steps.x as u32, steps.y as u32];
            let subpixel = steps.map(|steps| steps & ((1 << SUBPIXEL_BITS) - 1));
            let Some(mask) = strike.as_ref().and_then(|s| self.atlas.mask(text, run, s, glyph.id, subpixel))
            else {
                self.frame.end_op(
                    key,
                    std::mem::replace(&mut bounds, Bounds::NONE),
                    first_quad,
                    Chunks::NONE,
                );
                self.large_glyph(
                    text,
                    run,
                    glyph.id,
                    em_to_pixels.with_translation((*to_pixels * at).to_vec2()),
                    ink,
                )?;
                first_quad = self.frame.quads.len();
                continue;
            };
            let [x, y] =
                [0, 1].map(|i| (steps[i] >> SUBPIXEL_BITS) as i32 - BIAS + i32::from(mask.offset[i]));
            let (x0, x1) = (x.max(left), (x + i32::from(mask.size[0])).min(right));
            let (y0, y1) = (y.max(top), (y + i32::from(mask.size[1])).min(bottom));
            if x0 < x1 && y0 < y1 {
                bounds = bounds.union(Bounds { x0: x0 as u16, y0: y0 as u16, x1: x1 as u16, y1: y1 as u16 });
                let center = [(i32::from(mask.texel[0]) - x) as f32, (i32::from(mask.texel[1]) - y) as f32];
                self.frame.push_quad(Quad {
                    center,
                    params: [x0, y0, x1, y1].map(|edge| edge as f32),
                    ..blank
                })?;
            }
        }
        self.frame.end_op(key, bounds, first_quad, Chunks::NONE);
        Ok(())
    }

    #[cold]
    fn large_glyph(&mut self, text: &Text, run: &Run, glyph: u32, em_to_pixels: Affine, ink: &Ink) -> Drawn {
        let outline = self.atlas.outline(text, run, glyph).elements();
        let mesh =
            self.meshes.mesh(outline, None, Style::Fill(Fill::NonZero), &em_to_pixels, self.frame.visible)?;
        mesh.map_or(Ok(()), |mesh| self.push_mesh(&mesh, Fill::NonZero, ink))
    }
}
