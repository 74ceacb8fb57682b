//! The attributes of `vkrt`. Use them through that crate.
