//! Which optional features a device has, found and enabled from one table.

use ash::{ext, khr, vk};
use std::ffi::{CStr, CString, c_void};
use std::mem::offset_of;

/// One of Vulkan's feature structs, and the flags in it that are enabled where offered.
struct Group {
    structure: vk::StructureType,
    source: Source,
    /// Each flag's name and byte offset.
    flags: &'static [(&'static str, usize)],
}

enum Source {
    /// Core from the first minor version, until the second one gathers it into another struct.
    Core(u32, u32),
    /// An extension, until the minor version that gathers it into another struct.
    Extension(&'static CStr, u32),
    /// An extension that slows start-up or needs others, so the program must ask for it.
    Asked(&'static CStr),
}

const NEVER: u32 = u32::MAX;

macro_rules! groups {
    ($($ty:ident, $source:expr => [$($flag:ident)*])*) => {
        &[$(Group {
            structure: <vk::$ty<'_> as vk::TaggedStructure>::STRUCTURE_TYPE,
            source: $source,
            flags: &[$((stringify!($flag), groups!(@offset $ty $flag))),*],
        }),*]
    };
    (@offset PhysicalDeviceFeatures2 $flag:ident) => { offset_of!(vk::PhysicalDeviceFeatures2<'_>, features.$flag) };
    (@offset $ty:ident $flag:ident) => { offset_of!(vk::$ty<'_>, $flag) };
}

use Source::{Asked, Core, Extension};

/// The first group heads the chain.
const GROUPS: &[Group] = groups! {
    PhysicalDeviceFeatures2, Core(0, NEVER) => [
        robust_buffer_access full_draw_index_uint32 image_cube_array independent_blend geometry_shader
        tessellation_shader sample_rate_shading multi_draw_indirect draw_indirect_first_instance
        depth_clamp depth_bias_clamp fill_mode_non_solid wide_lines large_points multi_viewport
        sampler_anisotropy vertex_pipeline_stores_and_atomics fragment_stores_and_atomics
        shader_tessellation_and_geometry_point_size shader_image_gather_extended
        shader_storage_image_extended_formats shader_storage_image_multisample
        shader_storage_image_read_without_format shader_storage_image_write_without_format
        shader_uniform_buffer_array_dynamic_indexing shader_sampled_image_array_dynamic_indexing
        shader_storage_buffer_array_dynamic_indexing shader_storage_image_array_dynamic_indexing
        shader_clip_distance shader_cull_distance shader_float64 shader_int64 shader_int16
        shader_resource_residency shader_resource_min_lod
    ]
    PhysicalDevice16BitStorageFeatures, Core(1, 2) => [
        storage_buffer16_bit_access uniform_and_storage_buffer16_bit_access storage_push_constant16
        storage_input_output16
    ]
    PhysicalDeviceVariablePointersFeatures, Core(1, 2) => [variable_pointers_storage_buffer variable_pointers]
    PhysicalDeviceShaderDrawParametersFeatures, Core(1, 2) => [shader_draw_parameters]
    PhysicalDeviceVulkan11Features, Core(2, NEVER) => [
        storage_buffer16_bit_access uniform_and_storage_buffer16_bit_access storage_push_constant16
        storage_input_output16 multiview variable_pointers_storage_buffer variable_pointers
        shader_draw_parameters
    ]
    PhysicalDeviceVulkan12Features, Core(2, NEVER) => [
        storage_buffer8_bit_access uniform_and_storage_buffer8_bit_access storage_push_constant8
        shader_buffer_int64_atomics shader_shared_int64_atomics shader_float16 shader_int8
        shader_uniform_texel_buffer_array_dynamic_indexing shader_storage_texel_buffer_array_dynamic_indexing
        shader_uniform_buffer_array_non_uniform_indexing shader_sampled_image_array_non_uniform_indexing
        shader_storage_buffer_array_non_uniform_indexing shader_storage_image_array_non_uniform_indexing
        shader_uniform_texel_buffer_array_non_uniform_indexing
        shader_storage_texel_buffer_array_non_uniform_indexing runtime_descriptor_array scalar_block_layout
        uniform_buffer_standard_layout shader_subgroup_extended_types buffer_device_address
        vulkan_memory_model vulkan_memory_model_device_scope shader_output_viewport_index shader_output_layer
        subgroup_broadcast_dynamic_id
    ]
    PhysicalDeviceVulkan13Features, Core(3, NEVER) => [
        robust_image_access shader_demote_to_helper_invocation shader_terminate_invocation
        subgroup_size_control compute_full_subgroups shader_zero_initialize_workgroup_memory
        shader_integer_dot_product maintenance4
    ]
    PhysicalDeviceShaderFloat16Int8Features, Extension(khr::shader_float16_int8::NAME, 2) => [shader_float16 shader_int8]
    PhysicalDeviceScalarBlockLayoutFeatures, Extension(ext::scalar_block_layout::NAME, 2) => [scalar_block_layout]
    PhysicalDeviceBufferDeviceAddressFeatures, Extension(khr::buffer_device_address::NAME, 2) => [buffer_device_address]
    PhysicalDeviceSubgroupSizeControlFeatures, Extension(ext::subgroup_size_control::NAME, 3) => [
        subgroup_size_control compute_full_subgroups
    ]
    PhysicalDeviceImageRobustnessFeatures, Extension(ext::image_robustness::NAME, 3) => [robust_image_access]
    PhysicalDeviceRobustness2FeaturesEXT, Extension(ext::robustness2::NAME, NEVER) => [
        robust_buffer_access2 robust_image_access2 null_descriptor
    ]
    PhysicalDevicePortabilitySubsetFeaturesKHR, Extension(khr::portability_subset::NAME, NEVER) => [
        constant_alpha_color_blend_factors multisample_array_image mutable_comparison_samplers point_polygons
        sampler_mip_lod_bias separate_stencil_mask_ref shader_sample_rate_interpolation_functions
        tessellation_isolines tessellation_point_mode triangle_fans
    ]
    PhysicalDeviceAccelerationStructureFeaturesKHR, Asked(khr::acceleration_structure::NAME) => [acceleration_structure]
    PhysicalDeviceRayQueryFeaturesKHR, Asked(khr::ray_query::NAME) => [ray_query]
};

/// Extensions with no feature struct that are enabled where offered.
const PLAIN_EXTENSIONS: &[&CStr] = &[khr::push_descriptor::NAME];

/// The shape that every feature struct has: a header, then flags.
#[repr(C)]
struct Block {
    structure: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 56],
}

impl Block {
    fn flag(&mut self, offset: usize) -> &mut vk::Bool32 {
        &mut self.flags[(offset - offset_of!(Self, flags)) / size_of::<vk::Bool32>()]
    }
}

/// The features and extensions that a device is opened with.
#[derive(Clone, Default)]
pub(crate) struct Features {
    groups: Vec<&'static Group>,
    enabled: Vec<&'static str>,
    pub extensions: Vec<CString>,
}

impl Features {
    /// Takes all that the table knows of `offered`, and `asked`, which is part of it.
    pub fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        api_version: u32,
        offered: &[CString],
        asked: &[&CStr],
    ) -> Self {
        let minor = vk::api_version_minor(api_version);
        let offers = |name: &CStr| offered.iter().any(|n| n.as_c_str() == name);
        let mut extensions: Vec<&CStr> = PLAIN_EXTENSIONS.iter().copied().filter(|n| offers(n)).collect();
        let mut features = Self::default();
        for group in GROUPS {
            match group.source {
                Core(since, until) if (since..until).contains(&minor) => {}
                Extension(name, until) if minor < until && offers(name) => extensions.push(name),
                Asked(name) if asked.contains(&name) => {}
                _ => continue,
            }
            features.groups.push(group);
        }
        extensions.extend(asked);
        extensions.sort();
        extensions.dedup();
        features.extensions = extensions.into_iter().map(CStr::to_owned).collect();

        // SAFETY: the chain holds only structs that this device knows, headed by the right one.
        let query = |head: *mut c_void| unsafe {
            instance.get_physical_device_features2(physical, &mut *head.cast())
        };
        let (mut blocks, ()) = features.with_chain(query);
        for (group, block) in features.groups.iter().zip(&mut blocks) {
            let offered = group.flags.iter().filter(|(_, offset)| *block.flag(*offset) == vk::TRUE);
            features.enabled.extend(offered.map(|(name, _)| name));
        }
        features
    }

    /// Calls `create` with a `pNext` chain that enables these features.
    pub fn enable<T>(&self, create: impl FnOnce(*const c_void) -> T) -> T {
        self.with_chain(|head| create(head)).1
    }

    fn with_chain<T>(&self, call: impl FnOnce(*mut c_void) -> T) -> (Vec<Block>, T) {
        let fill = |group: &&Group| {
            let mut block = Block { structure: group.structure, next: std::ptr::null_mut(), flags: [0; _] };
            for (name, offset) in group.flags {
                *block.flag(*offset) = self.enabled.contains(name).into();
            }
            block
        };
        let mut blocks: Vec<_> = self.groups.iter().map(fill).collect();
        let mut head = std::ptr::null_mut();
        for block in blocks.iter_mut().rev() {
            block.next = head;
            head = std::ptr::from_mut(block).cast();
        }
        let result = call(head);
        (blocks, result)
    }

    /// Whether a feature (`shaderFloat64`) or an extension (`VK_KHR_push_descriptor`) is enabled.
    pub fn has(&self, name: &str) -> bool {
        let letters = |name: &'_ str| -> Vec<u8> {
            name.bytes().filter(|&b| b != b'_').map(|b| b.to_ascii_lowercase()).collect()
        };
        let wanted = letters(name);
        self.enabled.iter().any(|flag| flag.bytes().filter(|&b| b != b'_').eq(wanted.iter().copied()))
            || self.extensions.iter().any(|extension| extension.to_bytes() == name.as_bytes())
    }
}
