//! The shaders, which are the floor's.

use seq_macro::seq;
use vkrt::format::R32F;
use vkrt::glam::{Mat4, Vec3};
use vkrt::{Buffer, Image2D, kernel, raster, vertex};

pub type Vectors = Buffer<[f32; 4]>;

#[kernel("../shaders/saxpy.comp")]
pub struct Saxpy<'a> {
    pub y: &'a Vectors,
    pub x: &'a Vectors,
    #[push]
    pub a: f32,
}

#[kernel("../shaders/sum.comp", define(INPUTS = 0))]
pub struct Sum0<'a> {
    pub y: &'a Vectors,
    #[push]
    pub a: f32,
}

seq!(N in 1..=7 {
    #[kernel("../shaders/sum.comp", define(INPUTS = 7))]
    pub struct Sum7<'a> { pub y: &'a Vectors, #(pub x~N: &'a Vectors,)* #[push] pub a: f32 }
});

seq!(N in 1..=29 {
    #[kernel("../shaders/sum.comp", define(INPUTS = 29))]
    pub struct Sum29<'a> { pub y: &'a Vectors, #(pub x~N: &'a Vectors,)* #[push] pub a: f32 }
});

#[kernel("../shaders/uniform.comp")]
pub struct Uniform<'a> {
    pub y: &'a Vectors,
    pub x: &'a Vectors,
    #[uniform]
    pub terms: [[f32; 4]; 4],
}

#[kernel("../shaders/spec.comp", define(FACTOR = 1))]
pub struct Spec<'a> {
    pub y: &'a Vectors,
    pub x: &'a Vectors,
    #[spec]
    pub a: f32,
}

seq!(N in 1..=100 {
    #[kernel("../shaders/spec.comp", define(FACTOR = N))]
    pub struct Times~N<'a> { pub y: &'a Vectors, pub x: &'a Vectors }
});

#[kernel("../shaders/textures.comp")]
pub struct Textures<'a> {
    pub y: &'a Vectors,
    pub textures: &'a vkrt::ResourceArray<Image2D<R32F>>,
    #[push]
    pub a: f32,
    #[push]
    pub x: u32,
}

#[kernel("../../shaders/blur.comp")]
pub struct Blur {
    pub src: Image2D,
    pub dst: Buffer<f32>,
    #[push]
    pub radius: i32,
    #[push]
    pub weights: Vec3,
}

#[vertex]
pub struct Corner {
    pub pos: Vec3,
}

#[raster("../shaders/cube.vert", "../shaders/cube.frag", vertex = Corner)]
pub struct Cube {
    #[push]
    pub pose: Mat4,
    #[push]
    pub tint: Mat4,
}
