use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) uniform sampler2D layers[4];
    void main() { vec4 texel = textureLod(layers[0], vec2(0), 0.0); }
"#)]
struct Blend {
    layers: [Image2D; 3],
}

fn main() {}
