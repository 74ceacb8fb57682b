use vkrt::*;

#[raster(vert = r#"
    #version 450
    void main() {}
"#, tesc = r#"
    #version 450
    layout(vertices = 3) out;
    void main() {}
"#)]
struct Patch;

fn main() {}
