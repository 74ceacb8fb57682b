//! The show pass, offscreen: scaling, bars, and each encoding against its standard's numbers.

mod common;

use common::with_gpu;
use vkrt::format::{Bgra8Srgb, ColorFormat, R8, R32F, Rgb10A2, Rgba8, Rgba8Srgb, Rgba8Uint, Rgba16F};
use vkrt::half::f16;
use vkrt::present::{ColorSpace, Encoding, ShowDesc, Texels};
use vkrt::{Error, Filter, Gpu, Image2D, Result, Texture};

const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];
const NEAREST: ShowDesc = ShowDesc { filter: Filter::Nearest, texels: Texels::ByFormat };
const PRIMARIES: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

fn shown<P: ColorFormat>(
    gpu: &Gpu,
    image: impl Into<Texture>,
    size: [u32; 2],
    desc: &ShowDesc,
) -> Result<Vec<P::Texel>> {
    let (target, mut cmd) = (Image2D::<P>::new(gpu, size)?, gpu.commands()?);
    cmd.show(image, target.overwrite(), desc)?;
    cmd.submit()?;
    target.to_vec()
}

/// A row of linear colours, as an output stores them.
fn encoded<P: ColorFormat>(
    gpu: &Gpu,
    colors: &[[f32; 3]],
    encoding: impl Into<Encoding>,
) -> Result<Vec<P::Texel>> {
    let texels: Vec<_> = colors.iter().map(|&[r, g, b]| [r, g, b, 1.0].map(f16::from_f32)).collect();
    let image = Image2D::<Rgba16F>::from_texels(gpu, [colors.len() as u32, 1], &texels)?;
    let (target, mut cmd) = (Image2D::<P>::new(gpu, image.size())?, gpu.commands()?);
    cmd.show_encoded(&image, target.overwrite(), &ShowDesc::default(), encoding)?;
    cmd.submit()?;
    target.to_vec()
}

#[track_caller]
fn assert_near<T: Into<f64> + Copy, const N: usize>(got: &[[T; N]], expected: &[[f64; 3]], tolerance: f64) {
    let got: Vec<[f64; 3]> = got.iter().map(|texel| std::array::from_fn(|i| texel[i].into())).collect();
    let mut pairs = got.as_flattened().iter().zip(expected.as_flattened());
    assert!(
        got.len() == expected.len() && pairs.all(|(a, b)| (a - b).abs() <= tolerance),
        "{got:?} is not {expected:?}"
    );
}

fn with_white(color_space: ColorSpace, nits: f32) -> Encoding {
    Encoding { color_space, sdr_white_nits: Some(nits) }
}

#[test]
fn every_byte_reaches_an_srgb_target_unchanged() {
    with_gpu(|gpu| {
        let ramp: Vec<_> = (0..=255).map(|v: u8| [v, 255 - v, v.wrapping_mul(7), 255]).collect();
        let plain = Texture::from(Image2D::<Rgba8>::from_texels(gpu, [16, 16], &ramp)?);
        let srgb = Texture::from(Image2D::<Rgba8Srgb>::from_texels(gpu, [16, 16], &ramp)?);
        let swapped: Vec<_> = ramp.iter().map(|&[r, g, b, a]| [b, g, r, a]).collect();
        for image in [&plain, &srgb] {
            assert_eq!(shown::<Rgba8>(gpu, image, [16, 16], &ShowDesc::default())?, ramp);
            assert_eq!(shown::<Bgra8Srgb>(gpu, image, [16, 16], &ShowDesc::default())?, swapped);
        }
        Ok(())
    });
}

#[test]
fn a_picture_is_scaled_between_black_bars() {
    with_gpu(|gpu| {
        let [r, g, b] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
        let image: Image2D = Image2D::from_texels(gpu, [2, 2], &[r, g, b, [255, 255, 255, 0]])?;
        let (top, bottom) = ([BLACK, r, r, g, g, BLACK], [BLACK, b, b, WHITE, WHITE, BLACK]);
        assert_eq!(shown::<Rgba8>(gpu, &image, [6, 4], &NEAREST)?, [top, top, bottom, bottom].concat());
        assert_eq!(
            shown::<Rgba8>(gpu, &image, [2, 4], &NEAREST)?,
            [BLACK, BLACK, r, g, b, WHITE, BLACK, BLACK]
        );
        Ok(())
    });
}

#[test]
fn the_linear_filter_blends_neighbours() {
    with_gpu(|gpu| {
        let image = Image2D::<Rgba16F>::from_texels(gpu, [2, 1], &[[f16::ZERO; 4], [f16::ONE; 4]])?;
        let row = shown::<Rgba16F>(gpu, &image, [4, 2], &ShowDesc::default())?;
        assert_near(&row[..4], &[0.0, 0.25, 0.75, 1.0].map(|v| [v; 3]), 0.005);
        Ok(())
    });
}

#[test]
fn one_channel_is_grey_and_the_caller_can_say_what_values_mean() {
    with_gpu(|gpu| {
        let (byte, float) = (
            Image2D::<R8>::from_texels(gpu, [1, 1], &[51])?,
            Image2D::<R32F>::from_texels(gpu, [1, 1], &[0.2])?,
        );
        for (texels, greys) in
            [(Texels::ByFormat, [51.0, 123.6]), (Texels::Linear, [123.6; 2]), (Texels::Srgb, [51.0; 2])]
        {
            let desc = ShowDesc { texels, ..Default::default() };
            let got = [
                shown::<Rgba8>(gpu, &byte, [2, 2], &desc)?[0],
                shown::<Rgba8>(gpu, &float, [2, 2], &desc)?[0],
            ];
            assert_near(&got, &greys.map(|v| [v; 3]), 0.7);
        }
        Ok(())
    });
}

#[test]
fn srgb_follows_its_curve_and_clips() {
    with_gpu(|gpu| {
        let colors = [[0.0, 0.002, 0.18], [0.5, 1.0, 4.0], [-1.0, f32::INFINITY, 0.5], [f32::NAN, 1.0, 0.5]];
        let expected = [[0.0, 6.6, 117.6], [187.5, 255.0, 255.0], [0.0, 255.0, 187.5], [0.0, 255.0, 187.5]];
        assert_near(&encoded::<Rgba8>(gpu, &colors, ColorSpace::Srgb)?, &expected, 0.7);
        assert_near(&encoded::<Rgba8Srgb>(gpu, &colors, ColorSpace::Srgb)?, &expected, 1.0);
        Ok(())
    });
}

#[test]
fn display_p3_holds_srgb_well_inside_its_gamut() {
    with_gpu(|gpu| {
        // After the primaries come white, and P3's own red in extended sRGB.
        let colors = [&PRIMARIES[..], &[[1.0; 3], [1.2249, -0.0421, -0.0196]]].concat();
        let expected = [
            [0.9175, 0.2003, 0.1386],
            [0.4584, 0.9853, 0.2983],
            [0.0, 0.0, 0.9596],
            [1.0; 3],
            [1.0, 0.0, 0.0],
        ];
        let expected = expected.map(|color| color.map(|v| v * 255.0));
        assert_near(&encoded::<Rgba8>(gpu, &colors, ColorSpace::DisplayP3)?, &expected, 0.7);
        assert_near(&encoded::<Rgba8Srgb>(gpu, &colors, ColorSpace::DisplayP3)?, &expected, 1.0);
        Ok(())
    });
}

#[test]
fn extended_linear_spaces_scale_by_sdr_white_and_do_not_clip() {
    with_gpu(|gpu| {
        let wide = [[1.0, 4.0, -0.25]];
        assert_near(
            &encoded::<Rgba16F>(gpu, &wide, ColorSpace::ExtendedLinearSrgb)?,
            &[[1.0, 4.0, -0.25]],
            0.0,
        );
        let bright = with_white(ColorSpace::ExtendedLinearSrgb, 240.0);
        assert_near(&encoded::<Rgba16F>(gpu, &wide, bright)?, &[[3.0, 12.0, -0.75]], 0.0);
        assert_near(&encoded::<Rgba16F>(gpu, &[[6e4; 3]], bright)?, &[[65504.0; 3]], 0.0);

        let in_p3 = [[0.8225, 0.0332, 0.0171], [0.1775, 0.9668, 0.0724], [0.0, 0.0, 0.9105]];
        let doubled = encoded::<Rgba16F>(gpu, &PRIMARIES, with_white(ColorSpace::ExtendedLinearP3, 160.0))?;
        assert_near(&doubled, &in_p3.map(|color| color.map(|v| 2.0 * v)), 0.0012);
        Ok(())
    });
}

#[test]
fn hdr10_follows_st_2084_and_bt_2087() {
    with_gpu(|gpu| {
        let codes = |colors: &[[f32; 3]], encoding: Encoding| -> Result<Vec<[u32; 3]>> {
            let words = encoded::<Rgb10A2>(gpu, colors, encoding)?;
            Ok(words.iter().map(|word| [0, 10, 20].map(|shift| word >> shift & 1023)).collect())
        };
        // 0, 1, 100, 1,000, 10,000 and 20,000 nits.
        let greys = codes(
            &[0.0, 0.01, 1.0, 10.0, 100.0, 200.0].map(|v| [v; 3]),
            with_white(ColorSpace::Hdr10, 100.0),
        )?;
        assert_near(&greys, &[0.0, 0.1499, 0.5081, 0.7518, 1.0, 1.0].map(|v| [v * 1023.0; 3]), 0.7);
        // BT.2408 puts reference white, 203 nits, at 58%.
        assert_near(&codes(&[[1.0; 3]], ColorSpace::Hdr10.into())?, &[[0.5807 * 1023.0; 3]], 0.7);

        let nits = |code: u32| {
            let e = (f64::from(code) / 1023.0).powf(1.0 / 78.84375);
            1e4 * ((e - 0.8359375) / (18.8515625 - 18.6875 * e)).powf(1.0 / 0.1593017578125)
        };
        let in_bt2020 = [[0.6274, 0.0691, 0.0164], [0.3293, 0.9195, 0.0880], [0.0433, 0.0114, 0.8956]];
        let got = codes(&PRIMARIES, ColorSpace::Hdr10.into())?;
        for (&code, share) in got.as_flattened().iter().zip(in_bt2020.as_flattened()) {
            assert!((nits(code - 1)..nits(code + 1)).contains(&(share * 203.0)), "{code} for {share}");
        }
        Ok(())
    });
}

#[test]
fn what_cannot_be_shown_is_refused() {
    with_gpu(|gpu| {
        assert_error!(encoded::<Rgba8Srgb>(gpu, &PRIMARIES, ColorSpace::Hdr10), Error::Invalid { .. });
        for nits in [0.0, -1.0, f32::NAN, 1e5] {
            assert_error!(
                encoded::<Rgb10A2>(gpu, &PRIMARIES, with_white(ColorSpace::Hdr10, nits)),
                Error::Invalid { .. }
            );
        }
        let image: Image2D = Image2D::new(gpu, [2, 2])?;
        assert!(shown::<Rgba8Uint>(gpu, &image, [2, 2], &NEAREST).is_err());
        assert_error!(gpu.commands()?.show(&image, image.overwrite(), &NEAREST), Error::UsedInPass { .. });
        Ok(())
    });
}
