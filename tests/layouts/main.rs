//! Random blocks: a value written from Rust arrives in the shader member by member, and every type
//! one step away from the right one is refused. `VKRT_SEED` tries other blocks.

mod model;
mod rust;

use model::{Maker, Random, Rules, Ty, Value};
use rust::Rust;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

const PRELUDE: &str = "#![allow(unused)] use vkrt::{glam::*, half::f16, *};\n";

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Buffer,
    Uniform,
    Push,
}

struct Case {
    passing: Passing,
    shader: String,
    rust: Rust,
    value: Value,
    expected: Vec<usize>,
}

impl Case {
    /// `None` when the block is too large for its kind, or has no Rust layout.
    fn random(random: &mut Random, passing: Passing, rules: Rules) -> Option<Self> {
        let block = Maker { random, structs: 0 }.structure(0, None);
        let (laid_out, size) = Rust::in_buffer(&block, rules)?;
        if size > if passing == Passing::Push { 128 } else { 1024 } {
            return None;
        }
        let mut scalars = Vec::new();
        let value = Value::random(&block, "given", random, &mut scalars);

        let Ty::Struct(name, members) = &block else { unreachable!("the maker was asked for a struct") };
        let mut structs = String::new();
        let member = |(name, ty): &(String, Ty)| {
            let by_rows = ty.any(&|ty| matches!(ty, Ty::Matrix { row_major: true, .. }));
            format!(
                "    {}{}\n",
                if by_rows { "layout(row_major) " } else { "" },
                ty.declare(name, &mut structs)
            )
        };
        let members: String = members.iter().map(member).collect();
        let rules = ["std140", "std430", "scalar"][rules as usize];
        let qualifiers =
            ["binding = 1) buffer", "binding = 1) uniform", "push_constant) uniform"][passing as usize];
        let copies = scalars
            .iter()
            .enumerate()
            .map(|(index, (path, _))| format!("    seen[{index}] = uint({path});\n"));
        let shader = format!(
            "#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
{structs}layout({rules}, {qualifiers} {name} {{\n{members}}} given;
layout(binding = 0) buffer Seen {{ uint seen[]; }};
void main() {{\n{}}}\n",
            copies.collect::<String>()
        );
        let rust = if passing == Passing::Buffer { laid_out } else { Rust::by_value(&block) };
        Some(Self {
            passing,
            shader,
            rust,
            value,
            expected: scalars.into_iter().map(|(_, number)| number).collect(),
        })
    }

    /// The structs of `rust`, and a kernel `Copier` that binds it to shader number `index`, on one line.
    fn items(&self, rust: &Rust, index: usize) -> String {
        // Packed, so that only the comparison with the shader can refuse a struct.
        let (mark, field) = match self.passing {
            Passing::Buffer => ("#[data] #[repr(C, packed)]", "given: Buffer<S1>"),
            Passing::Uniform => ("#[uniform]", "#[uniform] given: S1"),
            Passing::Push => ("#[push]", "#[push] given: S1"),
        };
        let mut items = String::new();
        rust.spell(mark, &mut items);
        format!(
            "use super::*; {items} #[kernel(\"{index}.comp\")] struct Copier {{ seen: Buffer<u32>, {field} }}"
        )
    }
}

/// Makes `rounds` blocks of each kind, and writes their shaders into a new folder.
fn cases(folder: &str, rounds: usize) -> (PathBuf, Vec<Case>) {
    use {Passing::*, Rules::*};
    let kinds = [
        (Buffer, Std140),
        (Buffer, Std430),
        (Buffer, Scalar),
        (Uniform, Std140),
        (Uniform, Scalar),
        (Push, Std430),
        (Push, Scalar),
    ];
    let mut random =
        Random(env::var("VKRT_SEED").map_or(1, |seed| seed.parse().expect("VKRT_SEED is a number")));
    let case = |(passing, rules)| {
        std::iter::repeat_with(|| Case::random(&mut random, passing, rules)).flatten().next().unwrap()
    };
    let cases: Vec<Case> = kinds.repeat(rounds).into_iter().map(case).collect();

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    fs::create_dir_all(&folder).unwrap();
    for (index, case) in cases.iter().enumerate() {
        fs::write(folder.join(format!("{index}.comp")), &case.shader).unwrap();
    }
    (folder, cases)
}

/// Compiles `source` against the libraries that cargo built for this test.
fn compile(folder: &Path, source: &str, emit: &str) -> Output {
    let libraries = env::current_exe().unwrap().with_file_name("");
    let newest = |name: &str| {
        let files = fs::read_dir(&libraries).unwrap().map(|entry| entry.unwrap().path());
        let is_it = |path: &PathBuf| {
            path.file_name()
                .unwrap()
                .to_str()
                .is_some_and(|file| file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib"))
        };
        let path =
            files.filter(is_it).max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();
        format!("--extern={name}={}", path.display())
    };
    fs::write(folder.join("blocks.rs"), source).unwrap();
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["blocks.rs", "--edition=2024", "--error-format=short", emit, &newest("vkrt")])
        .arg(format!("-Ldependency={}", libraries.display()))
        .env("CARGO_MANIFEST_DIR", folder)
        .env("CARGO_CRATE_NAME", env!("CARGO_CRATE_NAME"))
        .current_dir(folder)
        .output()
        .unwrap()
}

fn assert_success(output: &Output, folder: &Path) {
    assert!(output.status.success(), "in {}:\n{}", folder.display(), String::from_utf8_lossy(&output.stderr));
}

#[test]
fn every_member_arrives() {
    let (folder, cases) = cases("layouts-run", 10);
    let mut source = format!(
        "{PRELUDE}#[path = {:?}] mod common;\n",
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/mod.rs")
    );
    let mut calls = String::new();
    for (index, case) in cases.iter().enumerate() {
        let (items, value, expected) =
            (case.items(&case.rust, index), case.rust.write(&case.value), &case.expected);
        let given = if case.passing == Passing::Buffer {
            format!("Buffer::from_slice(gpu, &[{value}])?")
        } else {
            value
        };
        writeln!(
            source,
            "mod case{index} {{ {items}
                #[kernel(\"{index}.comp\")] struct Generated;
                pub fn run(gpu: &Gpu) -> Result<()> {{
                    let copier = Copier {{ seen: Buffer::zeroed(gpu, {})?, given: {given} }};
                    gpu.run(&copier, 1)?;
                    assert_eq!(copier.seen.to_vec()?, {expected:?}, \"{index}.comp\");
                    Ok(())
                }}
            }}",
            expected.len()
        )
        .unwrap();
        write!(calls, "case{index}::run(gpu)?; ").unwrap();
    }
    writeln!(source, "fn main() {{ common::with_gpu(|gpu| {{ {calls} Ok(()) }}); }}").unwrap();
    assert_success(&compile(&folder, &source, "--emit=link"), &folder);
    assert_success(&Command::new(folder.join("blocks")).output().unwrap(), &folder);
}

#[test]
fn every_mutation_is_refused_once() {
    let (folder, cases) = cases("layouts-mutated", 2);
    let mut lines = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        for mutation in case.rust.mutations(case.passing == Passing::Buffer) {
            lines.push(format!("mod mutation{} {{ {} }}\n", lines.len(), case.items(&mutation, index)));
        }
    }
    let output = compile(&folder, &format!("{PRELUDE}{}fn main() {{}}", lines.concat()), "--emit=metadata");
    let stderr = String::from_utf8_lossy(&output.stderr);
    let mut errors = vec![Vec::new(); lines.len() + 3];
    for (line, message) in stderr.lines().filter_map(|line| line.strip_prefix("blocks.rs:")?.split_once(':'))
    {
        errors[line.parse::<usize>().unwrap()].push(message);
    }
    for (line, errors) in lines.iter().zip(&errors[2..]) {
        assert!(
            matches!(errors[..], [only] if only.contains("`given")),
            "in {}:\n{line}gave {errors:#?}",
            folder.display()
        );
    }
}
