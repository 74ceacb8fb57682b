use vkrt::{glam::*, *};

#[data]
struct Light {
    power: f32,
    color: Vec4,
}

fn main() {}
