//! A graphics pipeline, from a program, a state and the targets of a pass.

use super::{DrawState, PolygonMode, StencilFace, Topology};
use crate::error::{Error, Result, check_limit};
use crate::layout::{Numeric, Primitive, ProgramDesc, Stage};
use crate::program::{Framebuffer, Pipeline, Program};
use crate::{Compare, DeviceInfo, Gpu};
use ash::vk;

/// `strides` are those of the vertex and the instance type; 0 for none.
pub(super) fn create(
    gpu: &Gpu,
    program: &Program,
    variant: &[u64],
    strides: [u32; 2],
    state: &DrawState,
    targets: &Framebuffer,
) -> Result<Pipeline> {
    let (device, desc) = (gpu.device(), &program.desc);
    program.check_support(gpu.info())?;
    check_primitives(gpu.info(), desc, state)?;
    let (bindings, attributes) = vertex_input(gpu, desc, strides)?;
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let restarts =
        matches!(state.topology, Topology::LineStrip | Topology::TriangleStrip | Topology::TriangleFan);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(state.topology.raw())
        .primitive_restart_enable(restarts);
    let tessellation =
        vk::PipelineTessellationStateCreateInfo::default().patch_control_points(state.patch_points);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .polygon_mode(state.polygon_mode.raw())
        .cull_mode(state.cull.raw())
        .front_face(state.front_face.raw())
        .depth_bias_enable(state.depth_bias.is_some())
        .line_width(1.0);
    let has_alpha = desc.outputs.iter().any(|output| output.location == 0 && output.alpha);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(targets.key.samples)
        .alpha_to_coverage_enable(state.alpha_to_coverage && has_alpha);
    let depth_stencil = depth_stencil(state, targets)?;
    let blends = blends(gpu.info(), desc, state, targets)?;
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::LINE_WIDTH,
        vk::DynamicState::DEPTH_BIAS,
        vk::DynamicState::BLEND_CONSTANTS,
        vk::DynamicState::STENCIL_REFERENCE,
    ]);
    Pipeline::new(device, gpu.store(), program, variant, |parts| {
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(parts.stages)
            .layout(parts.layout)
            .render_pass(targets.render_pass)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic);
        if state.topology == Topology::Patches {
            info = info.tessellation_state(&tessellation);
        }
        // SAFETY: each part was checked above against the program, the targets and the device.
        unsafe { device.raw.create_graphics_pipelines(gpu.store().cache(), &[info], None) }
    })
}

fn check_primitives(device: &DeviceInfo, desc: &ProgramDesc, state: &DrawState) -> Result<()> {
    let invalid =
        |rule| Err(Error::invalid(format!("`{}` with `Topology::{:?}`", desc.name, state.topology), rule));
    let stage = |wanted| desc.stages.iter().find(|stage| stage.stage == wanted);
    let tessellates = stage(Stage::TessellationEvaluation).is_some();
    let primitive = match state.topology {
        Topology::Patches if tessellates => {
            if state.patch_points == 0 {
                return invalid("`patch_points` cannot be 0");
            }
            check_limit(
                "maxTessellationPatchSize",
                state.patch_points,
                device.limits.max_tessellation_patch_size,
            )?;
            None
        }
        _ if tessellates => return invalid("tessellation stages take `Topology::Patches`"),
        Topology::Patches => return invalid("patches need tessellation stages"),
        Topology::Points => Some(Primitive::Points),
        Topology::Lines | Topology::LineStrip => Some(Primitive::Lines),
        Topology::Triangles | Topology::TriangleStrip => Some(Primitive::Triangles),
        Topology::TriangleFan => {
            device.require_portable("triangleFans", "a fan").map(|()| Some(Primitive::Triangles))?
        }
        Topology::LinesAdjacency => Some(Primitive::LinesAdjacency),
        Topology::TrianglesAdjacency => Some(Primitive::TrianglesAdjacency),
    };
    if matches!(primitive, Some(Primitive::LinesAdjacency | Primitive::TrianglesAdjacency)) {
        device.require("geometryShader", "a topology with adjacency")?;
    }
    match (stage(Stage::Geometry), primitive) {
        (Some(geometry), Some(_)) if geometry.input_primitive != primitive => {
            return invalid("the geometry stage takes another primitive");
        }
        (None, Some(Primitive::Points))
            if !stage(Stage::Vertex).is_some_and(|vertex| vertex.writes_point_size) =>
        {
            return invalid("to draw points, the vertex shader must write `gl_PointSize`");
        }
        _ => {}
    }
    if state.polygon_mode != PolygonMode::Fill {
        device.require("fillModeNonSolid", "a polygon mode other than `Fill`")?;
    }
    if state.polygon_mode == PolygonMode::Point {
        device.require_portable("pointPolygons", "`PolygonMode::Point`")?;
    }
    Ok(())
}

type VertexInput = (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>);

fn vertex_input(gpu: &Gpu, desc: &ProgramDesc, strides: [u32; 2]) -> Result<VertexInput> {
    let (info, needed_by) = (gpu.info(), || format!("`{}`", desc.name));
    let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
    for (binding, input_rate) in [(0, vk::VertexInputRate::VERTEX), (1, vk::VertexInputRate::INSTANCE)] {
        let stride = strides[binding as usize];
        check_limit("maxVertexInputBindingStride", stride, info.limits.max_vertex_input_binding_stride)?;
        if !stride.is_multiple_of(info.extra.portability.min_vertex_input_binding_stride_alignment) {
            return Err(Error::missing(format!("a vertex stride of {stride} bytes"), needed_by()));
        }
        bindings.extend((stride > 0).then_some(vk::VertexInputBindingDescription {
            binding,
            stride,
            input_rate,
        }));
    }
    for attribute in desc.attributes.iter() {
        let (location, offset, format) =
            (attribute.location, attribute.offset_bytes, vk::Format::from_raw(attribute.format));
        check_limit("maxVertexInputAttributeOffset", offset, info.limits.max_vertex_input_attribute_offset)?;
        if !gpu
            .device()
            .format_properties(format)
            .buffer_features
            .contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
        {
            return Err(Error::missing(format!("the vertex format {format:?}"), needed_by()));
        }
        attributes.push(vk::VertexInputAttributeDescription {
            location,
            binding: attribute.per_instance.into(),
            format,
            offset,
        });
    }
    Ok((bindings, attributes))
}

fn depth_stencil(
    state: &DrawState,
    targets: &Framebuffer,
) -> Result<vk::PipelineDepthStencilStateCreateInfo<'static>> {
    let depth = state.depth;
    // Vulkan writes depth only while it tests.
    let info = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(depth.test || depth.write)
        .depth_write_enable(depth.write)
        .depth_compare_op(if depth.test { depth.compare } else { Compare::Always }.raw());
    let Some(stencil) = state.stencil else { return Ok(info) };
    if !targets.depth_aspect.contains(vk::ImageAspectFlags::STENCIL) {
        return Err(Error::invalid("the stencil test", "the pass needs a `DepthStencil` target"));
    }
    let face = |face: StencilFace| vk::StencilOpState {
        fail_op: face.fail.raw(),
        pass_op: face.pass.raw(),
        depth_fail_op: face.depth_fail.raw(),
        compare_op: face.compare.raw(),
        compare_mask: stencil.compare_mask.into(),
        write_mask: stencil.write_mask.into(),
        reference: 0,
    };
    Ok(info.stencil_test_enable(true).front(face(stencil.front)).back(face(stencil.back)))
}

fn blends(
    device: &DeviceInfo,
    desc: &ProgramDesc,
    state: &DrawState,
    targets: &Framebuffer,
) -> Result<Vec<vk::PipelineColorBlendAttachmentState>> {
    let mask = state.color_mask.iter().zip(0..).map(|(&written, bit)| u32::from(written) << bit).sum();
    // A target that the shader does not write is left alone.
    let mut blends = vec![vk::PipelineColorBlendAttachmentState::default(); targets.key.color_count];
    for output in desc.outputs.iter() {
        let place = output.location as usize;
        let Some(attachment) = blends.get_mut(place) else { continue };
        let (format, numeric) = (targets.key.colors[place].format, targets.numerics[place]);
        if output.numeric != numeric {
            let what = format!(
                "output {place} of `{}` is {:?}, but its target is {format:?}",
                desc.name, output.numeric
            );
            return Err(Error::invalid(what, "they must both be floats, signed or unsigned"));
        }
        attachment.color_write_mask = vk::ColorComponentFlags::from_raw(mask);
        let Some(blend) = state.blend.filter(|_| numeric == Numeric::Float) else { continue };
        if !targets.blendable[place] {
            return Err(Error::missing(format!("blending for {format:?}"), format!("`{}`", desc.name)));
        }
        *attachment = attachment
            .blend_enable(true)
            .src_color_blend_factor(blend.color.src.raw())
            .dst_color_blend_factor(blend.color.dst.raw())
            .color_blend_op(blend.color.op.raw())
            .src_alpha_blend_factor(blend.alpha.src.raw())
            .dst_alpha_blend_factor(blend.alpha.dst.raw())
            .alpha_blend_op(blend.alpha.op.raw());
    }
    let treatment =
        |blend: &vk::PipelineColorBlendAttachmentState| (blend.blend_enable, blend.color_write_mask);
    if blends.iter().any(|blend| treatment(blend) != treatment(&blends[0])) {
        device.require("independentBlend", "treating a pass's targets differently")?;
    }
    Ok(blends)
}
