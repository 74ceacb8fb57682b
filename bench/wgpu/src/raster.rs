//! Drawing cubes, each with its own immediates.

use common::cubes::{Cube, INDICES, VERTICES};
use wgpu::*;

use crate::gpu::{Gpu, RGBA};
use crate::link::{Resource, StagedLink};

pub struct CubeRenderer {
    vertices: Buffer,
    indices: Buffer,
    depth: Option<TextureView>,
    pipeline: RenderPipeline,
}

pub fn color_target(gpu: &Gpu, size: [u32; 2]) -> TextureView {
    gpu.texture(size, RGBA, 1, TextureUsages::RENDER_ATTACHMENT)
}

pub fn pixels(gpu: &Gpu, target: &TextureView) -> Vec<[u8; 4]> {
    StagedLink::new(gpu, Resource::Level(target.texture().clone(), 0)).contents()
}

impl CubeRenderer {
    pub fn new(gpu: &Gpu, depth: Option<TextureView>) -> Self {
        let module = &gpu.device.create_shader_module(include_wgsl!("../../shaders/cube.wgsl"));
        let buffers = &[Some(VertexBufferLayout {
            array_stride: size_of_val(&VERTICES[0]) as u64,
            step_mode: VertexStepMode::Vertex,
            attributes: &vertex_attr_array![0 => Float32x3],
        })];
        let targets = &[Some(RGBA.into())];
        let pipeline = gpu.device.create_render_pipeline(&RenderPipelineDescriptor {
            label: None,
            layout: Some(&gpu.pipeline_layout(&[], size_of::<Cube>() as u32)),
            vertex: VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: PrimitiveState { cull_mode: Some(Face::Back), ..Default::default() },
            depth_stencil: depth.as_ref().map(|depth| DepthStencilState {
                format: depth.texture().format(),
                depth_write_enabled: Some(true),
                depth_compare: Some(CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let vertices = gpu.filled(&VERTICES, BufferUsages::VERTEX);
        Self { vertices, indices: gpu.filled(&INDICES, BufferUsages::INDEX), depth, pipeline }
    }

    /// A pass that clears its targets and draws `cubes`.
    pub fn pass(&self, encoder: &mut CommandEncoder, view: &TextureView, clear: [f32; 4], cubes: &[Cube]) {
        let [r, g, b, a] = clear.map(f64::from);
        let ops = Operations { load: LoadOp::Clear(Color { r, g, b, a }), store: StoreOp::Store };
        let depth_ops = Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Discard });
        let depth = |view| RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None };
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: self.depth.as_ref().map(depth),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), IndexFormat::Uint16);
        for cube in cubes {
            pass.set_immediates(0, bytemuck::bytes_of(cube));
            pass.draw_indexed(0..INDICES.len() as u32, 0, 0..1);
        }
    }
}
