//! What lasts from frame to frame: the image, what changed and the caches.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use vkrt::canvas::kurbo::{Affine, Circle, Rect, Stroke};
use vkrt::canvas::peniko::{Color, Gradient};
use vkrt::canvas::{DrawList, FixedPath, Font, ImageStyle, Outline};
use vkrt::{Image2D, kernel};

use crate::on_both_backends;
use crate::{BOTH, GLASS, NIGHT, ORANGE, SIZE, area, at, font_path, frame, pentagram, picture, polyline};

fn scene(list: &mut DrawList) {
    list.clear(NIGHT);
    list.fill(&pentagram(60.0, 48.0, 44.0), ORANGE);
    list.fill(&Circle::new((40.0, 40.0), 30.0), GLASS);
}

fn inside(area: vkrt::Rect, index: usize) -> bool {
    let (x, y) = (index as u32 % SIZE[0], index as u32 / SIZE[0]);
    (area.x..area.x + area.width).contains(&x) && (area.y..area.y + area.height).contains(&y)
}

fn noise() -> Vec<[u8; 4]> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..SIZE[0] * SIZE[1]).map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]).collect()
}

#[test]
fn a_scissored_frame_changes_its_rectangle_and_nothing_else() {
    on_both_backends(|rig| {
        for samples in BOTH {
            let (mut canvas, part) = (rig.canvas(SIZE, samples)?, area(33, 21, 50, 41));
            frame(&mut canvas, |list| list.fill(&pentagram(50.0, 50.0, 90.0), Color::WHITE))?;
            canvas.image().write(&noise())?;
            let changed = frame(&mut canvas, |list| {
                list.set_scissor(part);
                scene(list);
            })?;
            assert_eq!(changed, Some(part));
            let (whole, before) = (picture(rig, samples, scene)?, noise());
            for (index, pixel) in canvas.image().to_vec()?.into_iter().enumerate() {
                assert_eq!(
                    pixel,
                    if inside(part, index) { whole[index] } else { before[index] },
                    "pixel {index}"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn frames_add_up_and_report_what_they_changed() {
    on_both_backends(|rig| {
        for samples in BOTH {
            let mut canvas = rig.canvas(SIZE, samples)?;
            assert_eq!(frame(&mut canvas, |list| list.clear(NIGHT))?, Some(area(0, 0, 128, 96)));
            assert_eq!(frame(&mut canvas, |_| ())?, None);
            let triangle = polyline([(20.5, 10.0), (40.0, 12.0), (30.0, 31.2)]);
            assert_eq!(frame(&mut canvas, |list| list.fill(&triangle, GLASS))?, Some(area(20, 10, 20, 22)));
            let disc = Circle::new((120.0, 50.0), 10.0);
            assert_eq!(frame(&mut canvas, |list| list.fill(&disc, GLASS))?, Some(area(110, 40, 18, 20)));
            let apart = |list: &mut DrawList| {
                list.set_scissor(area(2, 60, 10, 10));
                list.clear(GLASS);
                list.set_scissor(area(60, 70, 30, 9000));
                list.fill(&pentagram(70.0, 80.0, 60.0), ORANGE);
            };
            assert_eq!(frame(&mut canvas, apart)?, Some(area(2, 60, 88, 36)));
            let at_once = picture(rig, samples, |list| {
                list.clear(NIGHT);
                list.fill(&triangle, GLASS);
                list.fill(&disc, GLASS);
                apart(list);
            })?;
            assert!(canvas.image().to_vec()? == at_once);
        }
        Ok(())
    });
}

#[test]
fn nothing_leaks_past_a_scissor_inside_what_changed() {
    on_both_backends(|rig| {
        let part = area(33, 21, 50, 41);
        let pixels = picture(rig, 4, |list| {
            list.clear(Color::TRANSPARENT);
            list.set_scissor(part);
            list.fill(&Rect::new(0.0, 0.0, 128.0, 96.0), ORANGE);
            list.fill(&pentagram(60.0, 48.0, 300.0), ORANGE);
        })?;
        assert!(
            pixels
                .iter()
                .enumerate()
                .all(|(index, pixel)| pixel[3] == if inside(part, index) { 255 } else { 0 })
        );
        Ok(())
    });
}

#[test]
fn a_clear_obeys_the_clip() {
    on_both_backends(|rig| {
        let pixels = picture(rig, 4, |list| {
            list.clear(ORANGE);
            list.push_clip(&Circle::new((64.0, 48.0), 70.0));
            list.clear(Color::TRANSPARENT);
        })?;
        assert_eq!([at(&pixels, 0, 0), at(&pixels, 64, 48)], [[255, 128, 0, 255], [0; 4]]);
        Ok(())
    });
}

#[kernel(glsl = r#"
    #version 450
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(binding = 0, rgba8) uniform image2D image;
    void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID.xy);
        imageStore(image, at, imageLoad(image, at).bgra);
    }
"#)]
struct SwapRedAndBlue {
    image: Image2D,
}

#[test]
fn writes_by_the_host_and_by_kernels_survive_the_next_frame() {
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 4)?;
        frame(&mut canvas, scene)?;
        rig.run(&SwapRedAndBlue { image: canvas.image().clone() }, SIZE)?;
        let patch = [[1, 2, 3, 4], [50, 60, 70, 255]];
        canvas.image().write_region([60, 80], [2, 1], &patch)?;
        let outline = polyline([(1.0, 1.0), (127.0, 1.0), (127.0, 95.0)]);
        frame(&mut canvas, |list| list.stroke(&outline, &Stroke::new(2.0), GLASS))?;
        assert_eq!(canvas.image().read_region([60, 80], [2, 1])?, patch);
        assert_eq!(at(&canvas.image().to_vec()?, 4, 90), [32, 24, 16, 255]);
        Ok(())
    });
}

#[test]
fn the_canvas_as_its_own_source_shows_the_frame_before() {
    on_both_backends(|rig| {
        for samples in BOTH {
            let mut canvas = rig.canvas(SIZE, samples)?;
            let own = canvas.image().clone();
            let mut before = noise();
            before[5] = [40, 30, 20, 100];
            own.write(&before)?;
            frame(&mut canvas, |list| {
                list.clear(Color::TRANSPARENT);
                list.fill(&pentagram(120.0, 80.0, 9.0), ORANGE);
                list.image(&own, Affine::translate((0.0, 1.0)), &ImageStyle::default());
            })?;
            let (pixels, row) = (own.to_vec()?, SIZE[0] as usize);
            assert!(pixels[row..] == before[..before.len() - row]);
        }
        Ok(())
    });
}

#[test]
fn frames_in_flight_do_not_share_memory() {
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 4)?;
        let step = |list: &mut DrawList, index: u32| {
            let (x, y) = (f64::from(index % 8 * 16), f64::from(index / 8 * 16));
            list.fill(&pentagram(x + 8.0, y + 8.0, 7.0), Color::from_rgb8(index as u8 * 5, 255, 0));
        };
        for index in 0..48 {
            frame(&mut canvas, |list| step(list, index))?;
        }
        let at_once = picture(rig, 4, |list| (0..48).for_each(|index| step(list, index)))?;
        assert!(canvas.image().to_vec()? == at_once);
        Ok(())
    });
}

#[test]
fn fixed_paths_draw_as_plain_ones_do() {
    fn draw(list: &mut DrawList, outline: &impl Outline) {
        list.fill(outline, GLASS);
        list.stroke(outline, &Stroke::new(2.0), ORANGE);
        list.push_clip(outline);
        list.stroke(outline, &Stroke::new(9.0), GLASS);
        list.pop_clip();
    }
    on_both_backends(|rig| {
        let paths = [pentagram(40.0, 40.0, 30.0), pentagram(80.0, 50.0, 40.0)];
        let fixed = paths.clone().map(FixedPath::from);
        let expected = picture(rig, 4, |list| paths.iter().for_each(|path| draw(list, path)))?;
        assert!(picture(rig, 4, |list| fixed.iter().for_each(|path| draw(list, path)))? == expected);
        Ok(())
    });
}

#[test]
fn a_cached_path_outlives_the_sweeping_of_others() {
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 4)?;
        let expected = picture(rig, 4, scene)?;
        for round in 0..8 {
            let passing =
                polyline((0..20_000).map(|i| (f64::from(i) * 1e-4, f64::from(i % 2 + round) * 0.01)));
            frame(&mut canvas, |list| {
                list.stroke(&passing, &Stroke::new(0.1), ORANGE);
                scene(list);
            })?;
            assert!(canvas.image().to_vec()? == expected, "round {round}");
        }
        Ok(())
    });
}

#[test]
fn thousands_of_new_paths_draw_as_they_do_once_cached() {
    let many = |list: &mut DrawList, seed| {
        let (mut rng, marker) = (fastrand::Rng::with_seed(seed), pentagram(0.0, 0.0, 3.0));
        list.fill(&pentagram(30.0, 30.0, 20.0), ORANGE);
        list.clear(NIGHT);
        list.push_clip(&Circle::new((64.0, 48.0), 60.0));
        for index in 0..2400 {
            let (x, y) = (rng.f64() * 140.0 - 6.0, rng.f64() * 108.0 - 6.0);
            let color = Color::from_rgba8(rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(200..));
            list.set_scissor(area(index / 100, 0, 128, 96));
            list.push_transform(Affine::translate((x, y)));
            match index % 4 {
                0 => list.fill(&pentagram(0.0, 0.0, 2.0 + 3.0 * rng.f64()), color),
                1 => list.stroke(&pentagram(0.0, 0.0, 2.0 + 3.0 * rng.f64()), &Stroke::new(1.0), color),
                2 => list.fill(&polyline([(0.0, 0.0), (1.0 + rng.f64(), 0.0)]), color),
                _ => list.fill(&marker, color),
            }
            list.pop_transform();
        }
    };
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 4)?;
        frame(&mut canvas, |list| many(list, 3))?;
        let first = canvas.image().to_vec()?;
        assert!(first.iter().collect::<std::collections::BTreeSet<_>>().len() > 5000);
        // Enough rounds for the points to be swept, with a list that is dropped in each.
        for seed in 4..10 {
            many(&mut canvas.list(), seed + 100);
            frame(&mut canvas, |list| many(list, seed))?;
            let new = canvas.image().to_vec()?;
            assert!(new == picture(rig, 4, |list| many(list, seed))?, "seed {seed}");
            frame(&mut canvas, |list| many(list, 3))?;
            assert!(canvas.image().to_vec()? == first, "seed {seed}");
        }
        many(&mut canvas.list(), 7);
        Ok(())
    });
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` got it from the system's allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[test]
fn a_steady_frame_allocates_nothing() {
    on_both_backends(|rig| {
        let mut canvas = rig.canvas(SIZE, 4)?;
        let sprite: Image2D = Image2D::new(rig, [8, 8])?;
        let text = Font::open(font_path())?.shape("Steady", 14.0);
        let (star, dashed) = (pentagram(0.0, 0.0, 20.0), Stroke::new(2.0).with_dashes(0.0, [4.0, 2.0]));
        let gradient = Gradient::new_radial((0.0, 0.0), 20.0).with_stops([ORANGE, GLASS]);
        for round in 0..24 {
            let before = ALLOCATIONS.get();
            let mut list = canvas.list();
            if round % 2 == 0 {
                list.clear(NIGHT);
            }
            list.text(&text, (f64::from(round), 4.0), ORANGE);
            list.push_clip(&Circle::new((64.0, 48.0), 40.0));
            for index in 0..10 {
                list.push_transform(
                    Affine::rotate(f64::from(round + index)).then_translate((64.0, 48.0).into()),
                );
                list.fill(&star, &gradient);
                list.stroke(&star, &dashed, GLASS);
                list.fill(&Rect::new(0.0, 0.0, 9.0, 9.0), GLASS);
                list.image(&sprite, Affine::IDENTITY, &ImageStyle::default());
                list.pop_transform();
            }
            let drawing = list.submit()?;
            drawing.wait()?;
            assert!(drawing.is_done()?);
            assert!(
                round < 12 || ALLOCATIONS.get() == before,
                "round {round}: {}",
                ALLOCATIONS.get() - before
            );
        }
        Ok(())
    });
}
