//! Swapchains under an X server, checked by screenshot.

use crate::common::{self, noise};
use crate::desktop::{Desktop, Window, eventually};
use crate::{for_windows, with_gpu};
use std::rc::Rc;
use std::sync::Arc;
use vkrt::ash::{khr, vk};
use vkrt::present::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use vkrt::present::{
    Acquired, ColorSpace, Frame, HdrMetadata, ShowDesc, Surface, Swapchain, SwapchainDesc, Vsync,
};
use vkrt::{Commands, Error, Filter, Gpu, Image2D, Rect, Result, raster};

pub const SIZE: [u32; 2] = [64, 48];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub fn open() -> Arc<Window> {
    Desktop::start().window([0, 0], SIZE)
}

#[track_caller]
pub fn frame(swapchain: &mut Swapchain) -> Result<Frame<'_>> {
    match swapchain.acquire()? {
        Acquired::Frame(frame) => Ok(frame),
        other => panic!("expected a frame, not {other:?}"),
    }
}

/// Commands that clear a frame to a colour whose channels are 0 or 255.
pub fn clearing(gpu: &Gpu, frame: &Frame<'_>, color: [u8; 3]) -> Result<Commands> {
    let ([red, green, blue], mut cmd) = (color.map(|channel| f32::from(channel) / 255.0), gpu.commands()?);
    cmd.pass(frame.clear([red, green, blue, 1.0]), None)?;
    Ok(cmd)
}

#[track_caller]
pub fn fill(swapchain: &mut Swapchain, color: [u8; 3]) -> Result<u64> {
    let gpu = swapchain.gpu().clone();
    let frame = frame(swapchain)?;
    let cmd = clearing(&gpu, &frame, color)?;
    frame.present(cmd)
}

#[raster(frag = r#"
    #version 450
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(step(0.5, uv), 0.2159, 1); }
"#)]
struct Quarters;

/// Draws straight into a frame in two passes, and checks that it is upright and in sRGB.
pub fn check_drawing(swapchain: &mut Swapchain, window: &Window) -> Result<()> {
    let mut cmd = swapchain.gpu().commands()?;
    let frame = frame(swapchain)?;
    cmd.pass(frame.overwrite(), None)?.draw(&Quarters {}, 3)?;
    cmd.pass(frame.load(), None)?.clear_color(0, [1.0; 4], Rect::of_size([1, 1]))?;
    frame.present(cmd)?;
    let shot = window.desktop.shows(window.id, "the corner", |shot| shot.at(0, 0) == [255; 3]);
    assert_eq!([shot.at(1, 1), shot.at(63, 0), shot.at(0, 47)], [[0, 0, 128], [255, 0, 128], [0, 255, 128]]);
    Ok(())
}

#[test]
fn a_frame_is_drawn_into_or_shows_an_image() {
    let window = open();
    with_gpu(|gpu| {
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        assert_eq!(swapchain.raw(), vk::SwapchainKHR::null(), "it is made lazily");
        check_drawing(&mut swapchain, &window)?;

        let texels: Vec<_> = noise(1).map(u32::to_le_bytes).take(16 * 16).collect();
        let image: Image2D = Image2D::from_texels(gpu, [16, 16], &texels)?;
        frame(&mut swapchain)?
            .show_with(&image, &ShowDesc { filter: Filter::Nearest, ..Default::default() })?;
        let shot = window.desktop.shows(window.id, "a bar", |shot| shot.at(0, 0) == [0; 3]);
        for (x, y) in (0..64).flat_map(|x| (0..48).map(move |y| (x, y))) {
            let expected =
                if (8..56).contains(&x) { texels[(y / 3 * 16 + (x - 8) / 3) as usize] } else { [0; 4] };
            assert_eq!(shot.at(x, y), expected[..3], "at {x}, {y}");
        }

        assert_eq!(frame(&mut swapchain)?.present(gpu.commands()?)?, 3);
        window.turns([0; 3]);
        Ok(())
    });
}

#[test]
fn it_follows_500_random_resizes() {
    let window = open();
    with_gpu(|gpu| {
        let (mut swapchain, mut random) = (Swapchain::new(gpu, window.clone(), SIZE)?, noise(5));
        for round in 0..500 {
            let [width, height, how] = [0; 3].map(|_| random.next().unwrap());
            let (size, color) = ([1 + width % 200, 1 + height % 200], [RED, GREEN, BLUE][round % 3]);
            if how % 5 == 0 {
                drop(frame(&mut swapchain)?);
            }
            if how % 7 == 0 {
                // Between an acquire and its present.
                let late = frame(&mut swapchain)?;
                window.resize(size);
                late.present(gpu.commands()?)?;
            }
            window.resize(size);
            swapchain.resize(size);
            assert_eq!(frame(&mut swapchain)?.size(), size);
            fill(&mut swapchain, color)?;
            window.turns(color);
        }
        Ok(())
    });
}

#[test]
fn it_notices_a_resize_that_it_was_not_told_of() {
    let window = open();
    with_gpu(|gpu| {
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        fill(&mut swapchain, RED)?;
        window.desktop.xdotool(&format!("windowsize --sync {} 90 70", window.id));
        for _ in 0..3 {
            fill(&mut swapchain, GREEN)?;
        }
        assert_eq!(frame(&mut swapchain)?.size(), [90, 70]);
        window.turns(GREEN);
        Ok(())
    });
}

#[test]
fn it_survives_unmapping_and_skips_frames_while_minimised() {
    let window = open();
    with_gpu(|gpu| {
        let mut swapchain = Swapchain::new(gpu, window.clone(), [0, 0])?;
        for color in [RED, GREEN, BLUE] {
            assert!(matches!(swapchain.acquire()?, Acquired::Minimized));
            swapchain.resize(SIZE);
            window.desktop.xdotool(&format!("windowunmap --sync {}", window.id));
            (0..5).try_for_each(|_| fill(&mut swapchain, [0; 3]).map(drop))?;
            window.desktop.xdotool(&format!("windowmap --sync {}", window.id));
            fill(&mut swapchain, color)?;
            window.turns(color);
            swapchain.resize([64, 0]);
        }
        Ok(())
    });
}

#[test]
fn two_windows_share_a_gpu_from_two_threads() {
    let desktop = Desktop::start();
    let windows = [desktop.window([0, 0], SIZE), desktop.window([100, 0], SIZE)];
    common::validated(common::builder(), |builder| {
        let gpu = builder.build_for(&windows[0])?;
        let animate = |window: &Arc<Window>, last| -> Result<()> {
            let mut swapchain = Swapchain::new(&gpu, window.clone(), SIZE)?;
            for color in [BLUE; 40].into_iter().chain([last]) {
                fill(&mut swapchain, color)?;
            }
            window.turns(last);
            Ok(())
        };
        std::thread::scope(|scope| {
            let other = scope.spawn(|| animate(&windows[1], GREEN));
            animate(&windows[0], RED).and(other.join().unwrap())
        })
    });
}

#[test]
fn every_timing_works_with_one_to_three_frames_in_flight() {
    let window = open();
    with_gpu(|gpu| {
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        let offered = swapchain.surface().vsync_modes()?;
        for vsync in [Vsync::On, Vsync::Adaptive, Vsync::Mailbox, Vsync::Off] {
            for (frames_in_flight, color) in (1..).zip([RED, GREEN, BLUE]) {
                swapchain.set_desc(&SwapchainDesc { vsync, frames_in_flight, ..Default::default() })?;
                assert!(offered.contains(&swapchain.vsync()));
                assert_eq!(swapchain.vsync() == vsync, offered.contains(&vsync));
                for _ in 0..10 {
                    eventually("a frame", || match swapchain.try_acquire().unwrap() {
                        Acquired::Frame(frame) => {
                            Some(clearing(gpu, &frame, color).and_then(|cmd| frame.present(cmd)))
                        }
                        _ => None,
                    })?;
                }
                window.turns(color);
            }
        }
        Ok(())
    });
}

#[test]
fn bad_settings_are_refused_and_change_nothing() {
    let window = open();
    with_gpu(|gpu| {
        let (mut swapchain, usual) = (Swapchain::new(gpu, window.clone(), SIZE)?, SwapchainDesc::default());
        assert_eq!(swapchain.surface().color_spaces()?, [ColorSpace::Srgb]);
        let hdr = SwapchainDesc { encoding: ColorSpace::Hdr10.into(), ..usual };
        let message = assert_error!(swapchain.set_desc(&hdr), Error::NoOutput { .. });
        assert!(
            message.contains("HDR10_ST2084") && message.contains("B8G8R8A8_SRGB in SRGB_NONLINEAR"),
            "{message}"
        );
        for frames_in_flight in [0, 4] {
            assert_error!(
                swapchain.set_desc(&SwapchainDesc { frames_in_flight, ..usual }),
                Error::Invalid { .. }
            );
        }
        for max_nits in [f32::NAN, 0.0, 1e5] {
            let hdr_metadata = HdrMetadata { max_nits, ..Default::default() };
            assert_error!(
                swapchain.set_desc(&SwapchainDesc { hdr_metadata, ..usual }),
                Error::Invalid { .. }
            );
        }
        assert_eq!(*swapchain.desc(), usual);
        check_drawing(&mut swapchain, &window)
    });
}

#[test]
fn a_gpu_that_cannot_present_says_what_it_lacks() {
    let window = open();
    for name in ["VK_KHR_xcb_surface", "VK_KHR_swapchain"] {
        common::validated(for_windows(common::builder()).without_extension(name), |builder| {
            assert!(builder.clone().build_for(&window).unwrap_err().to_string().contains(name));
            assert_error!(Surface::new(&builder.build()?, window.clone()), Error::Missing { feature, .. } if feature == name);
            Ok(())
        });
    }
}

#[test]
fn only_its_present_submits_what_draws_into_a_frame() {
    let window = open();
    with_gpu(|gpu| {
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        let first = frame(&mut swapchain)?;
        assert_error!(clearing(gpu, &first, RED)?.submit(), Error::OutsideFrame);
        let (recording, stale) = (clearing(gpu, &first, RED)?.finish()?, clearing(gpu, &first, RED)?);
        assert_error!(recording.submit(), Error::OutsideFrame);
        with_gpu(|other| {
            assert_error!(first.present(other.commands()?), Error::WrongDevice { .. });
            Ok(())
        });
        fill(&mut swapchain, GREEN)?;
        assert_error!(recording.submit(), Error::OutsideFrame);

        window.resize([30, 30]);
        swapchain.resize([30, 30]);
        assert_error!(frame(&mut swapchain)?.present(stale), Error::OutsideFrame);
        assert!(swapchain.needs_frame());
        fill(&mut swapchain, BLUE)?;
        assert!(!swapchain.needs_frame());
        window.turns(BLUE);
        drop(swapchain);
        assert_error!(recording.submit(), Error::OutsideFrame);
        Ok(())
    });
}

#[test]
fn frames_can_be_dropped_or_forgotten_without_end() {
    let window = open();
    with_gpu(|gpu| {
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        fill(&mut swapchain, RED)?;
        for side in 1..20 {
            drop(frame(&mut swapchain)?);
            window.resize([side, side]);
            swapchain.resize([side, side]);
            #[expect(clippy::forget_non_drop, reason = "it must stay harmless should frames gain a drop")]
            std::mem::forget(frame(&mut swapchain)?);
        }
        fill(&mut swapchain, GREEN)?;
        window.turns(GREEN);
        Ok(())
    });
}

#[test]
fn the_window_outlives_its_frames_whatever_is_dropped_first() {
    let desktop = Desktop::start();
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        common::validated(for_windows(common::builder()), |builder| {
            let (gpu, window) = (builder.build()?, desktop.window([0, 0], SIZE));
            let (id, mut swapchain) = (window.id, Swapchain::new(&gpu, window, SIZE)?);
            fill(&mut swapchain, RED)?;
            let cmd = clearing(&gpu, &frame(&mut swapchain)?, GREEN)?;
            let mut parts: [Option<Box<dyn std::any::Any>>; 3] =
                [Some(Box::new(swapchain)), Some(Box::new(cmd)), Some(Box::new(gpu))];
            for part in order {
                parts[part] = None;
                assert_eq!(desktop.size(id).is_some(), parts[..2].iter().any(Option::is_some), "{order:?}");
            }
            Ok(())
        });
    }
}

#[test]
fn a_window_that_is_not_send_can_be_used_on_its_thread() {
    let window = Rc::new(open());
    with_gpu(|gpu| {
        let surface = Surface::new_local(gpu, window.clone())?;
        check_drawing(&mut Swapchain::with_desc(surface, SIZE, &Default::default())?, &window)
    });
    assert_eq!(Rc::strong_count(&window), 1);
}

#[test]
fn a_window_destroyed_in_mid_frame_is_a_lost_surface_and_the_gpu_lives_on() {
    let desktop = Desktop::start();
    with_gpu(|gpu| {
        let window = desktop.window([0, 0], SIZE);
        let mut swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        fill(&mut swapchain, RED)?;
        let doomed = frame(&mut swapchain)?;
        let cmd = clearing(gpu, &doomed, GREEN)?;
        desktop.xdotool(&format!("windowclose {}", window.id));
        let mut result = doomed.present(cmd);
        for _ in 0..10 {
            result = result.and_then(|_| fill(&mut swapchain, GREEN));
        }
        assert_error!(result, Error::SurfaceLost);
        assert_error!(swapchain.acquire(), Error::SurfaceLost);

        let window = desktop.window([0, 0], SIZE);
        swapchain = Swapchain::new(gpu, window.clone(), SIZE)?;
        check_drawing(&mut swapchain, &window)
    });
}

#[test]
fn a_toolkits_surface_is_handed_back_ready_to_use_or_destroy() {
    let window = open();
    with_gpu(|gpu| {
        let raw = gpu.raw();
        let Ok(RawDisplayHandle::Xcb(display)) = window.display_handle().map(|handle| handle.as_raw()) else {
            panic!()
        };
        let info = vk::XcbSurfaceCreateInfoKHR::default()
            .connection(display.connection.unwrap().as_ptr())
            .window(window.id);
        // SAFETY: the window outlives the surface.
        let theirs = unsafe {
            khr::xcb_surface::Instance::new(raw.entry, raw.instance).create_xcb_surface(&info, None)
        }
        .unwrap();
        for color in [RED, GREEN] {
            let (release, released) = std::sync::mpsc::channel();
            // SAFETY: nothing else uses the surface until it is released.
            let surface =
                unsafe { Surface::from_raw(gpu, theirs, move |surface| release.send(surface).unwrap()) }?;
            let mut swapchain = Swapchain::with_desc(surface, SIZE, &Default::default())?;
            fill(&mut swapchain, color)?;
            window.turns(color);
            fill(&mut swapchain, BLUE)?;
            assert!(released.try_recv().is_err());
            drop(swapchain);
            assert_eq!(released.try_recv(), Ok(theirs));
        }
        // SAFETY: it has been released.
        unsafe { khr::surface::Instance::new(raw.entry, raw.instance).destroy_surface(theirs, None) };
        Ok(())
    });
}
