//! A stand-in for the Vulkan loader that passes calls on to the real one. On the way it counts them,
//! fails the one that a test picks, and makes the device look like another.
//!
//! It sits above the validation layer, which therefore sees only the calls that were let through.

#![allow(clippy::undocumented_unsafe_blocks, reason = "hooks pass on what Vulkan's rules vouch for")]

mod calls;
mod disguise;
mod dispatch;
mod minimum;

pub use disguise::Disguise;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use vkrt::ash::vk;
use vkrt::{Gpu, GpuBuilder};

/// Whether the validation layer is from before Vulkan 1.4.
pub fn layer_is_old() -> bool {
    let layers = unsafe { dispatch::LOADER.enumerate_instance_layer_properties() }.unwrap();
    let is_validation =
        |layer: &&vk::LayerProperties| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation");
    layers.iter().filter(is_validation).any(|layer| vk::api_version_minor(layer.spec_version) < 4)
}

/// What goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// One call runs out of memory.
    OutOfMemoryOnce,
    /// Every call runs out of memory until [`Shim::heal`].
    OutOfMemory,
    /// The device is lost for good. Only calls that can report that are counted.
    DeviceLost,
}

/// One test's view of Vulkan. Clones share it.
#[derive(Clone)]
pub struct Shim {
    disguise: Disguise,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    calls: BTreeMap<&'static str, u64>,
    /// By the name of the call that makes them.
    live: BTreeMap<&'static str, i64>,
    /// The type and size of each block of memory.
    blocks: BTreeMap<vk::DeviceMemory, (u32, u64)>,
    budget_bytes: Option<u64>,
    plan: Option<Plan>,
    struck: Option<&'static str>,
    last_call: &'static str,
    busy: bool,
    /// Whether a wait came after the last submit.
    waited: bool,
}

struct Plan {
    fault: Fault,
    only: Option<&'static str>,
    calls_to_spare: u64,
    active: bool,
}

impl Shim {
    pub fn new(disguise: Disguise) -> Self {
        Self { disguise, state: Arc::default() }
    }

    /// A builder that goes through this shim, if it is built on this thread before another is asked for.
    pub fn builder(&self) -> GpuBuilder {
        Gpu::builder().loader(dispatch::entry(self))
    }

    /// Lets `n` more fallible calls through, and fails the next.
    pub fn fail_after(&self, n: u64, fault: Fault) {
        self.arm(Plan { fault, only: None, calls_to_spare: n, active: false });
    }

    /// Fails the next call of this name, and no call of another unless the device is lost.
    pub fn fail_next(&self, call: &'static str, fault: Fault) {
        self.arm(Plan { fault, only: Some(call), calls_to_spare: 0, active: false });
    }

    fn arm(&self, plan: Plan) {
        let mut state = self.state();
        (state.plan, state.struck, state.last_call) = (Some(plan), None, "");
    }

    /// Ends the fault.
    pub fn heal(&self) {
        self.state().plan = None;
    }

    /// The first call that the fault made fail.
    pub fn struck(&self) -> Option<&'static str> {
        self.state().struck
    }

    /// Refuses memory past this total.
    pub fn limit_memory(&self, budget_bytes: u64) {
        self.state().budget_bytes = Some(budget_bytes);
    }

    /// Makes work look unfinished to whoever polls, so that it stays in flight until it is waited for.
    pub fn stay_busy(&self) {
        self.state().busy = true;
    }

    /// How often a hooked function was called.
    pub fn calls(&self, name: &str) -> u64 {
        assert!(dispatch::is_hooked(name), "{name} is not counted");
        self.state().calls.get(name).copied().unwrap_or(0)
    }

    /// How many objects exist, by the call that made them.
    pub fn live_objects(&self) -> BTreeMap<&'static str, i64> {
        self.state().live.clone().into_iter().filter(|&(_, count)| count != 0).collect()
    }

    /// The memory taken from the driver.
    pub fn memory_bytes(&self) -> u64 {
        self.state().blocks.values().map(|&(_, size_bytes)| size_bytes).sum()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn count(&self, call: &'static str) {
        *self.state().calls.entry(call).or_default() += 1;
    }

    fn count_objects(&self, maker: &'static str, change: i64) {
        *self.state().live.entry(maker).or_default() += change;
    }

    /// Counts a fallible call, and gives the error that it must return, if any.
    fn fault(&self, call: &'static str) -> Option<vk::Result> {
        self.count(call);
        let state = &mut *self.state();
        state.waited &= call != "vkQueueSubmit";
        // How often a wait polls is chance, so a run of polls is one call.
        let repeated = std::mem::replace(&mut state.last_call, call) == call && call == "vkGetFenceStatus";
        let plan = state.plan.as_mut()?;
        let chosen = plan.only.is_none_or(|only| only == call);
        let error = match plan.fault {
            Fault::DeviceLost if calls::REPORT_LOSS.contains(&call) && (chosen || plan.active) => {
                vk::Result::ERROR_DEVICE_LOST
            }
            Fault::DeviceLost => return None,
            _ if !chosen => return None,
            _ if call == "vkAllocateMemory" => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
            _ => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
        };
        if !plan.active && (repeated || plan.calls_to_spare > 0) {
            plan.calls_to_spare -= u64::from(!repeated);
            return None;
        }
        plan.active = true;
        state.struck.get_or_insert(call);
        if plan.fault == Fault::OutOfMemoryOnce {
            state.plan = None;
        }
        Some(error)
    }
}
