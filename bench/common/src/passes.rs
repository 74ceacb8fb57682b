//! `passes`: 1,000 passes, each of which clears a small target and draws one cube into it.

use crate::cubes::{Cube, tint};
use crate::{Bench, Unit};

/// The number of RGBA8 targets. Pass i draws into target i % `TARGETS`.
pub const TARGETS: usize = 50;
/// Their size.
pub const SIZE: [u32; 2] = [61, 47];
/// The clear colour.
pub const BACKGROUND: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

/// `submit` records a pass for each cube, `wait` waits for them, and `read` fetches a target's pixels.
pub fn run<Pending>(
    bench: &Bench,
    mut submit: impl FnMut(&[Cube]) -> Pending,
    wait: impl FnMut(Pending),
    mut read: impl FnMut(usize) -> Vec<[u8; 4]>,
) {
    let passes = bench.scaled(1000);
    let color = |pass: usize| [pass as u8, (pass >> 8) as u8, 7, 255];
    let centred = [[0.5, 0.0, 0.0, 0.0], [0.0, 0.5, 0.0, 0.0], [0.0, 0.0, 0.1, 0.0], [0.0, 0.0, 0.5, 1.0]];
    let cubes: Vec<Cube> = (0..passes).map(|pass| [centred, tint(color(pass))]).collect();
    let timings = bench.sample_submits(|_| submit(&cubes), wait);
    for pass in passes - TARGETS..passes {
        let pixels = read(pass % TARGETS);
        let corner_and_centre = [pixels[0], pixels[pixels.len() / 2]];
        assert_eq!(corner_and_centre, [[0, 0, 255, 255], color(pass)], "passes: pass {pass} is wrong");
    }
    bench.report_submits("passes", &timings, passes, Unit::Micros);
}
