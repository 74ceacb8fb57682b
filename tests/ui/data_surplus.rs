use vkrt::{glam::*, *};

#[data]
struct Wind {
    gust: Vec3,
    spare: u32,
    drift: Vec3,
    chill: f32,
}

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) uniform Wind { vec3 gust; vec3 drift; float chill; } wind;
    void main() { float chill = wind.chill; }
"#)]
struct Blow {
    wind: Buffer<Wind>,
}

fn main() {}
