use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(constant_id = 0) const int TAPS = 3;
    void main() {}
"#)]
struct Filter {
    #[spec]
    taps: u32,
}

fn main() {}
