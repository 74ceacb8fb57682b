//! Hot reload. Each test edits a copy of `shaders/tests/reload`.

use crate::common::shim::{Disguise, Fault, Shim};
use crate::common::with_shim;
use crate::{assert_error, new_folder};
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use vkrt::glam::Vec2;
use vkrt::{Buffer, Error, Gpu, Image2D, Result, dynamic, kernel, raster, vertex};

#[kernel("tests/reload/fill.comp", define(SCALE = 10))]
struct Fill<'a> {
    values: &'a Buffer<u32>,
    #[push]
    base: u32,
}

#[kernel(glsl = "#version 450
    #include \"tests/reload/lib/amount.glsl\"
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Out { uint value[]; };
    layout(constant_id = 3) const uint BASE = 0;
    layout(push_constant) uniform Push { uint extra; } push;
    void main() { value[0] = BASE + AMOUNT + push.extra; }")]
struct Generated;

#[vertex]
struct Corner {
    pos: Vec2,
    shade: f32,
}

#[raster("tests/reload/paint.vert", "tests/reload/paint.frag", vertex = Corner)]
struct Paint {
    #[uniform]
    alpha: f32,
}

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, about: &log::Metadata<'_>) -> bool {
        about.target() == "vkrt::reload" && about.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            ERRORS.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

struct Bench<'a> {
    gpu: &'a Gpu,
    shim: &'a Shim,
    folder: PathBuf,
}

/// Reloading is the whole process's, so the tests take turns.
fn with_copy(name: &str, test: impl FnOnce(&Bench<'_>) -> Result<()>) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    _ = log::set_logger(&Logger);
    log::set_max_level(log::LevelFilter::Warn);
    let root = new_folder(name);
    let folder = root.join("shaders/tests/reload");
    fs::create_dir_all(folder.join("lib")).unwrap();
    for file in ["fill.comp", "lib/amount.glsl", "paint.vert", "paint.frag"] {
        fs::copy(format!("shaders/tests/reload/{file}"), folder.join(file)).unwrap();
    }
    dynamic::relocate(env!("CARGO_MANIFEST_DIR"), root);
    dynamic::watch().unwrap();
    ERRORS.lock().unwrap().clear();
    with_shim(Disguise::from_environment(), |gpu, shim| {
        let bench = Bench { gpu, shim, folder };
        // This also takes back the last test's shaders.
        assert_eq!((bench.fill()?, bench.paint()?), (1010, [255, 0, 0, 51]));
        test(&bench)
    });
}

impl Bench<'_> {
    fn fill(&self) -> Result<u32> {
        let values = Buffer::zeroed(self.gpu, 1)?;
        self.gpu.run(&Fill { values: &values, base: 1000 }, 1)?;
        Ok(values.to_vec()?[0])
    }

    fn paint(&self) -> Result<[u8; 4]> {
        let corners =
            [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|pos| Corner { pos: pos.into(), shade: 1.0 });
        let (image, mut cmd): (Image2D, _) = (Image2D::new(self.gpu, [1, 1])?, self.gpu.commands()?);
        cmd.pass(image.load(), None)?
            .draw(&Paint { alpha: 0.2 }, &Buffer::from_slice(self.gpu, &corners)?)?;
        cmd.submit()?;
        Ok(image.to_vec()?[0])
    }

    /// Saves the committed file with these replacements, and has the next use look at it.
    fn edit(&self, file: &str, changes: &[(&str, &str)]) {
        let original = fs::read_to_string(format!("shaders/tests/reload/{file}")).unwrap();
        let text = changes.iter().fold(original, |text, (old, new)| {
            assert!(text.contains(old), "{file} has no {old}");
            text.replace(old, new)
        });
        fs::write(self.folder.join(file), text).unwrap();
        dynamic::reload();
    }

    /// Relies on the watcher alone.
    #[track_caller]
    fn await_fill(&self, expected: u32) {
        let start = Instant::now();
        while self.fill().unwrap() != expected {
            assert!(
                start.elapsed() < Duration::from_secs(20),
                "the edit that gives {expected} was not taken"
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    fn assert_logged_once(&self, part: &str) {
        let errors = std::mem::take(&mut *ERRORS.lock().unwrap());
        assert!(
            matches!(&errors[..], [only] if only.contains(part)),
            "expected `{part}` once in {errors:#?}"
        );
    }
}

fn amount(value: u32) -> String {
    format!("const uint AMOUNT = {value};")
}

#[test]
fn the_watcher_sees_each_way_of_saving() {
    with_copy("saving", |bench| {
        let (lib, at) = (bench.folder.join("lib"), |name| bench.folder.join(name));
        let include = lib.join("amount.glsl");
        fs::write(&include, amount(2)).unwrap();
        bench.await_fill(1020);

        for value in [3, 4] {
            fs::write(lib.join("draft"), amount(value)).unwrap();
            fs::rename(lib.join("draft"), &include).unwrap();
            bench.await_fill(1000 + value * 10);
        }

        fs::rename(&include, lib.join("amount.glsl~")).unwrap();
        fs::write(&include, format!("\u{feff}{}\r\n", amount(5))).unwrap();
        bench.await_fill(1050);

        fs::create_dir(at("next")).unwrap();
        fs::write(at("next/amount.glsl"), amount(6)).unwrap();
        fs::rename(&lib, at("old")).and_then(|()| fs::rename(at("next"), &lib)).unwrap();
        bench.await_fill(1060);
        fs::write(&include, amount(7)).unwrap();
        bench.await_fill(1070);

        let main = fs::read_to_string(at("fill.comp")).unwrap();
        fs::write(at("fill.comp"), main.replace("base +", "base -")).unwrap();
        bench.await_fill(930);
        Ok(())
    });
}

#[test]
fn an_include_that_is_named_before_it_exists_is_taken_and_then_watched() {
    with_copy("new include", |bench| {
        bench.edit("fill.comp", &[("lib/amount.glsl", "more/amount.glsl")]);
        assert_eq!(bench.fill()?, 1010);
        bench.assert_logged_once("cannot find `more/amount.glsl`");
        fs::create_dir(bench.folder.join("more")).unwrap();
        for value in [2, 3] {
            fs::write(bench.folder.join("more/amount.glsl"), amount(value)).unwrap();
            bench.await_fill(1000 + value * 10);
        }
        Ok(())
    });
}

#[test]
fn a_shader_may_change_in_any_way_that_its_struct_still_fits() {
    with_copy("moved", |bench| {
        let moves = [
            ("binding = 0", "set = 1, binding = 4"),
            ("{ uint base; }", "{ vec4 unused; uint base; }"),
            ("local_size_x = 1", "local_size_x = 2"),
            ("values[gl_GlobalInvocationID.x] =", "if (gl_GlobalInvocationID.x == 1) values[0] = 5 +"),
        ];
        bench.edit("fill.comp", &moves);
        assert_eq!(bench.fill()?, 1015);

        let value = Buffer::zeroed(bench.gpu, 1)?;
        bench.edit("lib/amount.glsl", &[("1", "2")]);
        bench
            .gpu
            .run(&Generated { value: value.clone(), base: 30, push: generated::Push { extra: 400 } }, 1)?;
        assert_eq!(value.to_vec()?, [432]);

        bench.edit("paint.vert", &[("0) in vec2", "5) in vec2"), ("1) in float", "0) in float")]);
        bench.edit("paint.frag", &[("level, 0, 0", "0, level, 0"), ("binding = 0", "binding = 2")]);
        assert_eq!(bench.paint()?, [0, 255, 0, 51]);
        assert_eq!(*ERRORS.lock().unwrap(), [""; 0]);
        Ok(())
    });
}

#[test]
fn a_bad_edit_is_logged_once_and_the_last_good_shader_stays() {
    with_copy("mistakes", |bench| {
        let pointers = "#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Far { uint far; };
            layout(push_constant) uniform Push { uint base; Far target; };";
        let mistakes: [(&[_], _); 7] = [
            (&[("void main", "oid main")], "shaders/tests/reload/fill.comp:8:"),
            (
                &[("uint values[]", "float values[]")],
                "`values[_]` is `u32` in Rust, but `float` in the shader",
            ),
            (
                &[("uint base;", "uint base, more;"), ("base +", "base + more +")],
                "nothing is bound to `uint more`",
            ),
            (&[("uint base;", "uint start;"), ("base +", "start +")], "no push constant named `base`"),
            (&[("layout(push_constant) uniform Push { uint base; };", pointers)], "buffer references"),
            (&[("local_size_x = 1", "local_size_x = 1024, local_size_y = 1024")], "maxComputeWorkGroup"),
            (&[("uint values[]", "uint values[64]")], "`values`"),
        ];
        // The last good shader is first the built-in one, then a reloaded one.
        for (good, expected) in [("base +", 1010), ("base -", 990)] {
            for (changes, message) in mistakes {
                bench.edit("fill.comp", &[("base +", good)]);
                assert_eq!(bench.fill()?, expected);
                bench.edit("fill.comp", changes);
                assert_eq!(bench.fill()?, expected);
                dynamic::reload();
                assert_eq!(bench.fill()?, expected);
                bench.assert_logged_once(message);
            }
        }
        fs::remove_file(bench.folder.join("fill.comp")).unwrap();
        dynamic::reload();
        assert_eq!(bench.fill()?, 990);
        bench.assert_logged_once("cannot find");

        bench.edit("paint.frag", &[("in float level", "in vec2 level"), ("level, 0", "level")]);
        assert_eq!(bench.paint()?, [255, 0, 0, 51]);
        bench.assert_logged_once("but the vertex stage writes");
        bench.edit("paint.frag", &[("out vec4", "out uvec4"), ("= vec4", "= uvec4")]);
        assert_eq!(bench.paint()?, [255, 0, 0, 51]);
        bench.assert_logged_once("output 0 of `Paint` is Uint");
        Ok(())
    });
}

#[test]
fn a_failure_that_is_not_the_new_shaders_fault_does_not_cost_it_its_place() {
    with_copy("blame", |bench| {
        bench.edit("lib/amount.glsl", &[("1", "2")]);
        bench.shim.fail_next("vkCreateComputePipelines", Fault::OutOfMemory);
        assert_error!(bench.fill(), Error::OutOfMemory { .. });
        bench.shim.heal();
        let values = Buffer::zeroed(bench.gpu, 1)?;
        let mapping = values.map()?;
        assert_error!(bench.gpu.run(&Fill { values: &values, base: 0 }, 1), Error::Mapped);
        drop(mapping);
        assert_eq!(bench.fill()?, 1020);
        assert_eq!(*ERRORS.lock().unwrap(), [""; 0]);
        Ok(())
    });
}

#[test]
fn a_crate_that_is_not_on_this_machine_is_no_error() {
    with_copy("elsewhere", |bench| {
        dynamic::relocate(env!("CARGO_MANIFEST_DIR"), bench.folder.join("absent"));
        assert_eq!(bench.fill()?, 1010);
        assert_eq!(*ERRORS.lock().unwrap(), [""; 0]);
        Ok(())
    });
}

#[test]
fn only_an_edit_makes_a_pipeline_and_old_ones_go() {
    with_copy("leaks", |bench| {
        let values = Buffer::zeroed(bench.gpu, 1)?;
        let made = || bench.shim.calls("vkCreateComputePipelines");
        bench.edit("lib/amount.glsl", &[("1", "2")]);
        bench.gpu.warm(&Fill { values: &values, base: 0 })?;
        let mut cmd = bench.gpu.commands()?;
        cmd.dispatch(&Fill { values: &values, base: 0 }, 1)?;
        let recording = cmd.finish()?;
        bench.edit("lib/amount.glsl", &[("1", "2")]);
        assert_eq!((bench.fill()?, made()), (1020, 2));

        for value in 3..63 {
            bench.edit("lib/amount.glsl", &[("1", &value.to_string())]);
            for _ in 0..8 {
                assert_eq!(bench.fill()?, 1000 + 10 * value);
            }
        }
        assert_eq!(made(), 62);
        let live = bench.shim.live_objects();
        assert!(live["vkCreate*Pipelines"] < 20 && live["vkCreatePipelineLayout"] < 20, "{live:?}");
        recording.submit()?;
        assert_eq!(values.to_vec()?, [20], "a recording keeps the shader that it was made with");
        Ok(())
    });
}

#[test]
fn threads_go_on_dispatching_while_the_shader_changes() {
    with_copy("threads", |bench| {
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| bench.await_fill(1090));
            }
            for value in 2..10 {
                bench.edit("lib/amount.glsl", &[("1", &value.to_string())]);
                bench.await_fill(1000 + 10 * value);
            }
        });
        Ok(())
    });
}
