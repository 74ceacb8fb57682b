//! The outlines of glyphs, read from their fonts.

use kurbo::{BezPath, Point};
use skrifa::MetadataProvider;
use skrifa::instance::Size;
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::raw::TableProvider;

use crate::canvas::text::{Run, Text};

/// Makes `path` the glyph in ems, with y upwards. It is empty if the font lacks it or is damaged there.
pub(super) fn trace(text: &Text, run: &Run, glyph: u32, path: &mut BezPath) {
    path.truncate(0);
    let mut draw = || {
        let font = skrifa::FontRef::from_index(run.font.data.data(), run.font.index).ok()?;
        let scale = f64::from(font.head().ok()?.units_per_em().max(1)).recip();
        let settings = DrawSettings::unhinted(Size::unscaled(), &text.coords[run.coords.clone()]);
        font.outline_glyphs().get(glyph.into())?.draw(settings, &mut Pen { path, scale }).ok()
    };
    if draw().is_none() {
        path.truncate(0);
    }
}

struct Pen<'a> {
    path: &'a mut BezPath,
    scale: f64,
}

impl Pen<'_> {
    fn at(&self, x: f32, y: f32) -> Point {
        Point::new(f64::from(x) * self.scale, f64::from(y) * self.scale)
    }
}

impl OutlinePen for Pen<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.at(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.at(x, y));
    }

    fn quad_to(&mut self, ax: f32, ay: f32, x: f32, y: f32) {
        self.path.quad_to(self.at(ax, ay), self.at(x, y));
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.path.curve_to(self.at(ax, ay), self.at(bx, by), self.at(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}
