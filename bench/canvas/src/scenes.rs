//! The scenes, as data that no library owns. Paths are made and text is shaped before the clock starts.

use std::f64::consts::TAU;

use fastrand::Rng;
use vkrt::canvas::kurbo::{
    Affine, BezPath, Cap, Circle, Ellipse, Line, Point, Rect, RoundedRect, Shape, Stroke, Vec2,
};
use vkrt::canvas::parley::{self, PositionedLayoutItem, StyleProperty};
use vkrt::canvas::peniko::{Color, FontData};

pub const BACKGROUND: Color = Color::from_rgb8(16, 24, 32);
pub const SPRITE: f64 = 32.0;
/// The side of the sheet of 16 sprites.
pub const SHEET: u32 = 128;
const SMALL: [u32; 2] = [320, 240];
const LARGE: [u32; 2] = [1920, 1080];

#[derive(Clone)]
pub enum Item {
    Rect(Rect, Color),
    Rounded(RoundedRect, Color),
    Circle(Circle, Color),
    Ellipse(Ellipse, Color),
    /// The numbers are widths. Strokes have round joins and butt caps.
    Ring(Circle, f64, Color),
    Line(Line, f64, Color),
    Fill(BezPath, Color),
    Stroke(BezPath, f64, Color),
    /// The corner of a sprite in the sheet, and where it goes.
    Sprite(Point, Point),
    Text(Box<parley::Layout<()>>, Point, Color),
}

impl Item {
    pub fn path(&self) -> Option<&BezPath> {
        if let Self::Fill(path, _) | Self::Stroke(path, ..) = self { Some(path) } else { None }
    }
}

pub struct Scene {
    pub name: &'static str,
    pub size: [u32; 2],
    /// The part that each frame clears and draws.
    pub area: Rect,
    /// Every path is a new one in each frame: see [`morph`].
    pub morphs: bool,
    pub items: Vec<Item>,
}

impl Scene {
    pub fn is_partial(&self) -> bool {
        self.area.width() < self.size[0].into()
    }

    /// The corner and size of the area.
    pub fn area_pixels(&self) -> [u32; 4] {
        [self.area.x0, self.area.y0, self.area.width(), self.area.height()].map(|value| value as u32)
    }

    /// A scene has at most one text, which comes last.
    pub fn text(&self) -> Option<(&parley::Layout<()>, Point)> {
        if let Item::Text(layout, origin, _) = self.items.last()? { Some((layout, *origin)) } else { None }
    }

    /// The font size of the text, and its glyphs in their places.
    pub fn glyphs<G>(&self, glyph: impl Fn(u32, f32, f32) -> G) -> (f32, Vec<G>) {
        let (mut size, mut glyphs) = (0.0, Vec::new());
        let Some((layout, Point { x, y })) = self.text() else { return (size, glyphs) };
        for item in layout.lines().flat_map(|line| line.items()) {
            if let PositionedLayoutItem::GlyphRun(run) = item {
                size = run.run().font_size();
                glyphs.extend(run.positioned_glyphs().map(|g| glyph(g.id, g.x + x as f32, g.y + y as f32)));
            }
        }
        (size, glyphs)
    }
}

pub struct Assets {
    pub font: FontData,
    /// Premultiplied.
    pub sheet: Vec<[u8; 4]>,
}

impl Assets {
    pub fn load() -> Self {
        let path =
            std::env::var_os("VKRT_FONT").unwrap_or("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf".into());
        let font = std::fs::read(path).expect("VKRT_FONT should name a font file");
        let texel = |index: u32| {
            let (x, y) = (index % SHEET, index / SHEET);
            let offset = Vec2::new(f64::from(x % 32) - 15.5, f64::from(y % 32) - 15.5);
            let alpha = ((15.0 - offset.hypot()) / 2.0).clamp(0.0, 1.0);
            let color = [x * 2, y * 2, if (x / 4 + y / 4) % 2 == 0 { 240 } else { 90 }, 255];
            color.map(|value| (f64::from(value) * alpha).round() as u8)
        };
        Self { font: FontData::new(font.into(), 0), sheet: (0..SHEET * SHEET).map(texel).collect() }
    }

    fn text(&self, string: &str, size: f32, width: f32, origin: (f64, f64)) -> Item {
        let (mut fonts, mut context) = (parley::FontContext::new(), parley::LayoutContext::new());
        let (family, _) = fonts.collection.register_fonts(self.font.data.clone(), None)[0];
        let family = fonts.collection.family_name(family).unwrap().to_owned();
        let mut builder = context.ranged_builder(&mut fonts, string, 1.0, true);
        builder.push_default(parley::FontFamily::named(&family));
        builder.push_default(StyleProperty::FontSize(size));
        let mut layout = builder.build(string);
        layout.break_all_lines(Some(width));
        Item::Text(Box::new(layout), origin.into(), Color::from_rgb8(230, 230, 220))
    }
}

/// `path` itself, or in a morphing scene a copy in `scratch` that no other frame has.
pub fn morph<'a>(scene: &Scene, path: &'a BezPath, frame: usize, scratch: &'a mut BezPath) -> &'a BezPath {
    if !scene.morphs {
        return path;
    }
    let stretch = Affine::scale_non_uniform(1.0 + frame as f64 * 1e-6, 1.0);
    scratch.truncate(0);
    scratch.extend(path.iter().map(|element| stretch * element));
    scratch
}

pub fn all(assets: &Assets, scaled: impl Fn(usize) -> usize) -> Vec<Scene> {
    let scene = |name, size: [u32; 2], items| {
        let area = Rect::new(0.0, 0.0, size[0].into(), size[1].into());
        Scene { name, size, area, morphs: false, items }
    };
    let many = |count, size, item: fn(&mut Dice, usize) -> Item| {
        let mut dice = Dice { rng: Rng::with_seed(7), size };
        (0..count).map(|index| item(&mut dice, index)).collect::<Vec<_>>()
    };
    let mut ellipses = many(100, SMALL, |dice, _| dice.ellipse());
    ellipses.push(assets.text("Tank 3: 71.4 % full, 18.2 °C", 16.0, 320.0, (8.0, 104.0)));
    let area = Rect::new(64.0, 96.0, 144.0, 136.0);
    let mut touching = ellipses.clone();
    touching
        .retain(|item| !matches!(item, Item::Ellipse(ellipse, _) if !ellipse.bounding_box().overlaps(area)));
    vec![
        scene("ellipses", SMALL, ellipses),
        Scene { area, ..scene("partial", SMALL, touching) },
        scene("shapes", LARGE, many(scaled(10_000), LARGE, Dice::mixed)),
        scene("sprites", LARGE, many(scaled(10_000), LARGE, Dice::sprite)),
        scene("text", LARGE, vec![assets.text(&prose(scaled(2_600)), 14.0, 1890.0, (15.0, 8.0))]),
        scene("paths", LARGE, many(scaled(30_000), LARGE, Dice::path)),
        Scene { morphs: true, ..scene("morphing", LARGE, many(scaled(3_000), LARGE, Dice::path)) },
    ]
}

fn prose(words: usize) -> String {
    const WORDS: &str = "The quay was quiet when seven barges, heavy with zinc and juniper, drifted past \
        Oxbow Lock at 5:40. Nobody expected fog; yet every pilot kept a lamp (just in case) above her wheel.";
    let (mut rng, pool) = (Rng::with_seed(7), WORDS.split(' ').collect::<Vec<_>>());
    (0..words).map(|_| pool[rng.usize(..pool.len())]).collect::<Vec<_>>().join(" ")
}

struct Dice {
    rng: Rng,
    size: [u32; 2],
}

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.f64()
    }

    fn point(&mut self) -> Point {
        Point::new(self.between(0.0, self.size[0].into()), self.between(0.0, self.size[1].into()))
    }

    /// Half are opaque.
    fn color(&mut self) -> Color {
        let alpha = if self.rng.bool() { 255 } else { self.rng.u8(64..224) };
        Color::from_rgba8(self.rng.u8(..), self.rng.u8(..), self.rng.u8(..), alpha)
    }

    fn ellipse(&mut self) -> Item {
        Item::Ellipse(
            Ellipse::new(self.point(), (self.between(4.0, 24.0), self.between(4.0, 24.0)), 0.0),
            self.color(),
        )
    }

    fn mixed(&mut self, _: usize) -> Item {
        let (at, radius, width) = (self.point(), self.between(4.0, 24.0), self.between(1.0, 4.0));
        let rect = Rect::from_center_size(at, (2.0 * radius, self.between(8.0, 48.0)));
        let arm = Vec2::from_angle(self.between(0.0, TAU)) * radius;
        match self.rng.u8(..7) {
            0 => Item::Rect(rect, self.color()),
            1 => Item::Rounded(rect.to_rounded_rect(4.0), self.color()),
            2 => Item::Circle(Circle::new(at, radius), self.color()),
            3 => self.ellipse(),
            4 => Item::Ring(Circle::new(at, radius), width, self.color()),
            5 => Item::Line(Line::new(at - arm, at + arm), width, self.color()),
            _ => {
                let mut triangle = BezPath::new();
                triangle.move_to(at + arm);
                triangle.line_to(at - arm);
                triangle.line_to(at + arm.turn_90());
                triangle.close_path();
                Item::Fill(triangle, self.color())
            }
        }
    }

    fn sprite(&mut self, _: usize) -> Item {
        let [column, row] = [(); 2].map(|()| f64::from(self.rng.u8(..4)));
        Item::Sprite(Point::new(column * SPRITE, row * SPRITE), self.point())
    }

    /// Every other path is a closed blob, most of them concave, and the rest are open strokes. Each has
    /// three to seven segments: lines, quadratics and cubics.
    fn path(&mut self, index: usize) -> Item {
        let (center, radius, start) = (self.point(), self.between(6.0, 24.0), self.between(0.0, TAU));
        let (segments, filled) = (self.rng.u32(3..=7), index.is_multiple_of(2));
        let step = if filled { TAU } else { 0.7 * TAU } / f64::from(segments);
        let at = |dice: &mut Self, steps: f64| {
            center + Vec2::from_angle(start + steps * step) * radius * dice.between(0.4, 1.0)
        };
        let mut path = BezPath::new();
        path.move_to(at(self, 0.0));
        for from in (0..segments).map(f64::from) {
            match self.rng.u8(..3) {
                0 => path.line_to(at(self, from + 1.0)),
                1 => path.quad_to(at(self, from + 0.5), at(self, from + 1.0)),
                _ => path.curve_to(at(self, from + 0.33), at(self, from + 0.67), at(self, from + 1.0)),
            }
        }
        if filled {
            path.close_path();
            Item::Fill(path, self.color())
        } else {
            Item::Stroke(path, self.between(1.0, 3.0), self.color())
        }
    }
}

pub fn stroke(width: f64) -> Stroke {
    Stroke::new(width).with_caps(Cap::Butt)
}
