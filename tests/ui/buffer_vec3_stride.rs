use vkrt::{glam::*, *};

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer Points { vec3 points[]; };
    void main() { points[0] = vec3(1); }
"#)]
struct Place {
    points: Buffer<Vec3>,
}

fn main() {}
