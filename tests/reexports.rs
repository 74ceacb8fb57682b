//! Users add one dependency: the crates whose types are in vkrt's API come with it.

#[test]
fn math_types_are_plain_data() {
    assert_eq!(vkrt::bytemuck::bytes_of(&vkrt::glam::Vec3::ONE).len(), 12);
    assert_eq!(vkrt::bytemuck::bytes_of(&vkrt::half::f16::ONE), [0x00, 0x3c]);
}
