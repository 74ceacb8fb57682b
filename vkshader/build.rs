//! Repairs the link to Debian 12's shaderc.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "shaderc")]
    link_debian_12_statically();
}

/// That `libshaderc.so` does not name the libraries that it needs, so a proc macro linked to it cannot be
/// loaded, which rustc reports as "can't find crate". The static libraries beside it are whole.
#[cfg(feature = "shaderc")]
fn link_debian_12_statically() {
    // shaderc-sys looks at these before it asks pkg-config.
    for variable in ["SHADERC_LIB_DIR", "VULKAN_SDK"] {
        println!("cargo::rerun-if-env-changed={variable}");
        if std::env::var_os(variable).is_some() {
            return;
        }
    }
    let Ok(library) = pkg_config::Config::new().cargo_metadata(false).probe("shaderc") else { return };
    let folder = library.link_paths.iter().find(|folder| folder.join("libglslang.a").exists());
    let Some(folder) = folder.filter(|_| library.version.starts_with("2023.2")) else { return };

    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=shaderc_combined");
    let glslang =
        ["glslang", "MachineIndependent", "OSDependent", "OGLCompiler", "GenericCodeGen", "HLSL", "SPIRV"];
    for name in glslang.into_iter().chain(["SPIRV-Tools-opt", "SPIRV-Tools"]) {
        println!("cargo::rustc-link-lib=static:-bundle={name}");
    }
    println!("cargo::rustc-link-lib=stdc++");
}
