//! The least that Vulkan 1.1 lets a device offer, from the specification's table of required limits.

use super::disguise::Link;
use vkrt::ash::vk::{self, StructureType as Type};

pub fn lower_limits(limits: &mut vk::PhysicalDeviceLimits) {
    let (one, one_or_four) = (vk::SampleCountFlags::TYPE_1, vk::SampleCountFlags::from_raw(1 | 4));
    *limits = vk::PhysicalDeviceLimits {
        max_image_dimension1_d: 4096,
        max_image_dimension2_d: 4096,
        max_image_dimension3_d: 256,
        max_image_dimension_cube: 4096,
        max_image_array_layers: 256,
        max_texel_buffer_elements: 65_536,
        max_uniform_buffer_range: 16_384,
        max_storage_buffer_range: 1 << 27,
        max_push_constants_size: 128,
        max_memory_allocation_count: 4096,
        max_sampler_allocation_count: 4000,
        buffer_image_granularity: 131_072,
        max_bound_descriptor_sets: 4,
        max_per_stage_descriptor_samplers: 16,
        max_per_stage_descriptor_uniform_buffers: 12,
        max_per_stage_descriptor_storage_buffers: 4,
        max_per_stage_descriptor_sampled_images: 16,
        max_per_stage_descriptor_storage_images: 4,
        max_per_stage_descriptor_input_attachments: 4,
        max_per_stage_resources: 44,
        max_descriptor_set_samplers: 48,
        max_descriptor_set_uniform_buffers: 36,
        max_descriptor_set_uniform_buffers_dynamic: 8,
        max_descriptor_set_storage_buffers: 12,
        max_descriptor_set_storage_buffers_dynamic: 4,
        max_descriptor_set_sampled_images: 48,
        max_descriptor_set_storage_images: 12,
        max_descriptor_set_input_attachments: 4,
        max_vertex_input_attributes: 16,
        max_vertex_input_bindings: 16,
        max_vertex_input_attribute_offset: 2047,
        max_vertex_input_binding_stride: 2048,
        max_vertex_output_components: 64,
        max_fragment_input_components: 64,
        max_fragment_output_attachments: 4,
        max_fragment_combined_output_resources: 4,
        max_compute_shared_memory_size: 16_384,
        max_compute_work_group_count: [65_535; 3],
        max_compute_work_group_invocations: 128,
        max_compute_work_group_size: [128, 128, 64],
        max_draw_indexed_index_value: (1 << 24) - 1,
        max_draw_indirect_count: 1,
        max_sampler_lod_bias: 2.0,
        max_sampler_anisotropy: 1.0,
        max_viewports: 1,
        max_viewport_dimensions: [4096; 2],
        viewport_bounds_range: [-8192.0, 8191.0],
        min_texel_buffer_offset_alignment: 256,
        min_uniform_buffer_offset_alignment: 256,
        min_storage_buffer_offset_alignment: 256,
        max_framebuffer_width: 4096,
        max_framebuffer_height: 4096,
        max_framebuffer_layers: 256,
        framebuffer_color_sample_counts: one_or_four,
        framebuffer_depth_sample_counts: one_or_four,
        framebuffer_stencil_sample_counts: one_or_four,
        max_color_attachments: 4,
        sampled_image_color_sample_counts: one_or_four,
        sampled_image_integer_sample_counts: one,
        sampled_image_depth_sample_counts: one_or_four,
        sampled_image_stencil_sample_counts: one_or_four,
        storage_image_sample_counts: one,
        point_size_range: [1.0; 2],
        line_width_range: [1.0; 2],
        non_coherent_atom_size: 256,
        ..*limits
    };
}

/// Lowers one struct of a chain of features or properties.
pub fn lower(link: Link) {
    fn cast<'a, T>(link: Link) -> &'a mut T {
        unsafe { &mut *link.cast() }
    }
    let clear_flags = |count| unsafe { link.add(1).cast::<vk::Bool32>().write_bytes(0, count) };
    match unsafe { (*link).s_type } {
        Type::PHYSICAL_DEVICE_FEATURES_2 => {
            cast::<vk::PhysicalDeviceFeatures2<'_>>(link).features =
                vk::PhysicalDeviceFeatures::default().robust_buffer_access(true);
        }
        Type::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES => clear_flags(4),
        Type::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES => clear_flags(2),
        Type::PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES => clear_flags(1),
        Type::PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES => {
            let limits = cast::<vk::PhysicalDeviceMaintenance3Properties<'_>>(link);
            (limits.max_per_set_descriptors, limits.max_memory_allocation_size) = (1024, 1 << 30);
        }
        Type::PHYSICAL_DEVICE_SUBGROUP_PROPERTIES => {
            let subgroups = cast::<vk::PhysicalDeviceSubgroupProperties<'_>>(link);
            subgroups.supported_stages = vk::ShaderStageFlags::COMPUTE;
            subgroups.supported_operations = vk::SubgroupFeatureFlags::BASIC;
        }
        _ => {}
    }
}
