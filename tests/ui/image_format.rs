use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0, rgba16f) uniform image2D dst;
    void main() { imageStore(dst, ivec2(0), vec4(1)); }
"#)]
struct Paint {
    dst: Image2D,
}

fn main() {}
