use vkrt::{glam::*, *};

#[vertex]
struct Corner {
    pos: Vec3,
}

#[vertex]
struct Placement {
    pose: Mat3,
}

#[raster(vert = r#"
    #version 450
    layout(location = 0) in mat4 pose;
    void main() { gl_Position = pose[3]; }
"#, vertex = Corner, instance = Placement)]
struct Depth {}

fn main() {}
