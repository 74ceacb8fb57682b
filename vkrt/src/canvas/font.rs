//! Fonts, which shape strings.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use parley::fontique::{Collection, CollectionOptions};
use parley::{FontContext, FontFamily, Layout, LayoutContext, StyleProperty};
use peniko::Blob;
use skrifa::MetadataProvider;

use super::text::Text;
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
    ///
    /// # Errors
    /// If the file cannot be read, or is not a font with outlines.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let failed = |cause| Error::File { path: path.as_ref().into(), cause };
        let bytes = std::fs::read(&path).map_err(|cause| failed(cause.into()))?;
        Self::parse(bytes.into()).ok_or_else(|| failed(NOT_A_FONT.into()))
    }

    /// A font from the contents of its file, such as a `Vec<u8>` or the result of `include_bytes!`.
    ///
    /// # Errors
    /// If it is not a font with outlines.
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
            *text = Text::invalid(if size < 0.0 { size.into() } else { f64::NAN });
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
    /// The height of an em, in the canvas's units; 16 by default.
    pub size: f64,
    /// Lines break between words to stay within this width. They always break at a newline.
    pub wrap_width: Option<f64>,
}

impl Default for TextStyle {
    fn default() -> Self {
        16.0.into()
    }
}

impl From<f64> for TextStyle {
    fn from(size: f64) -> Self {
        Self { size, wrap_width: None }
    }
}
