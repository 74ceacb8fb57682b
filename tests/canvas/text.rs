//! Shaping, and glyphs against their outlines in tiny-skia.

use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::SvgPen;
use vkrt::Error;
use vkrt::canvas::kurbo::{Affine, BezPath};
use vkrt::canvas::{Font, TextStyle};

use crate::on_both_backends;
use crate::reference::compare;
use crate::{GLASS, NIGHT, ORANGE, SIZE, font_path, frame, picture};

/// The outlines of letters that need no shaping, from the baseline.
fn outlines(string: &str, size: f64) -> BezPath {
    let data = std::fs::read(font_path()).unwrap();
    let (font, size) = (skrifa::FontRef::new(&data).unwrap(), Size::new(size as f32));
    let (mut path, mut x) = (BezPath::new(), 0.0);
    for glyph in string.chars().map(|letter| font.charmap().map(letter).unwrap()) {
        let mut pen = SvgPen::new();
        font.outline_glyphs().get(glyph).unwrap().draw(size, &mut pen).unwrap();
        path.extend(Affine::FLIP_Y.then_translate((x, 0.0).into()) * BezPath::from_svg(&pen).unwrap());
        x += f64::from(font.glyph_metrics(size, LocationRef::default()).advance_width(glyph).unwrap());
    }
    path
}

#[test]
fn glyphs_match_their_outlines_at_any_size_and_angle() {
    on_both_backends(|rig| {
        let font = Font::open(font_path())?;
        for (name, string, size, transform) in [
            ("small", "18 hén blúe gud", 13.0, Affine::translate((2.3, 30.0))),
            (
                "turned",
                "mug8",
                18.0,
                Affine::rotate(-0.5).then_scale(2.0).then_translate((-4.0, 54.0).into()),
            ),
            ("large", "g&", 150.0, Affine::translate((-20.0, -80.0))),
        ] {
            let text = font.shape(string, size);
            compare(rig, &format!("text-{name}"), |twin| {
                twin.clear(NIGHT);
                twin.transformed(transform, |twin| {
                    twin.list.text(&text, (0.0, 0.0), GLASS);
                    twin.skia
                        .fill(&(Affine::translate((0.0, text.baseline())) * outlines(string, size)), GLASS);
                });
            })?;
        }
        Ok(())
    });
}

#[test]
fn text_is_kerned_wrapped_and_indifferent_to_how_it_was_saved() {
    on_both_backends(|rig| {
        let font = Font::open(font_path())?;
        let size = |string| font.shape(string, 20.0).size();
        assert!(size("AV").width < size("A").width + size("V").width - 0.5);
        let wrapped = font.shape("one two three", TextStyle { size: 20.0, wrap_width: Some(60.0) }).size();
        assert!(wrapped.width <= 60.0 && wrapped.height > 2.5 * size("one").height);
        let drawn = |string| picture(rig, 4, |list| list.text(&font.shape(string, 20.0), (4.0, 4.0), ORANGE));
        assert!(drawn("\u{feff}cafe\u{301}\r\nbar")? == drawn("café\nbar")?);
        assert!(drawn("")?.iter().all(|&pixel| pixel == [0; 4]));
        Ok(())
    });
}

#[test]
fn text_stays_right_while_the_atlas_fills_and_starts_again() {
    on_both_backends(|rig| {
        let font = Font::open(font_path())?;
        let (label, filler) = (font.shape("Label", 20.0), font.shape("@", 128.0));
        let expected = picture(rig, 1, |list| list.text(&label, (4.0, 4.0), ORANGE))?;
        let mut canvas = rig.canvas(SIZE, 1)?;
        for round in 0..5 {
            frame(&mut canvas, |list| {
                for step in 0..160 {
                    list.push_transform(Affine::rotate(f64::from(round * 160 + step) * 2e-4));
                    list.text(&filler, (0.0, 0.0), GLASS);
                    list.pop_transform();
                }
            })?;
            frame(&mut canvas, |list| {
                list.clear(NIGHT.with_alpha(0.0));
                list.text(&label, (4.0, 4.0), ORANGE);
            })?;
            assert!(canvas.image().to_vec()? == expected, "round {round}");
        }
        Ok(())
    });
}

#[test]
fn bad_fonts_are_refused_by_name() {
    let missing = Font::open("no such font.ttf").unwrap_err();
    assert!(matches!(missing, Error::File { .. }));
    assert!(missing.to_string().contains("no such font.ttf"));
    assert!(Font::open("Cargo.toml").unwrap_err().to_string().contains("Cargo.toml: not a TrueType"));
    let cut_short = std::fs::read(font_path()).unwrap()[..2000].to_vec();
    assert!(matches!(Font::decode(cut_short), Err(Error::File { .. })));
}
