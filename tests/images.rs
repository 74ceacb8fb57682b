//! Images: formats, regions, mips, layers, samplers and files.

mod common;

use common::{noise, with_gpu};
use vkrt::format::*;
use vkrt::glam::{Vec2, Vec4};
use vkrt::shape::SingleSampled;
use vkrt::*;

fn texels<T: bytemuck::Pod>(seed: u32, count: usize) -> Vec<T> {
    let mut texels = vec![T::zeroed(); count];
    // No float is a NaN, whose bits a driver need not keep.
    let bytes = bytemuck::cast_slice_mut::<T, u8>(&mut texels).iter_mut();
    bytes.zip(noise(seed)).for_each(|(byte, noise)| *byte = noise as u8 & 0x3b | 0x04);
    texels
}

fn round_trip<S: SingleSampled, P: ColorFormat>(gpu: &Gpu, size: S::Size, count: usize) -> Result<()> {
    let bytes = |texels: Vec<P::Texel>| bytemuck::cast_slice::<_, u8>(&texels).to_vec();
    let data = texels(1, count);
    assert!(
        bytes(Image::<S, P>::from_texels(gpu, size, &data)?.to_vec()?) == bytes(data),
        "{}",
        std::any::type_name::<P>()
    );
    gpu.wait()?;
    assert!(bytes(Image::<S, P>::new(gpu, size)?.to_vec()?).iter().all(|&byte| byte == 0));
    Ok(())
}

#[test]
fn each_format_keeps_its_texels_and_starts_as_zero() {
    with_gpu(|gpu| {
        macro_rules! each {
            ($($format:ident)*) => {$(round_trip::<shape::D2, $format>(gpu, [7, 3], 21)?;)*};
        }
        each!(R8 Rg8 Rgba8 Bgra8 Rgba8Srgb Bgra8Srgb R8Snorm Rgba8Snorm R8Uint Rg8Sint Rgba8Uint R16 Rgba16 R16F Rg16F);
        each!(Rgba16F R16Uint Rgba16Sint R32F Rg32F Rgba32F R32Uint Rg32Sint Rgba32Uint Rgb10A2 Rg11B10F);
        Ok(())
    });
}

#[test]
fn each_shape_keeps_its_texels_at_small_and_large_sizes() {
    with_gpu(|gpu| {
        round_trip::<shape::D1, R8>(gpu, 1, 1)?;
        round_trip::<shape::D1, Rgba32F>(gpu, 4093, 4093)?;
        round_trip::<shape::D1Array, Rg8>(gpu, [5, 3], 15)?;
        round_trip::<shape::D2, R8>(gpu, [2049, 2051], 2049 * 2051)?;
        round_trip::<shape::D2Array, Rg8>(gpu, [301, 299, 5], 301 * 299 * 5)?;
        round_trip::<shape::D3, R8>(gpu, [101, 33, 250], 101 * 33 * 250)?;
        round_trip::<shape::Cube, Rgba8>(gpu, [3, 3, 6], 54)
    });
}

#[test]
fn a_box_is_written_and_read_in_place() {
    with_gpu(|gpu| {
        let volume = Image3D::<R8Uint>::new(gpu, [5, 4, 3])?;
        volume.write_region([1, 2, 1], [3, 1, 2], &[1, 2, 3, 4, 5, 6])?;
        volume.write_region([5, 0, 0], [0, 4, 3], &[])?;
        let mut model = vec![0; 60];
        model[31..34].copy_from_slice(&[1, 2, 3]);
        model[51..54].copy_from_slice(&[4, 5, 6]);
        assert_eq!(volume.to_vec()?, model);
        assert_eq!(volume.read_region([3, 1, 1], [1, 2, 2])?, [0, 3, 0, 6]);
        let message = assert_error!(volume.read_region([0, 3, 0], [1, 2, 1]), Error::OutOfRange { .. });
        assert_eq!(message, "rows 3..5 are not within 0..4");
        assert_error!(volume.read_region([u32::MAX; 3], [u32::MAX; 3]), Error::OutOfRange { .. });
        assert_error!(volume.write(&[0; 59]), Error::Length { expected: 60, given: 59, .. });
        Ok(())
    });
}

#[test]
fn impossible_images_are_refused_by_name() {
    with_gpu(|gpu| {
        assert_error!(Image2D::<R8>::new(gpu, [0, 4]), Error::Invalid { .. });
        assert_error!(
            Image2D::<R8>::new(gpu, [1 << 20, 1]),
            Error::Limit { limit: "maxImageDimension2D", .. }
        );
        assert_error!(
            Image3D::<R8>::new(gpu, [1, 1, 1 << 20]),
            Error::Limit { limit: "maxImageDimension3D", .. }
        );
        assert_error!(
            Image2DArray::<R8>::new(gpu, [1, 1, 1 << 20]),
            Error::Limit { limit: "maxImageArrayLayers", .. }
        );
        assert_error!(ImageCube::<R8>::new(gpu, [4, 3, 6]), Error::Invalid { .. });
        assert_error!(
            Image2D::<R8>::with_desc(gpu, [4, 4], &ImageDesc { mip_count: 4 }),
            Error::Limit { allowed: 3, .. }
        );
        let message = assert_error!(
            Image2DMultisampled::<Rgba8>::new_multisampled(gpu, [4, 4], 3),
            Error::Missing { .. }
        );
        assert!(message.contains("3 samples for `Rgba8`"), "{message}");
        Ok(())
    });
}

#[test]
fn mips_halve_each_layer() {
    with_gpu(|gpu| {
        let layers =
            Image2DArray::<R8>::with_desc(gpu, [4, 2, 2], &ImageDesc { mip_count: ImageDesc::ALL_MIPS })?;
        layers.layer(1)?.write(&[0, 40, 100, 100, 80, 120, 200, 200])?;
        layers.generate_mips()?;
        assert_eq!(
            (layers.mip_count(), layers.mip(1)?.size(), layers.mip(2)?.size()),
            (3, [2, 1, 2], [1, 1, 2])
        );
        assert_eq!(layers.mip(1)?.to_vec()?, [0, 0, 60, 150]);
        assert_eq!(layers.layer(1)?.mip(2)?.to_vec()?, [105]);
        assert_error!(layers.mip(3), Error::OutOfRange { .. });
        assert_error!(layers.layer(2), Error::OutOfRange { .. });
        Ok(())
    });
}

#[test]
fn commands_move_texels_between_images_and_buffers() {
    with_gpu(|gpu| {
        let (a, b) = (Image2D::<R32Uint>::new(gpu, [3, 2])?, Image2D::new(gpu, [3, 2])?);
        let buffer = Buffer::from_slice(gpu, &[1, 2, 3, 4, 5, 6])?;
        let mut cmd = gpu.commands()?;
        cmd.copy_buffer_to_image(&buffer, &a)?;
        cmd.copy_image(&a, &b)?;
        let whole = cmd.read_image(&b)?;
        cmd.write_image(&a, [0, 0], [1, 2], &[8, 9])?;
        cmd.copy_image_region((&a, [0, 0]), (&b, [1, 0]), [2, 2])?;
        cmd.copy_image_to_buffer(&b, &buffer)?;
        assert_error!(cmd.copy_image(&a, &a), Error::Overlap { .. });
        assert_error!(cmd.copy_image_region((&a, [0, 0]), (&b, [2, 0]), [2, 2]), Error::OutOfRange { .. });
        cmd.submit()?;
        assert_eq!((whole.to_vec()?, buffer.to_vec()?), (vec![1, 2, 3, 4, 5, 6], vec![1, 8, 2, 4, 9, 5]));
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(binding = 0) uniform sampler2D source;
    layout(binding = 1) writeonly buffer Out { vec4 colour; } result;
    layout(push_constant) uniform Where { vec2 at; float lod; };
    void main() { result.colour = textureLod(source, at, lod); }"#)]
struct Sample {
    source: Texture,
    result: Buffer<Vec4>,
    #[push]
    at: Vec2,
    #[push]
    lod: f32,
}

fn sample(gpu: &Gpu, source: impl Into<Texture>, x: f32, lod: f32) -> Result<f32> {
    let kernel =
        Sample { source: source.into(), result: Buffer::zeroed(gpu, 1)?, at: Vec2::new(x, 0.5), lod };
    gpu.run(&kernel, 1)?;
    Ok((kernel.result.to_vec()?[0].x * 255.0).round())
}

#[test]
fn each_sampler_setting_shows() {
    with_gpu(|gpu| {
        let image = Image2D::<R8>::with_desc(gpu, [2, 1], &ImageDesc { mip_count: 2 })?;
        image.write(&[40, 200])?;
        image.mip(1)?.write(&[100])?;
        assert_eq!([sample(gpu, &image, 0.5, 0.0)?, sample(gpu, &image, 1.25, 0.0)?], [120.0, 200.0]);

        let (linear, nearest) = (SamplerDesc::default(), SamplerDesc::filtered(Filter::Nearest));
        let wrapped = |wrap| SamplerDesc { wrap: [wrap; 3], border: Border::White, ..nearest };
        for (desc, x, lod, expected) in [
            (nearest, 0.45, 0.0, 40.0),
            (nearest, 0.25, 0.8, 100.0),
            (linear, 0.25, 0.5, 70.0),
            (SamplerDesc { max_lod: 0.0, ..linear }, 0.25, 1.0, 40.0),
            (SamplerDesc { min_lod: 1.0, ..linear }, 0.25, 0.0, 100.0),
            (wrapped(Wrap::Repeat), 1.25, 0.0, 40.0),
            (wrapped(Wrap::Mirror), 1.75, 0.0, 40.0),
            (wrapped(Wrap::Mirror), 1.25, 0.0, 200.0),
            (wrapped(Wrap::Border), 1.25, 0.0, 255.0),
        ] {
            assert_eq!(sample(gpu, image.with(&Sampler::new(gpu, &desc)?), x, lod)?, expected, "{desc:?}");
        }
        let srgb = Image2D::<Bgra8Srgb>::from_texels(gpu, [1, 1], &[[0, 0, 188, 255]])?;
        assert_eq!(sample(gpu, &srgb, 0.5, 0.0)?, 128.0);
        Ok(())
    });
}

#[kernel(glsl = r#"#version 450
    layout(binding = 0) uniform utexture2D numbers;
    layout(binding = 1) uniform sampler by;
    layout(binding = 2) uniform usampler2D alone;
    layout(binding = 3) writeonly buffer Out { uint sum[]; };
    void main() { sum[0] = textureLod(usampler2D(numbers, by), vec2(0.5), 0.0).r + textureLod(alone, vec2(0.5), 0.0).r; }"#)]
struct SampleIntegers<'a> {
    numbers: &'a Image2D<R32Uint>,
    by: Sampler,
    alone: &'a Image2D<R32Uint>,
    sum: &'a Buffer<u32>,
}

#[test]
fn a_sampler_must_suit_its_image() {
    with_gpu(|gpu| {
        let (numbers, sum) = (&Image2D::from_texels(gpu, [1, 1], &[21])?, &Buffer::zeroed(gpu, 1)?);
        let run = |desc| {
            gpu.run(&SampleIntegers { numbers, by: Sampler::new(gpu, &desc)?, alone: numbers, sum }, 1)
        };
        let nearest = SamplerDesc::filtered(Filter::Nearest);
        assert!(assert_error!(run(SamplerDesc::default()), Error::Invalid { .. }).contains("`numbers`"));
        assert_error!(run(SamplerDesc { compare: Some(Compare::Less), ..nearest }), Error::Invalid { .. });
        assert_error!(run(SamplerDesc { min_lod: f32::NAN, ..nearest }), Error::Invalid { .. });
        assert_error!(
            run(SamplerDesc { lod_bias: 1e6, ..nearest }),
            Error::Limit { limit: "maxSamplerLodBias", .. }
        );
        run(nearest)?;
        assert_eq!(sum.to_vec()?, [42]);
        Ok(())
    });
}

#[test]
fn files_open_by_their_contents_and_fail_by_name() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("mes images é");
    std::fs::create_dir_all(&folder).unwrap();
    let path = |name| folder.join(name);
    with_gpu(|gpu| {
        let colours = [[255, 0, 0, 255], [0, 128, 255, 7]];
        Image2D::<Rgba8>::from_texels(gpu, [2, 1], &colours)?.save(path("a b.PNG"))?;
        assert_eq!(Image2D::<Rgba8Srgb>::open(gpu, path("a b.PNG"))?.to_vec()?, colours);
        let swapped = Image2D::<Bgra8>::open(gpu, path("a b.PNG"))?;
        assert_eq!(swapped.to_vec()?, [[0, 0, 255, 255], [255, 128, 0, 7]]);
        swapped.save(path("again.png"))?;
        assert_eq!(image::open(path("again.png")).unwrap().into_rgba8().as_raw(), colours.as_flattened());
        Image2D::<R16>::from_texels(gpu, [1, 1], &[0x1234])?.save(path("deep.png"))?;
        assert_eq!(Image2D::<R16>::open(gpu, path("deep.png"))?.to_vec()?, [0x1234]);

        // A photo from a camera on its side, under the wrong name.
        let mut jpeg = Vec::new();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 95);
        let turned_clockwise = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        image::ImageEncoder::set_exif_metadata(&mut encoder, turned_clockwise.into()).unwrap();
        encoder
            .encode_image(&image::GrayImage::from_fn(32, 8, |x, _| [if x < 16 { 20 } else { 220 }].into()))
            .unwrap();
        std::fs::write(path("photo.png"), &jpeg).unwrap();
        let photo = Image2D::<Rgba8>::open(gpu, path("photo.png"))?;
        let pixels = photo.to_vec()?;
        assert_eq!(photo.size(), [8, 32]);
        assert!(
            pixels[7][0].abs_diff(20) <= 2 && pixels[31 * 8][2].abs_diff(220) <= 2 && pixels[0][3] == 255
        );

        let png = std::fs::read(path("again.png")).unwrap();
        for broken in [&png[..png.len() / 2], &[], b"not a picture"] {
            std::fs::write(path("broken.png"), broken).unwrap();
            let opened = Image2D::<Rgba8>::open(gpu, path("broken.png"));
            assert!(assert_error!(opened, Error::File { .. }).contains("broken.png"));
        }
        assert_error!(Image2D::<Rgba8>::open(gpu, path("absent.png")), Error::File { .. });
        assert_error!(photo.save(path("photo.jpg")), Error::File { .. });
        assert_error!(photo.save(path("no such folder/photo.png")), Error::File { .. });

        // The frame header claims 60,000 x 60,000.
        let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..frame + 9].copy_from_slice(&[0xea, 0x60, 0xea, 0x60]);
        assert!(assert_error!(Image2D::<Rgba8>::decode(gpu, &jpeg), Error::File { .. }).contains("limit"));
        Ok(())
    });
}
