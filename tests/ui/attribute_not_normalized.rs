use vkrt::{glam::*, *};

#[vertex]
struct Corner {
    pos: Vec3,
    color: [u8; 4],
}

#[raster(vert = r#"
    #version 450
    layout(location = 0) in vec3 pos;
    layout(location = 1) in vec4 color;
    void main() { gl_Position = vec4(pos, 1) * color; }
"#, vertex = Corner)]
struct Depth {}

fn main() {}
