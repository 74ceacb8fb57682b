//! Drawing cubes.

use ash::vk::{self, Format};
use common::cubes::{Cube, INDICES, VERTICES};
use common::transfer::Link;

use super::{BufferLink, Buffers, DEVICE, Gpu, LAYOUT};

const VERTEX: vk::ShaderStageFlags = vk::ShaderStageFlags::VERTEX;
const CUBE_SIZE: u32 = size_of::<Cube>() as u32;

/// The cube's mesh, and a pipeline for RGBA8 targets of one size.
pub struct CubeRenderer<'a> {
    gpu: &'a Gpu,
    area: vk::Rect2D,
    depth: Option<vk::ImageView>,
    /// The vertices and the indices.
    mesh: Buffers<'a>,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl<'a> CubeRenderer<'a> {
    /// Cubes come from vertex buffer 1 if `instanced`, and else from push constants.
    pub unsafe fn new(gpu: &'a Gpu, size: [u32; 2], depth: Option<vk::ImageView>, instanced: bool) -> Self {
        let mesh = Buffers::new(gpu, 2, size_of_val(&VERTICES), DEVICE);
        for (&buffer, bytes) in
            mesh.raw.iter().zip([bytemuck::bytes_of(&VERTICES), bytemuck::bytes_of(&INDICES)])
        {
            BufferLink::new(gpu, buffer, bytes.len()).upload(bytes);
        }
        let area = vk::Extent2D { width: size[0], height: size[1] }.into();
        let layout = gpu.pipeline_layout(&[], VERTEX, CUBE_SIZE);
        Self {
            gpu,
            area,
            depth,
            mesh,
            layout,
            pipeline: pipeline(gpu, layout, area, depth.is_some(), instanced),
        }
    }

    /// Binds the pipeline and the mesh, which then last for any number of passes.
    pub unsafe fn bind(&self, cmd: vk::CommandBuffer) {
        let device = &self.gpu.device;
        device.cmd_bind_pipeline(cmd, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
        device.cmd_bind_vertex_buffers(cmd, 0, &self.mesh.raw[..1], &[0]);
        device.cmd_bind_index_buffer(cmd, self.mesh.raw[1], 0, vk::IndexType::UINT16);
    }

    /// A pass that clears its targets and then calls `draw`.
    pub unsafe fn pass(
        &self,
        cmd: vk::CommandBuffer,
        target: vk::ImageView,
        clear: [f32; 4],
        draw: impl FnOnce(),
    ) {
        let cleared =
            vk::RenderingAttachmentInfo::default().image_layout(LAYOUT).load_op(vk::AttachmentLoadOp::CLEAR);
        let color = vk::ClearValue { color: vk::ClearColorValue { float32: clear } };
        let far = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let colors = [cleared.image_view(target).clear_value(color)];
        let depth = cleared.image_view(self.depth.unwrap_or_default()).clear_value(far);
        let depth = depth.store_op(vk::AttachmentStoreOp::DONT_CARE);
        let info = vk::RenderingInfo::default().render_area(self.area).layer_count(1);
        self.gpu.device.cmd_begin_rendering(cmd, &info.color_attachments(&colors).depth_attachment(&depth));
        draw();
        self.gpu.device.cmd_end_rendering(cmd);
    }

    pub unsafe fn draw(&self, cmd: vk::CommandBuffer, cube: &Cube) {
        self.gpu.device.cmd_push_constants(cmd, self.layout, VERTEX, 0, bytemuck::bytes_of(cube));
        self.gpu.device.cmd_draw_indexed(cmd, INDICES.len() as u32, 1, 0, 0, 0);
    }

    pub unsafe fn draw_instances(&self, cmd: vk::CommandBuffer, cubes: vk::Buffer, count: usize) {
        self.gpu.device.cmd_bind_vertex_buffers(cmd, 1, &[cubes], &[0]);
        self.gpu.device.cmd_draw_indexed(cmd, INDICES.len() as u32, count as u32, 0, 0, 0);
    }
}

unsafe fn pipeline(
    gpu: &Gpu,
    layout: vk::PipelineLayout,
    area: vk::Rect2D,
    has_depth: bool,
    instanced: bool,
) -> vk::Pipeline {
    let vertex: &[u8] = if instanced { spirv!("cube_instanced") } else { spirv!("cube_pushed") };
    let stages = [gpu.stage(VERTEX, vertex), gpu.stage(vk::ShaderStageFlags::FRAGMENT, spirv!("cube_color"))];

    let mut bindings =
        vec![vk::VertexInputBindingDescription::default().stride(size_of_val(&VERTICES[0]) as u32)];
    let mut attributes =
        vec![vk::VertexInputAttributeDescription::default().format(Format::R32G32B32_SFLOAT)];
    if instanced {
        bindings.push(bindings[0].binding(1).stride(CUBE_SIZE).input_rate(vk::VertexInputRate::INSTANCE));
        let column = attributes[0].binding(1).format(Format::R32G32B32A32_SFLOAT);
        attributes.extend((0..8).map(|index| column.location(index + 1).offset(index * 16)));
    }
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);

    let (width, height) = (area.extent.width as f32, area.extent.height as f32);
    let (viewports, scissors) =
        ([vk::Viewport::default().width(width).height(height).max_depth(1.0)], [area]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(vk::CullModeFlags::BACK)
        .line_width(1.0);
    let samples =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(has_depth)
        .depth_write_enable(has_depth)
        .depth_compare_op(vk::CompareOp::LESS);
    let opaque =
        [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&[Format::R8G8B8A8_UNORM])
        .depth_attachment_format(if has_depth { Format::D32_SFLOAT } else { Format::UNDEFINED });

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .layout(layout)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .push_next(&mut formats);
    gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0]
}
