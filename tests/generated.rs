//! `struct X;`, and every expansion under strict lints with the prelude's names taken.

#![deny(
    warnings,
    missing_docs,
    missing_debug_implementations,
    rust_2018_idioms,
    trivial_casts,
    trivial_numeric_casts
)]
#![deny(unreachable_pub, unused_qualifications, unused_results, clippy::pedantic, clippy::nursery)]

#[allow(unreachable_pub, unused_results, unused_qualifications, trivial_casts, trivial_numeric_casts)]
#[allow(rust_2018_idioms, clippy::pedantic, clippy::nursery)]
mod common;

use common::with_gpu;
use std::mem::offset_of;
use vkrt::glam::{Mat3A, Vec3};
use vkrt::{Buffer, data, kernel};

/// Buffer references: in a cycle, with a header, and in an array.
pub mod references {
    /// The kernel.
    #[::vkrt::kernel(
        unsafe(pointers),
        glsl = r#"
        #version 450
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Tree;
        layout(buffer_reference) buffer Forest;
        struct Branch { Tree tree; vec3 tip; };
        layout(buffer_reference) buffer Tree { Tree parent; uint count; Branch branches[]; };
        layout(buffer_reference) buffer Forest { Forest others[]; };
        layout(push_constant) uniform Roots { Tree trees[2]; Forest forest; mat3 turn; } roots;
        void main() { roots.trees[1].branches[0].tree.parent.count = 1; }
    "#
    )]
    #[derive(::core::fmt::Debug)]
    pub struct Grow;
}

/// Expansions that must only compile.
pub mod hostile {
    #![forbid(unsafe_code)]
    #![no_implicit_prelude]

    #[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
    mod taken {
        macro_rules! take {
            ($($name:ident)*) => { $(pub(super) struct $name;)* };
        }
        take!(Option Some None Result Ok Err Vec Box Clone Copy Default Debug PartialEq Sized);
        take!(f32 u8 u32 u64 usize bool str core std vkrt size_of binder variant Buffer Vec4);
    }
    #[allow(unused_imports, clippy::wildcard_imports)]
    use taken::*;

    /// Every kind of binding, under names that Rust reserves.
    #[::vkrt::kernel(types(Own = Own), glsl = r#"
        #version 450
        #extension GL_EXT_nonuniform_qualifier : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const bool move = true;
        layout(constant_id = 2) const float16_t HalfGain = 0.5hf;
        layout(constant_id = 3) const int64_t big = -1;
        struct Self { float self; int crate; uint _hidden; vec2 fooBar; vec2 foo_bar; float _pad0; };
        struct Option { Self Some; bool match; f16vec3 fn; i8vec2 gen; dmat2x3 wide[2][3]; };
        struct Own { float weight; };
        layout(binding = 0) buffer mod_ { Option type; Own own; u16vec4 items[]; } impl;
        layout(binding = 1) uniform Default { Self Self_; float where[3]; layout(row_major) mat3x2 dyn; } box;
        layout(binding = 2) uniform Many { Self one; } many[2];
        layout(binding = 3) uniform samplerCubeArrayShadow cubes;
        layout(binding = 4) uniform isampler2DMS samples;
        layout(binding = 5) uniform usamplerBuffer texels;
        layout(binding = 6, rg16f) uniform image1DArray rows;
        layout(binding = 7) writeonly uniform image3D volume;
        layout(binding = 8) uniform sampler2D textures[];
        layout(push_constant) uniform Vec { layout(offset = 16) Own owned; } let;
        void main() {
            vec4 sum = texture(cubes, vec4(1), 0.0) + vec4(texelFetch(samples, ivec2(0), 0)) + imageLoad(rows, ivec2(0));
            sum += texelFetch(texels, 0) + textureLod(textures[impl.items[0].x], vec2(0), 0.0);
            imageStore(volume, ivec3(0), sum + box.where[1] + many[1].one.self + let.owned.weight);
        }
    "#)]
    #[allow(missing_debug_implementations)]
    pub struct Loop;

    /// A type of the user's.
    #[::vkrt::vertex]
    #[derive(::core::fmt::Debug)]
    pub struct Own {
        /// Its one field.
        pub weight: ::core::primitive::f32,
    }

    /// Fields in angle brackets have nowhere for docs of their own.
    #[::vkrt::raster(vertex = Own, vert = r#"
        #version 450
        layout(location = 0) in float weight;
        layout(push_constant) uniform Params { float scale; };
        void main() { gl_Position = vec4(weight * scale); }
    "#)]
    #[derive(::core::fmt::Debug)]
    pub struct Depth<#[push] scale: ::core::primitive::f32>;

    /// A fragment shader that no full-screen triangle can feed.
    #[::vkrt::raster(frag = r#"
        #version 450
        layout(input_attachment_index = 0, binding = 0) uniform subpassInput behind;
        layout(location = 3) in vec4 tint;
        layout(location = 0) out vec4 color;
        void main() { color = subpassLoad(behind) * tint; }
    "#)]
    #[allow(missing_debug_implementations)]
    pub struct Lone;
}

#[kernel(glsl = r"
    #version 450
    layout(constant_id = 0) const float DRAG = 0.5;
    struct Body { vec3 pos; vec3 vel; float mass; float trail[2]; };
    layout(binding = 0) buffer Bodies { Body bodies[]; };
    layout(binding = 1) uniform World { mat3 turn; Body sun; } world;
    layout(push_constant) uniform Clock { bool paused; vec3 wind; } clock;
    void main() {
        if (!clock.paused) bodies[0].pos += world.turn * bodies[0].vel * DRAG + clock.wind * world.sun.trail[1];
    }
")]
struct Orbit;

#[test]
fn generated_structs_are_padded_to_the_shaders_layout() {
    assert_eq!(
        [offset_of!(orbit::Body, vel), offset_of!(orbit::Body, trail), size_of::<orbit::Body>()],
        [16, 32, 48]
    );
    assert_eq!([offset_of!(orbit::World, sun), size_of::<orbit::Body2>()], [48, 64]);
    assert_eq!(hostile::Loop::DEFAULT_BIG, -1);
    assert_eq!(references::grow::Roots::default().trees[1].address().get(), 0);
    assert_eq!(offset_of!(hostile::r#loop::Self_, foo_bar_2), 24);

    with_gpu(|gpu| {
        let sun = orbit::Body2 { trail: [0.0.into(), 10.0.into()], ..Default::default() };
        let orbit = Orbit {
            bodies: Buffer::from_slice(gpu, &[orbit::Body { vel: Vec3::X, ..Default::default() }])?,
            world: orbit::World { turn: Mat3A::from_cols_array(&[0., 4., 0., 0., 0., 0., 0., 0., 0.]), sun },
            clock: orbit::Clock { wind: Vec3::Z, ..Default::default() },
            drag: Orbit::DEFAULT_DRAG,
        };
        gpu.run(&orbit, 1)?;
        assert_eq!(orbit.bodies.to_vec()?[0].pos, Vec3::new(0.0, 2.0, 10.0));
        Ok(())
    });
}

#[data]
#[derive(Debug, PartialEq)]
struct Particle {
    pos: Vec3,
    mass: f32,
}

#[test]
fn one_type_is_shared_between_kernels() {
    #[kernel(types(Particle = Particle), glsl = r"
        #version 450
        struct Particle { vec3 pos; float mass; };
        layout(binding = 0) buffer Particles { Particle particles[]; };
        layout(push_constant) uniform Birth { Particle seed; } birth;
        void main() { particles[0] = birth.seed; }
    ")]
    struct Spawn;
    #[kernel(types(Grain = Particle), glsl = r"
        #version 450
        struct Grain { vec3 pos; float mass; };
        layout(binding = 0) buffer Grains { Grain grains[]; };
        void main() { grains[0].mass *= 2.0; }
    ")]
    struct Grow;

    with_gpu(|gpu| {
        let particles = Buffer::zeroed(gpu, 1)?;
        let birth = spawn::Birth { seed: Particle { pos: Vec3::Y, mass: 3.0 } };
        gpu.run(&Spawn { particles: particles.clone(), birth }, 1)?;
        gpu.run(&Grow { grains: particles.clone() }, 1)?;
        assert_eq!(particles.to_vec()?, [Particle { pos: Vec3::Y, mass: 6.0 }]);
        Ok(())
    });
}
