//! Dispatches and draws with arguments by name.

use crate::common::shim::Disguise;
use crate::common::{on_both_descriptor_paths, with_gpu, with_shim};
use crate::{assert_error, shader_error};
use vkrt::dynamic::{Arg, Compute, Graphics, Module, ModuleBuilder, ShaderError};
use vkrt::format::R32F;
use vkrt::glam::{Mat3, Vec2, Vec3};
use vkrt::{Buffer, Draw, Error, Image2D, Normalized, Result, data, kernel, uniform, vertex};

fn module(name: &str, body: &str, builder: &ModuleBuilder) -> Result<Module> {
    builder.load_glsl(name, &format!("#version 450\n{body}"))
}

fn compute(body: &str) -> Result<Compute> {
    Compute::new(module("test.comp", body, &Module::builder())?)
}

#[data]
#[derive(Debug, PartialEq)]
struct Particle {
    pos: Vec3,
    mass: f32,
}

#[uniform]
struct World {
    enabled: bool,
    turn: Mat3,
}

const MOVE: &str = "
    layout(local_size_x_id = 4) in;
    layout(constant_id = 1) const float GAIN = 1.0;
    struct Particle { vec3 pos; float mass; };
    layout(set = 1, binding = 0) buffer Particles { Particle particles[]; };
    layout(binding = 2) uniform World { bool enabled; layout(row_major) mat3 turn; } world;
    layout(binding = 5) uniform sampler2D weights[2];
    layout(push_constant) uniform Push { float u_mass; vec3 shift; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        if (world.enabled) particles[i].pos = world.turn * particles[i].pos + shift;
        particles[i].mass = u_mass * GAIN + texelFetch(weights[1], ivec2(0), 0).r + gl_WorkGroupSize.x * 100;
    }";

#[test]
fn every_kind_of_argument_reaches_the_shader() {
    on_both_descriptor_paths(|gpu| {
        let kernel = compute(MOVE)?;
        let particles = Buffer::from_slice(gpu, &[Particle { pos: Vec3::new(1.0, 2.0, 3.0), mass: 0.0 }; 2])?;
        let weights = [Image2D::<R32F>::new(gpu, [1, 1])?, Image2D::from_texels(gpu, [1, 1], &[0.5])?];
        let world = World { enabled: true, turn: Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X) };
        let args = [
            Arg::push("shift", &Vec3::X),
            Arg::spec("width", 2u32).id(4),
            Arg::resource("weights", &weights),
            Arg::uniform("world", &world),
            Arg::spec("gain", 3.0f32),
            Arg::resource("anything", &particles).binding(1, 0),
            Arg::push("mass", &2.0f32),
        ];
        gpu.run(&kernel.bind(&args)?, 2)?;
        assert_eq!(particles.to_vec()?, [Particle { pos: Vec3::new(4.0, 1.0, 2.0), mass: 206.5 }; 2]);
        Ok(())
    });
}

#[test]
fn one_error_lists_all_that_is_unbound_unknown_and_mistyped() {
    with_gpu(|gpu| {
        let (kernel, floats) = (compute(MOVE)?, Buffer::<f32>::zeroed(gpu, 4)?);
        let args = [
            Arg::resource("particles", &floats),
            Arg::resource("wieghts", &floats),
            Arg::push("mass", &2u32),
            Arg::spec("gain", true),
            Arg::spec("shift", 1u32),
        ];
        let error = shader_error(kernel.bind(&args));
        assert_eq!(error.to_string(), include_str!("misbound.txt").trim_end());
        let ShaderError::Arguments { unbound, unknown, mistyped, .. } = error else { panic!("{error}") };
        assert_eq!([unbound.len(), unknown.len(), mistyped.len()], [3, 2, 3]);
        Ok(())
    });
}

const ADD: &str = "
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Y { uint y[]; };
    layout(binding = 1) buffer X { uint x[]; };
    layout(push_constant) uniform Push { uint a; };
    void main() { y[0] += a * x[0]; }";

#[kernel(glsl = "#version 450
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer X { uint x[]; };
    void main() { x[0]++; }")]
struct Increment<'a> {
    x: &'a Buffer<u32>,
}

#[test]
fn any_order_on_any_thread_shares_a_pipeline_and_each_type_is_checked() {
    with_shim(Disguise::from_environment(), |gpu, shim| {
        let (add, y, x) = (compute(ADD)?, Buffer::<u32>::zeroed(gpu, 1)?, Buffer::from_slice(gpu, &[1u32])?);
        let args = || [Arg::resource("y", &y), Arg::resource("x", &x), Arg::push("a", &10u32)];
        gpu.warm(&add.bind(&args())?)?;
        std::thread::scope(|scope| {
            for turn in 0..6 {
                let (add, args) = (&add, &args);
                scope.spawn(move || {
                    let mut args = args();
                    args.rotate_left(turn % 3);
                    args.swap(0, turn / 3);
                    gpu.run(&add.bind(&args).unwrap(), 1).unwrap();
                });
            }
        });
        assert_eq!((y.to_vec()?, shim.calls("vkCreateComputePipelines")), (vec![60], 1));

        let [y_arg, x_arg, a_arg] = args();
        for wrong in [[y_arg, x_arg, Arg::push("a", &1.0f32)], [y_arg, y_arg, a_arg]] {
            assert!(matches!(shader_error(add.bind(&wrong)), ShaderError::Arguments { .. }));
        }
        assert_error!(gpu.run(&add.bind(&[y_arg, Arg::resource("x", &y), a_arg])?, 1), Error::Overlap { .. });
        Ok(())
    });
}

#[test]
fn it_is_ordered_with_typed_kernels_and_a_recording_outlives_it() {
    with_gpu(|gpu| {
        let (add, y, x) = (compute(ADD)?, Buffer::<u32>::zeroed(gpu, 1)?, Buffer::zeroed(gpu, 1)?);
        let mut cmd = gpu.commands()?;
        for a in [10u32, 1000] {
            cmd.dispatch(&Increment { x: &x }, 1)?;
            cmd.dispatch(
                &add.bind(&[Arg::resource("y", &y), Arg::resource("x", &x), Arg::push("a", &a)])?,
                1,
            )?;
        }
        let recording = cmd.finish()?;
        drop(add);
        recording.submit()?;
        recording.submit()?;
        assert_eq!(y.to_vec()?, [2010 + 4030]);
        Ok(())
    });
}

#[test]
fn in_place_allows_overlap_and_pointers_need_consent() {
    with_gpu(|gpu| {
        let add = Compute::new(module("add.comp", ADD, &Module::builder().in_place())?)?;
        let y = Buffer::from_slice(gpu, &[2u32])?;
        gpu.run(&add.bind(&[Arg::resource("y", &y), Arg::resource("x", &y), Arg::push("a", &10u32)])?, 1)?;
        assert_eq!(y.to_vec()?, [22]);

        let source = "#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Words { uint words[]; };
            layout(push_constant) uniform Push { Words target; };
            void main() { target.words[0]++; }";
        assert!(matches!(
            shader_error(module("p.comp", source, &Module::builder())),
            ShaderError::Pointers { .. }
        ));
        // SAFETY: the shader touches the first word of a buffer that has one.
        let kernel = Compute::new(module("p.comp", source, &unsafe { Module::builder().pointers() })?)?;
        gpu.run(&kernel.bind(&[Arg::push("target", &y.ptr()?)])?, 1)?;
        assert_eq!(y.to_vec()?, [23]);
        shader_error(kernel.bind(&[Arg::push("target", &y.cast::<f32>()?.ptr()?)]));
        Ok(())
    });
}

#[test]
#[ignore = "needs a current driver: unsized descriptor arrays"]
fn an_unsized_array_takes_a_vec_of_any_length() {
    with_gpu(|gpu| {
        let kernel = compute(
            "#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) buffer Out { uint value; } outs[];
            layout(push_constant) uniform Push { uint last; };
            void main() { outs[last].value = 7; }",
        )?;
        for last in [0u32, 2] {
            let outs = (0..=last).map(|_| Buffer::<u32>::zeroed(gpu, 1)).collect::<Result<Vec<_>>>()?;
            gpu.run(&kernel.bind(&[Arg::resource("outs", &outs), Arg::push("last", &last)])?, 1)?;
            assert_eq!(outs[last as usize].to_vec()?, [7]);
        }
        Ok(())
    });
}

#[vertex]
struct Corner {
    pos: Vec2,
}

#[vertex]
struct Tile {
    tint: Normalized<[u8; 4]>,
    column: f32,
}

#[test]
fn vertices_and_instances_are_matched_with_the_inputs_and_drawn() {
    with_gpu(|gpu| {
        let vertex = "
            layout(location = 0) in float column;
            layout(location = 1) in vec2 inPos;
            layout(location = 2) in vec4 tint;
            layout(location = 0) out vec4 shade;
            void main() { shade = tint; gl_Position = vec4(inPos + vec2(column, 0), 0, 1); }";
        let fragment = "
            layout(location = 0) in vec4 shade;
            layout(location = 0) out vec4 color;
            layout(push_constant) uniform Push { float blue; };
            void main() { color = shade + vec4(0, 0, blue, 0); }";
        let stages =
            [module("a.frag", fragment, &Module::builder())?, module("a.vert", vertex, &Module::builder())?];
        let args = [Arg::push("blue", &1.0f32)];
        let error = shader_error(Graphics::<Corner>::new(stages.clone())?.bind(&args));
        assert!(error.to_string().contains("no field feeds the shader's input `float column`"), "{error}");

        let tiles = Graphics::<Corner, Tile>::new(stages)?;
        let corners = [[-1.0, -1.0], [0.2, -1.0], [-1.0, 3.0]].map(|pos| Corner { pos: pos.into() });
        let instances = [([255, 0, 0, 255], 0.0), ([0, 255, 0, 255], 1.0)];
        let instances = instances.map(|(tint, column)| Tile { tint: Normalized(tint), column });
        let (corners, instances) = (Buffer::from_slice(gpu, &corners)?, Buffer::from_slice(gpu, &instances)?);
        let (image, mut cmd): (Image2D, _) = (Image2D::new(gpu, [2, 1])?, gpu.commands()?);
        cmd.pass(image.load(), None)?
            .draw(&tiles.bind(&args)?, Draw::vertices(&corners).instances(&instances))?;
        cmd.submit()?;
        assert_eq!(image.to_vec()?, [[255, 0, 255, 255], [0, 255, 255, 255]]);
        Ok(())
    });
}

#[test]
fn a_fragment_shader_alone_covers_the_target() {
    with_gpu(|gpu| {
        let source = "
            layout(location = 0) in vec2 uv;
            layout(location = 0) out vec4 color;
            void main() { color = vec4(step(0.5, uv), 0, 1); }";
        let quarters: Graphics = Graphics::new([module("a.frag", source, &Module::builder())?])?;
        let (image, mut cmd): (Image2D, _) = (Image2D::new(gpu, [2, 2])?, gpu.commands()?);
        cmd.pass(image.load(), None)?.draw(&quarters.bind(&[])?, 3)?;
        cmd.submit()?;
        assert_eq!(image.to_vec()?, [[0, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 255], [255, 255, 0, 255]]);
        Ok(())
    });
}
