//! Finding and compiling GLSL as people write and save it.

mod common;

use common::*;
use vkshader::{Error, Options, Size, Source, Stage};

const SOURCE_BYTES: usize = 16 << 20;

const MAIN: &str = "#version 450\n#include \"size.glsl\"\nlayout(local_size_x = SIZE) in;\nvoid main() {}\n";

fn size(path: &str, options: &Options) -> Size {
    load_file(path, options).unwrap_or_else(|error| panic!("{error}")).interface.local_size[0].clone()
}

#[test]
fn files_are_found_under_shaders_and_then_at_the_root() {
    let other = "#version 450\nlayout(local_size_x = 9) in; void main() {}";
    let files =
        [("shaders/a.comp", MAIN), ("a.comp", other), ("b.comp", other), ("size.glsl", "#define SIZE 2")];
    let root = root("search", &files);
    let options = rooted(&root);
    assert_eq!([size("a.comp", &options), size("b.comp", &options)], [2, 9].map(Size::Fixed));
    assert_eq!(
        load_file("a.comp", &options).unwrap().files,
        [root.join("shaders/a.comp"), root.join("size.glsl")]
    );
    let Err(Error::NotFound { tried, .. }) = load_file("c.comp", &options) else { panic!("found") };
    assert_eq!(tried, [root.join("shaders/c.comp"), root.join("c.comp")]);
}

#[test]
fn includes_look_in_memory_then_beside_the_file_then_in_folders() {
    let files =
        [("k/a.comp", MAIN), ("lib/size.glsl", "#include <n.glsl>"), ("lib/n.glsl", "#define SIZE 3")];
    let root = root("order", &files);
    let mut options = Options { include_dirs: vec!["lib".into()], ..rooted(&root) };
    assert_eq!(size("k/a.comp", &options), Size::Fixed(3));
    write(&root, "k/size.glsl", "#define SIZE 4");
    assert_eq!(size("k/a.comp", &options), Size::Fixed(4));
    let named = [("size.glsl", "#include \"m/a\""), ("m/a", "#include \"b\""), ("m/b", "#define SIZE 5")];
    options.named_sources = named.map(|(name, text)| (name.into(), text.into())).into();
    assert_eq!(size("k/a.comp", &options), Size::Fixed(5));
}

#[test]
fn saved_forms_give_the_same_module() {
    let include = "// size\n#define SIZE \\\n 8\n";
    let root = root("saved förms", &[("a.comp", MAIN), ("size.glsl", include)]);
    let clean = load_file("a.comp", &rooted(&root)).unwrap().spirv;
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| format!("\n\n/* größe\n#include \"none\" 大小 */\n  {text}").into(),
        |text| [b"// gr\xf6\xdfe\n", text.as_bytes()].concat(),
    ];
    for (index, form) in forms.iter().enumerate() {
        write(&root, "a.comp", form(MAIN));
        write(&root, "size.glsl", form(include));
        assert_eq!(load_file("a.comp", &rooted(&root)).unwrap().spirv, clean, "form {index}");
    }
    for extension in ["GL_GOOGLE_include_directive", "GL_ARB_shading_language_include"] {
        write(&root, "a.comp", MAIN.replacen('\n', &format!("\n#extension {extension} : require\n"), 1));
        assert_eq!(size("a.comp", &rooted(&root)), Size::Fixed(8));
    }
    write(&root, "a.comp", MAIN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert!(matches!(load_file("a.comp", &rooted(&root)), Err(Error::NotText { .. })));
}

#[test]
fn comments_may_come_before_an_es_version() {
    let text = "\n// one\n/* two\n#version 300 es\n*/\n#version 310 es\nvoid main() { missing; }";
    let error = vkshader::load(Source::Glsl { name: "a.comp", text }, &Options::default()).unwrap_err();
    assert!(error.to_string().starts_with("a.comp:7: 'missing'"), "{error}");
}

#[test]
fn a_missing_version_is_named() {
    let error = vkshader::load(Source::Glsl { name: "a.comp", text: "" }, &Options::default()).unwrap_err();
    assert_eq!(error.to_string(), "a.comp: there is no `#version` line; start with `#version 450`");
}

#[test]
fn an_error_gives_the_file_the_line_and_its_text() {
    let root =
        root("errors", &[("shaders/a.comp", MAIN), ("shaders/size.glsl", "#pragma once\n\nint n = oops;\n")]);
    let Err(Error::Glsl(found)) = load_file("a.comp", &rooted(&root)) else { panic!("compiled") };
    assert_eq!(
        found[0].to_string(),
        "shaders/size.glsl:3: 'oops' : undeclared identifier\n   3 | int n = oops;"
    );
}

#[test]
fn a_missing_include_matters_only_where_it_is_reached() {
    kernel("#ifdef OTHER\n#include \"none.glsl\"\n#endif\nvoid main() {}");
    let message = refusal("\n#include \"none.glsl\" // why\nvoid main() { follows; }").to_string();
    assert!(
        message.starts_with("test.comp:3: cannot find `none.glsl`; tried:\nshaders/none.glsl"),
        "{message}"
    );
    assert!(!message.contains("follows"), "{message}");
}

#[test]
fn include_cycles_are_refused_unless_guarded() {
    let root = root("cycles", &[("a.comp", MAIN), ("b.glsl", &"#include \"size.glsl\"\n".repeat(20))]);
    write(&root, "size.glsl", "#include \"b.glsl\"\n#define SIZE 2");
    let message = load_file("a.comp", &rooted(&root)).unwrap_err().to_string();
    assert!(message.starts_with("b.glsl:1: include cycle: size.glsl -> b.glsl -> size.glsl"), "{message}");

    let body = "#include \"b.glsl\"\nconst int SIZE = 2;\n";
    for guarded in [format!("#ifndef GUARD\n#define GUARD\n{body}#endif"), format!("#pragma once\n{body}")] {
        write(&root, "size.glsl", guarded);
        assert_eq!(size("a.comp", &rooted(&root)), Size::Fixed(2));
    }
}

#[test]
fn sources_past_a_limit_are_refused() {
    let chain = |levels: usize, times| {
        let level = |n| (format!("{n}"), format!("#include \"{}\"\n", n + 1).repeat(times));
        let named_sources = (0..levels).map(level).chain([(format!("{levels}"), String::new())]).collect();
        load("a.comp", "#include \"0\"\nvoid main() {}", &Options { named_sources, ..Options::default() })
    };
    chain(60, 1).unwrap();
    assert!(matches!(chain(70, 1), Err(Error::Limit { limit: 64, .. })));
    #[cfg(feature = "shaderc")]
    assert!(matches!(chain(50, 2), Err(Error::Limit { limit: SOURCE_BYTES, .. })));
    assert!(matches!(refusal(&" ".repeat(SOURCE_BYTES)), Error::Limit { limit: SOURCE_BYTES, .. }));
}

#[test]
fn defines_and_entries_reach_the_compiler() {
    let glsl = "#if FAST\nlayout(local_size_x = N) in;\n#endif\nvoid start() {}";
    let defines = vec![("FAST".into(), None), ("N".into(), Some("(2 + 4)".into()))];
    let mut options = Options { defines, entry: Some("start".into()), ..Options::default() };
    assert_eq!(load("a.comp", glsl, &options).unwrap().interface.local_size[0], Size::Fixed(6));
    for (name, text) in [("N", "1\n#error"), ("A B", "1"), ("", "1"), ("N", "\0")] {
        options.defines = vec![(name.into(), Some(text.into()))];
        assert!(matches!(load("a.comp", glsl, &options), Err(Error::BadDefine { .. })), "{name}");
    }
}

#[test]
fn the_stage_comes_from_the_name_a_pragma_or_the_options() {
    let empty = "void main() {}";
    assert_eq!(reflect("a.b.frag.glsl", empty).stage, Stage::Fragment);
    assert_eq!(reflect("a.glsl", "#pragma shader_stage(vertex)\nvoid main() {}").stage, Stage::Vertex);
    let compute = Options { stage: Some(Stage::Compute), ..Options::default() };
    assert_eq!(load("a.glsl", empty, &compute).unwrap().interface.stage, Stage::Compute);
    assert!(matches!(load("a.frag", empty, &compute), Err(Error::WrongStage { found: Stage::Fragment, .. })));
    assert!(matches!(load("a.glsl", empty, &Options::default()), Err(Error::UnknownStage { .. })));
}
