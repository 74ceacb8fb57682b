use vkrt::*;

#[kernel(glsl = r#"
    #version 450
    layout(constant_id = 2) const int BANDS = 5;
    layout(binding = 0) buffer Stereo { float level[BANDS * 2]; float master; } stereo;
    void main() { stereo.master = stereo.level[1]; }
"#)]
struct Mix;

fn main() {}
