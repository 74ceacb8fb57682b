//! The `spirv/` folder and the build cache.

mod common;

use common::*;
use std::path::{Path, PathBuf};
use vkshader::{Options, Precompiled, Size};

const MAIN: &str =
    "#version 450\n#include \"lib/size.glsl\"\nlayout(local_size_x = SIZE) in;\nvoid main() {}\n";

fn with(precompiled: Precompiled, root: &Path) -> Options {
    Options { precompiled, ..rooted(root) }
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// A shader's files end with its entry when, and only when, the entry is in use.
fn uses_entry(shader: &vkshader::Shader) -> bool {
    shader.files.last().is_some_and(|file| file.extension().unwrap() == "vkrt")
}

/// The entries under tests/format-1/ stand for those in published crates. Never write them again.
#[test]
fn entries_of_format_1_open() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    let mut options = with(Precompiled::Read, &root);
    let inline = load("any name.comp", "layout(local_size_x = 5) in; void main() {}", &options).unwrap();
    assert!(uses_entry(&inline) && inline.interface.local_size[0] == Size::Fixed(5));

    options.defines = vec![("GAIN".into(), Some("2.0".into()))];
    options.include_dirs = vec!["lib".into()];
    options.optimize = true;
    let file = load_file("scale.comp", &options).unwrap();
    assert!(uses_entry(&file) && file.interface.local_size[0] == Size::Fixed(32));
    assert_eq!(block(&file.interface, 0).name, "Values");
    tool("spirv-val", &["-"], &file.spirv);
}

#[test]
fn an_entry_serves_another_checkout_with_other_line_ends() {
    let first = root("written", &[("shaders/a.comp", MAIN), ("shaders/lib/size.glsl", "#define SIZE 2\n")]);
    assert!(!uses_entry(&load_file("a.comp", &with(Precompiled::Read, &first)).unwrap()));
    assert!(!first.join("spirv").exists());
    let written = load_file("a.comp", &with(Precompiled::Write, &first)).unwrap();

    let windows = MAIN.replace('\n', "\r\n");
    let second = root(
        "moved",
        &[("shaders/a.comp", &windows), ("shaders/lib/size.glsl", "\u{feff}#define SIZE 2\r\n")],
    );
    std::fs::rename(first.join("spirv"), second.join("spirv")).unwrap();
    let read = load_file("a.comp", &with(Precompiled::Read, &second)).unwrap();
    assert!(uses_entry(&read) && read.spirv == written.spirv);
}

#[test]
fn stale_entries_and_caches_are_never_used() {
    let root = root("stale", &[("shaders/a.comp", MAIN), ("lib/size.glsl", "#define SIZE 2")]);
    let cached = |precompiled| Options { cache_dir: Some(root.join("cache")), ..with(precompiled, &root) };
    let size =
        |options: &Options| load_file("a.comp", options).unwrap().interface.local_size[0].default_value();
    assert_eq!(size(&cached(Precompiled::Write)), Some(2));
    write(&root, "lib/size.glsl", "#define SIZE N");
    write(&root, "shaders/lib/size.glsl", "#ifndef N\n#define N 3\n#endif\n#define SIZE N");
    assert_eq!(size(&cached(Precompiled::Read)), Some(3));
    assert_eq!(size(&cached(Precompiled::Write)), Some(3));
    assert_eq!((listing(&root.join("spirv")).len(), listing(&root.join("cache")).len()), (1, 1));
    assert_eq!(
        size(&Options { defines: vec![("N".into(), Some("4".into()))], ..cached(Precompiled::Read) }),
        Some(4)
    );
}

#[test]
fn a_damaged_entry_is_passed_over() {
    let root = root("damaged", &[("a.comp", MAIN), ("lib/size.glsl", "#define SIZE 2")]);
    let good = load_file("a.comp", &with(Precompiled::Write, &root)).unwrap();
    let path = good.files.last().unwrap();
    let bytes = std::fs::read(path).unwrap();
    for at in (0..bytes.len()).step_by(11) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x40;
        for damaged in [&flipped, &bytes[..at]] {
            std::fs::write(path, damaged).unwrap();
            let options = Options { cache_dir: Some(root.join("cache")), ..with(Precompiled::Read, &root) };
            let shader = load_file("a.comp", &options).unwrap();
            assert!(!uses_entry(&shader) && shader.spirv == good.spirv, "byte {at}");
        }
    }
}
