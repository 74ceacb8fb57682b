//! Real windows, on X and Wayland servers that each test starts for itself.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
#[macro_use]
mod common;

mod desktop;
mod examples;
mod faults;
#[path = "../scene/gltf_file.rs"]
#[expect(dead_code, reason = "one plain model is enough here")]
mod gltf_file;
#[path = "../robustness/heap.rs"]
#[expect(dead_code, reason = "only allocations are counted here")]
mod heap;
mod stage;
mod staged;
mod swapchain;
mod viewer;

use vkrt::{Gpu, GpuBuilder, Result};

/// The tests' servers are not in this process's environment, so it must ask for windows.
fn for_windows(builder: GpuBuilder) -> GpuBuilder {
    builder.instance_extension("VK_KHR_surface")
}

#[track_caller]
fn with_gpu(test: impl FnOnce(&Gpu) -> Result<()>) {
    common::with_gpu_from(for_windows(common::builder()), test);
}
