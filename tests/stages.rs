//! What `#[raster]` works out from its stages: attributes, shared push bytes and bindings.

mod common;

use common::shim::Disguise;
use common::{with_gpu, with_shim};
use vkrt::format::Rgba32F;
use vkrt::glam::{Mat4, Vec2, Vec3, Vec4};
use vkrt::half::f16;
use vkrt::*;

/// The pixels of a 2 x 2 target after `draw`.
fn render(gpu: &Gpu, draw: impl FnOnce(&mut Pass<'_>) -> Result<()>) -> Result<Vec<[f32; 4]>> {
    let target = Image2D::<Rgba32F>::new(gpu, [2, 2])?;
    let mut cmd = gpu.commands()?;
    draw(&mut cmd.pass(target.clear([0.0; 4]), None)?)?;
    cmd.submit()?;
    target.to_vec()
}

const CORNERS: [Vec2; 3] = [Vec2::new(-1.0, -1.0), Vec2::new(-1.0, 3.0), Vec2::new(3.0, -1.0)];

#[test]
fn inputs_span_locations_and_take_narrow_formats() {
    #[vertex]
    struct Corner {
        tint: Normalized<[u8; 4]>,
        ignored: u32,
        bones: [u16; 2],
        #[glsl(location = 0)]
        place: Vec2,
        uvs: [[f16; 2]; 2],
        lean: Normalized<i16>,
        _pad: u16,
    }
    #[vertex]
    struct Placement {
        pose: Mat4,
    }
    #[raster(vertex = Corner, instance = Placement, vert = r#"
        #version 450
        layout(location = 0) in vec2 position;
        layout(location = 1) in mat4 inPose;
        layout(location = 5) in vec2 a_uvs[2];
        layout(location = 7) in uvec2 aBones;
        layout(location = 9) in ivec3 neverRead;
        layout(location = 10) in vec4 tint;
        layout(location = 11) in float lean;
        layout(location = 0) out Carry { flat vec2 pair; flat uint bone; } carry;
        layout(location = 2) flat out mat2 entries;
        void main() {
            gl_Position = vec4(position, 0, 1);
            carry.pair = vec2(a_uvs[1].x, tint.g + lean);
            carry.bone = aBones.y;
            entries = mat2(inPose[0].xy, inPose[3].zw);
        }
    "#, frag = r#"
        #version 450
        layout(location = 0) in Carry { flat vec2 pair; flat uint bone; } carry;
        layout(location = 2) flat in mat2 entries;
        layout(location = 0) out vec4 color;
        void main() { color = vec4(carry.pair, carry.bone, entries[1][0]); }
    "#)]
    struct Skin {}

    with_gpu(|gpu| {
        let (tint, lean) = (Normalized([0, 255, 0, 0]), Normalized(i16::MAX));
        let uvs = [[1u8, 2], [3, 4]].map(|uv| uv.map(f16::from));
        let corners =
            CORNERS.map(|place| Corner { tint, ignored: 9, bones: [5, 600], place, uvs, lean, _pad: 0 });
        let corners = Buffer::from_slice(gpu, &corners)?;
        let placements =
            Buffer::from_slice(gpu, &[Placement { pose: Mat4::from_translation(Vec3::Z * 7.0) }])?;
        let pixels =
            render(gpu, |pass| pass.draw(&Skin {}, Draw::vertices(&corners).instances(&placements)))?;
        assert_eq!(pixels, [[3.0, 2.0, 600.0, 7.0]; 4]);
        Ok(())
    });
}

#[test]
fn stages_share_push_bytes_and_blocks() {
    #[push]
    struct Shape {
        scale: Vec4,
        level: f32,
    }
    #[push]
    struct Shade {
        level: f32,
        ink: Vec2,
    }
    #[uniform]
    struct Scene {
        depth: f32,
        glow: f32,
    }
    macro_rules! quad {
        ($item:item) => {
            #[raster(glsl = r#"
                #version 450
                layout(push_constant) uniform Shape { vec4 scale; float level; } shape;
                layout(binding = 0) uniform Scene { float depth; } scene;
                void main() {
                    vec2 corner = vec2(gl_VertexIndex & 2, (gl_VertexIndex & 1) * 2) * 2.0 - 1.0;
                    gl_Position = vec4(corner, scene.depth * shape.level, 1) * shape.scale;
                }
            "#, glsl = r#"
                #version 450
                layout(push_constant) uniform Shade { layout(offset = 16) float level; layout(offset = 32) vec2 ink; } shade;
                layout(binding = 0) uniform Scene { layout(offset = 4) float glow; } scene;
                layout(location = 0) out vec4 color;
                void main() { color = vec4(shade.ink, shade.level + scene.glow, gl_FragCoord.z); }
            "#)]
            $item
        };
    }
    quad!(
        struct Blocks<#[push] shape: Shape, #[push] shade: Shade, #[uniform] scene: Scene>;
    );
    quad!(
        struct Members<#[push] scale: Vec4, #[push] level: f32, #[push] ink: Vec2, #[uniform] scene: Scene>;
    );

    with_gpu(|gpu| {
        let (scale, level, ink, scene) =
            (Vec4::ONE, 0.5, Vec2::new(2.0, 3.0), || Scene { depth: 0.5, glow: 4.0 });
        let blocks = Blocks { shape: Shape { scale, level }, shade: Shade { level, ink }, scene: scene() };
        let members = Members { scale, level, ink, scene: scene() };
        assert_eq!(render(gpu, |pass| pass.draw(&blocks, 3))?, [[2.0, 3.0, 4.5, 0.25]; 4]);
        assert_eq!(render(gpu, |pass| pass.draw(&members, 3))?, [[2.0, 3.0, 4.5, 0.25]; 4]);
        Ok(())
    });
}

#[test]
fn a_lone_fragment_shader_covers_the_target() {
    #[raster(frag = r#"
        #version 450
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 color;
        void main() { color = vec4(uv, 0, 1); }
    "#)]
    struct Gradient;

    with_gpu(|gpu| {
        let expected =
            [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].map(|[u, v]| [u, v, 0.0, 1.0]);
        assert_eq!(render(gpu, |pass| pass.draw(&Gradient, 3))?, expected);
        Ok(())
    });
}

#[test]
fn a_generated_vertex_passes_through_all_five_stages() {
    #[raster(
        vert = r#"
        #version 450
        layout(location = 0) in vec2 corner;
        layout(location = 1) in vec4 color;
        layout(location = 0) out vec4 passed;
        void main() { gl_Position = vec4(corner, 0, 1); passed = color; }
    "#,
        tesc = r#"
        #version 450
        layout(vertices = 3) out;
        layout(location = 0) in vec4 given[];
        layout(location = 0) patch out vec4 passed;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 1.0;
            passed = given[0] * 2.0;
        }
    "#,
        tese = r#"
        #version 450
        layout(triangles) in;
        layout(location = 0) patch in vec4 given;
        layout(location = 0) out vec4 passed;
        void main() {
            gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
            passed = given * 3.0;
        }
    "#,
        geom = r#"
        #version 450
        layout(triangles) in;
        layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in vec4 given[];
        layout(location = 0) flat out vec4 passed;
        layout(push_constant) uniform Gain { float factor; } gain;
        void main() {
            for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; passed = given[i] * gain.factor; EmitVertex(); }
        }
    "#,
        frag = r#"
        #version 450
        layout(location = 0) flat in vec4 given;
        layout(location = 0) out vec4 color;
        void main() { color = given; }
    "#
    )]
    struct Relay;

    with_gpu(|gpu| {
        let vertices = Buffer::from_slice(
            gpu,
            &CORNERS.map(|corner| relay::Vertex { corner, color: [1.0, 2.0, 3.0, 4.0] }),
        )?;
        let pixels = render(gpu, |pass| {
            pass.set_state(&DrawState { topology: Topology::Patches, ..Default::default() });
            pass.draw(&Relay { gain: relay::Gain { factor: 5.0 } }, &vertices)
        })?;
        assert_eq!(pixels, [[30.0, 60.0, 90.0, 120.0]; 4]);
        Ok(())
    });
}

#[test]
fn inputs_varyings_and_outputs_past_the_limits_of_the_device_are_refused() {
    macro_rules! relay {
        ($name:ident, $($define:tt)*) => {
            #[raster(define($($define)*), vertex = Corner, vert = r#"
                #version 450
                layout(location = INPUT) in vec2 corner;
                layout(location = VARYING) out float passed;
                void main() { gl_Position = vec4(corner, 0, 1); passed = 5; }
            "#, frag = r#"
                #version 450
                layout(location = VARYING) in float passed;
                layout(location = OUTPUT) out vec4 color;
                void main() { color = vec4(passed); }
            "#)]
            struct $name {}
        };
    }
    #[vertex]
    struct Corner {
        corner: Vec2,
    }
    // With the seven components of `gl_PerVertex`, a `float` at location 14 is the 64th.
    relay!(Fits, INPUT = 15, VARYING = 14, OUTPUT = 0);
    relay!(LastOutput, INPUT = 0, VARYING = 0, OUTPUT = 3);
    relay!(Input, INPUT = 16, VARYING = 0, OUTPUT = 0);
    relay!(Varying, INPUT = 0, VARYING = 15, OUTPUT = 0);
    relay!(Output, INPUT = 0, VARYING = 0, OUTPUT = 4);

    with_shim(Disguise::minimum(), |gpu, _| {
        let corners = Buffer::from_slice(gpu, &CORNERS.map(|corner| Corner { corner }))?;
        assert!(gpu.supports::<LastOutput>() && !gpu.supports::<Varying>());
        assert_error!(
            render(gpu, |pass| pass.draw(&Input {}, &corners)),
            Error::Limit { limit: "maxVertexInputAttributes", asked: 17, .. }
        );
        assert_error!(
            render(gpu, |pass| pass.draw(&Varying {}, &corners)),
            Error::Limit { limit: "maxVertexOutputComponents", asked: 68, .. }
        );
        assert_error!(
            render(gpu, |pass| pass.draw(&Output {}, &corners)),
            Error::Limit { limit: "maxFragmentOutputAttachments", asked: 5, .. }
        );
        assert_eq!(render(gpu, |pass| pass.draw(&Fits {}, &corners))?, [[5.0; 4]; 4]);
        Ok(())
    });
}

#[test]
fn a_shared_array_is_as_long_as_the_stage_that_specializes_it_says() {
    macro_rules! last {
        ($item:item) => {
            #[raster(vert = r#"
                #version 450
                layout(binding = 0) uniform Levels { vec4 levels[2]; };
                void main() { gl_Position = vec4(gl_VertexIndex & 2, (gl_VertexIndex & 1) * 2, 0, 0) * 2 - levels[0]; }
            "#, frag = r#"
                #version 450
                layout(constant_id = 0) const int LEN = 2;
                layout(binding = 0) uniform Levels { vec4 levels[LEN]; };
                layout(location = 0) out vec4 color;
                void main() { color = levels[LEN - 1]; }
            "#)]
            $item
        };
    }
    last! { struct InBuffer { levels: Buffer<Vec4>, #[spec] len: i32 } }
    last! { struct ByValue { #[uniform] levels: [Vec4; 2], #[spec] len: i32 } }

    with_gpu(|gpu| {
        let [first, second, third] = [Vec4::new(1.0, 1.0, 0.0, -1.0), Vec4::splat(2.0), Vec4::splat(3.0)];
        let levels = Buffer::from_slice(gpu, &[first, second, third])?;
        let in_buffer = |len| render(gpu, |pass| pass.draw(&InBuffer { levels: levels.clone(), len }, 3));
        let by_value = |len| render(gpu, |pass| pass.draw(&ByValue { levels: [first, second], len }, 3));
        assert_eq!((in_buffer(3)?, by_value(2)?), (vec![[3.0; 4]; 4], vec![[2.0; 4]; 4]));
        for (refusal, cause) in [(in_buffer(4), "64"), (by_value(3), "has room for 2")] {
            let refusal = refusal.unwrap_err().to_string();
            assert!(refusal.contains("levels") && refusal.contains(cause), "{refusal}");
        }
        Ok(())
    });
}
