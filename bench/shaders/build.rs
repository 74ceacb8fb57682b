//! The build script of the subjects that take SPIR-V: compiles the GLSL here with `glslc`.

use std::process::Command;

/// The name of the module, its source and its options.
const MODULES: &[(&str, &str, &[&str])] = &[
    ("saxpy", "saxpy.comp", &[]),
    // Optimising drops names unless debug information is kept.
    ("saxpy_named", "saxpy.comp", &["-g"]),
    ("sum0", "sum.comp", &["-DINPUTS=0"]),
    ("sum7", "sum.comp", &["-DINPUTS=7"]),
    ("sum29", "sum.comp", &["-DINPUTS=29"]),
    ("uniform", "uniform.comp", &[]),
    ("spec", "spec.comp", &["-DFACTOR=1"]),
    ("textures", "textures.comp", &[]),
    ("blur", "../../shaders/blur.comp", &[]),
    ("cube_pushed", "cube.vert", &[]),
    ("cube_instanced", "cube.vert", &["-DINSTANCED"]),
    ("cube_color", "cube.frag", &[]),
];

fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    for (name, source, options) in MODULES {
        let (source, module) = (format!("../shaders/{source}"), format!("{out}/{name}.spv"));
        println!("cargo::rerun-if-changed={source}");
        let status = Command::new("glslc").args(*options).args(["-O", &source, "-o", &module]).status();
        assert!(status.expect("glslc is not installed").success(), "{source} does not compile");
    }
}
