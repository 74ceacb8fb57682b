//! What only other window systems and devices do, acted out by the [stage](crate::stage).

use crate::common::{validated, with_gpu_from};
use crate::desktop::{Desktop, Window, eventually};
use crate::stage::{Script, builder, script};
use crate::swapchain::{BLUE, GREEN, RED, SIZE, check_drawing, clearing, fill, frame, open};
use std::time::{Duration, Instant};
use vkrt::ash::vk::{self, ColorSpaceKHR as Space, Format};
use vkrt::ash::{ext, khr};
use vkrt::present::{
    Acquired, ColorSpace, Encoding, HdrMetadata, ShowDesc, Surface, Swapchain, SwapchainDesc,
};
use vkrt::{Error, Image2D, Rect, Result};

const OUT_OF_DATE: vk::Result = vk::Result::ERROR_OUT_OF_DATE_KHR;
const SUBOPTIMAL: vk::Result = vk::Result::SUBOPTIMAL_KHR;

fn staged(script: Script, test: impl FnOnce(&mut Swapchain, &Window) -> Result<()>) {
    let window = open();
    with_gpu_from(builder(script), |gpu| test(&mut Swapchain::new(gpu, window.clone(), SIZE)?, &window));
}

fn offering(pairs: &[(Format, Space)]) -> Script {
    let formats = pairs.iter().map(|&(format, color_space)| vk::SurfaceFormatKHR { format, color_space });
    Script { formats: Some(formats.collect()), ..Default::default() }
}

fn made() -> usize {
    script(|script| script.swapchains.len())
}

#[test]
fn out_of_date_is_mended_unseen() {
    staged(Script::default(), |swapchain, window| {
        script(|script| script.acquires = [OUT_OF_DATE; 2].into());
        fill(swapchain, RED)?;
        window.turns(RED);
        assert_eq!((made(), swapchain.needs_frame()), (3, false));

        script(|script| script.presents = [OUT_OF_DATE].into());
        fill(swapchain, GREEN)?;
        assert!(swapchain.needs_frame());
        fill(swapchain, BLUE)?;
        window.turns(BLUE);
        assert_eq!((made(), swapchain.needs_frame()), (4, false));

        script(|script| script.acquires = [OUT_OF_DATE; 99].into());
        assert!(matches!(swapchain.acquire()?, Acquired::Busy), "it does not chase a window for ever");
        Ok(())
    });
}

#[test]
fn suboptimal_rebuilds_once_and_not_every_frame() {
    for at_acquire in [true, false] {
        staged(Script::default(), |swapchain, window| {
            fill(swapchain, RED)?;
            script(|script| {
                *if at_acquire { &mut script.acquires } else { &mut script.presents } =
                    [SUBOPTIMAL; 99].into()
            });
            (0..10).try_for_each(|_| fill(swapchain, GREEN).map(drop))?;
            window.turns(GREEN);
            assert_eq!(made(), 2);
            window.resize([20, 20]);
            assert_eq!(frame(swapchain)?.size(), [20, 20]);
            Ok(())
        });
    }
}

#[test]
fn a_surface_with_no_area_skips_frames_until_it_has_one() {
    staged(Script::default(), |swapchain, window| {
        fill(swapchain, RED)?;
        script(|script| (script.minimised, script.acquires) = (true, [OUT_OF_DATE].into()));
        assert!(matches!(swapchain.acquire()?, Acquired::Minimized));
        assert!(matches!(swapchain.try_acquire()?, Acquired::Minimized));
        script(|script| script.minimised = false);
        check_drawing(swapchain, window)
    });
}

#[test]
fn try_acquire_is_busy_while_the_window_system_has_no_image() {
    staged(Script { acquires: [vk::Result::NOT_READY].into(), ..Default::default() }, |swapchain, window| {
        assert!(matches!(swapchain.try_acquire()?, Acquired::Busy));
        check_drawing(swapchain, window)
    });
}

#[test]
fn damage_is_clipped_and_is_sent_only_when_the_frame_before_was() {
    staged(Script::default(), |swapchain, _| {
        let gpu = swapchain.gpu().clone();
        let outside = Rect { x: 99, y: 0, width: 5, height: 5 };
        let changed = [
            Rect { x: 1, y: 2, width: 3, height: 4 },
            outside,
            Rect { x: 60, y: 40, width: u32::MAX, height: 99 },
        ];
        let present = |swapchain: &mut Swapchain| -> Result<_> {
            let frame = frame(swapchain)?;
            let cmd = clearing(&gpu, &frame, RED)?;
            frame.present_changed(cmd, &changed)?;
            Ok(script(|script| script.damage.clone()))
        };
        assert!(present(swapchain)?.is_empty());
        assert_eq!(present(swapchain)?, [[1, 2, 3, 4], [60, 40, 4, 8]]);
        drop(frame(swapchain)?);
        assert!(present(swapchain)?.is_empty());

        // Texels 7 and 8 are pixels 29 to 34 across, and 21 to 26 down.
        let image: Image2D = Image2D::new(&gpu, [16, 16])?;
        frame(swapchain)?.show_changed(
            &image,
            &ShowDesc::default(),
            &[Rect { x: 7, y: 7, width: 2, height: 2 }],
        )?;
        assert_eq!(script(|script| script.damage.clone()), [[23, 15, 19, 19]]);
        Ok(())
    });
}

#[test]
fn present_wait_numbers_and_paces_frames() {
    staged(Script { shown: Some(0), ..Default::default() }, |swapchain, _| {
        assert_eq!(swapchain.last_shown()?, Some(0));
        let start = Instant::now();
        assert_eq!([fill(swapchain, RED)?, fill(swapchain, RED)?], [1, 2]);
        assert_eq!(script(|script| script.present_id), Some(2));
        // Nothing reaches the screen, as in a hidden window: pacing holds the next frame back, but not for ever.
        eventually("a frame", || {
            matches!(swapchain.try_acquire().unwrap(), Acquired::Frame(_)).then_some(())
        });
        assert!(start.elapsed() >= Duration::from_millis(100));
        let start = Instant::now();
        assert_eq!([fill(swapchain, RED)?, fill(swapchain, RED)?, fill(swapchain, RED)?], [3, 4, 5]);
        assert!(start.elapsed() >= Duration::from_millis(100));

        script(|script| script.shown = Some(4));
        assert_eq!(swapchain.last_shown()?, Some(4));
        assert!(
            swapchain.wait_shown(3, Duration::MAX)? && !swapchain.wait_shown(5, Duration::from_millis(1))?
        );
        assert_error!(swapchain.wait_shown(6, Duration::MAX), Error::OutOfRange { .. });

        // Frame 5 went to a swapchain that can no longer tell.
        script(|script| script.acquires = [OUT_OF_DATE].into());
        assert_eq!(fill(swapchain, RED)?, 6);
        assert!(swapchain.wait_shown(5, Duration::MAX)?);
        Ok(())
    });
    staged(Script::default(), |swapchain, _| {
        let number = fill(swapchain, RED)?;
        assert_eq!((swapchain.last_shown()?, script(|script| script.present_id)), (None, None));
        assert_error!(swapchain.wait_shown(number, Duration::MAX), Error::Missing { .. });
        Ok(())
    });
}

#[test]
fn a_second_queue_family_presents_when_the_first_cannot() {
    let window = open();
    validated(builder(Script { presenters: Some([false, true]), ..Default::default() }), |builder| {
        let message =
            assert_error!(Surface::new(&builder.clone().build()?, window.clone()), Error::Missing { .. });
        assert!(message.contains("build_for"), "{message}");

        let gpu = builder.clone().build_for(&window)?;
        assert_eq!((gpu.info().queue_family, gpu.info().present_family), (0, 1));
        let mut swapchain = Swapchain::new(&gpu, window.clone(), SIZE)?;
        check_drawing(&mut swapchain, &window)?;
        script(|script| {
            assert!(script.families_opened == [0, 1] && script.second_queue_fetched);
            assert_eq!(script.swapchains[0].1, vk::SharingMode::CONCURRENT);
            script.acquires = [OUT_OF_DATE].into();
        });
        (0..5).try_for_each(|_| fill(&mut swapchain, GREEN).map(drop))?;
        drop((swapchain, gpu));

        script(|script| script.presenters = Some([false; 2]));
        let message = assert_error!(builder.build_for(&window), Error::NoDevice { .. });
        assert!(message.contains("lacks a queue that presents to the window"), "{message}");
        Ok(())
    });
}

#[test]
fn a_surface_with_no_srgb_format_shows_the_same_pixels() {
    staged(offering(&[(Format::B8G8R8A8_UNORM, Space::SRGB_NONLINEAR)]), |swapchain, window| {
        check_drawing(swapchain, window)?;
        let cmd = swapchain.gpu().commands()?;
        frame(swapchain)?.present(cmd)?;
        window.turns([0; 3]);
        Ok(())
    });
}

#[test]
#[ignore = "needs a current driver: VK_EXT_swapchain_colorspace"]
fn frames_are_encoded_for_display_p3() {
    let pairs =
        [Space::SRGB_NONLINEAR, Space::DISPLAY_P3_NONLINEAR_EXT].map(|space| (Format::B8G8R8A8_SRGB, space));
    staged(offering(&pairs), |swapchain, window| {
        swapchain
            .set_desc(&SwapchainDesc { encoding: ColorSpace::DisplayP3.into(), ..Default::default() })?;
        fill(swapchain, RED)?;
        window.turns([234, 51, 35]);
        let blue: Image2D = Image2D::from_texels(swapchain.gpu(), [4, 3], &[[0, 0, 255, 255]; 12])?;
        frame(swapchain)?.show(blue)?;
        window.turns([0, 0, 245]);

        let mut cmd = swapchain.gpu().commands()?;
        let frame = frame(swapchain)?;
        cmd.pass(frame.encoded().cleared([0.0, 1.0, 0.0, 1.0]), None)?;
        frame.present(cmd)?;
        window.turns(GREEN);
        Ok(())
    });
}

#[test]
#[ignore = "needs a current driver: VK_EXT_swapchain_colorspace and VK_EXT_hdr_metadata"]
fn hdr10_reaches_a_ten_bit_screen_with_its_metadata() {
    let (window, format) =
        (Desktop::start_at_depth(30).window([0, 0], SIZE), Format::A2R10G10B10_UNORM_PACK32);
    let pairs = [Space::SRGB_NONLINEAR, Space::HDR10_ST2084_EXT].map(|space| (format, space));
    with_gpu_from(builder(offering(&pairs)), |gpu| {
        let turns = |code: u32| {
            let is_grey =
                |word: u32| [0, 10, 20].iter().all(|shift| (word >> shift & 1023).abs_diff(code) <= 1);
            eventually("the grey", || is_grey(window.desktop.words(window.id).1[0]).then_some(()));
        };
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        assert_eq!(swapchain.surface().color_spaces()?, [ColorSpace::Srgb, ColorSpace::Hdr10]);
        fill(&mut swapchain, [255; 3])?;
        turns(1023);
        assert!(script(|script| script.metadata.is_none()));

        let hdr_metadata = HdrMetadata { max_content_nits: 600.0, ..Default::default() };
        let encoding = Encoding { color_space: ColorSpace::Hdr10, sdr_white_nits: Some(100.0) };
        swapchain.set_desc(&SwapchainDesc { encoding, hdr_metadata, ..Default::default() })?;
        fill(&mut swapchain, [255; 3])?;
        turns(520);
        script(|script| {
            assert_eq!(script.swapchains[1].0.color_space, Space::HDR10_ST2084_EXT);
            let told = script.metadata.unwrap();
            assert_eq!(
                [told.display_primary_red.x, told.max_luminance, told.max_content_light_level],
                [0.708, 1000.0, 600.0]
            );
        });
        Ok(())
    });
}

#[test]
#[ignore = "needs a current driver: VK_EXT_swapchain_colorspace"]
fn extended_linear_spaces_ask_for_half_floats() {
    let format = Format::R16G16B16A16_SFLOAT;
    let outputs = [
        (ColorSpace::ExtendedLinearSrgb, Space::EXTENDED_SRGB_LINEAR_EXT),
        (ColorSpace::ExtendedLinearP3, Space::DISPLAY_P3_LINEAR_EXT),
    ];
    let pairs =
        [(Format::B8G8R8A8_SRGB, Space::SRGB_NONLINEAR), (format, outputs[0].1), (format, outputs[1].1)];
    staged(offering(&pairs), |swapchain, window| {
        for (ours, color_space) in outputs {
            swapchain.set_desc(&SwapchainDesc { encoding: ours.into(), ..Default::default() })?;
            assert_error!(swapchain.acquire(), Error::Vulkan { call: "vkCreateSwapchainKHR", .. });
            assert_eq!(
                script(|script| script.swapchains.pop().unwrap().0),
                vk::SurfaceFormatKHR { format, color_space }
            );
        }
        swapchain.set_desc(&SwapchainDesc::default())?;
        check_drawing(swapchain, window)
    });
}

#[test]
#[ignore = "needs a current driver: VK_EXT_headless_surface"]
fn a_surface_with_no_size_of_its_own_takes_the_one_it_is_told() {
    with_gpu_from(crate::common::builder().instance_extension("VK_EXT_headless_surface"), |gpu| {
        let (entry, instance) = (gpu.raw().entry, gpu.raw().instance);
        let (headless, functions) = (
            ext::headless_surface::Instance::new(entry, instance),
            khr::surface::Instance::new(entry, instance),
        );
        // SAFETY: the surface is new, and is destroyed only when it is released.
        let surface = unsafe {
            let raw = headless.create_headless_surface(&Default::default(), None).unwrap();
            Surface::from_raw(gpu, raw, move |raw| functions.destroy_surface(raw, None))
        }?;
        let mut swapchain = Swapchain::with_desc(surface, [1, 1], &Default::default())?;
        for size in [[33, 22], [5, 90]] {
            swapchain.resize(size);
            (0..8).try_for_each(|_| fill(&mut swapchain, RED).map(drop))?;
            assert_eq!(frame(&mut swapchain)?.size(), size);
        }
        Ok(())
    });
}
