//! Kinds of shader interface that are easy to lay out or bind wrongly, each run for its values.

mod common;

use common::with_gpu;
use vkrt::format::{Depth32F, R32F, R32Uint, Rgba16F};
use vkrt::glam::{Affine3A, Mat2, Mat3, Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4};
use vkrt::half::f16;
use vkrt::*;

fn counting<const N: usize>(first: u16) -> [f32; N] {
    std::array::from_fn(|index| f32::from(first + index as u16))
}

#[test]
fn a_scalar_fills_the_end_of_a_vec3() {
    #[uniform]
    struct Probe {
        origin: Vec3,
        normal: Vec3,
        range: f32,
        jitter: Vec2,
        tint: Vec3,
    }
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) uniform Probe { vec3 origin; vec3 normal; float range; vec2 jitter; vec3 tint; } probe;
        layout(binding = 1) buffer Seen { vec3 seen[]; };
        void main() {
            seen[0] = probe.origin; seen[1] = probe.normal;
            seen[2] = vec3(probe.range, probe.jitter); seen[3] = probe.tint;
        }
    "#)]
    struct Echo<#[uniform] probe: Probe, seen: Buffer<Vec3A>>;

    with_gpu(|gpu| {
        let [origin, normal, third, tint] = [1, 4, 7, 10].map(|first| Vec3::from(counting(first)));
        let probe = Probe { origin, normal, range: 7.0, jitter: Vec2::new(8.0, 9.0), tint };
        let echo = Echo { probe, seen: Buffer::zeroed(gpu, 4)? };
        gpu.run(&echo, 1)?;
        assert_eq!(echo.seen.to_vec()?, [origin, normal, third, tint].map(Vec3A::from));
        Ok(())
    });
}

#[test]
fn matrices_keep_their_entries_in_every_layout() {
    #[uniform]
    struct Given {
        small: Mat2,
        medium: Mat3,
        affine: Affine3A,
        thin: [[Vec3; 2]; 2],
        square: Mat4,
    }
    #[data]
    struct Stored {
        small: Mat2,
        medium: Mat3A,
        affine: Affine3A,
        affine_rows: RowMajor<Vec4, 3>,
        thin_rows: [RowMajor<Vec2, 3>; 2],
        square_rows: RowMajor<Vec4, 4>,
    }
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) uniform Given {
            mat2 small; mat3 medium; layout(row_major) mat4x3 affine; layout(row_major) mat2x3 thin[2];
            layout(row_major) mat4 square;
        } given;
        layout(binding = 1) buffer Stored {
            mat2 small; mat3 medium; mat4x3 affine; layout(row_major) mat4x3 affine_rows;
            layout(row_major) mat2x3 thin_rows[2]; layout(row_major) mat4 square_rows;
        } stored;
        void main() {
            stored.small = given.small; stored.medium = given.medium;
            stored.affine = given.affine; stored.affine_rows = given.affine;
            stored.thin_rows[1] = given.thin[1]; stored.square_rows = given.square;
        }
    "#)]
    struct Store<#[uniform] given: Given, stored: Buffer<Stored>>;

    with_gpu(|gpu| {
        let given = Given {
            small: Mat2::from_cols_array(&counting(1)),
            medium: Mat3::from_cols_array(&counting(10)),
            affine: Affine3A::from_cols_array(&counting(20)),
            thin: [[Vec3::ZERO; 2], [counting(40).into(), counting(50).into()]],
            square: Mat4::from_cols_array(&counting(60)),
        };
        let store = Store { given, stored: Buffer::zeroed(gpu, 1)? };
        gpu.run(&store, 1)?;
        let (given, stored) = (store.given, store.stored.to_vec()?[0]);
        assert_eq!(
            (stored.small, stored.medium.into(), stored.affine),
            (given.small, given.medium, given.affine)
        );
        assert_eq!(stored.affine_rows.rows[1], Vec4::new(21.0, 24.0, 27.0, 30.0));
        assert_eq!(stored.thin_rows[1].rows[2], Vec2::new(42.0, 52.0));
        assert_eq!(stored.square_rows.rows[0], given.square.row(0));
        assert_eq!(Mat4::from(stored.square_rows), given.square);
        Ok(())
    });
}

#[test]
fn one_struct_has_a_type_for_each_layout() {
    #[data]
    struct Wide {
        stops: [Padded<f32, 12>; 2],
        gain: f32,
    }
    #[data]
    #[derive(Debug, PartialEq)]
    struct Tight {
        stops: [f32; 2],
        gain: f32,
    }
    #[kernel(glsl = r#"
        #version 450
        struct Ramp { float stops[2]; float gain; };
        layout(binding = 0) uniform InBuffer { Ramp first; };
        layout(binding = 1) uniform ByValue { Ramp second; };
        layout(binding = 2) buffer Ramps { Ramp ramps[]; };
        void main() { Ramp local = first; ramps[0] = local; ramps[1] = second; }
    "#)]
    struct Gather<first: Buffer<Wide>, #[uniform] second: Tight, ramps: Buffer<Tight>>;

    with_gpu(|gpu| {
        let first = Buffer::from_slice(gpu, &[Wide { stops: [1.0.into(), 2.0.into()], gain: 3.0 }])?;
        let second = Tight { stops: [4.0, 5.0], gain: 6.0 };
        let gather = Gather { first, second, ramps: Buffer::zeroed(gpu, 2)? };
        gpu.run(&gather, 1)?;
        assert_eq!(gather.ramps.to_vec()?, [Tight { stops: [1.0, 2.0], gain: 3.0 }, second]);
        Ok(())
    });
}

#[test]
fn a_runtime_array_follows_its_header_and_has_its_own_length() {
    #[data]
    struct Spark {
        color: Vec4,
        life: f32,
        _pad: [u8; 12],
    }
    #[data]
    struct Count {
        count: u32,
        _pad: [u32; 3],
    }
    #[kernel(
        vulkan = "1.0",
        glsl = r#"
        #version 450
        struct Spark { vec4 color; float life; };
        layout(binding = 0) buffer Sparks { uint count; Spark sparks[]; } shower;
        void main() { shower.sparks[shower.count].life = shower.sparks[0].color.w + shower.sparks.length(); }
    "#
    )]
    struct Age<shower: Buffer<Spark, Count>>;

    with_gpu(|gpu| {
        let sparks = [Spark { color: Vec4::W / 2.0, life: 0.0, _pad: [0; 12] }; 3];
        let age = Age { shower: Buffer::with_header(gpu, &Count { count: 2, _pad: [0; 3] }, &sparks)? };
        gpu.run(&age, 1)?;
        assert_eq!(age.shower.to_vec()?.iter().map(|spark| spark.life).collect::<Vec<_>>(), [0.0, 0.0, 3.5]);
        Ok(())
    });
}

#[test]
fn specialization_sets_the_local_size_and_shared_arrays() {
    macro_rules! reverse {
        ($name:ident, $vulkan:literal) => {
            #[kernel(vulkan = $vulkan, glsl = r#"
                #version 450
                layout(local_size_x = 2, local_size_x_id = 3, local_size_z_id = 4) in;
                shared uint lane[gl_WorkGroupSize.x];
                layout(binding = 0) buffer Flipped { uint flipped[]; };
                void main() {
                    lane[gl_LocalInvocationID.x] = gl_GlobalInvocationID.x;
                    barrier();
                    flipped[gl_GlobalInvocationID.x] = lane[gl_WorkGroupSize.x - 1 - gl_LocalInvocationID.x];
                }
            "#)]
            struct $name<flipped: Buffer<u32>, #[spec] local_size_x: u32>;
        };
    }
    reverse!(ByBuiltIn, "1.1");
    reverse!(ByMode, "1.3");

    assert_eq!([ByBuiltIn::LOCAL_SIZE, ByMode::LOCAL_SIZE], [[2, 1, 1]; 2]);
    with_gpu(|gpu| {
        let flipped = Buffer::zeroed(gpu, 6)?;
        gpu.run(&ByBuiltIn { flipped: flipped.clone(), local_size_x: 3 }, 6)?;
        assert_eq!(flipped.to_vec()?, [2, 1, 0, 5, 4, 3]);
        gpu.run(&ByMode { flipped: flipped.clone(), local_size_x: 6 }, 6)?;
        assert_eq!(flipped.to_vec()?, [5, 4, 3, 2, 1, 0]);
        Ok(())
    });
}

#[test]
fn a_specialized_array_may_not_reach_what_follows_it() {
    #[data]
    struct Taps {
        taps: [f32; 3],
        total: f32,
    }
    #[kernel(glsl = r#"
        #version 450
        layout(constant_id = 0) const int N = 3;
        layout(binding = 0) buffer Filter { float taps[N]; float total; } fir;
        layout(binding = 1) uniform sampler2D planes[N];
        void main() { fir.total = fir.taps[N - 1] + texelFetch(planes[1], ivec2(0), 0).r; }
    "#)]
    struct Last<fir: Buffer<Taps>, planes: Vec<Image2D<R32F>>, #[spec] n: i32>;

    with_gpu(|gpu| {
        let fir = Buffer::from_slice(gpu, &[Taps { taps: [1.0, 2.0, 3.0], total: 0.0 }])?;
        let plane = Image2D::from_texels(gpu, [1, 1], &[10.0])?;
        let last = |n: i32| Last { fir: fir.clone(), planes: vec![plane.clone(); n as usize], n };
        gpu.run(&last(2), 1)?;
        assert_eq!(fir.to_vec()?[0].total, 12.0);
        assert!(gpu.run(&last(4), 1).unwrap_err().to_string().contains("taps"));
        assert!(gpu.run(&Last { n: 3, ..last(2) }, 1).unwrap_err().to_string().contains("planes"));
        Ok(())
    });
}

#[test]
fn unused_bindings_unnamed_blocks_and_empty_sets_bind() {
    #[data]
    struct Tally {
        r#loop: u32,
        sum: u32,
    }
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 1) readonly buffer Levels { float levels[]; };
        layout(binding = 2) buffer Idle { uint idle[]; };
        layout(binding = 5) buffer Tally { readonly uint loop; uint sum; };
        layout(set = 3, binding = 2, rgba16f) writeonly uniform image2D map;
        void main() { atomicAdd(sum, loop); imageStore(map, ivec2(0), vec4(levels[0])); }
    "#)]
    struct Sparse<levels: Buffer<f32>, tally: Buffer<Tally>, map: Image2D<Rgba16F>>;

    with_gpu(|gpu| {
        let tally = Buffer::from_slice(gpu, &[Tally { r#loop: 4, sum: 1 }])?;
        let sparse =
            Sparse { levels: Buffer::from_slice(gpu, &[0.5])?, tally, map: Image2D::new(gpu, [1, 1])? };
        gpu.run(&sparse, 1)?;
        gpu.run(&sparse, 1)?;
        assert_eq!(sparse.tally.to_vec()?[0].sum, 9);
        assert_eq!(sparse.map.to_vec()?, [[f16::from_f32(0.5); 4]]);
        Ok(())
    });
}

#[test]
fn aliased_blocks_take_one_field_of_any_view() {
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) readonly buffer Words { uint words[]; };
        layout(binding = 0) readonly buffer Quads { uvec4 quads[]; };
        layout(binding = 1) buffer Sum { uint sum; };
        void main() { sum = words[1] + quads[1].w; }
    "#)]
    struct Add<words: Buffer<[u32; 4]>, sum: Buffer<u32>>;

    with_gpu(|gpu| {
        let add = Add {
            words: Buffer::from_slice(gpu, &[[1, 2, 3, 4], [10, 20, 30, 40]])?,
            sum: Buffer::zeroed(gpu, 1)?,
        };
        gpu.run(&add, 1)?;
        assert_eq!(add.sum.to_vec()?, [42]);
        Ok(())
    });
}

#[test]
fn buffer_references_walk_a_type_that_points_to_itself() {
    #[data]
    struct Cell {
        next: Address<Cell>,
        value: u32,
        _pad: u32,
    }
    #[push]
    struct Route {
        steps: u32,
        start: Ptr<Cell>,
        visited: Ptr<u32>,
    }
    #[kernel(
        unsafe(pointers),
        glsl = r#"
        #version 450
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Cell;
        layout(buffer_reference, buffer_reference_align = 8) buffer Cell { Cell next; uint value; };
        layout(buffer_reference, buffer_reference_align = 4) buffer Visited { uint values[]; };
        layout(push_constant) uniform Route { uint steps; Cell start; Visited visited; } route;
        void main() {
            Cell cell = route.start;
            for (uint i = 0; i < route.steps; i++, cell = cell.next) route.visited.values[i] = cell.value;
        }
    "#
    )]
    struct Walk<#[push] route: Route>;

    with_gpu(|gpu| {
        let [first, second] = [Buffer::<Cell>::zeroed(gpu, 1)?, Buffer::zeroed(gpu, 1)?];
        first.write(&[Cell { next: second.ptr()?.address(), value: 7, _pad: 0 }])?;
        second.write(&[Cell { next: first.ptr()?.address(), value: 8, _pad: 0 }])?;
        let visited = Buffer::zeroed(gpu, 3)?;
        gpu.run(&Walk { route: Route { steps: 3, start: first.ptr()?, visited: visited.ptr()? } }, 1)?;
        assert_eq!(visited.to_vec()?, [7, 8, 7]);
        Ok(())
    });
}

#[test]
fn images_samplers_and_arrays_of_them_bind() {
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) uniform texture2D plain;
        layout(binding = 1) uniform sampler nearest;
        layout(binding = 2) uniform usampler2D pair[2];
        layout(binding = 3) uniform sampler2DShadow shadow;
        layout(binding = 4) uniform sampler2D own;
        layout(binding = 5) buffer Seen { vec4 seen; };
        void main() {
            seen = vec4(
                textureLod(sampler2D(plain, nearest), vec2(0.5), 0.0).r, texelFetch(pair[1], ivec2(0), 0).r,
                textureLod(shadow, vec3(0.5, 0.5, 0.25), 0.0), textureLod(own, vec2(0.5), 0.0).r);
        }
    "#)]
    struct Sample<'a> {
        plain: &'a Image2D<R32F>,
        nearest: &'a Sampler,
        pair: [Image2D<R32Uint>; 2],
        shadow: Image2D<Depth32F>,
        own: Sampled<Image2D<R32F>>,
        seen: Buffer<Vec4>,
    }

    with_gpu(|gpu| {
        let (plain, nearest) =
            (&Image2D::from_texels(gpu, [1, 1], &[3.0])?, &Sampler::new(gpu, &SamplerDesc::default())?);
        let pair = [Image2D::from_texels(gpu, [1, 1], &[5])?, Image2D::from_texels(gpu, [1, 1], &[6])?];
        let shadow = Image2D::new(gpu, [1, 1])?;
        let mut cmd = gpu.commands()?;
        cmd.pass((), shadow.clear(0.75))?;
        cmd.submit()?;
        let sample =
            Sample { plain, nearest, pair, shadow, own: plain.with(nearest), seen: Buffer::zeroed(gpu, 1)? };
        gpu.run(&sample, 1)?;
        assert_eq!(sample.seen.to_vec()?, [Vec4::new(3.0, 6.0, 1.0, 3.0)]);
        Ok(())
    });
}

#[test]
fn a_matrix_in_a_buffer_may_be_the_vectors_that_are_stored() {
    #[data]
    struct Frames {
        columns: [[f32; 4]; 3],
        rows: [Vec4; 3],
        seen: Vec4,
    }
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) buffer Frames { mat3 columns; layout(row_major) mat4x3 rows; vec4 seen; } frames;
        void main() { frames.seen = vec4(frames.rows[3], frames.columns[2][1]); }
    "#)]
    struct Pick<frames: Buffer<Frames>>;

    with_gpu(|gpu| {
        let columns = [10, 20, 30].map(counting);
        let frames =
            Buffer::from_slice(gpu, &[Frames { columns, rows: columns.map(Vec4::from), seen: Vec4::ZERO }])?;
        gpu.run(&Pick { frames: frames.clone() }, 1)?;
        assert_eq!(frames.to_vec()?[0].seen, Vec4::new(13.0, 23.0, 33.0, 31.0));
        Ok(())
    });
}

#[test]
fn texel_buffers_convert_and_a_raw_binding_fits_any_descriptor() {
    #[kernel(glsl = r#"
        #version 450
        layout(binding = 0) uniform samplerBuffer colors;
        layout(binding = 1, r32ui) uniform uimageBuffer counts;
        layout(binding = 2) buffer Foreign { uint offset; };
        void main() { imageStore(counts, 1, uvec4(texelFetch(colors, 0).g * 10.0) + offset); }
    "#)]
    struct Convert<colors: TexelBuffer, counts: TexelBuffer<R32Uint>, foreign: RawBinding>;

    with_gpu(|gpu| {
        let (counts, offset) = (Buffer::zeroed(gpu, 2)?, Buffer::from_slice(gpu, &[5u32])?);
        let range =
            ash::vk::DescriptorBufferInfo { buffer: offset.raw(), offset: offset.offset_bytes(), range: 4 };
        // SAFETY: the range is a storage buffer of one `uint`, which outlives the read below.
        let foreign = unsafe { RawBinding::new(RawDescriptor::Buffer(range)) };
        let colors = TexelBuffer::new(&Buffer::from_slice(gpu, &[[0, 255, 0, 0]])?)?;
        gpu.run(&Convert { colors, counts: TexelBuffer::new(&counts)?, foreign }, 1)?;
        assert_eq!(counts.to_vec()?, [0, 15]);
        Ok(())
    });
}

#[test]
#[ignore = "needs a current driver: unsized descriptor arrays, subgroup size control"]
fn an_unsized_array_takes_any_length_under_a_required_subgroup_size() {
    #[rustfmt::skip]
    macro_rules! bump {
        ($name:ident, $size:tt) => {
            #[kernel(subgroup_size = $size, glsl = r#"
                #version 450
                #extension GL_EXT_nonuniform_qualifier : require
                #extension GL_KHR_shader_subgroup_basic : require
                layout(local_size_x = 32) in;
                layout(binding = 0) buffer Part { uint value; } parts[];
                layout(push_constant) uniform Params { uint count; };
                void main() {
                    uint i = gl_LocalInvocationID.x;
                    if (i < count) parts[nonuniformEXT(i)].value += gl_SubgroupSize;
                }
            "#)]
            struct $name<'a> {
                parts: &'a [Buffer<u32>],
                #[push]
                count: u32,
            }
        };
    }
    // Lavapipe has only the first size, and NVIDIA only the second.
    bump!(Narrow, 8);
    bump!(Wide, 32);

    with_gpu(|gpu| {
        let all = [Buffer::zeroed(gpu, 1)?, Buffer::zeroed(gpu, 1)?, Buffer::zeroed(gpu, 1)?];
        let size = if gpu.supports::<Wide<'_>>() { 32 } else { 8 };
        for count in [1, 3] {
            let parts = &all[..count as usize];
            match size {
                32 => gpu.run(&Wide { parts, count }, 1)?,
                _ => gpu.run(&Narrow { parts, count }, 1)?,
            }
        }
        assert_eq!([all[0].to_vec()?, all[2].to_vec()?], [[2 * size], [size]]);
        Ok(())
    });
}
