use vkrt::*;

#[data]
enum Shape {
    Round,
}

fn main() {}
