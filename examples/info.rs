//! Prints every Vulkan device, and why it would or would not be chosen. `VKRT_DEVICE` changes the choice.

use vkrt::ash::vk;
use vkrt::{DeviceInfo, Gpu};

const FEATURES: [&str; 8] = [
    "shaderFloat16",
    "shaderFloat64",
    "shaderInt64",
    "bufferDeviceAddress",
    "runtimeDescriptorArray",
    "subgroupSizeControl",
    "geometryShader",
    "tessellationShader",
];

fn main() -> vkrt::Result<()> {
    let (devices, gpu) = (Gpu::devices()?, Gpu::new());
    for device in &devices {
        describe(device);
        println!("  verdict     {}\n", verdict(device, gpu.as_ref().ok().map(Gpu::info)));
    }
    gpu.map(drop)
}

fn describe(device: &DeviceInfo) {
    let (version, limits) = (device.api_version, &device.limits);
    let (has, lacks): (Vec<_>, Vec<_>) = FEATURES.into_iter().partition(|name| device.has(name));
    println!("{device}");
    println!(
        "  kind        {:?}, {}",
        device.kind,
        if device.can_draw() { "computes and draws" } else { "cannot draw" }
    );
    println!("  Vulkan      {}.{}", vk::api_version_major(version), vk::api_version_minor(version));
    println!("  memory      {} MiB", device.memory_bytes >> 20);
    println!(
        "  work groups {} invocations in subgroups of {}, {} KiB shared",
        limits.max_compute_work_group_invocations,
        device.subgroup_size,
        limits.max_compute_shared_memory_size >> 10
    );
    println!(
        "  bindings    {} MiB a buffer, {} push bytes, images to {} pixels a side",
        limits.max_storage_buffer_range >> 20,
        limits.max_push_constants_size,
        limits.max_image_dimension2_d
    );
    for (label, names) in [("has", has), ("has not", lacks)].iter().filter(|(_, names)| !names.is_empty()) {
        println!("  {label:<11} {}", names.join(", "));
    }
}

fn verdict(device: &DeviceInfo, chosen: Option<&DeviceInfo>) -> String {
    let asked = std::env::var("VKRT_DEVICE").ok().filter(|asked| !asked.trim().is_empty());
    let reason = match (chosen, asked) {
        _ if !device.lacks.is_empty() => format!("it lacks {}", device.lacks.join(", ")),
        (Some(chosen), Some(asked)) if chosen.index == device.index => {
            return format!("chosen by VKRT_DEVICE={asked}");
        }
        (Some(chosen), None) if chosen.index == device.index => {
            return "chosen: no other ranks higher".into();
        }
        (_, Some(asked)) => format!("VKRT_DEVICE={asked} does not pick it"),
        (None, None) => "the best device could not be opened".into(),
        (Some(chosen), None) if chosen.kind != device.kind => {
            format!("{:?} ranks below {:?}", device.kind, chosen.kind)
        }
        (Some(chosen), None) if chosen.can_draw() != device.can_draw() => format!("{chosen} can also draw"),
        (Some(chosen), None) if chosen.memory_bytes != device.memory_bytes => {
            format!("{chosen} has more memory")
        }
        (Some(chosen), None) => format!("{chosen} is as good, and comes first"),
    };
    format!("not chosen: {reason}")
}
