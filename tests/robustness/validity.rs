//! Safe calls at the edge of Vulkan's rules.

use crate::assert_error;
use crate::common::{on_both_descriptor_paths, with_gpu};
use vkrt::format::Depth16;
use vkrt::{Buffer, Compare, DrawState, Error, Image2D, Image2DArray, Sampler, SamplerDesc, kernel, raster};

#[kernel(glsl = r#"
    #version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) buffer Counters { uint count; } counters[];
    layout(push_constant) uniform Push { uint which; };
    void main() { counters[which].count++; }
"#)]
struct Count {
    counters: Vec<Buffer<u32>>,
    #[push]
    which: u32,
}

#[test]
#[ignore = "needs a current driver: unsized descriptor arrays"]
fn an_empty_array_is_refused_and_binds_nothing_stale() {
    on_both_descriptor_paths(|gpu| {
        let counter = Buffer::zeroed(gpu, 1)?;
        gpu.run(&Count { counters: vec![counter.clone()], which: 0 }, 1)?;
        gpu.wait()?;
        let message = assert_error!(gpu.run(&Count { counters: vec![], which: 0 }, 1), Error::Invalid { .. });
        assert!(message.contains("`counters`"), "{message}");
        assert_eq!(counter.to_vec()?, [1]);
        Ok(())
    });
}

#[test]
fn layers_of_16_bit_depth_are_read_at_any_width() {
    with_gpu(|gpu| {
        let (size @ [width, height, layers], mut cmd) = ([101, 99, 20], gpu.commands()?);
        let image = Image2DArray::<Depth16>::new(gpu, size)?;
        for layer in 0..layers {
            cmd.pass((), image.layer(layer)?.clear(layer as f32 / f32::from(u16::MAX)))?;
        }
        cmd.submit()?;
        let expected = (0..width * height * layers).map(|i| (i / (width * height)) as u16);
        assert!(image.to_vec()?.into_iter().eq(expected));
        Ok(())
    });
}

#[kernel(glsl = r#"
    #version 450
    layout(binding = 0) uniform texture2D depths;
    layout(binding = 1) uniform samplerShadow tests[2];
    layout(binding = 2) buffer Lit { float lit; };
    void main() {
        lit = textureLod(sampler2DShadow(depths, tests[0]), vec3(0.5), 0)
            + textureLod(sampler2DShadow(depths, tests[1]), vec3(0.5), 0);
    }
"#)]
struct Shadows<'a> {
    depths: &'a Image2D<Depth16>,
    tests: [&'a Sampler; 2],
    lit: &'a Buffer<f32>,
}

#[test]
fn every_sampler_of_a_shadow_array_must_compare() {
    with_gpu(|gpu| {
        let sampler = |compare| Sampler::new(gpu, &SamplerDesc { compare, ..Default::default() });
        let (greater, plain) = (&sampler(Some(Compare::Greater))?, &sampler(None)?);
        let (depths, lit) = (&Image2D::new(gpu, [1, 1])?, &Buffer::zeroed(gpu, 1)?);
        for tests in [[greater, plain], [plain, greater]] {
            assert_error!(gpu.run(&Shadows { depths, tests, lit }, 1), Error::Invalid { .. });
        }
        gpu.run(&Shadows { depths, tests: [greater; 2], lit }, 1)?;
        assert_eq!(lit.to_vec()?, [2.0]);
        Ok(())
    });
}

#[raster(frag = r#"
    #version 450
    layout(location = 0) out float red;
    void main() { red = 1; }
"#)]
struct Red;

#[test]
fn alpha_to_coverage_without_an_alpha_covers_everything() {
    with_gpu(|gpu| {
        let (target, mut cmd) = (Image2D::<vkrt::format::R8>::new(gpu, [1, 1])?, gpu.commands()?);
        let mut pass = cmd.pass(target.load(), None)?;
        pass.set_state(&DrawState { alpha_to_coverage: true, ..Default::default() });
        pass.draw(&Red {}, 3)?;
        cmd.submit()?;
        assert_eq!(target.to_vec()?, [255]);
        Ok(())
    });
}
