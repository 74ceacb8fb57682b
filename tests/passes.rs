//! Passes: their targets, and their order with everything else.

mod common;

use common::{on_both_descriptor_paths, with_gpu};
use vkrt::format::*;
use vkrt::*;

#[raster("flat.frag")]
struct Fill {
    #[push]
    colour: [f32; 4],
}

#[test]
fn one_raster_draws_into_any_format_and_a_pass_clears_or_loads() {
    with_gpu(|gpu| {
        let (srgb, float) = (
            Image2D::<Bgra8Srgb>::new(gpu, [2, 1])?,
            Image2D::<R32F>::from_texels(gpu, [2, 1], &[7.0, 8.0])?,
        );
        let mut cmd = gpu.commands()?;
        for target in [srgb.clear([0.0, 1.0, 0.0, 1.0]), float.load()] {
            let mut pass = cmd.pass(target, None)?;
            pass.set_scissor(Rect::of_size([1, 1]));
            pass.draw(&Fill { colour: [0.503, 0.0, 0.0, 1.0] }, 3)?;
        }
        cmd.submit()?;
        assert_eq!(
            (srgb.to_vec()?, float.to_vec()?),
            (vec![[0, 0, 188, 255], [0, 255, 0, 255]], vec![0.503, 8.0])
        );
        Ok(())
    });
}

#[test]
fn an_area_bounds_the_clear_and_the_draws() {
    with_gpu(|gpu| {
        let image = Image2D::<R8>::from_texels(gpu, [4, 1], &[1, 2, 3, 4])?;
        let mut cmd = gpu.commands()?;
        let mut pass = cmd.pass_in(Rect { x: 1, y: 0, width: 2, height: 1 }, image.clear([0.2; 4]), None)?;
        pass.set_scissor(Rect::of_size([2, 1]));
        pass.draw(&Fill { colour: [1.0; 4] }, 3)?;
        assert_error!(cmd.pass_in(Rect::of_size([5, 1]), image.load(), None), Error::OutOfRange { .. });
        cmd.submit()?;
        assert_eq!(image.to_vec()?, [1, 255, 51, 4]);
        Ok(())
    });
}

#[raster(frag = r#"#version 450
    layout(location = 0) out vec4 colour;
    layout(location = 1) out uint id;
    void main() { colour = vec4(0.25); id = 4000000001u; }"#)]
struct ColourAndId;

#[test]
fn several_targets_take_an_output_each() {
    with_gpu(|gpu| {
        let (colour, id) = (Image2D::<R32F>::new(gpu, [2, 1])?, Image2D::<R32Uint>::new(gpu, [2, 1])?);
        let mut cmd = gpu.commands()?;
        let swapped = cmd.pass((id.load(), colour.load()), None)?.draw(&ColourAndId, 3);
        assert!(assert_error!(swapped, Error::Invalid { .. }).contains("output 0"));
        let mut pass = cmd.pass((colour.clear([-2.0; 4]), id.clear([u32::MAX - 1; 4])), None)?;
        pass.set_scissor(Rect::of_size([1, 1]));
        pass.draw(&ColourAndId, 3)?;
        cmd.submit()?;
        assert_eq!((colour.to_vec()?, id.to_vec()?), (vec![0.25, -2.0], vec![4_000_000_001, u32::MAX - 1]));
        Ok(())
    });
}

/// Covers the left of the target, as far as `edge` in clip space.
#[raster(vert = r#"#version 450
    layout(push_constant) uniform Push { float edge; float depth; };
    void main() { gl_Position = vec4(vec2[](vec2(edge, -9), vec2(edge, 9), vec2(-9, 0))[gl_VertexIndex], depth, 1); }"#)]
struct DepthOnly {
    #[push]
    edge: f32,
    #[push]
    depth: f32,
}

#[raster(frag = r#"#version 450
    layout(binding = 0) uniform sampler2DShadow shadow;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 lit;
    void main() { lit = vec4(texture(shadow, vec3(uv, 0.5))); }"#)]
struct Shadowed<shadow: Image2D<Depth16>>;

#[test]
fn a_depth_pass_feeds_a_later_pass() {
    on_both_descriptor_paths(|gpu| {
        let (shadow, lit) = (Image2D::<Depth16>::new(gpu, [2, 1])?, Image2D::<R8>::new(gpu, [2, 1])?);
        let mut cmd = gpu.commands()?;
        cmd.pass((), shadow.clear(1.0))?.draw(&DepthOnly { edge: 0.0, depth: 0.2 }, 3)?;
        cmd.pass(lit.overwrite(), None)?.draw(&Shadowed { shadow: shadow.clone() }, 3)?;
        cmd.submit()?;
        assert_eq!((shadow.to_vec()?, lit.to_vec()?), (vec![13_107, 65_535], vec![0, 255]));
        Ok(())
    });
}

#[raster(
    vert = r#"#version 450
        void main() { gl_Position = vec4(vec2[](vec2(0, -9), vec2(0, 9), vec2(-9, 0))[gl_VertexIndex], 0, 1); }"#,
    frag = "flat.frag"
)]
struct LeftHalf {
    #[push]
    colour: [f32; 4],
}

#[test]
fn samples_resolve_to_coverage() {
    with_gpu(|gpu| {
        let samples = Image2DMultisampled::<Rgba8>::new_multisampled(gpu, [3, 1], 4)?;
        let depth = Image2DMultisampled::<Depth16>::new_multisampled(gpu, [3, 1], 4)?;
        let resolved: Image2D = Image2D::new(gpu, [3, 1])?;
        let mut cmd = gpu.commands()?;
        let target = samples.clear([0.0; 4]).resolve(&resolved).discard();
        cmd.pass(target, depth.clear(1.0).discard())?.draw(&LeftHalf { colour: [0.8; 4] }, 3)?;
        cmd.submit()?;
        assert_eq!(resolved.to_vec()?, [[204; 4], [102; 4], [0; 4]]);
        Ok(())
    });
}

/// Adds `step` to the first texel of `source`.
#[raster(frag = r#"#version 450
    layout(binding = 0) uniform usampler2D source;
    layout(push_constant) uniform Push { uint step; };
    layout(location = 0) out uint sum;
    void main() { sum = texelFetch(source, ivec2(0), 0).r + step; }"#)]
struct AddTo<'a> {
    source: &'a Image2D<R32Uint>,
    #[push]
    step: u32,
}

#[kernel(glsl = r#"#version 450
    layout(binding = 0, r32ui) uniform uimage2D image;
    void main() { imageStore(image, ivec2(0), imageLoad(image, ivec2(0)) * 3); }"#)]
struct Triple<'a> {
    image: &'a Image2D<R32Uint>,
}

#[test]
fn passes_and_kernels_feed_one_another_with_no_barrier_written() {
    on_both_descriptor_paths(|gpu| {
        // Small passes and large ones are ordered in different ways.
        for side in [2, 600] {
            let images = [(); 3].map(|()| Image2D::<R32Uint>::new(gpu, [side, side]).unwrap());
            let (constant, mut expected) = (Image2D::from_texels(gpu, [1, 1], &[5])?, 0u32);
            let depth = Image2D::<Depth16>::new(gpu, [side, side])?;
            let mut cmd = gpu.commands()?;
            for step in 0..30 {
                let (source, target) = (&images[step as usize % 3], &images[(step as usize + 1) % 3]);
                let mut pass =
                    cmd.pass(target.clear([77; 4]), (step % 7 < 2).then(|| depth.clear(1.0).discard()))?;
                pass.set_state(&DrawState { depth: Depth::OFF, ..Default::default() });
                if step % 2 == 0 {
                    pass.draw(&AddTo { source: &constant, step }, 3)?;
                }
                pass.set_scissor(Rect::of_size([1, 1]));
                pass.draw(&AddTo { source, step }, 3)?;
                expected += step;
                if step % 4 == 3 {
                    cmd.dispatch(&Triple { image: target }, 1)?;
                    expected *= 3;
                }
            }
            cmd.submit()?;
            assert_eq!(images[0].read_region([0, 0], [2, 1])?, [expected, 77]);
            assert_eq!(images[2].read_region([1, 0], [1, 1])?, [5 + 28]);
        }
        Ok(())
    });
}

#[test]
fn a_layer_or_a_mip_is_a_target_and_its_neighbours_are_sources() {
    with_gpu(|gpu| {
        let layers = Image2DArray::<R32Uint>::with_desc(gpu, [2, 2, 2], &ImageDesc { mip_count: 2 })?;
        let part = |layer, mip| layers.layer(layer)?.mip(mip);
        let mut cmd = gpu.commands()?;
        cmd.pass(part(1, 0)?.clear([10; 4]), None)?;
        cmd.pass(part(1, 1)?.overwrite(), None)?.draw(&AddTo { source: &part(1, 0)?, step: 1 }, 3)?;
        cmd.pass(part(0, 1)?.overwrite(), None)?.draw(&AddTo { source: &part(1, 1)?, step: 2 }, 3)?;
        let own = cmd.pass(part(1, 1)?.load(), None)?.draw(&AddTo { source: &layers.layer(1)?, step: 0 }, 3);
        assert!(assert_error!(own, Error::UsedInPass { .. }).contains("`source`"));
        cmd.submit()?;
        assert_eq!(
            (layers.to_vec()?, layers.mip(1)?.to_vec()?),
            (vec![0, 0, 0, 0, 10, 10, 10, 10], vec![13, 11])
        );
        Ok(())
    });
}

#[test]
fn targets_must_suit_one_another() {
    with_gpu(|gpu| {
        let (small, large) = (Image2D::<Rgba8>::new(gpu, [2, 2])?, Image2D::<Rgba8>::new(gpu, [2, 3])?);
        let (other, depth) = (Image2D::<R8>::new(gpu, [2, 2])?, Image2D::<Depth16>::new(gpu, [2, 2])?);
        let samples = Image2DMultisampled::<Rgba8>::new_multisampled(gpu, [2, 2], 4)?;
        let mut cmd = gpu.commands()?;
        assert_error!(cmd.pass((), None), Error::Invalid { .. });
        assert_error!(cmd.pass((small.load(), large.load()), None), Error::Length { .. });
        assert_error!(cmd.pass(samples.load(), depth.load()), Error::Length { .. });
        assert_error!(cmd.pass((small.load(), small.load()), None), Error::Overlap { .. });
        assert_error!(cmd.pass([small.load(); 9], None), Error::Limit { limit: "maxColorAttachments", .. });
        assert_error!(cmd.pass(samples.load().resolve(&other), None), Error::Invalid { .. });
        assert_error!(
            cmd.pass(small.load().resolve(&Image2D::<Rgba8>::new(gpu, [2, 2])?), None),
            Error::Invalid { .. }
        );
        assert_error!(cmd.pass((), depth.clear(f32::NAN)), Error::Invalid { .. });
        cmd.pass(small.clear([1.0; 4]), None)?;
        cmd.submit()?;
        assert_eq!(small.to_vec()?, [[255; 4]; 4]);
        Ok(())
    });
}
