use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Totals { float t[]; };
    layout(push_constant) uniform Params { Totals totals; };
    void main() { totals.t[0] = 1.0; }
"#)]
struct Sum {
    #[push]
    totals: Ptr<f32>,
}

fn main() {}
