//! Exists so that cargo gives this crate an `OUT_DIR`, where compiled shaders are kept between builds.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}
