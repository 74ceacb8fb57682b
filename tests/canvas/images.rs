//! Images under affine placement.

use tiny_skia as sk;
use vkrt::canvas::ImageStyle;
use vkrt::canvas::kurbo::{Affine, Rect, Shape};
use vkrt::canvas::peniko::{Color, Fill};
use vkrt::format::Rgba8Srgb;
use vkrt::{Filter, Image2D};

use crate::on_both_backends;
use crate::reference::{compare, sk_path, sk_transform};
use crate::{BOTH, GLASS, NIGHT, ORANGE, SIZE, at, frame, pentagram, picture};

const SIDE: u32 = 12;

/// Straight alpha, with loud colours in its transparent texels.
fn texels() -> Vec<[u8; 4]> {
    let texel = |i: u32| {
        [(i % SIDE * 17) as u8, (i / SIDE * 17) as u8, 170, [255, 255, 85, 0][(i / 30) as usize % 4]]
    };
    (0..SIDE * SIDE).map(texel).collect()
}

fn premultiplied(texels: &[[u8; 4]]) -> Vec<[u8; 4]> {
    let scale = |value: u8, alpha: u8| ((u32::from(value) * u32::from(alpha) + 127) / 255) as u8;
    texels.iter().map(|&[r, g, b, a]| [scale(r, a), scale(g, a), scale(b, a), a]).collect()
}

#[test]
fn placements_filters_and_opacity() {
    on_both_backends(|rig| {
        let size = sk::IntSize::from_wh(SIDE, SIDE).unwrap();
        let pixmap = sk::Pixmap::from_vec(premultiplied(&texels()).into_flattened(), size).unwrap();
        for (filter, quality) in
            [(Filter::Nearest, sk::FilterQuality::Nearest), (Filter::Linear, sk::FilterQuality::Bilinear)]
        {
            for is_premultiplied in [false, true] {
                let texels = if is_premultiplied { premultiplied(&texels()) } else { texels() };
                let image: Image2D = Image2D::from_texels(rig, [SIDE; 2], &texels)?;
                compare(rig, &format!("images-{filter:?}-{is_premultiplied}"), |twin| {
                    twin.clear(NIGHT);
                    // Chosen so that no pixel's centre falls on the border between two texels.
                    for (placement, opacity) in [
                        (Affine::translate((4.0, 4.0)), 1.0),
                        (Affine::scale(3.0).then_translate((22.25, 3.0).into()), 0.6),
                        (Affine::new([3.0, 2.0, -2.0, 3.0, 94.0, 6.0]), 1.0),
                        (Affine::new([-4.0, 0.0, 1.0, 3.0, 60.25, 52.0]), 1.0),
                    ] {
                        let style =
                            ImageStyle { filter, opacity, premultiplied: is_premultiplied, region: None };
                        twin.list.image(&image, placement, &style);
                        let outline = placement * Rect::new(0.0, 0.0, SIDE.into(), SIDE.into()).to_path(0.1);
                        let (pad, transform) = (sk::SpreadMode::Pad, sk_transform(placement));
                        let shader = sk::Pattern::new(pixmap.as_ref(), pad, quality, opacity, transform);
                        twin.skia.shade(&sk_path(&outline), Fill::NonZero, shader);
                    }
                    twin.fill(&pentagram(100.0, 76.0, 18.0), GLASS);
                })?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_sprite_shows_nothing_of_its_neighbours() {
    on_both_backends(|rig| {
        let (red, green) = ([255, 0, 0, 255], [0, 255, 0, 255]);
        let sheet: Image2D = Image2D::from_texels(rig, [4, 1], &[red, green, green, red])?;
        let style = ImageStyle { region: Some(Rect::new(1.0, 0.0, 3.0, 1.0)), ..Default::default() };
        let pixels = picture(rig, 4, |list| list.image(&sheet, Affine::scale(20.25), &style))?;
        assert!(pixels.iter().all(|pixel| pixel[0] == 0));
        assert_eq!([at(&pixels, 0, 0), at(&pixels, 39, 19), at(&pixels, 41, 0)], [green, green, [0; 4]]);
        Ok(())
    });
}

#[test]
fn a_vastly_enlarged_image_keeps_its_texels_in_place() {
    on_both_backends(|rig| {
        let texels = [[255, 0, 0, 255], [0, 0, 255, 255]];
        let image: Image2D = Image2D::from_texels(rig, [2, 1], &texels)?;
        let style = ImageStyle { filter: Filter::Nearest, ..Default::default() };
        for samples in BOTH {
            let placement = Affine::scale(1e5).then_translate((64.0 - 1e5, 20.0).into());
            let pixels = picture(rig, samples, |list| list.image(&image, placement, &style))?;
            assert_eq!(
                [at(&pixels, 62, 20), at(&pixels, 65, 20), at(&pixels, 64, 19)],
                [texels[0], texels[1], [0; 4]]
            );
        }
        Ok(())
    });
}

#[test]
fn any_number_of_images_can_be_interleaved() {
    on_both_backends(|rig| {
        for count in [7, 30] {
            let texel = |index: u32| [(index % count * 8) as u8, 9, 9, 255];
            let images = (0..count).map(|index| Image2D::from_texels(rig, [1, 1], &[texel(index)]));
            let images: Vec<Image2D> = images.collect::<vkrt::Result<_>>()?;
            let pixels = picture(rig, 4, |list| {
                for (x, image) in (0..SIZE[0]).zip(images.iter().cycle()) {
                    let overlapping = Affine::scale(3.0).then_translate((f64::from(x), 0.0).into());
                    list.image(image, overlapping, &ImageStyle::default());
                }
            })?;
            assert!((0..SIZE[0]).all(|x| at(&pixels, x, 1) == texel(x)));
        }
        Ok(())
    });
}

#[test]
fn other_canvases_and_srgb_images_keep_their_colours() {
    on_both_backends(|rig| {
        let mut layer = rig.canvas(SIZE, 1)?;
        frame(&mut layer, |list| list.clear(ORANGE.with_alpha(0.4)))?;
        let srgb = Image2D::<Rgba8Srgb>::from_texels(rig, [1, 1], &[[200, 100, 50, 255]])?;
        let pixels = picture(rig, 4, |list| {
            list.clear(Color::TRANSPARENT);
            list.image(&layer, Affine::IDENTITY, &ImageStyle::default());
            list.image(&srgb, Affine::IDENTITY, &ImageStyle::default());
        })?;
        assert_eq!([at(&pixels, 0, 0), at(&pixels, 1, 0)], [[200, 100, 50, 255], [102, 51, 0, 102]]);
        Ok(())
    });
}
