//! Odd devices, failing calls, hard use, and the cost of the hot path, mostly seen through the shim.

#[path = "../common/mod.rs"]
mod common;

mod devices;
mod every_call;
mod heap;
mod hot_path;
mod lifetimes;
mod memory;
mod races;
mod shaders;
mod validity;

use std::process::{Command, Output};

/// Runs the calling test again in a process of its own, which `prepare` sets up, and requires
/// success. Gives `None` in that process, which is where the test does its work.
#[track_caller]
fn in_child(prepare: impl FnOnce(&mut Command) -> &mut Command) -> Option<Output> {
    const MARK: &str = "VKRT_TEST_CHILD";
    if std::env::var_os(MARK).is_some() {
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture"]);
    let output = prepare(command.env(MARK, "1")).output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("running 1 test"), "{}\n{out}\n{err}", output.status);
    Some(output)
}
