//! The examples, used as a person would.

use crate::desktop::{Desktop, Running, eventually};
use crate::gltf_file::{File, folder};
use serde_json::json;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let arguments = "build --quiet --workspace --all-features --example dashboard --example life --example orbit --example spin";
    assert!(Command::new(env!("CARGO")).args(arguments.split(' ')).status().unwrap().success());
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).with_file_name("debug/examples")
});

/// Starts an example under the validation layer, which prints what it has to say.
fn start(desktop: &Desktop, name: &str, arguments: &[&str]) -> Running {
    let mut command = Command::new(FOLDER.join(name));
    command.args(arguments).env("DISPLAY", &desktop.display).env("WINIT_X11_SCALE_FACTOR", "1");
    command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").env_remove("VKRT_VALIDATION");
    command
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true");
    Running(command.stdout(Stdio::piped()).spawn().unwrap())
}

/// What it printed, once it has ended well.
#[track_caller]
fn finish(mut example: Running) -> String {
    let (status, mut printed) =
        (eventually("the example to end", || example.0.try_wait().unwrap()), String::new());
    example.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    assert!(status.success() && !printed.contains("Validation"), "{status}\n{printed}");
    printed
}

/// How often its threads have gone to sleep or been put off a core.
fn context_switches(example: &Running) -> u64 {
    let threads = std::fs::read_dir(format!("/proc/{}/task", example.0.id())).unwrap();
    let status: String =
        threads.flat_map(|thread| std::fs::read_to_string(thread?.path().join("status"))).collect();
    status.lines().filter_map(|line| line.split_once("ctxt_switches:")?.1.trim().parse::<u64>().ok()).sum()
}

fn wait_until_asleep(example: &Running) {
    eventually("the example to sleep", || {
        let before = context_switches(example);
        std::thread::sleep(Duration::from_millis(500));
        (context_switches(example) == before).then_some(())
    });
}

#[test]
fn orbit_draws_so_many_frames_and_describes_itself() {
    let printed = finish(start(&Desktop::start(), "orbit", &["--frames", "3"]));
    for part in
        ["device: ", "queue family: 0", "VK_KHR_swapchain", "SPIR-V bytes: [", "camera: ", "drew 3 frames"]
    {
        assert!(printed.contains(part), "{printed}");
    }
}

#[test]
fn orbit_fits_a_model_to_its_window_and_names_a_file_that_it_cannot_read() {
    let (desktop, path) = (Desktop::start(), folder("orbit").join("far away.glb"));
    let material = json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "doubleSided": true});
    let mut file = File::square(material);
    file.json["nodes"][0] = json!({"mesh": 0, "scale": [500, 500, 500], "translation": [9000, 0, 0]});
    std::fs::write(&path, file.glb()).unwrap();
    let (orbit, id) = (start(&desktop, "orbit", &[path.to_str().unwrap()]), desktop.first_window());
    desktop.shows(id, "a red square in the middle", |shot| {
        matches!(shot.at(400, 300), [100..=255, 0, 0]) && shot.at(400, 10) == [0x1a, 0x1e, 0x26]
    });
    desktop.ask_to_close(id);
    finish(orbit);

    let output = Command::new(FOLDER.join("orbit")).arg(path.with_file_name("absent.glb")).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && complaint.contains("absent.glb"), "{complaint}");
}

#[test]
fn under_x11_alone_nothing_looks_for_wayland() {
    let (desktop, mut orbit) = (Desktop::start(), Command::new(FOLDER.join("orbit")));
    orbit.args(["--frames", "1"]).env("DISPLAY", &desktop.display).env_remove("XDG_RUNTIME_DIR");
    let output = orbit.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").output().unwrap();
    let noise = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !noise.contains("XDG_RUNTIME_DIR"), "{noise}");
}

#[test]
fn orbit_sleeps_when_paused_and_paints_the_same_pixels_both_ways() {
    let desktop = Desktop::start();
    let (orbit, id) = (start(&desktop, "orbit", &[]), desktop.first_window());
    let first = desktop.shows(id, "the cube", |shot| shot.colors() > 9);
    desktop.shows(id, "it to spin", |shot| *shot != first);
    desktop.xdotool(&format!("windowfocus --sync {id} mousemove 99 99 key space"));
    wait_until_asleep(&orbit);
    desktop.xdotool("click 5 key space key space");
    wait_until_asleep(&orbit);
    let direct = desktop.screenshot(id);
    for _ in 0..2 {
        // Unmapping wipes the window, so what is there afterwards came by the new way.
        desktop.xdotool("key o");
        wait_until_asleep(&orbit);
        desktop.xdotool(&format!("windowunmap --sync {id} windowmap --sync {id} windowfocus --sync {id}"));
        desktop.shows(id, "the same pixels", |shot| *shot == direct);
    }
    desktop.xdotool("key q");
    let printed = finish(orbit);
    assert!(
        printed.contains("paused, from [0.00, 1.54, 2.75]")
            && printed.ends_with("output: Offscreen\noutput: Direct\n"),
        "{printed}"
    );
}

#[test]
fn animated_examples_move_and_can_be_closed_in_mid_frame() {
    for name in ["dashboard", "life", "spin"] {
        let desktop = Desktop::start();
        let (example, id) = (start(&desktop, name, &[]), desktop.first_window());
        let first = desktop.shows(id, "a picture", |shot| shot.colors() > 2);
        desktop.shows(id, "another", |shot| *shot != first);
        desktop.ask_to_close(id);
        finish(example);
    }
    assert!(include_str!("../../examples/spin.rs").lines().count() <= 25);
}
