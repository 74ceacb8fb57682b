use vkrt::*;

#[raster(vert = r#"
    #version 450
    layout(binding = 0) uniform View { mat4 view; };
    void main() { gl_Position = view[3]; }
"#, frag = r#"
    #version 450
    layout(binding = 0) uniform sampler2D albedo;
    layout(location = 0) out vec4 color;
    void main() { color = texture(albedo, vec2(0)); }
"#)]
struct Quad;

fn main() {}
