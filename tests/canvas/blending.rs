//! Source-over, against its formula.

use vkrt::Image2D;
use vkrt::canvas::kurbo::{Circle, Ellipse, Rect, Stroke};
use vkrt::canvas::peniko::Color;
use vkrt::canvas::{Canvas, DrawList};
use vkrt::format::{Rgba8Srgb, Rgba16F};
use vkrt::scene::{Camera2D, Material, Mesh, Renderer, Scene2D, srgb};

use crate::on_both_backends;
use crate::{BOTH, NIGHT, ORANGE, SIZE, at, frame, pentagram, picture, polyline};

#[test]
fn the_ellipse_has_exact_colours() {
    on_both_backends(|rig| {
        for samples in BOTH {
            let mut canvas = rig.canvas([320, 240], samples)?;
            assert!(canvas.image().to_vec()?.iter().all(|&pixel| pixel == [0; 4]));
            frame(&mut canvas, |list| {
                list.clear(NIGHT);
                list.ellipse(Ellipse::new((160.0, 120.0), (60.0, 40.0), 0.0), ORANGE);
            })?;
            let pixels = canvas.image().to_vec()?;
            assert_eq!(
                [pixels[120 * 320 + 160], pixels[0]],
                [[0xff, 0x80, 0, 0xff], [0x10, 0x18, 0x20, 0xff]]
            );
            let hard = pixels.iter().all(|pixel| [pixels[0], pixels[120 * 320 + 160]].contains(pixel));
            assert_eq!(hard, samples == 1);
        }
        Ok(())
    });
}

/// Each way of drawing, over the pixel at (16, 48), (40, 48) and so on.
fn every_method(list: &mut DrawList, color: Color) {
    list.fill(&Rect::new(8.0, 40.0, 24.0, 56.0), color);
    list.fill(&Circle::new((40.0, 48.0), 8.0), color);
    list.fill(&polyline([(54.0, 40.0), (74.0, 40.0), (64.0, 60.0)]), color);
    list.fill(&pentagram(88.0, 48.0, 11.0), color);
    list.stroke(
        &polyline([(106.0, 40.0), (118.0, 56.0), (118.0, 40.0), (106.0, 56.0)]),
        &Stroke::new(5.0),
        color,
    );
}

#[test]
fn translucent_fills_follow_the_formula_with_any_number_of_samples() {
    on_both_backends(|rig| {
        for under in [[16, 24, 32, 255], [200, 90, 10, 128], [0, 0, 0, 0]] {
            for alpha in [1, 127, 128, 254, 255] {
                let [one, four] = BOTH.map(|samples| {
                    picture(rig, samples, |list| {
                        list.clear(Color::from_rgba8(under[0], under[1], under[2], under[3]));
                        every_method(list, Color::from_rgba8(250, 130, 7, alpha));
                    })
                });
                let (one, four, share) = (one?, four?, f64::from(alpha) / 255.0);
                let destination = at(&one, 0, 0).map(f64::from);
                for x in [16, 40, 64, 88, 112] {
                    assert_eq!(at(&one, x, 48), at(&four, x, 48), "alpha {alpha} over {under:?} at {x}");
                    for (channel, source) in [250.0, 130.0, 7.0, 255.0].into_iter().enumerate() {
                        // Blending hardware may round the source to a level first, which costs up to one.
                        let expected = (source * share + destination[channel] * (1.0 - share)).round();
                        let found = f64::from(at(&one, x, 48)[channel]);
                        assert!(
                            (found - expected).abs() <= 1.0,
                            "alpha {alpha} over {under:?} at {x}: {found}"
                        );
                    }
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_float_canvas_holds_linear_light_above_white() {
    crate::common::with_gpu(|gpu| {
        for samples in BOTH {
            let mut canvas = Canvas::from_image(Image2D::<Rgba16F>::new(gpu, SIZE)?, samples)?;
            let mut list = canvas.list();
            list.clear(Color::new([0.5, 0.5, 0.5, 1.0]));
            every_method(&mut list, Color::new([2.0, 0.0, 1.0, 0.5]));
            list.submit()?;
            let pixels = canvas.image().to_vec()?;
            for x in [16, 40, 64, 88, 112] {
                let found = pixels[48 * SIZE[0] as usize + x].map(f32::from);
                for (found, expected) in found.into_iter().zip([2.584, 0.107, 0.607, 1.0]) {
                    assert!((found - expected).abs() < 0.005, "{found} is not {expected}");
                }
            }
        }
        Ok(())
    });
}

#[test]
fn an_overlay_blends_over_another_frame() {
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 4)?;
        frame(&mut canvas, |list| {
            list.fill(&Rect::new(0.0, 0.0, 8.0, 8.0), ORANGE);
            list.fill(&Rect::new(8.0, 0.0, 16.0, 8.0), Color::WHITE.with_alpha(0.5));
        })?;
        let behind = vec![[0, 0, 100, 255]; (SIZE[0] * SIZE[1]) as usize];
        let plain: Image2D = Image2D::from_texels(rig, SIZE, &behind)?;
        let srgb = Image2D::<Rgba8Srgb>::from_texels(rig, SIZE, &behind)?;
        let mut commands = rig.commands()?;
        canvas.overlay(&mut commands, &plain)?;
        canvas.overlay(&mut commands, &srgb)?;
        commands.submit()?;
        for (pixels, half_white) in [(plain.to_vec()?, 128), (srgb.to_vec()?, 188)] {
            assert_eq!([at(&pixels, 7, 7), at(&pixels, 16, 0)], [[255, 128, 0, 255], behind[0]]);
            assert!(at(&pixels, 8, 0)[0].abs_diff(half_white) <= 1);
        }
        Ok(())
    });
}

#[test]
fn a_scene_can_wear_a_canvas() {
    crate::common::with_gpu(|gpu| {
        let mut canvas = Canvas::from_image(Image2D::<Rgba8Srgb>::new(gpu, SIZE)?, 4)?;
        let mut list = canvas.list();
        list.clear(NIGHT);
        list.fill(&pentagram(64.0, 48.0, 40.0), ORANGE);
        list.submit()?;

        let (mut scene, size) = (Scene2D::new(), SIZE.map(|side| side as f32));
        let camera = scene.add_camera(scene.root(), Camera2D::new(size))?;
        let card = scene.add_mesh(scene.root(), &Mesh::rectangle(size))?;
        scene.set_material(card, &Material::unlit(srgb(0xffffff)).with_texture(canvas.image()))?;
        let pixels = Renderer::new(gpu).render(&mut scene, camera, SIZE)?.to_vec()?;
        for (found, expected) in
            [(at(&pixels, 64, 48), [255, 128, 0, 255]), (at(&pixels, 2, 2), [16, 24, 32, 255])]
        {
            assert!((0..4).all(|i| found[i].abs_diff(expected[i]) <= 1), "{found:?} is not {expected:?}");
        }
        Ok(())
    });
}

#[test]
fn a_saved_file_has_straight_alpha() {
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 1)?;
        frame(&mut canvas, |list| list.clear(Color::from_rgba8(255, 102, 0, 85)))?;
        let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("translucent canvas.png");
        canvas.save(&path)?;
        let saved: Image2D = Image2D::open(rig, &path)?;
        assert_eq!(saved.to_vec()?[0], [255, 102, 0, 85]);
        Ok(())
    });
}
