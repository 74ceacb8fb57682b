//! Loading, inspecting and saving.

use crate::common::with_gpu;
use crate::{assert_error, new_folder, shader_error};
use std::fs;
use vkrt::dynamic::reflect::{DescriptorKind, LinkError, LoadError};
use vkrt::dynamic::{Arg, Compute, Graphics, Module, ShaderError, Stage};
use vkrt::{Buffer, Error, Gpu, Result};

const FILL: &str = "#version 450
    #include \"value.glsl\"
    layout(local_size_x = 8, local_size_y = 2) in;
    layout(set = 1, binding = 3) buffer Out { uint values[]; };
    void main() { values[0] = VALUE * SCALE; }";

fn first_value(gpu: &Gpu, module: Module) -> Result<u32> {
    let values = Buffer::zeroed(gpu, 1)?;
    gpu.run(&Compute::new(module)?.bind(&[Arg::resource("values", &values)])?, 1)?;
    Ok(values.to_vec()?[0])
}

#[test]
fn glsl_is_inspected_saved_and_loaded_again_as_spirv() {
    with_gpu(|gpu| {
        let builder =
            Module::builder().define("SCALE", 6).include_source("value.glsl", "const uint VALUE = 7;");
        let compiled = builder.load_glsl("fill.comp", FILL)?;
        let folder = new_folder("save");
        compiled.save(folder.join("fill.spv"))?;
        assert_error!(compiled.save(folder.join("absent/fill.spv")), Error::File { .. });
        let opened = Module::open(folder.join("fill.spv"))?;
        let given = Module::builder().entry("main").load_spirv("fill", compiled.spirv())?;

        let [entry] = &Module::entry_points(opened.spirv())?[..] else { panic!("expected one entry point") };
        assert_eq!((&*entry.name, entry.stage), ("main", Some(Stage::Compute)));
        for module in [compiled, opened, given] {
            let [binding] = &module.interface().bindings[..] else { panic!("expected one binding") };
            assert_eq!((binding.set, binding.binding, binding.kind), (1, 3, DescriptorKind::StorageBuffer));
            assert!(binding.access.written);
            assert_eq!(module.local_size(), [8, 2, 1]);
            assert_eq!(first_value(gpu, module)?, 42);
        }
        Ok(())
    });
}

#[test]
fn includes_come_from_memory_then_from_beside_the_file_then_from_folders() {
    with_gpu(|gpu| {
        let (folder, library) = (new_folder("includes"), new_folder("library"));
        let path = folder.join("fill.comp");
        fs::write(&path, format!("\u{feff}{}", FILL.replace('\n', "\r\n"))).unwrap();
        fs::write(library.join("value.glsl"), "const uint VALUE = 1;").unwrap();
        let builder = Module::builder().define("SCALE", 1).include_dir(&library);
        assert_eq!(first_value(gpu, builder.open(&path)?)?, 1);
        assert_eq!(first_value(gpu, builder.load_glsl("fill.comp", FILL)?)?, 1);

        fs::write(folder.join("value.glsl"), "const uint VALUE = 2;").unwrap();
        let module = builder.open(&path)?;
        assert_eq!(module.files(), [path.clone(), folder.join("value.glsl")]);
        assert_eq!(first_value(gpu, module)?, 2);
        let builder = builder.include_source("value.glsl", "const uint VALUE = 3;");
        assert_eq!(first_value(gpu, builder.open(&path)?)?, 3);
        Ok(())
    });
}

#[test]
fn bad_sources_are_errors_that_name_the_cause() {
    let builder =
        Module::builder().define("SCALE", 1).include_source("value.glsl", "\nconst uint VALUE = oops;");
    let ShaderError::Load(LoadError::Glsl(found)) = shader_error(builder.load_glsl("fill.comp", FILL)) else {
        panic!("expected a compile error")
    };
    assert_eq!((&*found[0].file, found[0].line.as_ref().unwrap().0), ("value.glsl", 2));

    let absent = shader_error(builder.open("blur.comp"));
    assert!(
        matches!(absent, ShaderError::Load(LoadError::NotFound { .. })),
        "a path is taken as it is given"
    );
    let spirv = builder.open("shaders/blur.comp").unwrap().spirv().to_vec();
    for broken in [&[][..], b"not SPIR-V at all...", &spirv[..spirv.len() / 2], &spirv[1..]] {
        let error = shader_error(builder.load_spirv("broken", broken));
        assert!(matches!(error, ShaderError::Load(LoadError::InvalidSpirv { .. })), "{error}");
    }
    let error = shader_error(builder.entry("other").load_spirv("blur", &spirv));
    assert!(error.to_string().contains("`main` (compute)"), "{error}");
}

#[test]
fn stages_must_suit_their_use_and_one_another() {
    let stage = |name, body| Module::from_glsl(name, &format!("#version 450\n{body}")).unwrap();
    let (compute, vertex) = (stage("a.comp", "void main() {}"), stage("a.vert", "void main() {}"));
    let fragment = stage(
        "a.frag",
        "layout(location = 0) in vec4 a; layout(location = 0) out vec4 b; void main() { b = a; }",
    );
    let link = |modules: &[&Module]| Graphics::<(), ()>::new(modules.iter().copied().cloned());
    assert!(matches!(
        shader_error(Compute::new(vertex.clone())),
        ShaderError::Stage { stage: Stage::Vertex, .. }
    ));
    assert!(matches!(
        shader_error(link(&[&vertex, &compute])),
        ShaderError::Stage { stage: Stage::Compute, .. }
    ));
    assert!(matches!(shader_error(link(&[&fragment])), ShaderError::Stage { stage: Stage::Fragment, .. }));
    assert!(matches!(
        shader_error(link(&[&fragment, &vertex])),
        ShaderError::Link(LinkError::Unwritten { .. })
    ));
    assert_error!(link(&[]), Error::Invalid { .. });
}
