use vkrt::*;

#[data]
struct Light {
    on: bool,
}

fn main() {}
