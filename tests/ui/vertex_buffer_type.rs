use vkrt::{glam::*, *};

#[vertex]
struct Corner {
    pos: Vec3,
    color: [f32; 4],
}

#[raster(vert = r#"
    #version 450
    layout(location = 0) in vec3 pos;
    layout(location = 1) in vec4 color;
    void main() { gl_Position = vec4(pos, 1) * color; }
"#, vertex = Corner)]
struct Depth {}

fn draw(pass: &mut Pass<'_>, points: &Buffer<Vec3>) -> Result<()> {
    pass.draw(&Depth {}, points)
}

fn main() {}
