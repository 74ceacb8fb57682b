use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(local_size_x_id = 0) in;
    layout(constant_id = 0) const uint WIDTH = 32;
    shared float row[WIDTH];
    void main() { row[gl_LocalInvocationID.x] = 0.0; }
"#)]
struct Rows {}

fn main() {}
