use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) buffer X { float x[]; };
    layout(push_constant) uniform Params { float value; } params;
    void main() { x[0] = params.value; }
"#)]
struct Fill {}

fn main() {}
