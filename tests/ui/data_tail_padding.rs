use vkrt::*;

#[data]
struct Boid {
    heading: [f32; 4],
    age: f32,
}

#[kernel(glsl = r#"
    #version 450
    struct Boid { vec4 heading; float age; };
    layout(binding = 0) buffer Flock { uint alive; Boid birds[]; } flock;
    void main() { flock.birds[flock.alive].age += 1.0; }
"#)]
struct Age {
    flock: Buffer<Boid, Padded<u32, 12>>,
}

fn main() {}
