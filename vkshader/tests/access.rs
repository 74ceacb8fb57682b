//! Bindings, and what the code does with them.

mod common;

use common::*;
use vkshader::{
    Count, DescriptorKind::*, Error, ImageShape, Interface, Options, Resource, Scalar, Size, Vulkan,
};

/// One word per binding: `-` for unused, then `r`ead or `w`ritten, `a`tomic and `c`ompared.
fn access(interface: &Interface) -> String {
    let words = interface.bindings.iter().map(|binding| {
        let access = binding.access;
        let base = if access.written { "w" } else { ["-", "r"][usize::from(access.used)] };
        [base, ["", "a"][usize::from(access.atomic)], ["", "c"][usize::from(access.compared)]].concat()
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn writes_come_from_the_instructions() {
    let blocks: String =
        (0..8).map(|n| format!("layout(binding = {n}) buffer B{n} {{ uint u; float f[]; }} b{n};")).collect();
    let found = kernel(&format!(
        "{blocks}
         void unreached() {{ b0.u = 1; }}
         void set(out float x) {{ x = b1.f[0]; }}
         void deep() {{ set(b2.f[b3.u]); }}
         void main() {{ deep(); atomicAdd(b4.u, b5.f.length()); modf(b6.f[0], b7.f[0]); }}"
    ));
    assert_eq!(access(&found), "- r w r w r r w");
}

#[test]
fn a_write_through_a_stored_pointer_does_not_write_its_holder() {
    let found = kernel(
        "#extension GL_EXT_buffer_reference : require
         layout(buffer_reference) buffer Target { float x; };
         layout(binding = 0) buffer Holder { Target target; };
         void main() { target.x = 1; }",
    );
    assert_eq!(access(&found), "r");
}

#[test]
fn images_are_followed_through_calls() {
    let found = kernel(
        "layout(binding = 0, r32f) uniform image2D loaded;
         layout(binding = 1) writeonly uniform image2D stored[2];
         layout(binding = 2, r32ui) uniform uimage2D counted;
         layout(binding = 3) uniform sampler2DShadow shadow;
         layout(binding = 4) uniform texture2D depth;
         layout(binding = 5) uniform samplerShadow comparing;
         layout(binding = 6) writeonly uniform image2D measured;
         void put(writeonly image2D image, vec4 value) { imageStore(image, imageSize(measured), value); }
         float test(sampler2DShadow s) { return textureLod(s, vec3(0), 0); }
         void main() {
             put(stored[1], imageLoad(loaded, ivec2(0)) * test(shadow));
             imageAtomicAdd(counted, ivec2(0), uint(textureLod(sampler2DShadow(depth, comparing), vec3(0), 0)));
         }",
    );
    assert_eq!(access(&found), "r w wa rc rc rc r");
}

#[test]
fn each_call_pairs_its_own_image_and_sampler() {
    let found = kernel(
        "layout(binding = 0) uniform texture2D a; layout(binding = 1) uniform texture2D b[2];
         layout(binding = 2) uniform sampler s; layout(binding = 3) uniform sampler t;
         layout(binding = 4) uniform sampler u;
         vec4 get(texture2D image, sampler how) {
             return textureLod(sampler2D(image, how), vec2(0), 0) + textureLod(sampler2D(image, u), vec2(0), 0);
         }
         void main() { get(a, s); get(b[1], t); }",
    );
    assert_eq!(found.pairs, [[0, 2], [0, 4], [1, 3], [1, 4]]);
}

#[test]
fn every_kind_of_descriptor_is_told_apart() {
    let found = reflect(
        "a.frag",
        "#extension GL_EXT_nonuniform_qualifier : require
         layout(set = 2, binding = 1, rgba16f) uniform imageCubeArray a;
         layout(binding = 0) uniform isampler2DMSArray b[3];
         layout(binding = 1) uniform texture1D c[];
         layout(binding = 2) uniform usamplerBuffer d;
         layout(binding = 3, r32i) uniform iimageBuffer e;
         layout(binding = 4, input_attachment_index = 0) uniform subpassInput f;
         layout(binding = 5) uniform sampler g;
         layout(location = 0) flat in int i;
         void main() { texture(sampler1D(c[i], g), 0.0); }",
    );
    let kinds: Vec<_> = found.bindings.iter().map(|binding| binding.kind).collect();
    let expected = [
        CombinedImageSampler,
        SampledImage,
        UniformTexelBuffer,
        StorageTexelBuffer,
        InputAttachment,
        Sampler,
        StorageImage,
    ];
    assert_eq!(kinds, expected);
    let image = |index: usize| match found.bindings[index].views[0].resource {
        Resource::Image(image) => (image.shape, image.scalar, image.format),
        _ => panic!("no image"),
    };
    assert_eq!(image(0), (Some(ImageShape::D2MultisampledArray), Scalar::I32, None));
    assert_eq!(image(3), (None, Scalar::I32, Some("r32i")));
    assert_eq!(image(6), (Some(ImageShape::CubeArray), Scalar::F32, Some("rgba16f")));
    let counts = [0, 1, 2].map(|index| found.bindings[index].views[0].count.clone());
    assert_eq!(counts, [Count::Array(Size::Fixed(3)), Count::Unsized, Count::One]);
    assert_eq!((found.bindings[6].set, found.bindings[6].binding), (2, 1));
}

#[test]
fn aliased_blocks_share_a_binding() {
    let found = kernel(
        "layout(binding = 0) buffer A { float a[]; };
         layout(binding = 0) buffer B { vec4 b[2]; };
         layout(binding = 0) buffer C { vec4 idle[9]; };
         layout(binding = 0) uniform sampler2D other;
         void main() { a[0] = b[0].x; }",
    );
    let [binding] = &found.bindings[..] else { panic!("not one binding") };
    assert_eq!(binding.views.iter().map(|view| view.used).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!((access(&found).as_str(), &binding.min_bytes), ("w", &Size::Fixed(32)));

    let two_kinds = "layout(binding = 3) buffer A { float a; }; layout(binding = 3) uniform B { float b; };
                     void main() { a = b; }";
    assert!(matches!(refusal(two_kinds), Error::BindingConflict { binding: 3, .. }));
}

#[test]
fn optimising_keeps_the_interface() {
    let glsl = "layout(constant_id = 0) const int IDLE = 1;
                layout(binding = 0) buffer A { float a; }; layout(binding = 1) buffer B { float idle; };
                void main() { a = 1; }";
    let plain = load("a.comp", glsl, &Options::default()).unwrap();
    let optimized = load("a.comp", glsl, &Options { optimize: true, ..Options::default() }).unwrap();
    assert_eq!(plain.interface, optimized.interface);
    assert!(optimized.spirv.len() < plain.spirv.len());
}

#[test]
fn the_optimiser_takes_scalar_layout_and_a_specialized_local_size() {
    let glsl = "#extension GL_EXT_scalar_block_layout : require
                layout(local_size_x_id = 0) in; layout(binding = 0, scalar) buffer A { vec3 a[]; };
                void main() { a[gl_WorkGroupSize.x] = vec3(1); }";
    for vulkan in [Vulkan::V1_1, Vulkan::V1_3] {
        let spirv = load("a.comp", glsl, &Options { optimize: true, ..target(vulkan) }).unwrap().spirv;
        tool("spirv-val", &["--scalar-block-layout", "-"], &spirv);
    }
}

#[test]
fn aliasing_marks_each_binding_and_stays_valid() {
    let glsl =
        "layout(binding = 0) restrict buffer A { float a; }; layout(binding = 1) buffer B { float b; };
                layout(binding = 2, r32f) restrict uniform image2D c;
                void main() { a = b + imageLoad(c, ivec2(0)).x; }";
    for optimize in [false, true] {
        let spirv =
            load("a.comp", glsl, &Options { aliased: true, optimize, ..Options::default() }).unwrap().spirv;
        tool("spirv-val", &["--target-env", "vulkan1.1", "-"], &spirv);
        let text = String::from_utf8(tool("spirv-dis", &["-"], &spirv)).unwrap();
        assert_eq!((text.matches("Aliased").count(), text.matches("Restrict").count()), (3, 0));
    }
}

#[test]
fn features_follow_from_stages_and_operands() {
    let store = "layout(binding = 0) buffer B { float x; }; void main() { x = 1; }";
    assert_eq!(reflect("a.frag", store).features, ["fragmentStoresAndAtomics"]);
    assert_eq!(reflect("a.vert", store).features, ["vertexPipelineStoresAndAtomics"]);
    let load_only = "layout(binding = 0) readonly buffer B { float x; }; void main() { gl_PointSize = x; }";
    assert!(reflect("a.vert", load_only).features.is_empty() && kernel(store).features.is_empty());

    let found = kernel(
        "#extension GL_EXT_shader_atomic_float : require
         #extension GL_KHR_shader_subgroup_arithmetic : require
         #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
         #extension GL_EXT_shader_subgroup_extended_types_float16 : require
         layout(binding = 0) buffer B { float x[]; }; shared float s;
         void main() { atomicAdd(x[0], 1.0); atomicExchange(s, float(subgroupAdd(float16_t(x[1])))); }",
    );
    let expected =
        ["shaderBufferFloat32AtomicAdd", "shaderSharedFloat32Atomics", "shaderSubgroupExtendedTypes"];
    assert_eq!(found.features, expected);
    assert_eq!(found.extensions, ["SPV_EXT_shader_atomic_float_add"]);
    assert!(found.capabilities.contains(&6033));
}

#[test]
fn too_low_a_target_is_named() {
    let subgroups = "#extension GL_KHR_shader_subgroup_basic : require\nvoid main() { subgroupElect(); }";
    let error = load("a.comp", subgroups, &target(Vulkan::V1_0)).unwrap_err();
    assert!(error.to_string().contains("vulkan = "), "{error}");
}
