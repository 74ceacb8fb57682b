//! Runs a test on a device of its own, under the validation layer.

#![allow(dead_code, reason = "each test file uses its own part of this")]

use std::sync::{Arc, Mutex};
use vkrt::{Gpu, GpuBuilder, Result};

/// Runs `test`, and fails on an error, on any validation message, or if the device outlives it.
///
/// `VKRT_TEST_WITHOUT` names device extensions to do without, separated by commas.
#[track_caller]
pub fn with_gpu(test: impl FnOnce(&Gpu) -> Result<()>) {
    with_gpu_from(builder(), test);
}

/// The builder that [`with_gpu`] uses.
pub fn builder() -> GpuBuilder {
    let hidden = std::env::var("VKRT_TEST_WITHOUT").unwrap_or_default();
    hidden.split(',').fold(Gpu::builder(), GpuBuilder::without_extension)
}

/// As [`with_gpu`], on a device that `builder` opens.
#[track_caller]
pub fn with_gpu_from(builder: GpuBuilder, test: impl FnOnce(&Gpu) -> Result<()>) {
    validated(builder, |builder| test(&builder.build()?));
}

/// Runs `test` with `builder` set to validate, and checks as [`with_gpu`] does.
#[track_caller]
pub fn validated(builder: GpuBuilder, test: impl FnOnce(GpuBuilder) -> Result<()>) {
    let messages = Arc::new(Mutex::new(0));
    let heard = messages.clone();
    let result = test(builder.validation(true).on_validation_message(move |_, message| {
        eprintln!("{message}\n");
        *heard.lock().unwrap() += 1;
    }));
    assert_eq!(*messages.lock().unwrap(), 0, "the validation layer had something to say");
    result.unwrap();
    assert_eq!(Arc::strong_count(&messages), 1, "something keeps the instance alive");
}

/// Runs `test` with push descriptors, where the device has them, and again with pooled sets.
#[track_caller]
pub fn on_both_descriptor_paths(test: impl Fn(&Gpu) -> Result<()>) {
    with_gpu(&test);
    with_gpu_from(builder().without_extension("VK_KHR_push_descriptor"), |gpu| {
        assert!(!gpu.info().has("VK_KHR_push_descriptor"));
        test(gpu)
    });
}

/// Asserts that a result is an error of this shape, and gives its message.
#[macro_export]
macro_rules! assert_error {
    ($result:expr, $pattern:pat $(if $guard:expr)?) => {
        match $result {
            Err(error) => {
                assert!(matches!(&error, $pattern $(if $guard)?), "wrong error: {error}");
                error.to_string()
            }
            Ok(_) => panic!("expected {}", stringify!($pattern)),
        }
    };
}

/// A seeded stream of numbers with no pattern that a wrong index could keep.
pub fn noise(seed: u32) -> impl Iterator<Item = u32> {
    (1..).map(move |i: u64| {
        let mixed = (i + (u64::from(seed) << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
    })
}
