//! Fonts, and text shaped into glyphs.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use kurbo::{Rect, Size};
use parking_lot::Mutex;
use parley::fontique::{Collection, CollectionOptions};
use parley::{FontContext, FontFamily, Layout, LayoutContext, PositionedLayoutItem, StyleProperty};
use peniko::{Blob, FontData};
use skrifa::MetadataProvider;
use skrifa::instance::NormalizedCoord;

use crate::{Error, Result};

const NOT_A_FONT: &str = "not a TrueType or OpenType font with outlines";

/// A TrueType or OpenType font, which shapes strings into [`Text`]. Clones share it.
#[derive(Clone)]
pub struct Font(Arc<Mutex<Shaper>>);

struct Shaper {
    family: String,
    fonts: FontContext,
    context: LayoutContext<()>,
    layout: Layout<()>,
}

impl Font {
    /// Reads a font file. Of a collection, the first family is used.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let failed = |cause| Error::File { path: path.as_ref().into(), cause };
        let bytes = std::fs::read(&path).map_err(|cause| failed(cause.into()))?;
        Self::parse(bytes.into()).ok_or_else(|| failed(NOT_A_FONT.into()))
    }

    /// A font from the contents of its file, such as a `Vec<u8>` or the result of `include_bytes!`.
    pub fn decode(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::parse(Blob::new(Arc::new(bytes)))
            .ok_or_else(|| Error::File { path: "(font in memory)".into(), cause: NOT_A_FONT.into() })
    }

    fn parse(data: Blob<u8>) -> Option<Self> {
        skrifa::FontRef::from_index(data.data(), 0).ok()?.outline_glyphs().format()?;
        let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts: false });
        let families = collection.register_fonts(data, None);
        let (first, _) = families.iter().find(|(_, fonts)| fonts.iter().any(|font| font.index() == 0))?;
        let family = collection.family_name(*first)?.to_owned();
        let fonts = FontContext { collection, source_cache: Default::default() };
        Some(Self(Arc::new(Mutex::new(Shaper {
            family,
            fonts,
            context: LayoutContext::new(),
            layout: Layout::new(),
        }))))
    }

    /// Shapes `string`. The style can be a bare size: `font.shape("Hello", 16.0)`.
    pub fn shape(&self, string: &str, style: impl Into<TextStyle>) -> Text {
        let mut text = Text::default();
        self.shape_into(&mut text, string, style);
        text
    }

    /// As [`shape`](Self::shape), reusing the memory of `text`: for a label that changes often.
    pub fn shape_into(&self, text: &mut Text, string: &str, style: impl Into<TextStyle>) {
        let TextStyle { size, wrap_width } = style.into();
        let (size, wrap_width) = (size as f32, wrap_width.map(|width| width as f32));
        if !size.is_finite() || size < 0.0 || wrap_width.is_some_and(f32::is_nan) {
            // Reported when the text is drawn, like any other bad number.
            let size = if size < 0.0 { size.into() } else { f64::NAN };
            *text = Text { size: Size::new(size, size), ..Text::default() };
            return;
        }
        let Shaper { family, fonts, context, layout } = &mut *self.0.lock();
        let mut builder = context.ranged_builder(fonts, string, 1.0, true);
        builder.push_default(StyleProperty::FontFamily(FontFamily::named(family)));
        builder.push_default(StyleProperty::FontSize(size));
        builder.build_into(layout, string);
        layout.break_all_lines(wrap_width);
        text.set(layout);
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Font").field(&self.0.lock().family).finish()
    }
}

/// How a string is laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    /// The height of an em, in the canvas's units.
    pub size: f64,
    /// Lines break between words to stay within this width. They always break at a newline.
    pub wrap_width: Option<f64>,
}

impl From<f64> for TextStyle {
    fn from(size: f64) -> Self {
        Self { size, wrap_width: None }
    }
}

/// Shaped text, to be drawn any number of times. Its origin is the top-left corner of its first line.
///
/// It comes from [`Font::shape`] or, for several fonts and sizes, alignment and system fonts, from a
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

    fn set<B: parley::Brush>(&mut self, layout: &Layout<B>) {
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
