//! Empty, huge and broken input.

use vkrt::canvas::kurbo::{Affine, BezPath, Circle, Ellipse, Line, PathEl, Point, Rect, Shape, Stroke};
use vkrt::canvas::peniko::{Color, Fill, Gradient};
use vkrt::canvas::{Canvas, CanvasError, DrawList, Font, ImageStyle};
use vkrt::{Error, Image2D};

use crate::common::shim::Disguise;
use crate::common::with_shim;
use crate::reference::compare;
use crate::{GLASS, NIGHT, ORANGE, SIZE, at, font_path, frame, pentagram, picture, polyline};
use crate::{assert_error, on_both_backends};

/// Why `draw` is refused, after checking that its frame left the canvas as it was.
#[track_caller]
fn refusal(canvas: &mut Canvas, draw: impl FnOnce(&mut DrawList)) -> CanvasError {
    let before = canvas.image().to_vec().unwrap();
    let outcome = frame(canvas, |list| {
        list.clear(ORANGE);
        draw(list);
    });
    assert!(canvas.image().to_vec().unwrap() == before, "it was drawn: {outcome:?}");
    match outcome {
        Err(Error::Canvas { operation: 1, cause, .. }) => cause,
        other => panic!("{other:?}"),
    }
}

#[test]
fn numbers_that_are_not_finite_are_errors() {
    on_both_backends(|rig| {
        let canvas = &mut rig.canvas(SIZE, 4)?;
        let (image, font): (Image2D, _) = (Image2D::new(rig, [4, 4])?, Font::open(font_path())?);
        let (rect, pen) = (Rect::new(1.0, 1.0, 50.0, 50.0), Stroke::new(2.0));
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let (point, bad_rect) = (Point::new(5.0, bad), Rect { x1: bad, ..rect });
            let path = polyline([Point::ZERO, point, Point::new(9.0, 9.0)]);
            let cases: &[&dyn Fn(&mut DrawList)] = &[
                &|list| list.fill(&path, GLASS),
                &|list| list.fill(&bad_rect, GLASS),
                &|list| list.fill(&Circle::new(point, 4.0), GLASS),
                &|list| list.fill(&Circle::new((4.0, 4.0), bad), GLASS),
                &|list| list.fill(&rect, Color::new([bad as f32, 0.0, 0.0, 1.0])),
                &|list| list.fill(&rect, &Gradient::new_linear(point, (1.0, 1.0)).with_stops([GLASS, NIGHT])),
                &|list| list.stroke(&path, &pen, GLASS),
                &|list| list.stroke(&bad_rect, &pen, GLASS),
                &|list| list.stroke(&Line::new((1.0, 1.0), point), &pen, GLASS),
                &|list| list.stroke(&rect, &Stroke::new(bad), GLASS),
                &|list| list.stroke(&rect, &pen.clone().with_dashes(0.0, [2.0, bad]), GLASS),
                &|list| list.ellipse(Ellipse::new(point, (3.0, 4.0), 0.0), GLASS),
                &|list| list.ring(Ellipse::from_rect(rect), bad, GLASS),
                &|list| list.rects([(rect, GLASS), (bad_rect, GLASS)]),
                &|list| list.triangles([[Point::ZERO, point, Point::new(9.0, 9.0)]], GLASS),
                &|list| list.push_clip(&path),
                &|list| list.push_clip(&bad_rect),
                &|list| list.push_clip(&Circle::new((4.0, 4.0), bad)),
                &|list| list.push_transform(Affine::scale(bad)),
                &|list| list.image(&image, Affine::scale(bad), &ImageStyle::default()),
                &|list| {
                    list.image(
                        &image,
                        Affine::IDENTITY,
                        &ImageStyle { opacity: bad as f32, ..Default::default() },
                    )
                },
                &|list| list.text(&font.shape("a", 9.0), point, GLASS),
                &|list| list.text(&font.shape("a", bad), (0.0, 0.0), GLASS),
            ];
            for (index, case) in cases.iter().enumerate() {
                assert_eq!(refusal(canvas, case), CanvasError::NotFinite, "case {index} with {bad}");
            }
        }
        Ok(())
    });
}

#[test]
fn other_mistakes_are_named() {
    on_both_backends(|rig| {
        let canvas = &mut rig.canvas(SIZE, 4)?;
        let (image, star): (Image2D, _) = (Image2D::new(rig, [4, 4])?, pentagram(50.0, 50.0, 30.0));
        assert_eq!(refusal(canvas, |list| list.pop_clip()), CanvasError::Unbalanced);
        assert_eq!(refusal(canvas, |list| list.pop_transform()), CanvasError::Unbalanced);
        assert_eq!(
            refusal(canvas, |list| list.stroke(&star, &Stroke::new(-1.0), GLASS)),
            CanvasError::Negative
        );
        assert_eq!(
            refusal(canvas, |list| list.fill(&[PathEl::LineTo(Point::ZERO)], GLASS)),
            CanvasError::NoStart
        );
        let style = ImageStyle { region: Some(Rect::new(2.0, 0.0, 5.0, 4.0)), ..Default::default() };
        assert_eq!(
            refusal(canvas, |list| list.image(&image, Affine::IDENTITY, &style)),
            CanvasError::Region { size: [4, 4] }
        );
        let dust = Stroke::new(1.0).with_dashes(0.0, [1e-9, 1e-9]);
        assert!(matches!(
            refusal(canvas, |list| list.stroke(&star, &dust, GLASS)),
            CanvasError::TooMany { .. }
        ));
        assert!(matches!(
            refusal(canvas, |list| list.fill(&pentagram(0.0, 0.0, 1e200), GLASS)),
            CanvasError::TooFar { .. }
        ));
        assert!(matches!(
            refusal(canvas, |list| list.fill(&Circle::new((0.0, 0.0), 1e200), GLASS)),
            CanvasError::TooFar { .. }
        ));
        let both = |list: &mut DrawList| {
            list.fill(
                &pentagram(0.0, 0.0, 9.0).into_iter().cycle().take(6 * 300).collect::<BezPath>(),
                GLASS,
            );
            list.pop_clip();
        };
        assert_eq!(refusal(canvas, both), CanvasError::Winding { limit: 255 }, "the earlier of two");
        let message = frame(canvas, |list| list.pop_clip()).unwrap_err().to_string();
        assert_eq!(message, "operation 0 of the draw list (`pop_clip`) has no push to undo");
        Ok(())
    });
}

#[test]
fn sample_counts_that_cannot_be_had_are_refused_by_name() {
    with_shim(Disguise { single_sampled: true, ..Disguise::default() }, |gpu, _| {
        assert!(assert_error!(Canvas::new(gpu, SIZE, 4), Error::Missing { .. }).contains("4 samples"));
        for samples in [0, 2, 8] {
            assert!(assert_error!(Canvas::new(gpu, SIZE, samples), Error::Invalid { .. }).contains("1 or 4"));
        }
        let mut canvas = Canvas::new(gpu, SIZE, 1)?;
        frame(&mut canvas, |list| list.fill(&pentagram(50.0, 50.0, 30.0), ORANGE))?;
        assert_eq!(at(&canvas.image().to_vec()?, 50, 50), [255, 128, 0, 255]);
        Ok(())
    });
}

#[test]
fn empty_and_off_screen_shapes_draw_nothing() {
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 4)?;
        let changed = frame(&mut canvas, |list| {
            for path in [
                BezPath::new(),
                polyline([(5.0, 5.0)]),
                pentagram(-90.0, 50.0, 30.0),
                pentagram(1e300, 0.0, 9.0),
            ] {
                list.fill(&path, ORANGE);
                list.stroke(&path, &Stroke::new(3.0), ORANGE);
            }
            list.fill(&polyline([(5.0, 5.0), (50.0, 5.0)]), ORANGE);
            list.fill(&Rect::new(4.5, 4.5, 4.5, 30.0), ORANGE);
            list.fill(&Circle::new((9.5, 9.5), 0.0), ORANGE);
            list.ring(Ellipse::new((30.0, 30.0), (9.0, 9.0), 0.0), 0.0, ORANGE);
            list.stroke(&pentagram(50.0, 50.0, 30.0), &Stroke::new(0.0), ORANGE);
            list.triangles([], ORANGE);
            list.push_transform(Affine::scale(0.0).then_translate((9.5, 9.5).into()));
            list.fill(&pentagram(50.0, 50.0, 30.0), ORANGE);
            list.pop_transform();
            list.push_clip(&BezPath::new());
            list.clear(ORANGE);
        })?;
        assert_eq!(changed, None);
        Ok(())
    });
}

#[test]
fn huge_shapes_keep_their_edges() {
    const FAR: f64 = 3e9;
    on_both_backends(|rig| {
        compare(rig, "huge", |twin| {
            twin.list.fill(&Rect::new(-1e300, -1e300, 1e300, 10.5), ORANGE);
            twin.skia.fill(&Rect::new(-9.0, -9.0, 200.0, 10.5), ORANGE);
            twin.list.fill(&Circle::new((100.0 + FAR, 48.0), FAR), GLASS);
            twin.skia.fill(&Rect::new(100.0, -9.0, 200.0, 200.0), GLASS);
            let notched = |far: f64| {
                polyline([
                    (40.0, 50.0),
                    (40.0 - far, 50.0 + far),
                    (40.0, 70.0),
                    (40.0 + far, 50.0 + 2.0 * far),
                ])
            };
            twin.list.fill(&notched(FAR), GLASS);
            twin.skia.fill(&notched(8000.0), GLASS);
            let bent = |far: f64| polyline([(60.0 - far, 30.0), (60.0, 30.0), (60.0 + far, 30.0 + far)]);
            twin.list.stroke(&bent(FAR), &Stroke::new(8.0), GLASS);
            twin.skia.fill(
                &vkrt::canvas::kurbo::stroke(bent(200.0), &Stroke::new(8.0), &Default::default(), 0.01),
                GLASS,
            );
        })
    });
}

#[test]
fn a_plot_in_its_own_units_keeps_its_precision() {
    on_both_backends(|rig| {
        compare(rig, "units", |twin| {
            let to_pixels = Affine::scale_non_uniform(1e-3, 1e9) * Affine::translate((-1.7e12, 0.0));
            let curve = BezPath::from_svg("M10 80C40 -40 80 150 120 20L120 90Z").unwrap();
            twin.list.push_transform(to_pixels);
            twin.list.fill(&(to_pixels.inverse() * &curve), ORANGE);
            twin.skia.fill(&curve, ORANGE);
        })
    });
}

#[test]
fn windings_past_the_stencil_are_refused_and_no_others() {
    on_both_backends(|rig| {
        let loops = |count| -> BezPath {
            (0..count).flat_map(|_| Rect::new(20.0, 20.0, 60.0, 60.0).to_path(0.1)).collect()
        };
        let canvas = &mut rig.canvas(SIZE, 4)?;
        assert_eq!(
            refusal(canvas, |list| list.fill(&loops(256), ORANGE)),
            CanvasError::Winding { limit: 255 }
        );
        assert_eq!(
            refusal(canvas, |list| list.push_clip(&loops(512).reverse_subpaths())),
            CanvasError::Winding { limit: 255 }
        );

        let middle = |rule, path: &BezPath| -> vkrt::Result<u8> {
            let pixels = picture(rig, 4, |list| {
                list.set_fill_rule(rule);
                list.fill(path, ORANGE);
            })?;
            Ok(at(&pixels, 40, 40)[3])
        };
        let cancelling = loops(300).into_iter().chain(loops(299).reverse_subpaths()).collect();
        assert_eq!([middle(Fill::NonZero, &loops(255))?, middle(Fill::NonZero, &cancelling)?], [255, 255]);
        assert_eq!([middle(Fill::EvenOdd, &loops(256))?, middle(Fill::EvenOdd, &loops(257))?], [0, 255]);
        Ok(())
    });
}

#[test]
fn wild_numbers_are_drawn_or_refused() {
    const WILD: [f64; 10] = [0.0, 1e-300, 1e-30, 1e-6, 0.5, 3.0, 40.0, 7e4, 1e30, 1e300];
    on_both_backends(|rig| {
        let (mut canvas, mut rng) = (rig.canvas(SIZE, 4)?, fastrand::Rng::with_seed(1));
        let (image, font): (Image2D, _) = (Image2D::new(rig, [4, 4])?, Font::open(font_path())?);
        let mut drawn = 0;
        for round in 0..900 {
            let mut number = || WILD[rng.usize(..WILD.len())] * if rng.bool() { 1.0 } else { -1.0 };
            let [a, b, c, d] = [(); 4].map(|()| Point::new(number(), number()));
            let view = [Affine::IDENTITY, Affine::scale(number()), Affine::new([(); 6].map(|()| number()))];
            let (size, curve) = (number().abs(), [PathEl::MoveTo(a), PathEl::CurveTo(b, c, d)]);
            let outcome = frame(&mut canvas, |list| {
                list.push_transform(view[round % 3]);
                match round % 10 {
                    0 => list.fill(&curve, GLASS),
                    1 => list.stroke(&curve, &Stroke::new(size), GLASS),
                    2 => list.stroke(&Rect::from_points(a, b), &Stroke::new(size), GLASS),
                    3 => list.fill(&Rect::from_points(a, b).to_rounded_rect(size), GLASS),
                    4 => list.ring(Ellipse::new(a, b.to_vec2(), c.x), size, GLASS),
                    5 => list.stroke(&Line::new(a, b), &Stroke::new(size), GLASS),
                    6 => list.image(
                        &image,
                        Affine::new([a.x, a.y, b.x, b.y, c.x, c.y]),
                        &ImageStyle::default(),
                    ),
                    7 => list.text(&font.shape("a b", size), a, GLASS),
                    8 => list
                        .fill(&Circle::new(a, size), &Gradient::new_linear(b, c).with_stops([GLASS, NIGHT])),
                    _ => list.push_clip(&Circle::new(a, size)),
                }
            });
            match outcome {
                Ok(changed) => drawn += usize::from(changed.is_some()),
                Err(error) => assert!(matches!(error, Error::Canvas { .. }), "round {round}: {error}"),
            }
        }
        assert!(drawn > 20);
        Ok(())
    });
}
