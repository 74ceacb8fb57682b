use vkrt::{glam::*, *};

#[data]
struct Boid {
    heading: Vec4,
    age: f32,
    _pad: [u8; 12],
}

#[kernel(glsl = r#"
    #version 450
    struct Boid { vec4 heading; float age; };
    layout(binding = 0) buffer Flock { uint alive; Boid birds[]; } flock;
    void main() { flock.birds[flock.alive].age += 1.0; }
"#)]
struct Age {
    flock: Buffer<Boid, u32>,
}

fn main() {}
