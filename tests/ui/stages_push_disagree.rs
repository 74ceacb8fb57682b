use vkrt::*;

#[raster(vert = r#"
    #version 450
    layout(push_constant) uniform Place { vec4 rect; float fade; };
    void main() { gl_Position = rect * fade; }
"#, frag = r#"
    #version 450
    layout(push_constant) uniform Paint { layout(offset = 16) int fade; };
    layout(location = 0) out vec4 color;
    void main() { color = vec4(fade); }
"#)]
struct Quad;

fn main() {}
