//! Shaders that are loaded while the program runs.

#[path = "../common/mod.rs"]
mod common;

mod by_name;
mod modules;
mod reload;

use std::path::{Path, PathBuf};
use vkrt::Error;
use vkrt::dynamic::ShaderError;

fn new_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("run-time shadérs").join(name);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

#[track_caller]
fn shader_error<T>(result: vkrt::Result<T>) -> ShaderError {
    match result.map(drop) {
        Err(Error::Shader(error)) => *error,
        other => panic!("expected a shader's error, not {other:?}"),
    }
}
