use vkrt::{glam::*, *};

#[vertex]
struct Corner {
    atlas: [Vec2; 3],
}

#[raster(vert = r#"
    #version 450
    layout(location = 0) in vec2 atlas[2];
    void main() { gl_Position = vec4(atlas[0], atlas[1]); }
"#, vertex = Corner)]
struct Depth {}

fn main() {}
