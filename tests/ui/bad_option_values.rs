use vkrt::*;

#[kernel("a.comp", vulkan = "2.0")]
struct Target;

#[kernel("a.comp", subgroup_size = 24)]
struct Subgroup;

#[kernel("a.comp", "b.comp")]
struct Two;

fn main() {}
