//! `passes`.

use common::Bench;
use common::cubes::Cube;
use common::passes::{self, BACKGROUND, SIZE, TARGETS};
use vkrt::{Gpu, Image2D};

use super::batch::wait;
use super::cubes::CubeMesh;

pub fn run(bench: &Bench, gpu: &Gpu) {
    let targets: Vec<Image2D> = (0..TARGETS).map(|_| Image2D::new(gpu, SIZE).unwrap()).collect();
    let mesh = CubeMesh::new(gpu);
    let submit = |cubes: &[Cube]| {
        let mut cmd = gpu.commands().unwrap();
        for (cube, target) in cubes.chunks(1).zip(targets.iter().cycle()) {
            mesh.draw(cmd.pass(target.clear(BACKGROUND), None).unwrap(), cube);
        }
        cmd.submit().unwrap()
    };
    passes::run(bench, submit, wait, |target| targets[target].to_vec().unwrap());
}
