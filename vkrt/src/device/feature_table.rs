//! The optional features and extensions that a device is opened with, where it offers them.

use ash::vk;
use std::ffi::CStr;
use std::mem::offset_of;

/// One of Vulkan's feature structs, and the flags in it that are enabled where offered.
pub(super) struct Group {
    pub structure: vk::StructureType,
    pub source: Source,
    /// Each flag's name and byte offset.
    pub flags: &'static [(&'static str, usize)],
}

pub(super) enum Source {
    /// Core from the first minor version, until the second one gathers it into another struct.
    Core(u32, u32),
    /// An extension, until the minor version that gathers it into another struct.
    Extension(&'static CStr, u32),
    /// An extension that slows start-up or needs others, so the program must ask for it.
    Asked(&'static CStr),
}

const NEVER: u32 = u32::MAX;

/// A struct is given by its name in ash or, if it is newer than ash, by its `sType`. Then its flags must be
/// listed from the first, in order.
macro_rules! groups {
    ($($ty:tt, $source:expr => [$($flag:ident)*])*) => { &[$(group!($ty, $source, $($flag)*)),*] };
}

macro_rules! group {
    ($ty:ident, $source:expr, $($flag:ident)*) => {
        Group {
            structure: <vk::$ty<'_> as vk::TaggedStructure>::STRUCTURE_TYPE,
            source: $source,
            flags: &[$((stringify!($flag), group!(@offset $ty $flag))),*],
        }
    };
    ($structure:literal, $source:expr, $($flag:ident)*) => {
        Group {
            structure: vk::StructureType::from_raw($structure),
            source: $source,
            flags: &in_order([$(stringify!($flag)),*]),
        }
    };
    (@offset PhysicalDeviceFeatures2 $flag:ident) => { offset_of!(vk::PhysicalDeviceFeatures2<'_>, features.$flag) };
    (@offset $ty:ident $flag:ident) => { offset_of!(vk::$ty<'_>, $flag) };
}

const fn in_order<const N: usize>(names: [&'static str; N]) -> [(&'static str, usize); N] {
    let (mut flags, mut index) = ([("", 0); N], 0);
    while index < N {
        flags[index] =
            (names[index], size_of::<vk::BaseOutStructure<'_>>() + index * size_of::<vk::Bool32>());
        index += 1;
    }
    flags
}

use Source::{Asked, Core, Extension};

/// The first group heads the chain.
pub(super) const GROUPS: &[Group] = groups! {
    PhysicalDeviceFeatures2, Core(0, NEVER) => [
        robust_buffer_access full_draw_index_uint32 image_cube_array independent_blend geometry_shader
        tessellation_shader sample_rate_shading dual_src_blend multi_draw_indirect draw_indirect_first_instance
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
    PhysicalDeviceMultiviewFeatures, Core(1, 2) => [multiview]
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
        subgroup_broadcast_dynamic_id shader_input_attachment_array_dynamic_indexing
        shader_input_attachment_array_non_uniform_indexing
    ]
    PhysicalDeviceVulkan13Features, Core(3, NEVER) => [
        robust_image_access shader_demote_to_helper_invocation shader_terminate_invocation
        subgroup_size_control compute_full_subgroups shader_zero_initialize_workgroup_memory
        shader_integer_dot_product maintenance4
    ]
    PhysicalDeviceShaderFloat16Int8Features, Extension(c"VK_KHR_shader_float16_int8", 2) => [shader_float16 shader_int8]
    PhysicalDeviceScalarBlockLayoutFeatures, Extension(c"VK_EXT_scalar_block_layout", 2) => [scalar_block_layout]
    PhysicalDeviceBufferDeviceAddressFeatures, Extension(c"VK_KHR_buffer_device_address", 2) => [buffer_device_address]
    PhysicalDeviceSubgroupSizeControlFeatures, Extension(c"VK_EXT_subgroup_size_control", 3) => [
        subgroup_size_control compute_full_subgroups
    ]
    PhysicalDeviceImageRobustnessFeatures, Extension(c"VK_EXT_image_robustness", 3) => [robust_image_access]
    PhysicalDeviceRobustness2FeaturesEXT, Extension(c"VK_EXT_robustness2", NEVER) => [
        robust_buffer_access2 robust_image_access2 null_descriptor
    ]
    PhysicalDevicePortabilitySubsetFeaturesKHR, Extension(c"VK_KHR_portability_subset", NEVER) => [
        constant_alpha_color_blend_factors multisample_array_image mutable_comparison_samplers point_polygons
        sampler_mip_lod_bias separate_stencil_mask_ref shader_sample_rate_interpolation_functions
        tessellation_isolines tessellation_point_mode triangle_fans
    ]
    PhysicalDevice8BitStorageFeatures, Extension(c"VK_KHR_8bit_storage", 2) => [
        storage_buffer8_bit_access uniform_and_storage_buffer8_bit_access storage_push_constant8
    ]
    PhysicalDeviceShaderAtomicInt64Features, Extension(c"VK_KHR_shader_atomic_int64", 2) => [
        shader_buffer_int64_atomics shader_shared_int64_atomics
    ]
    PhysicalDeviceDescriptorIndexingFeatures, Extension(c"VK_EXT_descriptor_indexing", 2) => [
        shader_input_attachment_array_dynamic_indexing shader_uniform_texel_buffer_array_dynamic_indexing
        shader_storage_texel_buffer_array_dynamic_indexing shader_uniform_buffer_array_non_uniform_indexing
        shader_sampled_image_array_non_uniform_indexing shader_storage_buffer_array_non_uniform_indexing
        shader_storage_image_array_non_uniform_indexing shader_input_attachment_array_non_uniform_indexing
        shader_uniform_texel_buffer_array_non_uniform_indexing
        shader_storage_texel_buffer_array_non_uniform_indexing runtime_descriptor_array
    ]
    PhysicalDeviceUniformBufferStandardLayoutFeatures, Extension(c"VK_KHR_uniform_buffer_standard_layout", 2) => [
        uniform_buffer_standard_layout
    ]
    PhysicalDeviceShaderSubgroupExtendedTypesFeatures, Extension(c"VK_KHR_shader_subgroup_extended_types", 2) => [
        shader_subgroup_extended_types
    ]
    PhysicalDeviceVulkanMemoryModelFeatures, Extension(c"VK_KHR_vulkan_memory_model", 2) => [
        vulkan_memory_model vulkan_memory_model_device_scope
    ]
    PhysicalDeviceShaderDemoteToHelperInvocationFeatures, Extension(c"VK_EXT_shader_demote_to_helper_invocation", 3) => [
        shader_demote_to_helper_invocation
    ]
    PhysicalDeviceShaderTerminateInvocationFeatures, Extension(c"VK_KHR_shader_terminate_invocation", 3) => [
        shader_terminate_invocation
    ]
    PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures, Extension(c"VK_KHR_zero_initialize_workgroup_memory", 3) => [
        shader_zero_initialize_workgroup_memory
    ]
    PhysicalDeviceShaderIntegerDotProductFeatures, Extension(c"VK_KHR_shader_integer_dot_product", 3) => [
        shader_integer_dot_product
    ]
    PhysicalDeviceMaintenance4Features, Extension(c"VK_KHR_maintenance4", 3) => [maintenance4]
    PhysicalDeviceShaderAtomicFloatFeaturesEXT, Extension(c"VK_EXT_shader_atomic_float", NEVER) => [
        shader_buffer_float32_atomics shader_buffer_float32_atomic_add shader_buffer_float64_atomics
        shader_buffer_float64_atomic_add shader_shared_float32_atomics shader_shared_float32_atomic_add
        shader_shared_float64_atomics shader_shared_float64_atomic_add shader_image_float32_atomics
        shader_image_float32_atomic_add
    ]
    PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Extension(c"VK_EXT_shader_atomic_float2", NEVER) => [
        shader_buffer_float16_atomics shader_buffer_float16_atomic_add shader_buffer_float16_atomic_min_max
        shader_buffer_float32_atomic_min_max shader_buffer_float64_atomic_min_max
        shader_shared_float16_atomics shader_shared_float16_atomic_add shader_shared_float16_atomic_min_max
        shader_shared_float32_atomic_min_max shader_shared_float64_atomic_min_max
        shader_image_float32_atomic_min_max
    ]
    PhysicalDeviceShaderImageAtomicInt64FeaturesEXT, Extension(c"VK_EXT_shader_image_atomic_int64", NEVER) => [
        shader_image_int64_atomics
    ]
    PhysicalDeviceShaderClockFeaturesKHR, Extension(c"VK_KHR_shader_clock", NEVER) => [
        shader_subgroup_clock shader_device_clock
    ]
    PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, Extension(c"VK_KHR_workgroup_memory_explicit_layout", NEVER) => [
        workgroup_memory_explicit_layout workgroup_memory_explicit_layout_scalar_block_layout
        workgroup_memory_explicit_layout8_bit_access workgroup_memory_explicit_layout16_bit_access
    ]
    PhysicalDeviceCooperativeMatrixFeaturesKHR, Extension(c"VK_KHR_cooperative_matrix", NEVER) => [
        cooperative_matrix
    ]
    PhysicalDeviceShaderSubgroupRotateFeaturesKHR, Extension(c"VK_KHR_shader_subgroup_rotate", NEVER) => [
        shader_subgroup_rotate shader_subgroup_rotate_clustered
    ]
    PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR, Extension(c"VK_KHR_shader_subgroup_uniform_control_flow", NEVER) => [
        shader_subgroup_uniform_control_flow
    ]
    PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, Extension(c"VK_KHR_shader_maximal_reconvergence", NEVER) => [
        shader_maximal_reconvergence
    ]
    PhysicalDeviceShaderQuadControlFeaturesKHR, Extension(c"VK_KHR_shader_quad_control", NEVER) => [
        shader_quad_control
    ]
    PhysicalDeviceShaderExpectAssumeFeaturesKHR, Extension(c"VK_KHR_shader_expect_assume", NEVER) => [
        shader_expect_assume
    ]
    PhysicalDeviceShaderFloatControls2FeaturesKHR, Extension(c"VK_KHR_shader_float_controls2", NEVER) => [
        shader_float_controls2
    ]
    PhysicalDeviceFragmentShaderBarycentricFeaturesKHR, Extension(c"VK_KHR_fragment_shader_barycentric", NEVER) => [
        fragment_shader_barycentric
    ]
    PhysicalDeviceFragmentShaderInterlockFeaturesEXT, Extension(c"VK_EXT_fragment_shader_interlock", NEVER) => [
        fragment_shader_sample_interlock fragment_shader_pixel_interlock
        fragment_shader_shading_rate_interlock
    ]
    PhysicalDeviceCooperativeMatrixFeaturesNV, Extension(c"VK_NV_cooperative_matrix", NEVER) => [
        cooperative_matrix
    ]
    PhysicalDeviceShaderSMBuiltinsFeaturesNV, Extension(c"VK_NV_shader_sm_builtins", NEVER) => [
        shader_sm_builtins
    ]
    PhysicalDeviceShaderAtomicFloat16VectorFeaturesNV, Extension(c"VK_NV_shader_atomic_float16_vector", NEVER) => [
        shader_float16_vector_atomics
    ]
    PhysicalDeviceShaderCoreBuiltinsFeaturesARM, Extension(c"VK_ARM_shader_core_builtins", NEVER) => [
        shader_core_builtins
    ]
    PhysicalDeviceShaderIntegerFunctions2FeaturesINTEL, Extension(c"VK_INTEL_shader_integer_functions2", NEVER) => [
        shader_integer_functions2
    ]
    PhysicalDeviceComputeShaderDerivativesFeaturesNV, Extension(c"VK_NV_compute_shader_derivatives", NEVER) => [
        compute_derivative_group_quads compute_derivative_group_linear
    ]
    1_000_201_000, Extension(c"VK_KHR_compute_shader_derivatives", NEVER) => [
        compute_derivative_group_quads compute_derivative_group_linear
    ]
    1_000_141_000, Extension(c"VK_KHR_shader_bfloat16", NEVER) => [
        shader_bfloat16_type shader_bfloat16_dot_product shader_bfloat16_cooperative_matrix
    ]
    1_000_567_000, Extension(c"VK_EXT_shader_float8", NEVER) => [
        shader_float8 shader_float8_cooperative_matrix
    ]
    1_000_579_000, Extension(c"VK_KHR_shader_fma", NEVER) => [
        shader_fma_float16 shader_fma_float32 shader_fma_float64
    ]
    1_000_558_000, Extension(c"VK_KHR_shader_relaxed_extended_instruction", NEVER) => [
        shader_relaxed_extended_instruction
    ]
    1_000_387_000, Extension(c"VK_KHR_shader_untyped_pointers", NEVER) => [shader_untyped_pointers]
    1_000_564_000, Extension(c"VK_EXT_shader_replicated_composites", NEVER) => [shader_replicated_composites]
    1_000_635_000, Extension(c"VK_EXT_shader_long_vector", NEVER) => [long_vector]
    1_000_662_000, Extension(c"VK_EXT_shader_subgroup_partitioned", NEVER) => [shader_subgroup_partitioned]
    1_000_593_000, Extension(c"VK_NV_cooperative_matrix2", NEVER) => [
        cooperative_matrix_workgroup_scope cooperative_matrix_flexible_dimensions
        cooperative_matrix_reductions cooperative_matrix_conversions cooperative_matrix_per_element_operations
        cooperative_matrix_tensor_addressing cooperative_matrix_block_loads
    ]
    PhysicalDevicePresentIdFeaturesKHR, Extension(c"VK_KHR_present_id", NEVER) => [present_id]
    PhysicalDevicePresentWaitFeaturesKHR, Extension(c"VK_KHR_present_wait", NEVER) => [present_wait]
    PhysicalDeviceAccelerationStructureFeaturesKHR, Asked(c"VK_KHR_acceleration_structure") => [acceleration_structure]
    PhysicalDeviceRayQueryFeaturesKHR, Asked(c"VK_KHR_ray_query") => [ray_query]
    PhysicalDeviceRayTracingPositionFetchFeaturesKHR, Asked(c"VK_KHR_ray_tracing_position_fetch") => [
        ray_tracing_position_fetch
    ]
    PhysicalDeviceFragmentShadingRateFeaturesKHR, Asked(c"VK_KHR_fragment_shading_rate") => [
        pipeline_fragment_shading_rate primitive_fragment_shading_rate attachment_fragment_shading_rate
    ]
    PhysicalDeviceTransformFeedbackFeaturesEXT, Asked(c"VK_EXT_transform_feedback") => [
        transform_feedback geometry_streams
    ]
    PhysicalDeviceShaderImageFootprintFeaturesNV, Asked(c"VK_NV_shader_image_footprint") => [image_footprint]
    PhysicalDeviceRawAccessChainsFeaturesNV, Asked(c"VK_NV_raw_access_chains") => [shader_raw_access_chains]
    PhysicalDeviceShaderEarlyAndLateFragmentTestsFeaturesAMD, Asked(c"VK_AMD_shader_early_and_late_fragment_tests") => [
        shader_early_and_late_fragment_tests
    ]
    1_000_491_000, Asked(c"VK_NV_cooperative_vector") => [cooperative_vector cooperative_vector_training]
    1_000_627_000, Asked(c"VK_EXT_shader_64bit_indexing") => [shader64_bit_indexing]
};

/// Extensions with no feature struct, each until the minor version that takes it in.
pub(super) const PLAIN_EXTENSIONS: &[(&CStr, u32)] = &[
    (c"VK_KHR_push_descriptor", NEVER),
    (c"VK_KHR_swapchain", NEVER),
    (c"VK_KHR_incremental_present", NEVER),
    (c"VK_EXT_hdr_metadata", NEVER),
    (c"VK_KHR_external_memory_fd", NEVER),
    (c"VK_EXT_external_memory_dma_buf", NEVER),
    (c"VK_EXT_queue_family_foreign", NEVER),
    (c"VK_KHR_shader_float_controls", 2),
    (c"VK_KHR_spirv_1_4", 2),
    (c"VK_KHR_shader_non_semantic_info", 3),
    (c"VK_EXT_post_depth_coverage", NEVER),
    (c"VK_EXT_shader_stencil_export", NEVER),
    (c"VK_EXT_shader_subgroup_ballot", NEVER),
    (c"VK_EXT_shader_subgroup_vote", NEVER),
    (c"VK_EXT_shader_viewport_index_layer", NEVER),
    (c"VK_GOOGLE_decorate_string", NEVER),
    (c"VK_GOOGLE_hlsl_functionality1", NEVER),
    (c"VK_GOOGLE_user_type", NEVER),
    (c"VK_AMD_gcn_shader", NEVER),
    (c"VK_AMD_gpu_shader_half_float", NEVER),
    (c"VK_AMD_gpu_shader_int16", NEVER),
    (c"VK_AMD_shader_ballot", NEVER),
    (c"VK_AMD_shader_explicit_vertex_parameter", NEVER),
    (c"VK_AMD_shader_image_load_store_lod", NEVER),
    (c"VK_AMD_shader_trinary_minmax", NEVER),
    (c"VK_AMD_texture_gather_bias_lod", NEVER),
    (c"VK_NV_shader_subgroup_partitioned", NEVER),
];

/// Properties that shaders need as they need features. They are read, and never enabled.
pub(super) const FLOAT_CONTROLS: Group = group!(
    PhysicalDeviceFloatControlsProperties,
    Core(2, NEVER),
    shader_signed_zero_inf_nan_preserve_float16 shader_signed_zero_inf_nan_preserve_float32
    shader_signed_zero_inf_nan_preserve_float64 shader_denorm_preserve_float16 shader_denorm_preserve_float32
    shader_denorm_preserve_float64 shader_denorm_flush_to_zero_float16 shader_denorm_flush_to_zero_float32
    shader_denorm_flush_to_zero_float64 shader_rounding_mode_rte_float16 shader_rounding_mode_rte_float32
    shader_rounding_mode_rte_float64 shader_rounding_mode_rtz_float16 shader_rounding_mode_rtz_float32
    shader_rounding_mode_rtz_float64
);

/// Each extension with one that it needs, which comes earlier in the list if it has needs of its own.
pub(super) const DEPENDENCIES: &[(&CStr, &CStr)] = &[
    (c"VK_KHR_swapchain", c"VK_KHR_surface"),
    (c"VK_KHR_incremental_present", c"VK_KHR_swapchain"),
    (c"VK_EXT_hdr_metadata", c"VK_KHR_swapchain"),
    (c"VK_KHR_present_id", c"VK_KHR_swapchain"),
    (c"VK_KHR_present_wait", c"VK_KHR_present_id"),
    (c"VK_EXT_external_memory_dma_buf", c"VK_KHR_external_memory_fd"),
];
