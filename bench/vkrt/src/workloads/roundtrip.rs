//! `roundtrip`, with a default buffer and with one in host memory.

use bytemuck::{cast_slice, cast_slice_mut};
use common::Bench;
use common::batch::LOCAL_SIZE;
use common::roundtrip::{self, PLACES, Place};
use vkrt::{Gpu, Memory};

use crate::shaders::{Saxpy, Vectors};

pub fn run(bench: &Bench, gpu: &Gpu) {
    let [x, first_y] = roundtrip::inputs();
    let x = &Vectors::from_slice(gpu, cast_slice(&x)).unwrap();
    for place in PLACES {
        let memory = if place == Place::Mapped { Memory::Host } else { Memory::default() };
        let y = &Vectors::zeroed_in(gpu, x.len(), memory).unwrap();
        y.write(cast_slice(&first_y)).unwrap();
        roundtrip::run(bench, place, |a, out| {
            gpu.run(&Saxpy { y, x, a }, LOCAL_SIZE).unwrap();
            y.read_into(cast_slice_mut(out)).unwrap();
        });
    }
}
