//! `draws`.

use common::Bench;
use common::cubes::{self, INDICES, SIZE, VERTICES};
use vkrt::format::Depth32F;
use vkrt::glam::Mat4;
use vkrt::{Buffer, Cull, DrawState, Gpu, Image2D, Pass};

use super::batch::wait;
use crate::shaders::{Corner, Cube};

pub struct CubeMesh {
    vertices: Buffer<Corner>,
    indices: Buffer<u16>,
}

impl CubeMesh {
    pub fn new(gpu: &Gpu) -> Self {
        let vertices = Buffer::from_slice(gpu, &VERTICES.map(|pos| Corner { pos: pos.into() })).unwrap();
        Self { vertices, indices: Buffer::from_slice(gpu, &INDICES).unwrap() }
    }

    pub fn draw(&self, mut pass: Pass, cubes: &[cubes::Cube]) {
        pass.set_state(&DrawState { cull: Cull::Back, ..Default::default() });
        for [pose, tint] in cubes {
            let cube = Cube { pose: Mat4::from_cols_array_2d(pose), tint: Mat4::from_cols_array_2d(tint) };
            pass.draw_indexed(&cube, &self.vertices, &self.indices).unwrap();
        }
    }
}

pub fn run(bench: &Bench, gpu: &Gpu) {
    let color: Image2D = Image2D::new(gpu, SIZE).unwrap();
    let (depth, mesh) = (Image2D::<Depth32F>::new(gpu, SIZE).unwrap(), CubeMesh::new(gpu));
    let submit = |cubes: &[cubes::Cube]| {
        let mut cmd = gpu.commands().unwrap();
        mesh.draw(cmd.pass(color.clear([0.0; 4]), depth.clear(1.0).discard()).unwrap(), cubes);
        cmd.submit().unwrap()
    };
    cubes::run(bench, "draws", submit, wait, || color.to_vec().unwrap());
}
