//! Runs a test on a device of its own, under the validation layer.

#![allow(dead_code, reason = "each test file uses its own part of this")]

pub mod shim;

use shim::{Disguise, Shim};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use vkrt::{Gpu, GpuBuilder, Result};

/// Runs `test`, and fails on an error, on any validation message, or if the device outlives it.
///
/// `VKRT_TEST_WITHOUT` names device extensions to do without, separated by commas.
/// `VKRT_TEST_DEVICE` is `discrete`, `bar` or `minimum`, to run on that [`Disguise`].
#[track_caller]
pub fn with_gpu(test: impl FnOnce(&Gpu) -> Result<()>) {
    with_gpu_from(builder(), test);
}

/// As [`with_gpu`], through a shim that the test can steer.
#[track_caller]
pub fn with_shim(disguise: Disguise, test: impl FnOnce(&Gpu, &Shim) -> Result<()>) {
    let shim = Shim::new(disguise);
    with_gpu_from(shim.builder(), |gpu| test(gpu, &shim));
    assert_eq!(shim.live_objects(), [].into(), "objects were leaked");
}

/// The builder that [`with_gpu`] uses.
pub fn builder() -> GpuBuilder {
    let hidden = std::env::var("VKRT_TEST_WITHOUT").unwrap_or_default();
    let disguise = Disguise::from_environment();
    let builder =
        if disguise == Disguise::default() { Gpu::builder() } else { Shim::new(disguise).builder() };
    hidden.split(',').fold(builder, GpuBuilder::without_extension)
}

/// As [`with_gpu`], on a device that `builder` opens.
#[track_caller]
pub fn with_gpu_from(builder: GpuBuilder, test: impl FnOnce(&Gpu) -> Result<()>) {
    validated(builder, |builder| test(&builder.build()?));
}

/// Runs `test` with `builder` set to validate, and checks as [`with_gpu`] does.
#[track_caller]
pub fn validated(builder: GpuBuilder, test: impl FnOnce(GpuBuilder) -> Result<()>) {
    let _turn = take_turn();
    let messages = Arc::new(Mutex::new(0));
    let heard = messages.clone();
    let builder = builder.validation(true).on_validation_message(move |_, message| {
        eprintln!("{message}\n");
        *heard.lock().unwrap() += 1;
    });
    let result = match need_beyond_minimum() {
        Some(need) => expect_refusal(need, || test(builder)),
        None => test(builder),
    };
    assert_eq!(*messages.lock().unwrap(), 0, "the validation layer had something to say");
    result.unwrap();
    assert_eq!(Arc::strong_count(&messages), 1, "something keeps the instance alive");
}

/// Old validation layers keep all devices in one table with no lock, and can crash when one opens or
/// closes while another thread makes a call. So under them tests take turns. Gives `None` under a
/// current layer, and to a test that already has its turn.
fn take_turn() -> Option<impl Sized> {
    static TURN: Mutex<()> = Mutex::new(());
    thread_local!(static HAS_TURN: Cell<bool> = const { Cell::new(false) });
    struct Turn(MutexGuard<'static, ()>);
    impl Drop for Turn {
        fn drop(&mut self) {
            HAS_TURN.set(false);
        }
    }
    (shim::layer_is_old() && !HAS_TURN.replace(true))
        .then(|| Turn(TURN.lock().unwrap_or_else(PoisonError::into_inner)))
}

/// What `beyond_minimum.txt` says that this test needs, if it runs on the minimum device.
fn need_beyond_minimum() -> Option<&'static str> {
    let name = format!("{}::{}", env!("CARGO_CRATE_NAME"), std::thread::current().name()?);
    let mut listed = include_str!("beyond_minimum.txt").lines().filter_map(|line| line.split_once(' '));
    let (_, need) = listed.find(|(test, _)| *test == name)?;
    Disguise::from_environment().minimum.then_some(need.trim())
}

/// Lets `test` stop at an error or a panic that names `need`, and at no other.
fn expect_refusal(need: &str, test: impl FnOnce() -> Result<()>) -> Result<()> {
    let refusal = match catch_unwind(AssertUnwindSafe(test)) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => error.to_string(),
        Err(panic) => panic.downcast::<String>().map(|message| *message).unwrap_or_default(),
    };
    assert!(refusal.contains(need), "expected a refusal that names {need}, not: {refusal}");
    Ok(())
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

pub fn font_path() -> std::path::PathBuf {
    std::env::var_os("VKRT_FONT").unwrap_or("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf".into()).into()
}
