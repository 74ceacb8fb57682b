//! Helpers for the tests.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use vkshader::{Error, Interface, Options, Resource, Result, Shader, Source, Struct, Vulkan};

/// Loads GLSL that lacks only its `#version`. `name` tells the stage.
pub fn load(name: &str, body: &str, options: &Options) -> Result<Shader> {
    vkshader::load(Source::Glsl { name, text: &format!("#version 450\n{body}") }, options)
}

pub fn reflect(name: &str, body: &str) -> Interface {
    load(name, body, &Options::default()).unwrap_or_else(|error| panic!("{error}")).interface
}

pub fn kernel(body: &str) -> Interface {
    reflect("test.comp", body)
}

pub fn refusal(body: &str) -> Error {
    load("test.comp", body, &Options::default()).unwrap_err()
}

pub fn target(vulkan: Vulkan) -> Options {
    Options { vulkan, ..Options::default() }
}

/// The first view of the `index`th binding.
pub fn block(interface: &Interface, index: usize) -> &Struct {
    match &interface.bindings[index].views[0].resource {
        Resource::Block(block) => block,
        other => panic!("{other:?} is no block"),
    }
}

pub fn offsets(block: &Struct) -> Vec<u32> {
    block.members.iter().map(|member| member.offset).collect()
}

/// Pipes bytes through one of the SPIR-V tools, which must succeed.
pub fn tool(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new(program);
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect(program);
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} failed");
    output.stdout
}

pub fn assemble(text: &str) -> Vec<u8> {
    tool("spirv-as", &["--target-env", "vulkan1.1", "-o", "-", "-"], text.as_bytes())
}

/// A fresh crate root that holds these files.
pub fn root(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("vkshader roots").join(name);
    _ = std::fs::remove_dir_all(&root);
    std::fs::create_dir_all(&root).unwrap();
    for (path, text) in files {
        write(&root, path, text);
    }
    root
}

pub fn write(root: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    let path = root.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

pub fn rooted(root: &Path) -> Options {
    Options { root: root.into(), ..Options::default() }
}

pub fn load_file(path: &str, options: &Options) -> Result<Shader> {
    vkshader::load(Source::File(path.as_ref()), options)
}
