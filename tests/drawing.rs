//! Draws: each kind, each piece of state, and each way that one is refused.

mod common;

use common::{on_both_descriptor_paths, with_gpu};
use vkrt::format::{Depth16, DepthStencil};
use vkrt::glam::{Vec2, Vec3};
use vkrt::*;

const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];

/// In the pixels of a 4 x 4 target.
#[vertex]
struct Corner {
    pos: Vec3,
}

#[raster("flat.vert", "flat.frag", vertex = Corner)]
struct Flat {
    #[push]
    colour: [f32; 4],
}

#[vertex]
struct Shift {
    by: Vec2,
}

#[raster("flat.vert", "flat.frag", vertex = Corner, instance = Shift, define(SHIFTED))]
struct Shifted {
    #[push]
    colour: [f32; 4],
}

fn corners(gpu: &Gpu, z: f32, points: &[[f32; 2]]) -> Result<Buffer<Corner>> {
    Buffer::from_slice(
        gpu,
        &points.iter().map(|&[x, y]| Corner { pos: Vec3::new(x, y, z) }).collect::<Vec<_>>(),
    )
}

/// Two triangles, against the clock.
fn quad(gpu: &Gpu, z: f32, [left, top, right, bottom]: [f32; 4]) -> Result<Buffer<Corner>> {
    corners(
        gpu,
        z,
        &[[left, top], [left, bottom], [right, top], [right, top], [left, bottom], [right, bottom]],
    )
}

/// A letter a pixel, with a space after each row but the last.
fn picture(image: &Image2D) -> Result<String> {
    let letter = |&[r, g, ..]: &[u8; 4]| match (r, g) {
        (0, 0) => '.',
        (255, 0) => 'R',
        (0, 255) => 'G',
        _ => '?',
    };
    Ok(image
        .to_vec()?
        .chunks(4)
        .map(|row| row.iter().map(letter).collect::<String>())
        .collect::<Vec<_>>()
        .join(" "))
}

fn drawn(gpu: &Gpu, draw: impl FnOnce(&mut Pass<'_>) -> Result<()>) -> Result<String> {
    let (image, depth) = (Image2D::new(gpu, [4, 4])?, Image2D::<DepthStencil>::new(gpu, [4, 4])?);
    let mut cmd = gpu.commands()?;
    draw(&mut cmd.pass(image.clear(BLACK), depth.clear_with_stencil(1.0, 5))?)?;
    cmd.submit()?;
    picture(&image)
}

fn drawn_with(gpu: &Gpu, state: DrawState, vertices: &Buffer<Corner>) -> Result<String> {
    drawn(gpu, |pass| {
        pass.set_state(&state);
        pass.draw(&Flat { colour: RED }, vertices)
    })
}

/// Checks `result` if the device has `feature`, and the refusal if it has not.
#[track_caller]
fn expect_with(gpu: &Gpu, feature: &str, result: Result<String>, expected: &str) {
    if gpu.info().has(feature) {
        assert_eq!(result.unwrap(), expected);
    } else {
        assert_error!(result, Error::Missing { feature: lacking, .. } if lacking == feature);
    }
}

#[test]
fn plain_indexed_and_instanced_draws() {
    with_gpu(|gpu| {
        let red = Flat { colour: RED };
        let left = quad(gpu, 0.5, [0.0, 0.0, 1.0, 2.0])?;
        assert_eq!(drawn(gpu, |pass| pass.draw(&red, &left))?, "R... R... .... ....");

        let grid: Vec<_> = (0..9).map(|i| [(i % 3 * 2) as f32, (i / 3 * 2) as f32]).collect();
        let grid = corners(gpu, 0.5, &grid)?;
        let short = Buffer::from_slice(gpu, &[9u16, 0, 3, 1, 1, 3, 4])?.slice(1..)?;
        let long = Buffer::from_slice(gpu, &[0u32, 0, 0, 0, 3, 1, 1, 3, 4])?;
        let both = drawn(gpu, |pass| {
            pass.draw_indexed(&red, &grid, &short)?;
            pass.draw(
                &Flat { colour: GREEN },
                Draw::vertices(&grid).indexed(&long).range(3..9).base_vertex(4),
            )?;
            pass.draw(&red, &grid.slice(9..)?)
        });
        assert_eq!(both?, "RR.. RR.. ..GG ..GG");

        let shifts =
            Buffer::from_slice(gpu, &[[0.0, 0.0], [1.0, 2.0], [3.0, 1.0]].map(|by| Shift { by: by.into() }))?;
        let all = Draw::vertices(&left).instances(&shifts);
        assert_eq!(
            drawn(gpu, |pass| pass.draw(&Shifted { colour: RED }, all.clone()))?,
            "R... R..R .R.R .R.."
        );
        assert_eq!(
            drawn(gpu, |pass| pass.draw(&Shifted { colour: RED }, all.instance_range(2..3)))?,
            ".... ...R ...R ...."
        );
        Ok(())
    });
}

#[raster(
    vert = r#"#version 450
        void main() { gl_Position = vec4(gl_VertexIndex * 0.5 - 0.75, gl_InstanceIndex * 0.5 - 0.75, 0, 1); gl_PointSize = 1; }"#,
    frag = "flat.frag"
)]
struct Dots {
    #[push]
    colour: [f32; 4],
}

#[test]
fn a_draw_needs_no_buffer() {
    with_gpu(|gpu| {
        let dots = drawn(gpu, |pass| {
            pass.set_state(&DrawState { topology: Topology::Points, ..Default::default() });
            pass.draw(&Dots { colour: RED }, 3)?;
            pass.draw(&Dots { colour: GREEN }, Draw::count(0).range(1..3).instance_range(2..4))
        });
        assert_eq!(dots?, "RRR. .... .GG. .GG.");
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(binding = 0) writeonly buffer Corners { float xyz[]; };
    layout(binding = 1) writeonly buffer Arguments { uint arguments[]; };
    void main() {
        for (int i = 0; i < 18; ++i) xyz[i] = float[](0,0,0, 0,2,0, 2.2,0,0, 4,4,0, 4,3,0, 2.5,4,0)[i];
        for (int i = 0; i < 8; ++i) arguments[i] = uint[](3,1,0,0, 3,1,3,0)[i];
    }"#)]
struct Plan<xyz: Buffer<f32>, arguments: Buffer<u32>>;

#[test]
fn a_kernel_makes_the_vertices_and_arguments_of_a_draw() {
    on_both_descriptor_paths(|gpu| {
        let plan = Plan { xyz: Buffer::zeroed(gpu, 18)?, arguments: Buffer::zeroed(gpu, 8)? };
        let (vertices, image) = (plan.xyz.cast::<Corner>()?, Image2D::new(gpu, [4, 4])?);
        let indices = Buffer::from_slice(gpu, &[7u16, 0, 1, 2])?;
        let indexed = DrawIndexedIndirect {
            index_count: 3,
            instance_count: 1,
            first_index: 1,
            vertex_offset: 3,
            first_instance: 0,
        };
        let mut cmd = gpu.commands()?;
        cmd.dispatch(&plan, 1)?;
        let mut pass = cmd.pass(image.clear(BLACK), None)?;
        // SAFETY: the arguments lie within the buffers.
        unsafe {
            pass.draw_indirect(&Flat { colour: RED }, &vertices, &plan.arguments.cast()?)?;
            pass.draw_indexed_indirect(
                &Flat { colour: GREEN },
                &vertices,
                &indices,
                &Buffer::from_slice(gpu, &[indexed])?,
            )?;
        }
        cmd.fill(&plan.xyz, 0.0)?;
        cmd.submit()?;
        assert_eq!(picture(&image)?, "RR.. R... .... ...G");
        Ok(())
    });
}

#[test]
fn topologies_and_polygon_modes() {
    with_gpu(|gpu| {
        let with = |topology| DrawState { topology, ..Default::default() };
        let square = corners(
            gpu,
            0.0,
            &[[0.0, 0.0], [0.0, 2.0], [2.0, 0.0], [2.0, 2.0], [3.0, 3.0], [3.0, 4.0], [4.5, 3.0]],
        )?;
        assert_eq!(
            drawn_with(gpu, with(Topology::TriangleStrip), &square.slice(..4)?)?,
            "RR.. RR.. .... ...."
        );
        let restarted = drawn(gpu, |pass| {
            pass.set_state(&with(Topology::TriangleStrip));
            pass.draw_indexed(
                &Flat { colour: RED },
                &square,
                &Buffer::from_slice(gpu, &[0, 1, 2, 3, u16::MAX, 4, 5, 6])?,
            )
        });
        assert_eq!(restarted?, "RR.. RR.. .... ...R");
        let fan = corners(gpu, 0.0, &[[1.0, 1.0], [1.0, 3.0], [4.0, 3.0], [4.0, 1.0]])?;
        assert_eq!(drawn_with(gpu, with(Topology::TriangleFan), &fan)?, ".... .RRR .RRR ....");

        let path = corners(gpu, 0.0, &[[-1.0, 0.5], [5.5, 0.5], [5.5, 2.5], [-1.0, 2.5]])?;
        assert_eq!(drawn_with(gpu, with(Topology::Lines), &path.slice(1..)?)?, ".... .... .... ....");
        assert_eq!(drawn_with(gpu, with(Topology::LineStrip), &path.slice(1..)?)?, ".... .... RRRR ....");
        let wide = DrawState { line_width: 3.0, ..with(Topology::Lines) };
        expect_with(gpu, "wideLines", drawn_with(gpu, wide, &path.slice(2..)?), ".... RRRR RRRR RRRR");
        let edges = DrawState { polygon_mode: PolygonMode::Line, ..Default::default() };
        let large = corners(gpu, 0.0, &[[-9.0, 1.5], [2.0, 30.0], [13.0, 1.5]])?;
        expect_with(gpu, "fillModeNonSolid", drawn_with(gpu, edges, &large), ".... RRRR .... ....");

        assert!(
            assert_error!(drawn_with(gpu, with(Topology::Points), &path), Error::Invalid { .. })
                .contains("gl_PointSize")
        );
        assert_error!(drawn_with(gpu, with(Topology::Patches), &path), Error::Invalid { .. });
        assert_error!(
            drawn_with(gpu, DrawState { line_width: f32::NAN, ..wide }, &path),
            Error::Invalid { .. }
        );
        Ok(())
    });
}

#[test]
fn culling_follows_the_front_face() {
    with_gpu(|gpu| {
        let pixel = quad(gpu, 0.0, [0.0, 0.0, 1.0, 1.0])?;
        for (cull, front_face, shown) in [
            (Cull::Back, FrontFace::CounterClockwise, true),
            (Cull::Back, FrontFace::Clockwise, false),
            (Cull::Front, FrontFace::CounterClockwise, false),
            (Cull::None, FrontFace::Clockwise, true),
        ] {
            let picture = drawn_with(gpu, DrawState { cull, front_face, ..Default::default() }, &pixel)?;
            assert_eq!(picture.starts_with('R'), shown, "{cull:?} {front_face:?}");
        }
        Ok(())
    });
}

#[test]
fn depth_is_tested_written_and_biased() {
    with_gpu(|gpu| {
        let row = |z, left| quad(gpu, z, [left, 0.0, left + 2.0, 1.0]);
        let (base, with) = (DrawState::default(), |depth| DrawState { depth, ..Default::default() });
        let nearer =
            DrawState { depth_bias: Some(DepthBias { constant: -64.0, ..Default::default() }), ..base };
        for (first, second, z, expected) in [
            (base, base, 0.7, "RRG."),
            (base, base, 0.3, "RGG."),
            (base, base, 0.5, "RRG."),
            (base, nearer, 0.5, "RGG."),
            (with(Depth::READ_ONLY), base, 0.7, "RGG."),
            (base, with(Depth::OFF), 0.7, "RGG."),
            (with(Depth { test: false, write: true, compare: Compare::Never }), base, 0.7, "RRG."),
            (base, with(Depth { compare: Compare::Greater, ..Depth::default() }), 0.7, "RG.."),
        ] {
            let picture = drawn(gpu, |pass| {
                pass.set_state(&first);
                pass.draw(&Flat { colour: RED }, &row(0.5, 0.0)?)?;
                pass.set_state(&second);
                pass.draw(&Flat { colour: GREEN }, &row(z, 1.0)?)
            });
            assert_eq!(&picture?[..4], expected, "{:?}, then {:?} at {z}", first.depth, second.depth);
        }
        Ok(())
    });
}

#[test]
fn the_stencil_counts_windings_and_masks_a_cover() {
    with_gpu(|gpu| {
        let counting = |pass| StencilFace { pass, ..Default::default() };
        let count = Stencil {
            front: counting(StencilOp::IncrementWrap),
            back: counting(StencilOp::DecrementWrap),
            ..Default::default()
        };
        let base = DrawState { depth: Depth::OFF, ..Default::default() };
        let cover = DrawState {
            stencil: Some(Stencil::both(StencilFace { compare: Compare::Equal, ..Default::default() })),
            ..base
        };
        let all = quad(gpu, 0.0, [0.0, 0.0, 4.0, 4.0])?;
        let picture = drawn(gpu, |pass| {
            pass.set_state(&DrawState { stencil: Some(count), color_mask: [false; 4], ..base });
            pass.draw(&Flat { colour: RED }, &quad(gpu, 0.0, [0.0, 0.0, 2.0, 2.0])?)?;
            pass.draw(&Flat { colour: RED }, &quad(gpu, 0.0, [3.0, 1.0, 1.0, 3.0])?)?;
            pass.clear_depth_stencil(None, Some(6), Rect { x: 3, y: 3, width: 9, height: 9 })?;
            pass.set_state(&cover);
            [(6, RED), (4, GREEN)].into_iter().try_for_each(|(reference, colour)| {
                pass.set_stencil_reference(reference);
                pass.draw(&Flat { colour }, &all)
            })
        });
        assert_eq!(picture?, "RR.. R.G. .GG. ...R");

        let (image, depth) =
            (Image2D::<format::Rgba8>::new(gpu, [4, 4])?, Image2D::<Depth16>::new(gpu, [4, 4])?);
        let mut cmd = gpu.commands()?;
        let mut pass = cmd.pass(image.load(), depth.load())?;
        pass.set_state(&cover);
        assert_error!(pass.draw(&Flat { colour: RED }, &all), Error::Invalid { .. });
        assert_error!(pass.clear_depth_stencil(None, Some(0), Rect::of_size([4, 4])), Error::Invalid { .. });
        Ok(())
    });
}

#[test]
fn blending_follows_its_formula() {
    with_gpu(|gpu| {
        let all = quad(gpu, 0.0, [0.0, 0.0, 4.0, 4.0])?;
        let part =
            BlendPart { src: BlendFactor::Constant, dst: BlendFactor::One, op: BlendOp::ReverseSubtract };
        for (blend, color_mask, expected) in [
            (None, [true; 4], [0.4, 0.0, 0.2, 0.4]),
            (None, [false, true, false, true], [0.2, 0.0, 0.8, 0.4]),
            (Some(Blend::ALPHA), [true; 4], [0.28, 0.36, 0.56, 0.76]),
            (Some(Blend::PREMULTIPLIED), [true; 4], [0.52, 0.36, 0.68, 0.76]),
            (Some(Blend::ADD), [true; 4], [0.6, 0.6, 1.0, 1.0]),
            (Some(Blend { color: part, alpha: part }), [true; 4], [0.12, 0.6, 0.76, 0.52]),
        ] {
            let image: Image2D = Image2D::new(gpu, [1, 1])?;
            let mut cmd = gpu.commands()?;
            let mut pass = cmd.pass(image.clear([0.2, 0.6, 0.8, 0.6]), None)?;
            pass.set_state(&DrawState { blend, color_mask, blend_constant: [0.2; 4], ..Default::default() });
            pass.draw(&Flat { colour: [0.4, 0.0, 0.2, 0.4] }, &all)?;
            cmd.submit()?;
            let pixel = image.to_vec()?[0];
            let close = |(got, wanted): (u8, f32)| (f32::from(got) - wanted * 255.0).abs() <= 1.0;
            assert!(pixel.into_iter().zip(expected).all(close), "{blend:?}: {pixel:?}");
        }
        Ok(())
    });
}

#[test]
fn viewport_scissor_and_clears_bound_what_changes() {
    with_gpu(|gpu| {
        let (all, top) = (quad(gpu, 0.5, [0.0, 0.0, 4.0, 4.0])?, quad(gpu, 0.5, [0.0, 0.0, 4.0, 1.0])?);
        let whole = Viewport::from(Rect::of_size([4, 4]));
        let picture = drawn(gpu, |pass| {
            pass.set_viewport(Rect { x: 2, y: 0, width: 2, height: 1 })?;
            pass.draw(&Flat { colour: RED }, &all)?;
            pass.set_viewport(Viewport { y: 4.0, height: -4.0, ..whole })?;
            pass.set_scissor(Rect { x: 1, y: 1, width: u32::MAX, height: u32::MAX });
            pass.draw(&Flat { colour: GREEN }, &top)?;
            for bad in [
                Viewport { width: 0.0, ..whole },
                Viewport { x: f32::NAN, ..whole },
                Viewport { max_depth: 2.0, ..whole },
            ] {
                assert_error!(pass.set_viewport(bad), Error::Invalid { .. });
            }
            assert_error!(pass.set_viewport(Viewport { width: 1e9, ..whole }), Error::Limit { .. });
            assert_error!(pass.clear_color(1, RED, Rect::default()), Error::OutOfRange { .. });
            pass.clear_color(0, RED, Rect { x: 0, y: 1, width: 1, height: 1 })
        });
        assert_eq!(picture?, "..RR R... .... .GGG");
        Ok(())
    });
}

#[test]
fn a_draw_past_its_buffers_is_refused() {
    with_gpu(|gpu| {
        let (six, red) = (quad(gpu, 0.0, [0.0, 0.0, 1.0, 1.0])?, Flat { colour: RED });
        let (indices, shifts) = (Buffer::<u32>::zeroed(gpu, 3)?, Buffer::<Shift>::zeroed(gpu, 2)?);
        let picture = drawn(gpu, |pass| {
            let message =
                assert_error!(pass.draw(&red, Draw::vertices(&six).range(3..7)), Error::OutOfRange { .. });
            assert_eq!(message, "vertices 3..7 are not within 0..6");
            let indexed = Draw::vertices(&six).indexed(&indices).range(0..6);
            assert_error!(pass.draw(&red, indexed), Error::OutOfRange { what: "indices", .. });
            let instanced = Draw::vertices(&six).instances(&shifts).instance_range(1..3);
            assert_error!(
                pass.draw(&Shifted { colour: RED }, instanced),
                Error::OutOfRange { what: "instances", .. }
            );
            let odd = indices.cast::<u8>()?.slice(1..7)?.cast::<u16>()?;
            assert_error!(pass.draw_indexed(&red, &six, &odd), Error::Misaligned { .. });
            with_gpu(|other| {
                assert_error!(pass.draw(&red, &quad(other, 0.0, [0.0; 4])?), Error::WrongDevice { .. });
                Ok(())
            });
            pass.draw(&red, &six)
        });
        assert_eq!(picture?, "R... .... .... ....");
        Ok(())
    });
}

#[raster(
    vert = "flat.vert",
    geom = r#"#version 450
        layout(points) in;
        layout(triangle_strip, max_vertices = 4) out;
        void main() {
            for (int i = 0; i < 4; ++i) { gl_Position = gl_in[0].gl_Position + vec4(i / 2, i % 2, 0, 0); EmitVertex(); }
        }"#,
    frag = "flat.frag",
    vertex = Corner
)]
struct Sprites {
    #[push]
    colour: [f32; 4],
}

#[raster(
    vert = "flat.vert",
    tesc = r#"#version 450
        layout(vertices = 2) out;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_TessLevelOuter = float[](2, 2, 2, 2);
            gl_TessLevelInner = float[](2, 2);
        }"#,
    tese = r#"#version 450
        layout(quads) in;
        void main() { gl_Position = vec4(mix(gl_in[0].gl_Position.xy, gl_in[1].gl_Position.xy, gl_TessCoord.xy), 0, 1); }"#,
    frag = "flat.frag",
    vertex = Corner
)]
struct Boxes {
    #[push]
    colour: [f32; 4],
}

#[test]
fn geometry_and_tessellation_stages_make_primitives() {
    with_gpu(|gpu| {
        let ends = corners(gpu, 0.0, &[[1.0, 0.0], [2.0, 3.0]])?;
        let run = |raster: &dyn Raster<Vertex = Corner, Instance = ()>, topology| {
            drawn(gpu, |pass| {
                pass.set_state(&DrawState { topology, patch_points: 2, ..Default::default() });
                pass.draw(raster, &ends)
            })
        };
        expect_with(
            gpu,
            "geometryShader",
            run(&Sprites { colour: RED }, Topology::Points),
            ".RR. .RR. .... ..RR",
        );
        expect_with(
            gpu,
            "tessellationShader",
            run(&Boxes { colour: RED }, Topology::Patches),
            ".R.. .R.. .R.. ....",
        );
        assert_error!(
            run(&Sprites { colour: RED }, Topology::Lines),
            Error::Invalid { .. } | Error::Missing { .. }
        );
        assert_error!(
            run(&Boxes { colour: RED }, Topology::Lines),
            Error::Invalid { .. } | Error::Missing { .. }
        );
        Ok(())
    });
}
