//! `present` on wgpu, with no validation flags and with immediates.
#![forbid(unsafe_code)]

use bench_window::{SIZE, Window};
use common::Bench;
use common::cubes::{Cube, INDICES, VERTICES};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::*;

const COLOR: TextureFormat = TextureFormat::Bgra8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

fn pipeline(device: &Device) -> RenderPipeline {
    let module = &device.create_shader_module(include_wgsl!("../../shaders/cube.wgsl"));
    let layout = PipelineLayoutDescriptor { immediate_size: size_of::<Cube>() as u32, ..Default::default() };
    let buffers = &[Some(VertexBufferLayout {
        array_stride: size_of_val(&VERTICES[0]) as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3],
    })];
    let targets = &[Some(COLOR.into())];
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: PrimitiveState { cull_mode: Some(Face::Back), ..Default::default() },
        depth_stencil: Some(DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn main() {
    let window = Window::open();
    let instance = Instance::new(InstanceDescriptor {
        backends: Backends::VULKAN,
        flags: InstanceFlags::empty(),
        ..InstanceDescriptor::new_without_display_handle()
    });
    let surface = instance.create_surface(window.clone()).unwrap();
    let options = RequestAdapterOptions {
        power_preference: PowerPreference::HighPerformance,
        compatible_surface: Some(&surface),
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
    let descriptor = DeviceDescriptor {
        required_features: Features::IMMEDIATES,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let [width, height] = SIZE;
    let usual = surface.get_default_config(&adapter, width, height).unwrap();
    surface.configure(
        &device,
        &SurfaceConfiguration { format: COLOR, present_mode: PresentMode::AutoNoVsync, ..usual },
    );

    let buffer =
        |contents, usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let vertices = buffer(bytemuck::bytes_of(&VERTICES), BufferUsages::VERTEX);
    let indices = buffer(bytemuck::bytes_of(&INDICES), BufferUsages::INDEX);
    let depth = device.create_texture(&TextureDescriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: DEPTH,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let (depth, pipeline) = (depth.create_view(&Default::default()), pipeline(&device));

    bench_window::run(&Bench::new("wgpu", &adapter.get_info().name), &window, |cubes| {
        let CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else { panic!("no frame") };
        let view = &frame.texture.create_view(&Default::default());
        let mut encoder = device.create_command_encoder(&Default::default());
        let ops = Operations { load: LoadOp::Clear(Color::BLACK), store: StoreOp::Store };
        let depth_ops = Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Discard });
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), IndexFormat::Uint16);
        for cube in cubes {
            pass.set_immediates(0, bytemuck::bytes_of(cube));
            pass.draw_indexed(0..INDICES.len() as u32, 0, 0..1);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        queue.present(frame);
    });
}
