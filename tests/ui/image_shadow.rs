use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) uniform sampler2DShadow shadow;
    void main() { float lit = textureLod(shadow, vec3(0), 0.0); }
"#)]
struct Light {
    shadow: Image2D,
}

fn main() {}
