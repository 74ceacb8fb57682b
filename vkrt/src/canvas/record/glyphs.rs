//! Text: as masks from the atlas, or as paths where it is too large for that.

use kurbo::{Affine, Point, Vec2};
use peniko::Fill;

use super::Recorder;
use super::atlas::SUBPIXEL_BITS;
use super::outline::trace;
use crate::canvas::error::{CanvasError, Drawn, require};
use crate::canvas::frame::{Ink, Kind, Method, Mode, Quad};
use crate::canvas::geometry::{Bounds, Figure, Style, Survey};
use crate::canvas::paint::Paint;
use crate::canvas::text::{Run, Text};

impl Recorder {
    pub fn text(&mut self, text: &Text, origin: Point, paint: Paint<'_>) -> Drawn {
        require(origin.is_finite() && text.size().is_finite(), CanvasError::NotFinite)?;
        require(text.size().min_side() >= 0.0, CanvasError::Negative)?;
        let ink = self.frame.ink(paint)?;
        let to_pixels = self.frame.state.transform.pre_translate(origin.to_vec2());
        for run in &text.runs {
            if self.frame.state.visible.part_under(to_pixels.transform_rect_bbox(run.reach))?.is_some() {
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
        let key = self.frame.key(Mode::new(Method::Shapes).with_ink(ink));
        let visible = self.frame.state.visible;
        let mut bounds = Bounds::NONE;
        let template = Quad::new(Kind::Glyph, Default::default(), [0.0; 4], ink);

        for glyph in &text.glyphs[run.glyphs.clone()] {
            let at = Point::new(glyph.x.into(), glyph.y.into());
            let steps = to_steps * at;
            let steps = [steps.x as u32, steps.y as u32];
            let subpixel = steps.map(|steps| steps & ((1 << SUBPIXEL_BITS) - 1));
            let Some(mask) = strike.as_ref().and_then(|s| self.atlas.mask(text, run, s, glyph.id, subpixel))
            else {
                self.frame.group_quads(key, std::mem::replace(&mut bounds, Bounds::NONE));
                trace(text, run, glyph.id, &mut self.glyph);
                self.large_glyph(&em_to_pixels.with_translation((*to_pixels * at).to_vec2()), ink)?;
                continue;
            };
            let [x, y] =
                [0, 1].map(|i| (steps[i] >> SUBPIXEL_BITS) as i32 - BIAS + i32::from(mask.offset[i]));
            let part = visible.intersect(Bounds::at([x, y], mask.size.map(i32::from)));
            if !part.is_empty() {
                bounds = bounds.union(part);
                let center = [(i32::from(mask.texel[0]) - x) as f32, (i32::from(mask.texel[1]) - y) as f32];
                self.frame.push_quad(Quad { center, params: part.to_f32(), ..template })?;
            }
        }
        self.frame.group_quads(key, bounds);
        Ok(())
    }

    #[cold]
    fn large_glyph(&mut self, em_to_pixels: &Affine, ink: &Ink) -> Drawn {
        let path = self.glyph.elements();
        let (survey, style) = (&Survey::of(path), Style::Fill(Fill::NonZero));
        let mesh = self
            .meshes
            .now(&Figure { path, survey, style, transform: em_to_pixels }, self.frame.state.visible)?;
        mesh.map_or(Ok(()), |mesh| self.frame.push_mesh(&mesh, Fill::NonZero, ink))
    }
}
