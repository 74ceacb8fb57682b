//! What a device needs in order to run a SPIR-V module.
//!
//! The tables follow the Vulkan registry 1.4.341. Any one of a row's needs will do, and an error names the
//! first. What has no row is either part of Vulkan 1.1, or newer than the tables and left to the driver.

use super::DeviceInfo;
use crate::layout::{Stage, StageDesc};
use ash::vk;

/// By `OpCapability` operand.
#[rustfmt::skip]
const CAPABILITIES: &[(u32, &[&str])] = &[
    (2, &["geometryShader"]),
    (3, &["tessellationShader"]),
    (9, &["shaderFloat16"]),
    (10, &["shaderFloat64"]),
    (11, &["shaderInt64"]),
    (12, &["shaderBufferInt64Atomics", "shaderSharedInt64Atomics", "shaderImageInt64Atomics"]),
    (22, &["shaderInt16"]),
    (23, &["shaderTessellationAndGeometryPointSize"]),
    (24, &["shaderTessellationAndGeometryPointSize"]),
    (25, &["shaderImageGatherExtended"]),
    (27, &["shaderStorageImageMultisample"]),
    (28, &["shaderUniformBufferArrayDynamicIndexing"]),
    (29, &["shaderSampledImageArrayDynamicIndexing"]),
    (30, &["shaderStorageBufferArrayDynamicIndexing"]),
    (31, &["shaderStorageImageArrayDynamicIndexing"]),
    (32, &["shaderClipDistance"]),
    (33, &["shaderCullDistance"]),
    (34, &["imageCubeArray"]),
    (35, &["sampleRateShading"]),
    (39, &["shaderInt8"]),
    (41, &["shaderResourceResidency"]),
    (42, &["shaderResourceMinLod"]),
    (45, &["imageCubeArray"]),
    (48, &["shaderStorageImageMultisample"]),
    (52, &["sampleRateShading"]),
    (53, &["transformFeedback"]),
    (54, &["geometryStreams"]),
    (55, &["shaderStorageImageReadWithoutFormat"]),
    (56, &["shaderStorageImageWriteWithoutFormat"]),
    (57, &["multiViewport"]),
    (69, &["shaderOutputLayer"]),
    (70, &["shaderOutputViewportIndex"]),
    (4165, &["shaderCoreBuiltins"]),
    (4166, &["shaderTileImageColorReadAccess"]),
    (4167, &["shaderTileImageDepthReadAccess"]),
    (4168, &["shaderTileImageStencilReadAccess"]),
    (4174, &["shaderTensorAccess"]),
    (4175, &["shaderStorageTensorArrayDynamicIndexing"]),
    (4176, &["shaderStorageTensorArrayNonUniformIndexing"]),
    (4191, &["dataGraph"]),
    (4212, &["shaderFloat8"]),
    (4213, &["shaderFloat8CooperativeMatrix"]),
    (4422, &["pipelineFragmentShadingRate", "primitiveFragmentShadingRate", "attachmentFragmentShadingRate"]),
    (4423, &["VK_EXT_shader_subgroup_ballot"]),
    (4427, &["shaderDrawParameters"]),
    (4428, &["workgroupMemoryExplicitLayout"]),
    (4429, &["workgroupMemoryExplicitLayout8BitAccess"]),
    (4430, &["workgroupMemoryExplicitLayout16BitAccess"]),
    (4431, &["VK_EXT_shader_subgroup_vote"]),
    (4433, &["storageBuffer16BitAccess"]),
    (4434, &["uniformAndStorageBuffer16BitAccess"]),
    (4435, &["storagePushConstant16"]),
    (4436, &["storageInputOutput16"]),
    (4439, &["multiview"]),
    (4441, &["variablePointersStorageBuffer"]),
    (4442, &["variablePointers"]),
    (4447, &["VK_EXT_post_depth_coverage"]),
    (4448, &["storageBuffer8BitAccess"]),
    (4449, &["uniformAndStorageBuffer8BitAccess"]),
    (4450, &["storagePushConstant8"]),
    (4464, &["shaderDenormPreserveFloat32", "shaderDenormPreserveFloat16", "shaderDenormPreserveFloat64"]),
    (4465, &["shaderDenormFlushToZeroFloat32", "shaderDenormFlushToZeroFloat16", "shaderDenormFlushToZeroFloat64"]),
    (4466, &["shaderSignedZeroInfNanPreserveFloat32", "shaderSignedZeroInfNanPreserveFloat16", "shaderSignedZeroInfNanPreserveFloat64"]),
    (4467, &["shaderRoundingModeRTEFloat32", "shaderRoundingModeRTEFloat16", "shaderRoundingModeRTEFloat64"]),
    (4468, &["shaderRoundingModeRTZFloat32", "shaderRoundingModeRTZFloat16", "shaderRoundingModeRTZFloat64"]),
    (4472, &["rayQuery"]),
    (4473, &["shaderUntypedPointers"]),
    (4478, &["rayTraversalPrimitiveCulling", "rayQuery"]),
    (4479, &["rayTracingPipeline"]),
    (4484, &["textureSampleWeighted"]),
    (4485, &["textureBoxFilter"]),
    (4486, &["textureBlockMatch"]),
    (4495, &["tileShading"]),
    (4498, &["textureBlockMatch2"]),
    (5009, &["VK_AMD_texture_gather_bias_lod"]),
    (5010, &["VK_AMD_shader_fragment_mask"]),
    (5013, &["VK_EXT_shader_stencil_export"]),
    (5015, &["VK_AMD_shader_image_load_store_lod"]),
    (5016, &["shaderImageInt64Atomics"]),
    (5055, &["VK_KHR_shader_clock"]),
    (5067, &["shaderEnqueue"]),
    (5087, &["shaderQuadControl"]),
    (5116, &["shaderBFloat16Type"]),
    (5117, &["shaderBFloat16DotProduct"]),
    (5118, &["shaderBFloat16CooperativeMatrix"]),
    (5128, &["descriptorHeap"]),
    (5249, &["VK_NV_sample_mask_override_coverage"]),
    (5251, &["VK_NV_geometry_shader_passthrough"]),
    (5254, &["VK_EXT_shader_viewport_index_layer", "VK_NV_viewport_array2"]),
    (5255, &["VK_NV_viewport_array2"]),
    (5260, &["VK_NVX_multiview_per_view_attributes"]),
    (5265, &["VK_EXT_conservative_rasterization"]),
    (5266, &["VK_NV_mesh_shader"]),
    (5282, &["imageFootprint"]),
    (5283, &["VK_EXT_mesh_shader"]),
    (5284, &["fragmentShaderBarycentric"]),
    (5288, &["computeDerivativeGroupQuads"]),
    (5291, &["fragmentDensityMap", "shadingRateImage"]),
    (5297, &["shaderSubgroupPartitioned", "VK_NV_shader_subgroup_partitioned"]),
    (5301, &["VK_EXT_descriptor_indexing", "Vulkan 1.2"]),
    (5302, &["runtimeDescriptorArray"]),
    (5303, &["shaderInputAttachmentArrayDynamicIndexing"]),
    (5304, &["shaderUniformTexelBufferArrayDynamicIndexing"]),
    (5305, &["shaderStorageTexelBufferArrayDynamicIndexing"]),
    (5306, &["shaderUniformBufferArrayNonUniformIndexing"]),
    (5307, &["shaderSampledImageArrayNonUniformIndexing"]),
    (5308, &["shaderStorageBufferArrayNonUniformIndexing"]),
    (5309, &["shaderStorageImageArrayNonUniformIndexing"]),
    (5310, &["shaderInputAttachmentArrayNonUniformIndexing"]),
    (5311, &["shaderUniformTexelBufferArrayNonUniformIndexing"]),
    (5312, &["shaderStorageTexelBufferArrayNonUniformIndexing"]),
    (5336, &["rayTracingPositionFetch"]),
    (5340, &["VK_NV_ray_tracing"]),
    (5341, &["rayTracingMotionBlur"]),
    (5345, &["vulkanMemoryModel"]),
    (5346, &["vulkanMemoryModelDeviceScope"]),
    (5347, &["bufferDeviceAddress"]),
    (5350, &["computeDerivativeGroupLinear"]),
    (5357, &["cooperativeMatrix"]),
    (5363, &["fragmentShaderSampleInterlock"]),
    (5372, &["fragmentShaderShadingRateInterlock", "shadingRateImage"]),
    (5373, &["shaderSMBuiltins"]),
    (5378, &["fragmentShaderPixelInterlock"]),
    (5379, &["shaderDemoteToHelperInvocation"]),
    (5381, &["VK_EXT_opacity_micromap"]),
    (5383, &["VK_NV_ray_tracing_invocation_reorder"]),
    (5388, &["VK_EXT_ray_tracing_invocation_reorder"]),
    (5391, &["rayTracingPositionFetch"]),
    (5394, &["cooperativeVector"]),
    (5404, &["shaderFloat16VectorAtomics"]),
    (5414, &["shaderRawAccessChains"]),
    (5418, &["spheres"]),
    (5419, &["linearSweptSpheres"]),
    (5423, &["pushConstantBank"]),
    (5425, &["longVector"]),
    (5426, &["shader64BitIndexing"]),
    (5430, &["cooperativeMatrixReductions"]),
    (5431, &["cooperativeMatrixConversions"]),
    (5432, &["cooperativeMatrixPerElementOperations"]),
    (5433, &["cooperativeMatrixTensorAddressing"]),
    (5434, &["cooperativeMatrixBlockLoads"]),
    (5435, &["cooperativeVectorTraining"]),
    (5437, &["clusterAccelerationStructure"]),
    (5439, &["cooperativeMatrixTensorAddressing"]),
    (5584, &["shaderIntegerFunctions2"]),
    (5612, &["shaderBufferFloat32AtomicMinMax", "shaderSharedFloat32AtomicMinMax", "shaderImageFloat32AtomicMinMax"]),
    (5613, &["shaderBufferFloat64AtomicMinMax", "shaderSharedFloat64AtomicMinMax"]),
    (5616, &["shaderBufferFloat16AtomicMinMax", "shaderSharedFloat16AtomicMinMax"]),
    (5629, &["shaderExpectAssume"]),
    (6016, &["shaderIntegerDotProduct"]),
    (6017, &["shaderIntegerDotProduct"]),
    (6018, &["shaderIntegerDotProduct"]),
    (6019, &["shaderIntegerDotProduct"]),
    (6020, &["rayTracingMaintenance1"]),
    (6022, &["cooperativeMatrix"]),
    (6024, &["shaderReplicatedComposites"]),
    (6026, &["shaderSubgroupRotate"]),
    (6029, &["shaderFloatControls2"]),
    (6030, &["shaderFmaFloat16", "shaderFmaFloat32", "shaderFmaFloat64"]),
    (6033, &["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd", "shaderImageFloat32AtomicAdd"]),
    (6034, &["shaderBufferFloat64AtomicAdd", "shaderSharedFloat64AtomicAdd"]),
    (6095, &["shaderBufferFloat16AtomicAdd", "shaderSharedFloat16AtomicAdd"]),
];

/// `GroupNonUniform` and the capabilities after it, in the order of their bits in `VkSubgroupFeatureFlags`.
const FIRST_SUBGROUP_CAPABILITY: u32 = 61;
const SUBGROUP_OPERATIONS: [&str; 8] =
    ["basic", "vote", "arithmetic", "ballot", "shuffle", "relative shuffle", "clustered", "quad"];

/// By `OpExtension` name.
#[rustfmt::skip]
const EXTENSIONS: &[(&str, &[&str])] = &[
    ("SPV_AMD_shader_early_and_late_fragment_tests", &["shaderEarlyAndLateFragmentTests"]),
    ("SPV_ARM_core_builtins", &["VK_ARM_shader_core_builtins"]),
    ("SPV_ARM_graph", &["VK_ARM_data_graph"]),
    ("SPV_EXT_demote_to_helper_invocation", &["VK_EXT_shader_demote_to_helper_invocation", "Vulkan 1.3"]),
    ("SPV_EXT_descriptor_indexing", &["VK_EXT_descriptor_indexing", "Vulkan 1.2"]),
    ("SPV_EXT_float8", &["VK_EXT_shader_float8"]),
    ("SPV_EXT_fragment_fully_covered", &["VK_EXT_conservative_rasterization"]),
    ("SPV_EXT_fragment_invocation_density", &["VK_EXT_fragment_density_map"]),
    ("SPV_EXT_long_vector", &["VK_EXT_shader_long_vector"]),
    ("SPV_EXT_physical_storage_buffer", &["VK_EXT_buffer_device_address"]),
    ("SPV_EXT_replicated_composites", &["VK_EXT_shader_replicated_composites"]),
    ("SPV_EXT_shader_atomic_float16_add", &["VK_EXT_shader_atomic_float2"]),
    ("SPV_EXT_shader_atomic_float_add", &["VK_EXT_shader_atomic_float"]),
    ("SPV_EXT_shader_atomic_float_min_max", &["VK_EXT_shader_atomic_float2"]),
    ("SPV_EXT_shader_image_int64", &["VK_EXT_shader_image_atomic_int64"]),
    ("SPV_EXT_shader_invocation_reorder", &["VK_EXT_ray_tracing_invocation_reorder"]),
    ("SPV_EXT_shader_viewport_index_layer", &["VK_EXT_shader_viewport_index_layer", "Vulkan 1.2"]),
    ("SPV_KHR_8bit_storage", &["VK_KHR_8bit_storage", "Vulkan 1.2"]),
    ("SPV_KHR_bfloat16", &["VK_KHR_shader_bfloat16"]),
    ("SPV_KHR_expect_assume", &["VK_KHR_shader_expect_assume"]),
    ("SPV_KHR_float_controls", &["VK_KHR_shader_float_controls", "Vulkan 1.2"]),
    ("SPV_KHR_float_controls2", &["VK_KHR_shader_float_controls2"]),
    ("SPV_KHR_fma", &["VK_KHR_shader_fma"]),
    ("SPV_KHR_integer_dot_product", &["VK_KHR_shader_integer_dot_product", "Vulkan 1.3"]),
    ("SPV_KHR_maximal_reconvergence", &["shaderMaximalReconvergence"]),
    ("SPV_KHR_non_semantic_info", &["VK_KHR_shader_non_semantic_info", "Vulkan 1.3"]),
    ("SPV_KHR_physical_storage_buffer", &["VK_KHR_buffer_device_address", "Vulkan 1.2"]),
    ("SPV_KHR_post_depth_coverage", &["VK_EXT_post_depth_coverage"]),
    ("SPV_KHR_quad_control", &["VK_KHR_shader_quad_control"]),
    ("SPV_KHR_ray_cull_mask", &["VK_KHR_ray_tracing_maintenance1"]),
    ("SPV_KHR_ray_tracing", &["VK_KHR_ray_tracing_pipeline"]),
    ("SPV_KHR_relaxed_extended_instruction", &["shaderRelaxedExtendedInstruction"]),
    ("SPV_KHR_shader_ballot", &["VK_EXT_shader_subgroup_ballot"]),
    ("SPV_KHR_subgroup_rotate", &["VK_KHR_shader_subgroup_rotate"]),
    ("SPV_KHR_subgroup_uniform_control_flow", &["shaderSubgroupUniformControlFlow"]),
    ("SPV_KHR_subgroup_vote", &["VK_EXT_shader_subgroup_vote"]),
    ("SPV_KHR_terminate_invocation", &["shaderTerminateInvocation"]),
    ("SPV_KHR_untyped_pointers", &["VK_KHR_shader_untyped_pointers"]),
    ("SPV_KHR_vulkan_memory_model", &["VK_KHR_vulkan_memory_model", "Vulkan 1.2"]),
    ("SPV_NV_linear_swept_spheres", &["VK_NV_ray_tracing_linear_swept_spheres"]),
    ("SPV_NV_shader_atomic_fp16_vector", &["VK_NV_shader_atomic_float16_vector"]),
    ("SPV_NV_shader_invocation_reorder", &["VK_NV_ray_tracing_invocation_reorder"]),
    ("SPV_NV_shader_subgroup_partitioned", &["VK_NV_shader_subgroup_partitioned", "VK_EXT_shader_subgroup_partitioned"]),
    ("SPV_NV_shading_rate", &["VK_NV_shading_rate_image"]),
    ("SPV_NV_tensor_addressing", &["VK_NV_cooperative_matrix2"]),
];

/// Each `SPV_` extension of these names needs the `VK_` extension of the same name.
#[rustfmt::skip]
const NAMESAKES: &[&str] = &[
    "AMD_gcn_shader", "AMD_gpu_shader_half_float", "AMD_gpu_shader_int16", "AMD_shader_ballot",
    "AMD_shader_explicit_vertex_parameter", "AMD_shader_fragment_mask", "AMD_shader_image_load_store_lod",
    "AMD_shader_trinary_minmax", "AMD_texture_gather_bias_lod", "ARM_tensors", "EXT_descriptor_heap",
    "EXT_fragment_shader_interlock", "EXT_mesh_shader", "EXT_opacity_micromap", "EXT_shader_64bit_indexing",
    "EXT_shader_stencil_export", "EXT_shader_subgroup_partitioned", "EXT_shader_tile_image",
    "GOOGLE_decorate_string", "GOOGLE_hlsl_functionality1", "GOOGLE_user_type",
    "HUAWEI_cluster_culling_shader", "HUAWEI_subpass_shading", "INTEL_shader_integer_functions2",
    "KHR_compute_shader_derivatives", "KHR_cooperative_matrix", "KHR_fragment_shader_barycentric",
    "KHR_fragment_shading_rate", "KHR_ray_query", "KHR_ray_tracing_position_fetch", "KHR_shader_clock",
    "KHR_workgroup_memory_explicit_layout", "NVX_multiview_per_view_attributes",
    "NV_cluster_acceleration_structure", "NV_compute_shader_derivatives", "NV_cooperative_matrix",
    "NV_cooperative_matrix2", "NV_cooperative_vector", "NV_fragment_shader_barycentric",
    "NV_geometry_shader_passthrough", "NV_mesh_shader", "NV_push_constant_bank", "NV_raw_access_chains",
    "NV_ray_tracing", "NV_ray_tracing_motion_blur", "NV_sample_mask_override_coverage",
    "NV_shader_image_footprint", "NV_shader_sm_builtins", "NV_viewport_array2", "QCOM_image_processing",
    "QCOM_image_processing2", "QCOM_tile_shading",
];

impl DeviceInfo {
    /// The first thing that `stage` needs and this device lacks, by its Vulkan name.
    pub(crate) fn lacks_for(&self, stage: &StageDesc) -> Option<String> {
        let has = |need: &str| match need.strip_prefix("Vulkan 1.") {
            Some(minor) => minor.parse().is_ok_and(|minor| vk::api_version_minor(self.api_version) >= minor),
            None => self.has(need),
        };
        first_lack(stage, &self.extra.subgroups, has)
    }
}

fn first_lack(
    stage: &StageDesc,
    subgroups: &vk::PhysicalDeviceSubgroupProperties<'_>,
    has: impl Fn(&str) -> bool,
) -> Option<String> {
    let lack = |needs: &[&str]| (!needs.iter().any(|need| has(need))).then(|| needs[0].to_owned());
    let version = match stage.spirv.get(5) {
        None | Some(0..=3) => None,
        Some(4) => lack(&["Vulkan 1.2", "VK_KHR_spirv_1_4"]),
        Some(5) => lack(&["Vulkan 1.2"]),
        Some(_) => lack(&["Vulkan 1.3"]),
    };
    let for_capability = |&capability: &u32| match CAPABILITIES.iter().find(|row| row.0 == capability) {
        Some((_, needs)) => lack(needs),
        None => subgroup_lack(capability, stage.stage, subgroups),
    };
    let for_extension = |name: &str| match EXTENSIONS.iter().find(|row| row.0 == name) {
        Some((_, needs)) => lack(needs),
        None => {
            lack(&[&format!("VK_{}", name.strip_prefix("SPV_").filter(|name| NAMESAKES.contains(name))?)])
        }
    };
    // Reflection's features come first, as they tell apart what one capability lumps together.
    version
        .or_else(|| stage.features.iter().find_map(|feature| lack(&[feature])))
        .or_else(|| stage.capabilities.iter().find_map(for_capability))
        .or_else(|| stage.extensions.iter().find_map(|name| for_extension(name)))
}

fn subgroup_lack(
    capability: u32,
    stage: Stage,
    subgroups: &vk::PhysicalDeviceSubgroupProperties<'_>,
) -> Option<String> {
    let bit = capability.checked_sub(FIRST_SUBGROUP_CAPABILITY)?;
    let name = SUBGROUP_OPERATIONS.get(bit as usize)?;
    if !subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::from_raw(1 << bit)) {
        return Some(format!("{name} subgroup operations"));
    }
    let flag = match stage {
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
        graphics => vk::ShaderStageFlags::from_raw(1 << (graphics as u32 - Stage::Vertex as u32)),
    };
    (!subgroups.supported_stages.contains(flag))
        .then(|| format!("subgroup operations in the {stage:?} stage"))
}

#[cfg(test)]
mod tests {
    use super::super::feature_table::{FLOAT_CONTROLS, GROUPS};
    use super::*;

    fn stage(minor: u8, capabilities: &[u32], extensions: &[&'static str]) -> StageDesc {
        StageDesc {
            stage: Stage::Fragment,
            spirv: vec![3, 2, 35, 7, 0, minor, 1, 0].into(),
            entry: "main".into(),
            capabilities: capabilities.to_vec().into(),
            extensions: extensions.iter().map(|&name| name.into()).collect(),
            features: Vec::new().into(),
            input_primitive: None,
            writes_point_size: false,
            input_components: 0,
            output_components: 0,
        }
    }

    fn lack(stage: &StageDesc, offered: &[&str]) -> Option<String> {
        let subgroups = vk::PhysicalDeviceSubgroupProperties::default()
            .supported_operations(vk::SubgroupFeatureFlags::BASIC | vk::SubgroupFeatureFlags::BALLOT)
            .supported_stages(vk::ShaderStageFlags::COMPUTE);
        first_lack(stage, &subgroups, |need| offered.contains(&need))
    }

    #[test]
    fn any_one_need_of_a_row_will_do() {
        let atomics = stage(3, &[1, 12], &[]);
        assert_eq!(lack(&atomics, &[]).unwrap(), "shaderBufferInt64Atomics");
        assert_eq!(lack(&atomics, &["shaderSharedInt64Atomics"]), None);
        assert_eq!(lack(&stage(4, &[], &[]), &["VK_KHR_spirv_1_4"]), None);
        assert_eq!(lack(&stage(5, &[], &[]), &["VK_KHR_spirv_1_4"]).unwrap(), "Vulkan 1.2");
    }

    #[test]
    fn an_extension_is_needed_besides_its_feature() {
        let matrices = stage(3, &[6022], &["SPV_KHR_cooperative_matrix"]);
        let nvidia = ["cooperativeMatrix", "VK_NV_cooperative_matrix"];
        assert_eq!(lack(&matrices, &nvidia).unwrap(), "VK_KHR_cooperative_matrix");
        assert_eq!(lack(&stage(3, &[], &["SPV_KHR_non_semantic_info"]), &["Vulkan 1.3"]), None);
    }

    #[test]
    fn subgroup_operations_go_by_kind_and_stage() {
        let compute = |capability| StageDesc { stage: Stage::Compute, ..stage(3, &[61, capability], &[]) };
        assert_eq!(lack(&compute(64), &[]), None);
        assert_eq!(lack(&compute(67), &[]).unwrap(), "clustered subgroup operations");
        assert_eq!(lack(&stage(3, &[61], &[]), &[]).unwrap(), "subgroup operations in the Fragment stage");
    }

    #[test]
    fn what_is_newer_than_the_tables_passes() {
        assert_eq!(lack(&stage(3, &[60_000], &["SPV_KHR_yet_to_come", "odd"]), &[]), None);
    }

    /// A need that no group enables would refuse its shaders on every device.
    #[test]
    fn every_capability_that_a_kernel_or_raster_can_use_can_be_met() {
        let beyond_our_pipelines =
            ["shaderTileImage", "Tensor", "dataGraph", "rayTracing", "texture", "tileShading"]
                .into_iter()
                .chain([
                    "shaderEnqueue",
                    "descriptorHeap",
                    "fragmentDensityMap",
                    "pheres",
                    "pushConstantBank",
                    "cluster",
                ]);
        let flags = GROUPS.iter().chain([&FLOAT_CONTROLS]).flat_map(|group| group.flags);
        let flags: Vec<_> = flags.map(|(name, _)| name.replace('_', "")).collect();
        for (capability, needs) in CAPABILITIES {
            let can_be_met = |need: &&str| need.starts_with('V') || flags.contains(&need.to_lowercase());
            let is_beyond = beyond_our_pipelines.clone().any(|part| needs[0].contains(part));
            assert!(needs.iter().any(can_be_met) || is_beyond, "{capability}: {needs:?}");
        }
    }
}
