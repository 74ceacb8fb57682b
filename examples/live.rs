//! Redraws `live.png` from a shader that can change while this runs: `live [FRAMES [SHADER]]`.
//!
//! With no shader it hot-reloads `shaders/waves.comp`: try `live 600`, edit that file, and watch the
//! picture. A shader of your own, GLSL or `.spv`, is loaded at run time and bound by name.

use std::time::{Duration, Instant};
use vkrt::dynamic::{self, Arg, Compute, Module};
use vkrt::{Gpu, Image2D, kernel};

#[kernel("waves.comp")]
struct Waves<'a> {
    picture: &'a Image2D,
    #[push]
    seconds: f32,
}

fn main() -> vkrt::Result<()> {
    // Reloads and their errors are logged.
    env_logger::Builder::new().filter_module("vkrt::reload", log::LevelFilter::Info).init();
    let mut args = std::env::args_os().skip(1);
    let Some(frames) = args.next().map_or(Some(1), |frames| frames.to_str()?.parse::<u32>().ok()) else {
        eprintln!("usage: live [FRAMES [SHADER]]");
        std::process::exit(2);
    };
    let loaded = args.next().map(|path| Compute::new(Module::open(path)?)).transpose()?;

    dynamic::watch()?;
    let gpu = Gpu::new()?;
    gpu.set_kernel_timing(true)?;
    let (picture, start) = (Image2D::new(&gpu, [640, 360])?, Instant::now());
    for frame in 0..frames {
        std::thread::sleep((Duration::from_millis(250) * frame).saturating_sub(start.elapsed()));
        let seconds = start.elapsed().as_secs_f32();
        match &loaded {
            None => gpu.run(&Waves { picture: &picture, seconds }, picture.size())?,
            Some(shader) => {
                let args = [Arg::resource("picture", &picture), Arg::push("seconds", &seconds)];
                gpu.run(&shader.bind(&args)?, picture.size())?;
            }
        }
        picture.save("live.png")?;
    }
    for timing in gpu.take_timings()? {
        println!("{timing}");
    }
    println!("wrote live.png; {}", gpu.memory_report());
    Ok(())
}
