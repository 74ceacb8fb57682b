//! The hooks that count calls and make them fail.

use super::dispatch::{Hook, Opaque, Target};
use vkrt::ash::vk::{self, CommandBuffer, Device, Instance, PhysicalDevice, Queue};

const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;

/// The calls that Vulkan allows to return `VK_ERROR_DEVICE_LOST`.
pub const REPORT_LOSS: &[&str] = &[
    "vkCreateDevice",
    "vkQueueSubmit",
    "vkQueueWaitIdle",
    "vkDeviceWaitIdle",
    "vkWaitForFences",
    "vkGetFenceStatus",
    "vkGetQueryPoolResults",
    "vkCreateSwapchainKHR",
    "vkAcquireNextImageKHR",
    "vkQueuePresentKHR",
];

/// A hook for `$name`. `$body` has the target as `$target`, and `$real()` calls the real function.
macro_rules! hook {
    ($name:ident($handle:ident: $first:ty $(, $arg:ident: $ty:ty)*) $(-> $out:ty)?, |$target:ident, $real:ident| $body:expr) => {{
        extern "system" fn hook($handle: $first $(, $arg: $ty)*) $(-> $out)? {
            type Real = unsafe extern "system" fn($first $(, $ty)*) $(-> $out)?;
            let $target = Target::of($handle);
            let $real = || unsafe { $target.real::<Real>(stringify!($name))($handle $(, $arg)*) };
            $body
        }
        (stringify!($name), hook as *const ())
    }};
}
pub(super) use hook;

macro_rules! fallible {
    ($($name:ident $args:tt)*) => {&[$(
        hook!($name $args -> vk::Result, |target, real| target.shim.fault(stringify!($name)).unwrap_or_else(real)),
    )*]};
}

/// On a lost device these still end the work that they wait for.
macro_rules! waits {
    ($($name:ident $args:tt)*) => {&[$(
        hook!($name $args -> vk::Result, |target, real| match target.shim.fault(stringify!($name)) {
            Some(LOST) => real().result().err().unwrap_or(LOST),
            other => other.unwrap_or_else(|| {
                target.shim.state().waited = true;
                real()
            }),
        }),
    )*]};
}

macro_rules! counted {
    ($($name:ident $args:tt)*) => {&[$(
        hook!($name $args, |target, real| {
            target.shim.count(stringify!($name));
            real()
        }),
    )*]};
}

macro_rules! objects {
    ($parent:ty: $($create:ident $destroy:ident)*) => {&[$(
        hook!($create(parent: $parent, info: Opaque, allocator: Opaque, made: Opaque) -> vk::Result,
            |target, real| create(&target, stringify!($create), stringify!($create), real)),
        objects!(@destroy $parent, $destroy, stringify!($create)),
    )*]};
    (@destroy $parent:ty, $destroy:ident, $maker:expr) => {
        hook!($destroy(parent: $parent, object: u64, allocator: Opaque), |target, real| {
            target.shim.count_objects($maker, -i64::from(object != 0));
            real()
        })
    };
}

macro_rules! pipelines {
    ($($create:ident)*) => {&[$(
        hook!($create(device: Device, cache: u64, count: u32, infos: Opaque, allocator: Opaque, made: *mut u64) -> vk::Result,
            |target, real| {
                assert_eq!(count, 1);
                unsafe { made.write(0) };
                create(&target, stringify!($create), "vkCreate*Pipelines", real)
            }),
    )* objects!(@destroy Device, vkDestroyPipeline, "vkCreate*Pipelines")]};
}

fn create(
    target: &Target,
    call: &'static str,
    kind: &'static str,
    real: impl Fn() -> vk::Result,
) -> vk::Result {
    let result = target.shim.fault(call).unwrap_or_else(real);
    target.shim.count_objects(kind, (result == vk::Result::SUCCESS).into());
    result
}

pub const HOOKS: &[&[Hook]] = &[
    objects! { Instance: vkCreateDebugUtilsMessengerEXT vkDestroyDebugUtilsMessengerEXT },
    objects! { Device:
        vkCreateBuffer vkDestroyBuffer
        vkCreateBufferView vkDestroyBufferView
        vkCreateCommandPool vkDestroyCommandPool
        vkCreateDescriptorPool vkDestroyDescriptorPool
        vkCreateDescriptorSetLayout vkDestroyDescriptorSetLayout
        vkCreateDescriptorUpdateTemplate vkDestroyDescriptorUpdateTemplate
        vkCreateFence vkDestroyFence
        vkCreateFramebuffer vkDestroyFramebuffer
        vkCreateImage vkDestroyImage
        vkCreateImageView vkDestroyImageView
        vkCreatePipelineCache vkDestroyPipelineCache
        vkCreatePipelineLayout vkDestroyPipelineLayout
        vkCreateQueryPool vkDestroyQueryPool
        vkCreateRenderPass vkDestroyRenderPass
        vkCreateSampler vkDestroySampler
        vkCreateSemaphore vkDestroySemaphore
        vkCreateShaderModule vkDestroyShaderModule
        vkCreateSwapchainKHR vkDestroySwapchainKHR
    },
    pipelines! { vkCreateComputePipelines vkCreateGraphicsPipelines },
    fallible! {
        vkAcquireNextImageKHR(device: Device, swapchain: u64, timeout_ns: u64, semaphore: u64, fence: u64, out: Opaque)
        vkAllocateCommandBuffers(device: Device, info: Opaque, made: Opaque)
        vkAllocateDescriptorSets(device: Device, info: Opaque, made: Opaque)
        vkBeginCommandBuffer(cmd: CommandBuffer, info: Opaque)
        vkBindBufferMemory(device: Device, buffer: u64, memory: u64, offset: u64)
        vkBindImageMemory(device: Device, image: u64, memory: u64, offset: u64)
        vkEndCommandBuffer(cmd: CommandBuffer)
        vkGetMemoryFdKHR(device: Device, info: Opaque, out: Opaque)
        vkGetPhysicalDeviceSurfaceCapabilitiesKHR(device: PhysicalDevice, surface: u64, out: Opaque)
        vkGetPhysicalDeviceSurfaceFormatsKHR(device: PhysicalDevice, surface: u64, len: Opaque, out: Opaque)
        vkGetPhysicalDeviceSurfacePresentModesKHR(device: PhysicalDevice, surface: u64, len: Opaque, out: Opaque)
        vkGetPhysicalDeviceSurfaceSupportKHR(device: PhysicalDevice, family: u32, surface: u64, out: Opaque)
        vkGetPipelineCacheData(device: Device, cache: u64, len: Opaque, out: Opaque)
        vkGetQueryPoolResults(
            device: Device, pool: u64, first: u32, count: u32, len: usize, out: Opaque, stride: u64, flags: u32
        )
        vkGetSwapchainImagesKHR(device: Device, swapchain: u64, len: Opaque, out: Opaque)
        vkQueuePresentKHR(queue: Queue, info: Opaque)
        vkResetCommandPool(device: Device, pool: u64, flags: u32)
        vkResetFences(device: Device, count: u32, fences: Opaque)
    },
    waits! {
        vkDeviceWaitIdle(device: Device)
        vkQueueWaitIdle(queue: Queue)
        vkWaitForFences(device: Device, count: u32, fences: Opaque, all: u32, timeout_ns: u64)
    },
    // For what is pending and what is not, Vulkan counts a lost device as a success.
    &[
        hook!(vkQueueSubmit(queue: Queue, count: u32, infos: Opaque, fence: u64) -> vk::Result, |target, real| {
            match target.shim.fault("vkQueueSubmit") {
                Some(LOST) => real().result().err().unwrap_or(LOST),
                other => other.unwrap_or_else(real),
            }
        }),
        hook!(vkGetFenceStatus(device: Device, fence: u64) -> vk::Result, |target, real| {
            let unfinished = |state: &super::State| state.busy && !state.waited;
            match target.shim.fault("vkGetFenceStatus") {
                Some(LOST) => {
                    while real() == vk::Result::NOT_READY {
                        std::thread::yield_now();
                    }
                    LOST
                }
                Some(error) => error,
                None if unfinished(&target.shim.state()) => vk::Result::NOT_READY,
                None => real(),
            }
        }),
    ],
    counted! {
        vkUnmapMemory(device: Device, memory: u64)
        vkCmdBindPipeline(cmd: CommandBuffer, bind_point: i32, pipeline: u64)
        vkCmdDispatch(cmd: CommandBuffer, x: u32, y: u32, z: u32)
        vkUpdateDescriptorSets(device: Device, count: u32, writes: Opaque, copy_count: u32, copies: Opaque)
        vkCmdPipelineBarrier(
            cmd: CommandBuffer, from: u32, to: u32, flags: u32, global_count: u32, global: Opaque,
            buffer_count: u32, buffers: Opaque, image_count: u32, images: Opaque
        )
    },
];
