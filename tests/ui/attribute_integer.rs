use vkrt::*;

#[vertex]
struct Corner {
    joints: Normalized<[u8; 4]>,
}

#[raster(vert = r#"
    #version 450
    layout(location = 0) in uvec4 joints;
    void main() { gl_Position = vec4(joints); }
"#, vertex = Corner)]
struct Depth {}

fn main() {}
