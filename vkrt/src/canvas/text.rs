//! Text that has been shaped into glyphs.

use std::hash::BuildHasher;
use std::ops::Range;

use kurbo::{Rect, Size};
use parley::{Layout, PositionedLayoutItem};
use peniko::FontData;
use skrifa::instance::NormalizedCoord;

/// Shaped text, to be drawn any number of times. Its origin is the top-left corner of its first line.
///
/// It comes from [`Font::shape`](super::Font::shape) or, for several fonts and sizes, alignment and system fonts, from a
/// [`parley::Layout`].
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub(super) runs: Vec<Run>,
    pub(super) glyphs: Vec<Glyph>,
    pub(super) coords: Vec<NormalizedCoord>,
    size: Size,
    baseline: f64,
}

/// Glyphs of one line in one face and size.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub font: FontData,
    /// Stands for the font and its variation.
    pub face: u64,
    pub size: f64,
    /// How far an upright font leans to pass for italic, per unit of height.
    pub slant: f64,
    pub glyphs: Range<usize>,
    pub coords: Range<usize>,
    /// Holds every glyph of any usual font.
    pub reach: Rect,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Glyph {
    pub id: u32,
    pub x: f32,
    pub y: f32,
}

impl Text {
    /// The width of the longest line and the height of all lines.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How far below the origin the first line's baseline lies.
    pub fn baseline(&self) -> f64 {
        self.baseline
    }

    /// Text without glyphs, whose bad size is reported when it is drawn, like any other bad number.
    pub(super) fn invalid(size: f64) -> Self {
        Self { size: Size::new(size, size), ..Self::default() }
    }

    pub(super) fn set<B: parley::Brush>(&mut self, layout: &Layout<B>) {
        const REACH_EMS: f64 = 4.0;
        self.runs.clear();
        self.glyphs.clear();
        self.coords.clear();
        self.size = Size::new(layout.width().into(), layout.height().into());
        self.baseline = layout.first_baseline().unwrap_or(0.0).into();
        for item in layout.lines().flat_map(|line| line.items()) {
            let PositionedLayoutItem::GlyphRun(placed) = item else { continue };
            let (run, first_glyph, first_coord) = (placed.run(), self.glyphs.len(), self.coords.len());
            self.glyphs.extend(placed.positioned_glyphs().map(|g| Glyph { id: g.id, x: g.x, y: g.y }));
            self.coords
                .extend(run.normalized_coords().iter().map(|c| NormalizedCoord::from_bits(c.to_bits())));
            let (font, size) = (run.font().clone(), f64::from(run.font_size()));
            let identity = (font.data.id(), font.index, &self.coords[first_coord..]);
            let (x, y) = (f64::from(placed.offset()), f64::from(placed.baseline()));
            self.runs.push(Run {
                face: foldhash::quality::FixedState::default().hash_one(identity),
                font,
                size,
                slant: run.synthesis().skew().map_or(0.0, |degrees| f64::from(degrees).to_radians().tan()),
                glyphs: first_glyph..self.glyphs.len(),
                coords: first_coord..self.coords.len(),
                reach: Rect::new(x, y, x + f64::from(placed.advance()), y)
                    .inflate(REACH_EMS * size, REACH_EMS * size),
            });
        }
    }
}

/// Takes the glyphs and their places. Brushes, underlines and inline boxes are left to the caller.
impl<B: parley::Brush> From<&Layout<B>> for Text {
    fn from(layout: &Layout<B>) -> Self {
        let mut text = Self::default();
        text.set(layout);
        text
    }
}
