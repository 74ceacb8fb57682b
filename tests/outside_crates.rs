//! Crates outside this workspace, checked with the linked shaderc, with `glslc` alone, and with no compiler.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Under the target folder, so that the dependencies are built once for all runs.
fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside")
}

/// A folder with every program on `PATH` but `glslc`.
static PATH_WITHOUT_GLSLC: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = fresh("bin");
    let folders = env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    for program in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        let link = folder.join(program.file_name());
        if program.file_name() != "glslc" && !link.is_symlink() {
            std::os::unix::fs::symlink(program.path(), link).unwrap();
        }
    }
    folder
});

fn fresh(name: &str) -> PathBuf {
    let folder = scratch().join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn write(path: PathBuf, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A workspace in which `app` depends on `kernels`, and asserts the local size that an include sets.
struct Workspace {
    root: PathBuf,
}

impl Workspace {
    fn new(name: &str, features: &[&str]) -> Self {
        let root = fresh(name);
        let vkrt = Path::new(REPOSITORY).join("vkrt");
        let files = [
            (
                "Cargo.toml",
                &*format!(
                    "[workspace]\nresolver = '3'\nmembers = ['app']\n\
                     [patch.crates-io]\nvkrt.path = {vkrt:?}\n[profile.dev]\ndebug = false\nincremental = false"
                ),
            ),
            (
                "app/Cargo.toml",
                "[package]\nname = 'app'\nedition = '2024'\n[dependencies]\nkernels.path = '../kernels'",
            ),
            (
                "kernels/Cargo.toml",
                &format!(
                    "[package]\nname = 'kernels'\nversion = '1.0.0'\nedition = '2024'\n[dependencies]\n\
                     vkrt = {{ version = '0', default-features = false, features = {features:?} }}"
                ),
            ),
            (
                "kernels/src/lib.rs",
                r##"#[vkrt::kernel("dé jà.comp", define(GAIN = 2), optimize)]
                    pub struct Scale { pub values: vkrt::Buffer<f32> }
                    #[vkrt::kernel(glsl = "#version 450\nvoid main() {}")]
                    pub struct Idle;"##,
            ),
            (
                "kernels/shaders/dé jà.comp",
                "#version 450\n#include \"my lib/size.glsl\"\nlayout(local_size_x = SIZE) in;\n\
                 layout(binding = 0) buffer B { float values[]; };\nvoid main() { values[0] *= GAIN; }\n",
            ),
        ];
        files.iter().for_each(|(path, text)| write(root.join(path), text));
        fs::copy(Path::new(REPOSITORY).join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        let workspace = Self { root };
        workspace.set_size(8);
        workspace
    }

    /// Changes no Rust in `kernels`, so only the tracking of includes can rebuild it.
    fn set_size(&self, size: u32) {
        write(self.root.join("kernels/shaders/my lib/size.glsl"), &format!("#define SIZE {size}\n"));
        write(
            self.root.join("app/src/lib.rs"),
            &format!("const _: () = assert!(kernels::Scale::LOCAL_SIZE[0] == {size});"),
        );
    }

    /// Cargo, run from a folder that has nothing to do with the workspace.
    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.args(arguments).arg("--offline").arg("--manifest-path").arg(self.root.join("Cargo.toml"));
        command.current_dir(scratch()).env("CARGO_TARGET_DIR", scratch().join("target"));
        command.env_remove("VKRT_PRECOMPILE").env_remove("CARGO_PRIMARY_PACKAGE");
        command
    }

    fn without_glslc(&self) -> Command {
        let mut command = self.cargo(&["check"]);
        command.env("PATH", &*PATH_WITHOUT_GLSLC);
        command
    }
}

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

#[track_caller]
fn fails_with(command: &mut Command, expected: &str) {
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && messages.contains(expected), "{messages}");
}

#[test]
fn linked_shaderc_builds_and_rebuilds_when_an_include_changes() {
    let workspace = Workspace::new("linked shaderc", &["shaderc"]);
    succeeds(&mut workspace.without_glslc());
    workspace.set_size(16);
    succeeds(&mut workspace.without_glslc());
    assert!(!workspace.root.join("kernels/spirv").exists());
}

#[test]
fn only_dynamic_along_with_shaderc_puts_a_compiler_in_the_program() {
    let linked = |features: &[&str]| {
        let workspace = Workspace::new("what is linked", features);
        let tree = succeeds(&mut workspace.cargo(&["tree", "--prefix=none", "--edges=normal,no-proc-macro"]));
        ["vkshader ", "shaderc"].map(|name| tree.lines().any(|line| line.starts_with(name)))
    };
    assert_eq!(linked(&["default"]), [false, false]);
    assert_eq!(linked(&["dynamic"]), [true, false]);
    assert_eq!(linked(&["dynamic", "shaderc"]), [true, true]);
}

#[test]
fn a_library_precompiled_with_glslc_builds_with_no_compiler() {
    let author = Workspace::new("the author", &[]);
    let tree = succeeds(&mut author.cargo(&["tree", "--prefix", "none"]));
    assert!(!tree.lines().any(|line| line.starts_with("shaderc") || line.starts_with("cc ")), "{tree}");

    // A size of its own keeps the cache of an earlier run out of the way.
    author.set_size(std::process::id());
    fails_with(&mut author.without_glslc(), "put `glslc` on PATH");
    author.set_size(8);
    succeeds(author.cargo(&["check", "-p", "app"]).env("VKRT_PRECOMPILE", "1"));
    assert!(!author.root.join("kernels/spirv").exists(), "a dependency was written to");
    succeeds(&mut author.cargo(&["check", "-p", "kernels"]));
    succeeds(author.cargo(&["check", "-p", "kernels"]).env("VKRT_PRECOMPILE", "1"));
    assert_eq!(fs::read_dir(author.root.join("kernels/spirv")).unwrap().count(), 2);

    succeeds(&mut author.cargo(&[
        "package",
        "-p",
        "kernels",
        "--no-verify",
        "--allow-dirty",
        "--exclude-lockfile",
    ]));
    let user = Workspace::new("the user", &[]);
    let (package, kernels) =
        (scratch().join("target/package/kernels-1.0.0.crate"), fresh("the user/kernels"));
    succeeds(Command::new("tar").arg("-xmzf").arg(package).arg("--strip-components=1").current_dir(kernels));
    succeeds(&mut user.without_glslc());

    user.set_size(16);
    fails_with(&mut user.without_glslc(), "is stale, because `shaders/my lib/size.glsl` has changed");
}
