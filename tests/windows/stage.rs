//! A loader that acts out what Xvfb and lavapipe never do: other outputs, out-of-date and suboptimal
//! swapchains, present-wait, and a second queue family. It sits above the validation layer, and takes
//! out of each call what it made up. All its state is of the test's thread.
#![allow(clippy::undocumented_unsafe_blocks, reason = "hooks pass on what Vulkan's rules vouch for")]

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::{CStr, c_char, c_void};
use vkrt::ash::vk::{self, Device, PhysicalDevice, SurfaceKHR, SwapchainKHR, TaggedStructure};
use vkrt::ash::{self, khr};
use vkrt::{Gpu, GpuBuilder};

/// What to act out, and what has been seen.
#[derive(Default)]
pub struct Script {
    pub formats: Option<Vec<vk::SurfaceFormatKHR>>,
    pub minimised: bool,
    /// The results of the next acquires and presents.
    pub acquires: VecDeque<vk::Result>,
    pub presents: VecDeque<vk::Result>,
    /// Offers present-wait, with the number of the last frame on the screen.
    pub shown: Option<u64>,
    /// Adds a second queue family, and says which of the two can present.
    pub presenters: Option<[bool; 2]>,

    pub swapchains: Vec<(vk::SurfaceFormatKHR, vk::SharingMode)>,
    pub damage: Vec<[u32; 4]>,
    pub present_id: Option<u64>,
    pub metadata: Option<vk::HdrMetadataEXT<'static>>,
    pub families_opened: Vec<u32>,
    pub second_queue_fetched: bool,
}

thread_local! {
    static SCRIPT: RefCell<Script> = RefCell::default();
    static REAL: RefCell<BTreeMap<&'static str, unsafe extern "system" fn()>> = RefCell::default();
}

pub fn script<T>(access: impl FnOnce(&mut Script) -> T) -> T {
    SCRIPT.with_borrow_mut(access)
}

pub fn builder(script: Script) -> GpuBuilder {
    SCRIPT.set(script);
    crate::for_windows(Gpu::builder())
        .loader(unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) })
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    static LOADER: std::sync::LazyLock<ash::Entry> =
        std::sync::LazyLock::new(|| unsafe { ash::Entry::load() }.unwrap());
    hooked(name, unsafe { LOADER.get_instance_proc_addr(instance, name) })
}

type Link = *mut vk::BaseOutStructure<'static>;

/// The struct of type `T` in the chain of `head`, which is cut out of it.
fn unlink<'a, T: TaggedStructure>(head: *mut impl Sized) -> Option<&'a mut T> {
    let mut before: Link = head.cast();
    while let Some(link) = unsafe { (*before).p_next.as_mut() } {
        if link.s_type == T::STRUCTURE_TYPE {
            unsafe { (*before).p_next = link.p_next };
            return unsafe { std::ptr::from_mut(link).cast::<T>().as_mut() };
        }
        before = link;
    }
    None
}

/// Answers either call of an enumeration with the real list, edited.
fn list<T: Copy + Default>(
    count: &mut u32,
    out: *mut T,
    real: impl Fn(&mut u32, *mut T),
    edit: impl FnOnce(&mut Vec<T>),
) -> vk::Result {
    let mut len = 0;
    real(&mut len, std::ptr::null_mut());
    let mut items = vec![T::default(); len as usize];
    real(&mut len, items.as_mut_ptr());
    edit(&mut items);
    if !out.is_null() {
        unsafe { out.copy_from(items.as_ptr(), items.len()) };
    }
    *count = items.len() as u32;
    vk::Result::SUCCESS
}

const PRESENT_WAIT: [&CStr; 2] = [khr::present_id::NAME, khr::present_wait::NAME];

macro_rules! hooks {
    ($(fn $name:ident($($arg:ident: $ty:ty),*) $(-> $out:ty)? = |$real:ident| $body:expr;)*) => {
        fn hooked(name: *const c_char, real: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
            $(if unsafe { CStr::from_ptr(name) }.to_bytes() == stringify!($name).as_bytes() {
                extern "system" fn hook($($arg: $ty),*) $(-> $out)? {
                    let $real = |$($arg: $ty),*| {
                        let real = REAL.with_borrow(|real| real[stringify!($name)]);
                        unsafe { std::mem::transmute::<unsafe extern "system" fn(), extern "system" fn($($ty),*) $(-> $out)?>(real)($($arg),*) }
                    };
                    $body
                }
                REAL.with_borrow_mut(|known| known.extend(real.map(|real| (stringify!($name), real))));
                return unsafe { std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(hook as _) };
            })*
            real
        }
    };
}

hooks! {
    fn vkGetDeviceProcAddr(device: Device, name: *const c_char) -> vk::PFN_vkVoidFunction = |real| hooked(name, real(device, name));

    fn vkEnumerateDeviceExtensionProperties(
        device: PhysicalDevice, layer: *const c_char, count: &mut u32, out: *mut vk::ExtensionProperties
    ) -> vk::Result = |real| list(count, out, |count, out| _ = real(device, layer, count, out), |all| {
        all.retain(|extension| !PRESENT_WAIT.contains(&extension.extension_name_as_c_str().unwrap()));
        if script(|script| script.shown.is_some()) {
            all.extend(PRESENT_WAIT.map(|name| vk::ExtensionProperties::default().extension_name(name).unwrap()));
        }
    });

    fn vkGetPhysicalDeviceFeatures2(device: PhysicalDevice, head: *mut c_void) = |real| {
        let id = unlink::<vk::PhysicalDevicePresentIdFeaturesKHR<'_>>(head);
        if let Some((id, wait)) = id.zip(unlink::<vk::PhysicalDevicePresentWaitFeaturesKHR<'_>>(head)) {
            (id.present_id, wait.present_wait) = (vk::TRUE, vk::TRUE);
        }
        real(device, head)
    };

    fn vkGetPhysicalDeviceQueueFamilyProperties(
        device: PhysicalDevice, count: &mut u32, out: *mut vk::QueueFamilyProperties
    ) = |real| _ = list(count, out, |count, out| real(device, count, out), |all| {
        if script(|script| script.presenters.is_some()) {
            *all = vec![all[0], all[0].queue_flags(vk::QueueFlags::TRANSFER)];
        }
    });

    fn vkGetPhysicalDeviceSurfaceSupportKHR(
        device: PhysicalDevice, family: u32, surface: SurfaceKHR, out: &mut vk::Bool32
    ) -> vk::Result = |real| {
        let result = real(device, 0, surface, out);
        script(|script| script.presenters).inspect(|presenters| *out = presenters[family as usize].into());
        result
    };

    fn vkCreateDevice(
        device: PhysicalDevice, info: &vk::DeviceCreateInfo<'_>, allocator: *const c_void, made: *mut Device
    ) -> vk::Result = |real| {
        let queues = unsafe { std::slice::from_raw_parts(info.p_queue_create_infos, info.queue_create_info_count as usize) };
        script(|script| script.families_opened = queues.iter().map(|queue| queue.queue_family_index).collect());
        let mut names = unsafe { std::slice::from_raw_parts(info.pp_enabled_extension_names, info.enabled_extension_count as usize) }.to_vec();
        names.retain(|&name| !PRESENT_WAIT.contains(&unsafe { CStr::from_ptr(name) }));
        let mut info = info.enabled_extension_names(&names).queue_create_infos(&queues[..1]);
        unlink::<vk::PhysicalDevicePresentIdFeaturesKHR<'_>>(&raw mut info);
        unlink::<vk::PhysicalDevicePresentWaitFeaturesKHR<'_>>(&raw mut info);
        real(device, &info, allocator, made)
    };

    fn vkGetDeviceQueue(device: Device, family: u32, index: u32, out: *mut vk::Queue) = |real| {
        script(|script| script.second_queue_fetched |= family == 1);
        real(device, 0, index, out)
    };

    fn vkGetPhysicalDeviceSurfaceFormatsKHR(
        device: PhysicalDevice, surface: SurfaceKHR, count: &mut u32, out: *mut vk::SurfaceFormatKHR
    ) -> vk::Result = |real| list(count, out, |count, out| _ = real(device, surface, count, out), |all| {
        script(|script| script.formats.as_ref().map(|formats| all.clone_from(formats)));
    });

    fn vkGetPhysicalDeviceSurfaceCapabilitiesKHR(
        device: PhysicalDevice, surface: SurfaceKHR, out: &mut vk::SurfaceCapabilitiesKHR
    ) -> vk::Result = |real| {
        let result = real(device, surface, out);
        if script(|script| script.minimised) {
            (out.current_extent, out.min_image_extent, out.max_image_extent) = Default::default();
        }
        result
    };

    fn vkCreateSwapchainKHR(
        device: Device, info: &vk::SwapchainCreateInfoKHR<'_>, allocator: *const c_void, made: *mut SwapchainKHR
    ) -> vk::Result = |real| {
        let format = vk::SurfaceFormatKHR { format: info.image_format, color_space: info.image_color_space };
        script(|script| script.swapchains.push((format, info.image_sharing_mode)));
        if info.image_format == vk::Format::R16G16B16A16_SFLOAT {
            // No surface here has half floats, so only the request can be seen.
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        }
        let info = info.image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR).image_sharing_mode(vk::SharingMode::EXCLUSIVE);
        real(device, &info, allocator, made)
    };

    fn vkSetHdrMetadataEXT(device: Device, count: u32, swapchain: *const SwapchainKHR, metadata: &vk::HdrMetadataEXT<'static>) = |real| {
        script(|script| script.metadata = Some(*metadata));
        real(device, count, swapchain, metadata)
    };

    fn vkAcquireNextImageKHR(
        device: Device, swapchain: SwapchainKHR, timeout_ns: u64, semaphore: vk::Semaphore, fence: vk::Fence, index: *mut u32
    ) -> vk::Result = |real| match script(|script| script.acquires.pop_front()) {
        None => real(device, swapchain, timeout_ns, semaphore, fence, index),
        Some(result @ vk::Result::SUBOPTIMAL_KHR) => real(device, swapchain, timeout_ns, semaphore, fence, index).result().err().unwrap_or(result),
        Some(result) => {
            assert!(result != vk::Result::NOT_READY || timeout_ns == 0);
            result
        }
    };

    fn vkQueuePresentKHR(queue: vk::Queue, info: &vk::PresentInfoKHR<'_>) -> vk::Result = |real| {
        let mut info = *info;
        let id = unlink::<vk::PresentIdKHR<'_>>(&raw mut info).map(|id| unsafe { *id.p_present_ids });
        let result = real(queue, &info);
        let region = unlink::<vk::PresentRegionsKHR<'_>>(&raw mut info).map(|regions| unsafe { *regions.p_regions });
        let rects = region.map_or(&[][..], |region| unsafe { std::slice::from_raw_parts(region.p_rectangles, region.rectangle_count as usize) });
        script(|script| {
            script.present_id = id;
            script.damage = rects.iter().map(|r| [r.offset.x as u32, r.offset.y as u32, r.extent.width, r.extent.height]).collect();
            script.presents.pop_front().unwrap_or(result)
        })
    };

    fn vkWaitForPresentKHR(_device: Device, _swapchain: SwapchainKHR, id: u64, timeout_ns: u64) -> vk::Result = |_real| {
        if script(|script| script.shown) >= Some(id) {
            return vk::Result::SUCCESS;
        }
        std::thread::sleep(std::time::Duration::from_nanos(timeout_ns));
        vk::Result::TIMEOUT
    };
}
