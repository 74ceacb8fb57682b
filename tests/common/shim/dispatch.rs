//! Hands out the hooks, and finds the shim and the real function behind a handle.

use super::{Shim, calls, disguise};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, LazyLock, RwLock};
use vkrt::ash::{self, vk};

/// Any pointer that a hook only passes on.
pub type Opaque = *const c_void;
/// Vulkan's name for a function, and what stands in for it.
pub type Hook = (&'static str, *const ());

pub static LOADER: LazyLock<ash::Entry> =
    LazyLock::new(|| unsafe { ash::Entry::load() }.expect("the Vulkan loader is installed"));

/// By dispatch key, which an instance shares with its physical devices, and a device with its queues
/// and command buffers.
static TARGETS: RwLock<BTreeMap<usize, Arc<Target>>> = RwLock::new(BTreeMap::new());

thread_local! {
    /// For the calls that come before any handle.
    static OPENING: RefCell<Option<Shim>> = const { RefCell::new(None) };
}

/// An instance or a device.
pub struct Target {
    pub shim: Shim,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub lists_portable_devices: bool,
    /// The real functions, noted as their hooks are handed out.
    real: RwLock<BTreeMap<&'static str, unsafe extern "system" fn()>>,
}

impl Target {
    pub fn of(handle: impl vk::Handle) -> Arc<Self> {
        TARGETS.read().unwrap()[&key(handle)].clone()
    }

    /// # Safety
    /// `F` is the type of the function `name`.
    pub unsafe fn real<F>(&self, name: &str) -> F {
        unsafe { std::mem::transmute_copy(&self.real.read().unwrap()[name]) }
    }
}

fn key(handle: impl vk::Handle) -> usize {
    unsafe { *(handle.as_raw() as *const usize) }
}

fn hooks() -> impl Iterator<Item = Hook> {
    const OWN: &[Hook] = &[
        ("vkGetDeviceProcAddr", get_device_proc_addr as _),
        ("vkCreateInstance", create_instance as _),
        ("vkDestroyInstance", destroy_instance as _),
        ("vkCreateDevice", create_device as _),
        ("vkDestroyDevice", destroy_device as _),
    ];
    [OWN, disguise::HOOKS].into_iter().chain(calls::HOOKS.iter().copied()).flatten().copied()
}

pub fn is_hooked(name: &str) -> bool {
    hooks().any(|(hooked, _)| hooked == name)
}

pub fn entry(shim: &Shim) -> ash::Entry {
    OPENING.set(Some(shim.clone()));
    unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
}

pub fn opening() -> Shim {
    OPENING.with_borrow(Clone::clone).unwrap_or_else(|| Shim::new(super::Disguise::from_environment()))
}

fn hooked(
    handle: impl vk::Handle + Copy,
    name: *const c_char,
    real: vk::PFN_vkVoidFunction,
) -> vk::PFN_vkVoidFunction {
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let Some((name, hook)) = hooks().find(|(hooked, _)| hooked.as_bytes() == name) else { return real };
    if !handle.is_null() {
        Target::of(handle).real.write().unwrap().insert(name, real?);
    }
    real.and(unsafe { std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(hook) })
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    hooked(instance, name, unsafe { LOADER.get_instance_proc_addr(instance, name) })
}

unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    hooked(device, name, unsafe { Target::of(device).instance.get_device_proc_addr(device, name) })
}

extern "system" fn create_instance(
    info: &vk::InstanceCreateInfo<'_>,
    _: Opaque,
    made: &mut vk::Instance,
) -> vk::Result {
    let shim = opening();
    let create = || unsafe { LOADER.create_instance(info, None) };
    let instance = match shim.fault("vkCreateInstance").map_or_else(create, Err) {
        Ok(instance) => instance,
        Err(error) => return error,
    };
    *made = instance.handle();
    shim.count_objects("vkCreateInstance", 1);
    let target = Target {
        real: RwLock::default(),
        lists_portable_devices: info.flags.contains(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR),
        physical_device: vk::PhysicalDevice::null(),
        shim,
        instance,
    };
    TARGETS.write().unwrap().insert(key(*made), target.into());
    vk::Result::SUCCESS
}

extern "system" fn destroy_instance(instance: vk::Instance, _: Opaque) {
    let target = TARGETS.write().unwrap().remove(&key(instance)).unwrap();
    target.shim.count_objects("vkCreateInstance", -1);
    unsafe { target.instance.destroy_instance(None) };
}

extern "system" fn create_device(
    physical_device: vk::PhysicalDevice,
    info: &vk::DeviceCreateInfo<'_>,
    _: Opaque,
    made: &mut vk::Device,
) -> vk::Result {
    let Target { shim, instance, .. } = &*Target::of(physical_device);
    let create =
        || shim.disguise.open(info, |info| unsafe { instance.create_device(physical_device, info, None) });
    *made = match shim.fault("vkCreateDevice").map_or_else(create, Err) {
        Ok(device) => device.handle(),
        Err(error) => return error,
    };
    shim.count_objects("vkCreateDevice", 1);
    let target = Target {
        real: RwLock::default(),
        lists_portable_devices: false,
        shim: shim.clone(),
        instance: instance.clone(),
        physical_device,
    };
    TARGETS.write().unwrap().insert(key(*made), target.into());
    vk::Result::SUCCESS
}

extern "system" fn destroy_device(device: vk::Device, _: Opaque) {
    let target = TARGETS.write().unwrap().remove(&key(device)).unwrap();
    target.shim.count_objects("vkCreateDevice", -1);
    unsafe { target.real::<vk::PFN_vkDestroyDevice>("vkDestroyDevice")(device, std::ptr::null()) };
}
