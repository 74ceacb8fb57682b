use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(constant_id = 0) const uint TAPS = 3;
    void main() {}
"#)]
struct Filter {
    #[spec]
    taps: usize,
}

fn main() {}
