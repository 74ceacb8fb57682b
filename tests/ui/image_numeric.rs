use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) uniform usampler2D ids;
    void main() { uvec4 id = texelFetch(ids, ivec2(0), 0); }
"#)]
struct Pick {
    ids: Image2D,
}

fn main() {}
