//! `draws`, and the floor of `scene`: 100,000 cubes with depth, each with 128 new bytes a frame.

use crate::{Bench, Unit};

/// The size of the RGBA8 colour target and of the 32-bit depth target.
pub const SIZE: [u32; 2] = [1280, 720];

/// The corners.
pub const VERTICES: [[f32; 3]; 8] = [
    [-1.0, -1.0, -1.0],
    [1.0, -1.0, -1.0],
    [-1.0, 1.0, -1.0],
    [1.0, 1.0, -1.0],
    [-1.0, -1.0, 1.0],
    [1.0, -1.0, 1.0],
    [-1.0, 1.0, 1.0],
    [1.0, 1.0, 1.0],
];

/// The triangles. Every subject culls half of them.
pub const INDICES: [u16; 36] = [
    0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7,
    5,
];

/// Two matrices: the one to Vulkan's clip space, and one whose columns add up to the colour.
pub type Cube = [[[f32; 4]; 4]; 2];

pub(crate) fn tint(color: [u8; 4]) -> [[f32; 4]; 4] {
    [color.map(|channel| f32::from(channel) / (4.0 * 255.0)); 4]
}

/// The number of cubes.
pub fn count(bench: &Bench) -> usize {
    bench.scaled(100_000)
}

/// Two spinning cubes share each cell of a grid and swap depth every frame. A cube's colour is its number,
/// so the centre of a cell proves matrix, depth test and draw.
struct Grid {
    /// The side of a cell, in pixels.
    side: usize,
}

const WIDTH: usize = SIZE[0] as usize;
const HEIGHT: usize = SIZE[1] as usize;

impl Grid {
    fn holding(cubes: usize) -> Self {
        let fits = |side: &usize| (WIDTH / side) * (HEIGHT / side) >= cubes.div_ceil(2);
        Self { side: (4..HEIGHT).rev().find(fits).expect("the cubes fit the picture") }
    }

    fn centre(&self, cube: usize) -> [usize; 2] {
        let (cell, columns) = (cube / 2, WIDTH / self.side);
        [cell % columns, cell / columns].map(|at| at * self.side + self.side / 2)
    }

    fn is_near(cube: usize, frame: usize) -> bool {
        (cube + cube / 2 + frame).is_multiple_of(2)
    }

    fn color(cube: usize, frame: usize) -> [u8; 4] {
        [cube as u8, (cube >> 8) as u8, (cube >> 16) as u8, 255 - frame as u8]
    }

    fn cube(&self, cube: usize, frame: usize) -> Cube {
        let (sin_yaw, cos_yaw) = (cube as f32 + frame as f32 * 0.3).sin_cos();
        let (sin_pitch, cos_pitch) = (cube as f32 * 0.7).sin_cos();
        let rotation = [
            [cos_yaw, sin_yaw * sin_pitch, -sin_yaw * cos_pitch],
            [0.0, cos_pitch, sin_pitch],
            [sin_yaw, -cos_yaw * sin_pitch, cos_yaw * cos_pitch],
        ];
        let [scale_x, scale_y] = SIZE.map(|extent| 0.7 * self.side as f32 / extent as f32);
        let [right, up, back] = rotation.map(|[x, y, z]| [x * scale_x, y * scale_y, z * 0.1, 0.0]);
        let [x, y] = [0, 1].map(|axis| (2 * self.centre(cube)[axis] + 1) as f32 / SIZE[axis] as f32 - 1.0);
        let depth = if Self::is_near(cube, frame) { 0.25 } else { 0.75 };
        [[right, up, back, [x, y, depth, 1.0]], tint(Self::color(cube, frame))]
    }
}

/// `submit(cubes, step)` clears the targets and draws a frame in which one pair of cubes in every `step`
/// is new, `wait` waits for it, and `read` fetches its pixels. Each of the `figures` gets the result.
pub fn run_sparse<Pending>(
    bench: &Bench,
    (figures, step): (&[&str], usize),
    mut submit: impl FnMut(&[Cube], usize) -> Pending,
    mut wait: impl FnMut(Pending),
    mut read: impl FnMut() -> Vec<[u8; 4]>,
) {
    let (cubes, grid) = (count(bench), Grid::holding(count(bench)));
    let frames = [0, 1, 2, 3].map(|frame| (0..cubes).map(|cube| grid.cube(cube, frame)).collect::<Vec<_>>());
    wait(submit(&frames[0], 1));
    let timings = bench.sample_submits(|call| submit(&frames[call % frames.len()], step), &mut wait);
    for (frame, poses) in frames.iter().enumerate() {
        wait(submit(poses, step));
        let pixels = read();
        let shown = (0..cubes).map(|cube| (cube, if cube / 2 % step == 0 { frame } else { 0 }));
        for (cube, frame) in shown.filter(|&(cube, frame)| Grid::is_near(cube, frame)) {
            let [x, y] = grid.centre(cube);
            assert_eq!(pixels[y * WIDTH + x], Grid::color(cube, frame), "{figures:?}: cube {cube} is wrong");
        }
    }
    figures.iter().for_each(|figure| bench.report_submits(figure, &timings, 1, Unit::Millis));
}

/// As [`run_sparse`], with every cube new in every frame.
pub fn run<Pending>(
    bench: &Bench,
    workload: &str,
    mut submit: impl FnMut(&[Cube]) -> Pending,
    wait: impl FnMut(Pending),
    read: impl FnMut() -> Vec<[u8; 4]>,
) {
    run_sparse(bench, (&[workload], 1), |cubes, _| submit(cubes), wait, read);
}
