//! SPIR-V from other compilers, and SPIR-V that is broken.

mod common;

use common::*;
use vkshader::link::{Field, Program, Role, Selector};
use vkshader::{Error, Options, Result, Shader, Size, Source, Stage};

/// Three entry points with no names but their own. `first` and `second` put different buffers on one binding.
const MODULE: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %first "first"
    OpEntryPoint GLCompute %second "second"
    OpEntryPoint Vertex %third "first"
    OpExecutionMode %first LocalSize 2 1 1
    OpExecutionMode %second LocalSize 3 1 1
    OpDecorate %place DescriptorSet 1
    OpDecorate %place Binding 4
    %place = OpDecorationGroup
    OpGroupDecorate %place %a %b
    OpDecorate %A Block
    OpDecorate %B Block
    OpMemberDecorate %A 0 Offset 0
    OpMemberDecorate %B 0 Offset 8
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %A = OpTypeStruct %uint
    %B = OpTypeStruct %uint
    %pA = OpTypePointer StorageBuffer %A
    %pB = OpTypePointer StorageBuffer %B
    %puint = OpTypePointer StorageBuffer %uint
    %takes = OpTypeFunction %void %puint
    %a = OpVariable %pA StorageBuffer
    %b = OpVariable %pB StorageBuffer
    %store = OpFunction %void None %takes
    %to = OpFunctionParameter %puint
    %l0 = OpLabel
    OpStore %to %zero
    OpReturn
    OpFunctionEnd
    %first = OpFunction %void None %fn
    %l1 = OpLabel
    %a0 = OpAccessChain %puint %a %zero
    %call = OpFunctionCall %void %store %a0
    OpReturn
    OpFunctionEnd
    %third = OpFunction %void None %fn
    %l3 = OpLabel
    OpReturn
    OpFunctionEnd
    %second = OpFunction %void None %fn
    %l2 = OpLabel
    %b0 = OpAccessChain %puint %b %zero
    %value = OpLoad %uint %b0
    OpReturn
    OpFunctionEnd
"#;

fn entry(spirv: &[u8], name: Option<&str>, stage: Option<Stage>) -> Result<Shader> {
    vkshader::load(
        Source::Spirv(spirv),
        &Options { entry: name.map(Into::into), stage, ..Options::default() },
    )
}

#[test]
fn each_entry_point_has_its_own_interface() {
    let spirv = assemble(MODULE);
    assert_eq!(vkshader::entry_points(&spirv).unwrap().len(), 3);
    for (name, size, offset, written) in [("first", 2, 0, true), ("second", 3, 8, false)] {
        let found = entry(&spirv, Some(name), Some(Stage::Compute)).unwrap().interface;
        let [binding] = &found.bindings[..] else { panic!("not one binding") };
        assert_eq!((binding.set, binding.binding, binding.access.written), (1, 4, written));
        assert_eq!((binding.views.len(), offsets(block(&found, 0))), (1, vec![offset]));
        assert_eq!((&*found.entry, &found.local_size[0]), (name, &Size::Fixed(size)));
    }
    assert!(entry(&spirv, None, Some(Stage::Vertex)).unwrap().interface.bindings.is_empty());
    let message = entry(&spirv, None, Some(Stage::Compute)).unwrap_err().to_string();
    assert!(message.ends_with("has:\n`first` (compute)\n`second` (compute)\n`first` (vertex)"), "{message}");
}

#[test]
fn big_endian_modules_are_turned_round() {
    let little = assemble(MODULE);
    let big: Vec<u8> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(entry(&big, Some("second"), None).unwrap().spirv, little);
}

#[test]
fn unknown_capabilities_and_opcodes_pass_and_count_as_writes() {
    let text = MODULE.replace("OpCapability Shader", "OpCapability Shader\n!0x00020011 !60000");
    let spirv = assemble(&text.replace("%value = OpLoad %uint %b0", "OpNop\n!0x0002fff0 %b0"));
    let found = entry(&spirv, Some("second"), None).unwrap().interface;
    assert_eq!((found.capabilities, found.bindings[0].access.written), (vec![1, 60000], true));
}

#[test]
fn an_extension_that_is_too_new_for_the_module_is_refused() {
    let extension = "OpExtension \"SPV_KHR_workgroup_memory_explicit_layout\"\nOpMemoryModel";
    let error =
        entry(&assemble(&MODULE.replace("OpMemoryModel", extension)), Some("second"), None).unwrap_err();
    assert!(error.to_string().ends_with("compile with `vulkan = \"1.2\"`"), "{error}");
}

#[test]
fn types_that_hold_themselves_are_refused() {
    let spirv = assemble(&MODULE.replace("%B = OpTypeStruct %uint", "%B = OpTypeStruct %B"));
    assert!(matches!(entry(&spirv, Some("second"), None), Err(Error::Limit { .. })));
}

fn rich_module() -> Vec<u8> {
    let glsl = "#extension GL_EXT_buffer_reference : require
        layout(local_size_x_id = 0) in; layout(constant_id = 1) const int N = 2;
        layout(buffer_reference) buffer R { float x; };
        struct S { mat2x3 m[2]; R r; };
        layout(binding = 0) buffer B { uint n; S s[]; };
        layout(binding = 1) uniform texture2D t[N]; layout(binding = 2) uniform sampler how;
        layout(push_constant) uniform P { vec3 v; float f[N]; };
        shared float tile[gl_WorkGroupSize.x * N + 1];
        float get(texture2D image) { return textureLod(sampler2D(image, how), v.xy, 0).x; }
        void main() { tile[0] = get(t[1]); s[atomicAdd(n, 1)].r.x = f[0]; }";
    load("a.comp", glsl, &Options::default()).unwrap().spirv
}

#[test]
fn every_truncation_is_refused() {
    let spirv = rich_module();
    for len in 0..spirv.len() {
        let result = entry(&spirv[..len], None, None);
        assert!(matches!(result, Err(Error::InvalidSpirv { .. })), "{len} bytes gave {result:?}");
    }
}

/// Links a shader, and binds a field to each thing that it declares.
fn bind_all(shader: &Shader) {
    let Ok(program) = Program::link(&[shader]) else { return };
    let field = |role, selector| Field { name: "field".into(), role, selector: Some(selector) };
    let mut fields = Vec::new();
    for shared in &program.bindings {
        let role = if shared.by_value(shared.main_view()).is_ok() { Role::Uniform } else { Role::Resource };
        fields.push(field(
            role,
            Selector::Binding { set: shared.binding.set, binding: shared.binding.binding },
        ));
    }
    fields.extend((0..program.pushes.len()).map(|index| field(Role::Push, Selector::Push(index))));
    fields.extend(program.specs.iter().map(|spec| field(Role::Spec, Selector::Id(spec.id))));
    let assignment = program.assign(&fields);
    assert_eq!(assignment.targets().len() + assignment.errors.len(), fields.len());
    assert_eq!(assignment.describe("all").bindings.len(), program.bindings.len());
}

#[test]
fn no_corrupt_word_panics() {
    let spirv = rich_module();
    let (mut accepted, mut refused) = (0, 0);
    for at in (0..spirv.len()).step_by(4) {
        let word = u32::from_le_bytes(spirv[at..at + 4].try_into().unwrap());
        for corrupt in
            [0, u32::MAX, word ^ 1, word.wrapping_sub(2), word.wrapping_sub(1 << 16), word ^ 1 << 31]
        {
            let mut bytes = spirv.clone();
            bytes[at..at + 4].copy_from_slice(&corrupt.to_le_bytes());
            match entry(&bytes, None, None).inspect(bind_all) {
                Ok(_) => accepted += 1,
                Err(_) => refused += 1,
            }
        }
    }
    assert!(accepted > 0 && refused > 0);
}
