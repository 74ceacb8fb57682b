//! `present`: frames of 1 and of 1,000 cubes, drawn straight into a window with vsync off.

mod heap;
mod x11;

pub use x11::Window;

use common::cubes::Cube;
use common::{Bench, Unit};
use cpu_time::ThreadTime;

/// Small, since a software driver copies each pixel to the server on the thread that is timed.
pub const SIZE: [u32; 2] = [320, 240];

/// Cubes in a grid of 40 columns, with the first in the top left cell. Their colour tells the frame.
fn cubes(count: usize, frame: usize) -> Vec<Cube> {
    let (sin, cos) = (frame as f32 * 0.3).sin_cos();
    let cube = |index: usize| {
        let (x, y) = ((index % 40) as f32 / 20.0 - 0.975, (index / 40) as f32 / 15.0 - 0.967);
        let pose = [
            [cos / 50.0, 0.0, -sin / 9.0, 0.0],
            [0.0, 0.027, 0.0, 0.0],
            [sin / 50.0, 0.0, cos / 9.0, 0.0],
            [x, y, 0.5, 1.0],
        ];
        [pose, [[0, 1, 2, 3].map(|channel| if channel == frame || channel == 3 { 0.25 } else { 0.0 }); 4]]
    };
    (0..count).map(cube).collect()
}

/// `frame` acquires an image, clears it and a depth target, draws each cube, and presents.
pub fn run(bench: &Bench, window: &Window, mut frame: impl FnMut(&[Cube])) {
    const FRAMES: usize = 50;
    for (case, count) in [("cube", 1), ("cubes", 1000)] {
        let scenes = [0, 1, 2].map(|number| cubes(count, number));
        let mut sample = |_| {
            let (allocations, start) = (heap::allocations(), ThreadTime::now());
            (0..FRAMES).for_each(|number| frame(&scenes[number % 3]));
            [start.elapsed().as_secs_f64(), (heap::allocations() - allocations) as f64]
                .map(|sum| sum / FRAMES as f64)
        };
        let samples = [(); 3].map(|()| bench.sample(&mut sample)).concat();
        for (scene, color) in scenes.iter().zip([0xff0000, 0x00ff00, 0x0000ff]) {
            frame(scene);
            let last = [(count - 1) % 40, (count - 1) / 40].map(|cell| 8 * cell as i16 + 4);
            assert!(window.turns([4, 4], color) && window.turns(last, color), "present: a cube is wrong");
        }
        bench.report_time(
            &format!("present.{case}.cpu"),
            samples.iter().map(|sample| sample[0]),
            Unit::Micros,
        );
        bench.report(&format!("present.{case}.heap"), samples.iter().map(|sample| sample[1]), "allocations");
    }
}
