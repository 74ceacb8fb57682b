use vkrt::*;

#[raster(vert = r#"
    #version 450
    layout(location = 0) out vec2 uv;
    void main() { uv = vec2(0); gl_Position = vec4(0); }
"#, frag = r#"
    #version 450
    layout(location = 0) in vec3 normal;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(normal, 1); }
"#)]
struct Lit;

fn main() {}
