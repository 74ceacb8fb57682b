//! Every kind of shape, stroke, gradient and clip, against tiny-skia.

use fastrand::Rng;
use vkrt::canvas::kurbo::{
    Affine, BezPath, Cap, Circle, Ellipse, Join, Line, Point, Rect, Shape, Stroke, Vec2,
};
use vkrt::canvas::peniko::color::ColorSpaceTag;
use vkrt::canvas::peniko::{Color, Extend, Fill, Gradient, InterpolationAlphaSpace};

use crate::on_both_backends;
use crate::reference::{Twin, compare};
use crate::{GLASS, NIGHT, ORANGE, at, pentagram, picture, polyline};

/// Plain, turned, mirrored, and sheared with unequal scales.
fn views() -> [(&'static str, Affine); 4] {
    let about = |map: Affine| Affine::translate((64.0, 48.0)) * map * Affine::translate((-64.0, -48.0));
    [
        ("plain", Affine::IDENTITY),
        ("turned", about(Affine::rotate(0.4).then_scale(0.9))),
        ("mirrored", about(Affine::FLIP_X)),
        ("sheared", about(Affine::new([1.3, 0.2, -0.4, 0.7, 0.0, 0.0]))),
    ]
}

fn in_every_view(name: &str, draw: impl Fn(&mut Twin)) {
    on_both_backends(|rig| {
        views().into_iter().try_for_each(|(view, transform)| {
            compare(rig, &format!("{name}-{view}"), |twin| {
                twin.clear(NIGHT);
                twin.transformed(transform, &draw);
            })
        })
    });
}

fn ring(twin: &mut Twin, ellipse: Ellipse, width: f64, color: Color) {
    twin.list.ring(ellipse, width, color);
    let hole = ellipse.with_radii(ellipse.radii() - Vec2::splat(width)).to_path(0.001).reverse_subpaths();
    twin.skia.fill(&ellipse.path_elements(0.001).chain(hole).collect::<BezPath>(), color);
}

#[test]
fn rectangles() {
    in_every_view("rectangles", |twin| {
        twin.fill(&Rect::new(8.0, 8.0, 50.0, 40.0), ORANGE);
        twin.fill(&Rect::new(70.3, 50.6, 30.25, 20.7), GLASS);
        twin.fill(&Rect::new(76.5, 10.0, 120.0, 44.2).to_rounded_rect(9.0), GLASS);
        twin.fill(&Rect::new(76.5, 54.0, 120.0, 88.0).to_rounded_rect((2.0, 9.0, 16.0, 0.0)), ORANGE);
        let bars = (0..6).map(|i| {
            let bar = Rect::from_origin_size((6.0 + 9.5 * f64::from(i), 58.0 + f64::from(i)), (14.0, 25.0));
            (bar, Color::from_rgba8(40 * i, 255 - 30 * i, 90, 200))
        });
        twin.list.rects(bars.clone());
        bars.for_each(|(bar, color)| twin.skia.fill(&bar, color));
    });
}

#[test]
fn ellipses_and_rings() {
    in_every_view("ellipses", |twin| {
        let ellipses = [
            ((34.0, 28.0), (28.0, 18.0), 0.0),
            ((60.5, 60.2), (34.0, 7.0), 0.7),
            ((12.3, 70.1), (1.5, 9.0), 0.0),
        ];
        for (center, radii, angle) in ellipses {
            let ellipse = Ellipse::new(center, radii, angle);
            twin.list.ellipse(ellipse, GLASS);
            twin.skia.fill(&ellipse, GLASS);
        }
        twin.fill(&Circle::new((108.0, 72.0), 15.5), ORANGE);
        twin.fill(&Circle::new((30.2, 80.4), 1.2), ORANGE);
        ring(twin, Ellipse::new((96.0, 28.0), (26.0, 19.0), 0.0), 6.0, ORANGE);
        ring(twin, Ellipse::new((64.0, 48.0), (16.0, 30.0), 0.3), 4.5, GLASS);
    });
}

#[test]
fn triangles_leave_no_seams() {
    in_every_view("triangles", |twin| {
        let corner = |i: i32| Point::new(60.3, 47.7) + Vec2::from_angle(f64::from(i) * 0.6) * 42.0;
        let center = Point::new(60.3, 47.7);
        twin.list.triangles((0..9).map(|i| [center, corner(i + i % 2), corner(i + 1 - i % 2)]), GLASS);
        twin.skia.fill(&polyline((0..10).map(corner).chain([center])), GLASS);
    });
}

#[test]
fn paths_by_both_rules() {
    in_every_view("paths", |twin| {
        let curves =
            BezPath::from_svg("M10 60C70 20 0 120 60 80Q90 40 40 70ZM70 60L120 60Q120 95 80 88").unwrap();
        twin.fill(&pentagram(30.0, 28.0, 26.0), ORANGE);
        twin.fill(&curves, GLASS);
        twin.set_fill_rule(Fill::EvenOdd);
        twin.fill(&pentagram(90.0, 30.0, 28.0), GLASS);
        twin.fill(&pentagram(72.0, 50.0, 24.0), ORANGE);
        twin.fill(&polyline([(50.0, 4.0), (70.0, 6.0), (66.0, 24.0), (54.0, 20.0)]), GLASS);
    });
}

#[test]
fn paths_of_many_triangles() {
    in_every_view("long", |twin| {
        let turn = |i: i32| f64::from(i) * std::f64::consts::TAU / 900.0;
        let petals =
            |i| Point::new(64.0, 48.0) + Vec2::from_angle(turn(i)) * (30.0 + 12.0 * (7.0 * turn(i)).sin());
        twin.fill(&polyline((0..900).map(petals)), ORANGE);
        twin.stroke(&polyline((0..700).map(petals)), &Stroke::new(5.0), GLASS);
    });
}

#[test]
fn joins_and_caps() {
    for (join, cap) in [(Join::Miter, Cap::Butt), (Join::Round, Cap::Round), (Join::Bevel, Cap::Square)] {
        in_every_view(&format!("strokes-{join:?}"), |twin| {
            let pen = |width| Stroke::new(width).with_join(join).with_caps(cap);
            let zigzag = polyline([(10.0, 34.0), (24.0, 12.0), (42.0, 34.0), (45.0, 10.0), (12.0, 20.0)]);
            twin.stroke(&zigzag, &pen(7.0), GLASS);
            twin.stroke(
                &BezPath::from_svg("M62 34C90 -10 130 50 84 30Q70 10 116 10").unwrap(),
                &pen(8.0),
                GLASS,
            );
            twin.stroke(&pentagram(26.0, 68.0, 19.0), &pen(1.8), ORANGE);
            twin.stroke(&Line::new((56.0, 84.0), (62.0, 50.0)), &pen(6.0), ORANGE);
            twin.stroke(&Rect::new(74.0, 50.0, 118.0, 86.0), &pen(5.0), GLASS);
            twin.stroke(&Rect::new(82.0, 57.0, 110.0, 79.0).to_rounded_rect(6.0), &pen(2.5), ORANGE);
            twin.stroke(&Circle::new((96.0, 68.0), 5.0), &pen(3.0), GLASS);
        });
    }
}

#[test]
fn dashes() {
    in_every_view("dashes", |twin| {
        let wave = BezPath::from_svg("M8 24C40 -10 70 60 120 16").unwrap();
        twin.stroke(&wave, &Stroke::new(5.0).with_caps(Cap::Butt).with_dashes(3.0, [12.0, 5.0]), GLASS);
        twin.stroke(
            &Line::new((10.0, 46.0), (118.0, 46.0)),
            &Stroke::new(6.0).with_dashes(0.0, [0.0, 10.0]),
            ORANGE,
        );
        let square = Stroke::new(4.0).with_caps(Cap::Square).with_join(Join::Miter);
        twin.stroke(
            &Rect::new(14.0, 60.0, 110.0, 86.0),
            &square.with_dashes(0.0, [16.0, 8.0, 3.0, 8.0]),
            GLASS,
        );
    });
}

#[test]
fn gradients() {
    let stops = [(0.0, ORANGE), (0.3, GLASS), (0.7, Color::WHITE), (1.0, ORANGE)];
    for extend in [Extend::Pad, Extend::Repeat, Extend::Reflect] {
        // tiny-skia mixes colours before it multiplies them by alpha.
        let styled = |gradient: Gradient| {
            let straight = InterpolationAlphaSpace::Unpremultiplied;
            gradient.with_stops(stops).with_extend(extend).with_interpolation_alpha_space(straight)
        };
        in_every_view(&format!("gradients-{extend:?}"), |twin| {
            twin.fill(
                &Rect::new(4.0, 4.0, 62.0, 46.0),
                &styled(Gradient::new_linear((14.0, 10.0), (44.0, 24.0))),
            );
            twin.fill(&Circle::new((96.0, 26.0), 23.0), &styled(Gradient::new_radial((96.0, 26.0), 15.0)));
            let cone = styled(Gradient::new_two_point_radial((26.0, 68.0), 3.0, (32.0, 72.0), 18.0));
            twin.fill(&pentagram(30.0, 72.0, 28.0), &cone);
            let sweep = styled(Gradient::new_sweep((96.0, 72.0), 0.0, std::f32::consts::TAU));
            twin.stroke(&Ellipse::new((96.0, 72.0), (22.0, 14.0), 0.0), &Stroke::new(12.0), &sweep);
        });
    }
}

#[test]
fn gradients_follow_their_colour_space_and_keep_hard_stops() {
    on_both_backends(|rig| {
        let across = || Gradient::new_linear((0.0, 0.0), (128.0, 0.0));
        let (red, clear_blue) = (Color::from_rgb8(255, 0, 0), Color::from_rgba8(0, 0, 255, 0));
        let rows = [
            across().with_stops([red, clear_blue]),
            across()
                .with_stops([Color::BLACK, Color::WHITE])
                .with_interpolation_cs(ColorSpaceTag::LinearSrgb),
            across().with_stops([(0.0, red), (0.5, red), (0.5, NIGHT), (1.0, NIGHT)]),
            Gradient::new_linear((5.0, 5.0), (5.0, 5.0)).with_stops([red, ORANGE]),
        ];
        let pixels = picture(rig, 1, |list| {
            for (y, gradient) in (0..).map(f64::from).zip(&rows) {
                list.fill(&Rect::new(0.0, y, 128.0, y + 1.0), gradient);
            }
        })?;
        assert_eq!(at(&pixels, 32, 0), [190, 0, 0, 190]);
        assert!(at(&pixels, 64, 1)[0].abs_diff(188) <= 1);
        assert_eq!([at(&pixels, 63, 2), at(&pixels, 64, 2)], [[255, 0, 0, 255], [16, 24, 32, 255]]);
        assert_eq!(at(&pixels, 9, 3), [255, 128, 0, 255]);
        Ok(())
    });
}

#[test]
fn nested_clips() {
    in_every_view("clips", |twin| {
        let everything = Rect::new(-200.0, -200.0, 300.0, 300.0);
        twin.clipped(&pentagram(44.0, 48.0, 46.0), |twin| {
            twin.fill(&everything, GLASS);
            twin.clipped(&Circle::new((60.0, 44.0), 26.0), |twin| {
                twin.fill(&pentagram(56.0, 40.0, 40.0), ORANGE);
                twin.clipped(&Rect::new(40.0, 40.0, 100.0, 90.0), |twin| twin.fill(&everything, GLASS));
            });
            twin.stroke(&polyline([(0.0, 30.0), (90.0, 70.0), (20.0, 80.0)]), &Stroke::new(7.0), GLASS);
        });
        twin.set_fill_rule(Fill::EvenOdd);
        twin.clipped(&pentagram(98.0, 48.0, 30.0), |twin| {
            twin.fill(&Circle::new((98.0, 48.0), 22.0), ORANGE)
        });
        twin.clipped(&Circle::new((900.0, 0.0), 5.0), |twin| twin.fill(&everything, ORANGE));
        twin.fill(&Rect::new(4.0, 4.0, 124.0, 14.0), GLASS);
    });
}

fn random_item(twin: &mut Twin, rng: &mut Rng) {
    let center = Point::new(rng.f64() * 148.0 - 10.0, rng.f64() * 116.0 - 10.0);
    let color =
        Color::from_rgba8(rng.u8(..), rng.u8(..), rng.u8(..), if rng.bool() { 255 } else { rng.u8(128..) });
    let [a, b, c, d] = [(); 4].map(|()| center + Vec2::new(rng.f64() - 0.5, rng.f64() - 0.5) * 60.0);
    let pen = Stroke::new(1.5 + 6.0 * rng.f64());
    let mut curve = polyline([center, a]);
    curve.curve_to(b, c, d);
    twin.set_fill_rule(if rng.bool() { Fill::NonZero } else { Fill::EvenOdd });
    match rng.u8(..9) {
        0 => twin.fill(&Rect::from_points(a, b), color),
        1 => twin.fill(&Circle::new(center, a.distance(center)), color),
        2 => twin.fill(&polyline([a, b, c]), color),
        3 => twin.fill(&curve, color),
        4 => twin.stroke(&Line::new(a, b), &pen, color),
        5 => twin.stroke(&polyline([a, b, c, d]), &pen, color),
        6 => twin.fill(&pentagram(a.x, a.y, 20.0), color),
        7 => twin.transformed(Affine::rotate_about(rng.f64(), center), |twin| random_item(twin, rng)),
        _ => twin.clipped(&Circle::new(center, 50.0), |twin| (0..2).for_each(|_| random_item(twin, rng))),
    }
}

#[test]
fn random_scenes() {
    on_both_backends(|rig| {
        (0..24).try_for_each(|seed| {
            compare(rig, &format!("random-{seed}"), |twin| {
                let mut rng = Rng::with_seed(seed);
                (0..24).for_each(|_| random_item(twin, &mut rng));
            })
        })
    });
}
