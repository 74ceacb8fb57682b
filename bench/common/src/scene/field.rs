//! A tree of cubes, and what its picture must show.

use super::{Look, MATERIALS, MESHES, Subject, color};
use crate::cubes::SIZE;

const WIDTH: usize = SIZE[0] as usize;
const HEIGHT: usize = SIZE[1] as usize;
const FRAMES: usize = 4;

/// Pairs of spinning cubes fill the cells of a grid, layer behind layer, and swap depth every frame.
pub(super) struct Field<S: Subject> {
    look: Look,
    /// The cubes in a group. Where that is one, each group is the child of the one before.
    fan_out: usize,
    /// The side of a cell, in pixels.
    side: usize,
    poses: [Vec<S::Pose>; FRAMES],
    /// The frame that each pair is in.
    frames: Vec<u8>,
    materials: Vec<usize>,
    groups: Vec<S::Node>,
    cubes: Vec<S::Node>,
}

/// Whether a pixel has the hue of a linear colour, and if it is `flat` its sRGB value as well.
pub(super) fn shows(pixel: [u8; 3], color: [f32; 3], flat: bool) -> bool {
    let brightest = pixel.into_iter().max().unwrap_or(0);
    pixel.into_iter().zip(color).all(|(got, linear)| {
        let encoded = 255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055).max(0.0);
        (got > brightest / 4 * 3) == (linear > 0.0) && (!flat || (f32::from(got) - encoded).abs() < 4.0)
    })
}

impl<S: Subject> Field<S> {
    pub fn new(subject: &mut S, look: Look, cubes: usize, fan_out: usize) -> Self {
        let mut field = Self::plan(look, cubes, fan_out);
        field.build(subject);
        field
    }

    /// Takes all the memory that the field itself needs.
    pub fn plan(look: Look, cubes: usize, fan_out: usize) -> Self {
        let fits = |side: &usize| (WIDTH / side) * (HEIGHT / side) >= cubes.div_ceil(2);
        let material = |cube: usize| (cube + cube / MESHES) % MATERIALS;
        let mut field = Self {
            look,
            fan_out,
            side: (4..HEIGHT).rev().find(fits).unwrap_or(4),
            poses: Default::default(),
            frames: vec![0; cubes.div_ceil(2)],
            materials: (0..cubes).map(material).collect(),
            groups: Vec::with_capacity(cubes.div_ceil(fan_out)),
            cubes: Vec::with_capacity(cubes),
        };
        field.poses = std::array::from_fn(|frame| (0..cubes).map(|cube| field.pose(cube, frame)).collect());
        field
    }

    pub fn build(&mut self, subject: &mut S) {
        let mut root = subject.reset(self.look, 0.7 * self.side as f32);
        for cube in 0..self.materials.len() {
            if cube % self.fan_out == 0 {
                let above = self.groups.last_mut().filter(|_| self.fan_out == 1);
                let corner =
                    if above.is_some() { [0.0; 3] } else { [WIDTH as f32 / -2.0, HEIGHT as f32 / 2.0, 0.0] };
                let mut group = subject.add_group(above.unwrap_or(&mut root));
                subject.set_pose(&mut group, S::pose([0.0, 0.0, 0.0, 1.0], corner));
                self.groups.push(group);
            }
            let node = self.add(subject, cube);
            self.cubes.push(node);
        }
    }

    pub fn nodes(&self) -> usize {
        self.groups.len() + self.cubes.len()
    }

    fn cells(&self) -> usize {
        (WIDTH / self.side) * (HEIGHT / self.side)
    }

    fn centre(&self, cube: usize) -> [usize; 2] {
        let (cell, columns) = (cube / 2 % self.cells(), WIDTH / self.side);
        [cell % columns, cell / columns].map(|at| at * self.side + self.side / 2)
    }

    fn is_near(cube: usize, frame: usize) -> bool {
        (cube + cube / 2 + frame).is_multiple_of(2)
    }

    fn pose(&self, cube: usize, frame: usize) -> S::Pose {
        let (sin_yaw, cos_yaw) = ((cube as f32 + frame as f32 * 0.3) / 2.0).sin_cos();
        let (sin_pitch, cos_pitch) = (cube as f32 * 0.35).sin_cos();
        let rotation = [sin_pitch * cos_yaw, cos_pitch * sin_yaw, sin_pitch * sin_yaw, cos_pitch * cos_yaw];
        let [x, y] = self.centre(cube).map(|at| at as f32 + 0.5);
        let rank = cube / 2 / self.cells() * 2 + usize::from(!Self::is_near(cube, frame));
        S::pose(rotation, [x, -y, -2.0 * (rank * self.side) as f32])
    }

    fn add(&mut self, subject: &mut S, cube: usize) -> S::Node {
        let mut node =
            subject.add_cube(&mut self.groups[cube / self.fan_out], cube % MESHES, self.materials[cube]);
        subject.set_pose(&mut node, self.poses[usize::from(self.frames[cube / 2])][cube]);
        node
    }

    /// Moves one pair in every `step`. In a chain it also poses the top, which all others hang from.
    pub fn spin(&mut self, subject: &mut S, call: usize, step: usize) {
        let frame = call % FRAMES;
        if self.fan_out == 1 {
            let corner = [WIDTH as f32 / -2.0, HEIGHT as f32 / 2.0, frame as f32];
            subject.set_pose(&mut self.groups[0], S::pose([0.0, 0.0, 0.0, 1.0], corner));
        }
        let pairs = self.cubes.chunks_mut(2).zip(self.poses[frame].chunks(2)).zip(&mut self.frames);
        for ((nodes, poses), shown) in pairs.step_by(step) {
            nodes.iter_mut().zip(poses).for_each(|(node, &pose)| subject.set_pose(node, pose));
            *shown = frame as u8;
        }
    }

    pub fn repaint(&mut self, subject: &mut S, cube: usize) {
        self.materials[cube] = (self.materials[cube] + 1) % MATERIALS;
        subject.set_material(&mut self.cubes[cube], self.materials[cube]);
    }

    pub fn reparent(&mut self, subject: &mut S, cube: usize, group: usize) {
        let group = group % self.groups.len();
        subject.reparent(&mut self.cubes[cube], &mut self.groups[group]);
    }

    pub fn remove(&mut self, subject: &mut S, cube: usize) {
        subject.remove(&mut self.cubes[cube]);
    }

    pub fn restore(&mut self, subject: &mut S, cube: usize) {
        self.cubes[cube] = self.add(subject, cube);
    }

    /// The centre of each cell must show the nearest cube.
    pub fn check(&self, figure: &str, pixels: &[[u8; 3]]) {
        let front = 0..self.cubes.len().min(2 * self.cells());
        for cube in front.filter(|&cube| Self::is_near(cube, self.frames[cube / 2].into())) {
            let [x, y] = self.centre(cube);
            let (pixel, color) = (pixels[y * WIDTH + x], color(self.materials[cube]));
            assert!(
                shows(pixel, color, self.look != Look::Lit),
                "{figure}: cube {cube} is {pixel:?}, not {color:?}"
            );
        }
    }
}
