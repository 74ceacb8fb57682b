//! The layout of blocks, and the sizes that specialization sets.

mod common;

use common::*;
use vkshader::{DescriptorKind, Error, Scalar, Size, Type, Vulkan};

fn array(ty: &Type) -> &vkshader::Array {
    let Type::Array(array) = ty else { panic!("{ty} is no array") };
    array
}

fn members(ty: &Type) -> &vkshader::Struct {
    let Type::Struct(inner) = ty else { panic!("{ty} is no struct") };
    inner
}

#[test]
fn a_scalar_fills_the_tail_of_a_vec3() {
    let found =
        kernel("layout(binding = 0) uniform U { vec3 a; vec3 b; float c; vec2 d; vec3 e; }; void main() {}");
    assert_eq!(offsets(block(&found, 0)), [0, 16, 28, 32, 48]);
    assert_eq!(found.bindings[0].min_bytes, Size::Fixed(60));
}

#[test]
fn matrix_layout_comes_from_the_member_and_reaches_through_arrays() {
    let found = kernel(
        "layout(binding = 0) uniform U { mat2 a; mat3 b; float end; };
         layout(binding = 1) buffer B {
             mat2 a; mat3 b; mat4x3 c;
             layout(row_major) mat4x3 d; layout(row_major) mat2x3 e[2]; layout(row_major) mat4 f; float end;
         } s;
         void main() {}",
    );
    assert_eq!((offsets(block(&found, 0)), block(&found, 0).extent()), (vec![0, 32, 80], 84));
    let storage = block(&found, 1);
    assert_eq!((offsets(storage), storage.extent()), (vec![0, 16, 64, 128, 176, 224, 288], 292));
    let layout = |ty: &Type| match ty {
        Type::Matrix(matrix) => (matrix.stride, matrix.row_major),
        _ => panic!("{ty} is no matrix"),
    };
    assert_eq!(layout(&block(&found, 0).members[0].ty), (16, false));
    assert_eq!(
        [0, 2, 3].map(|index| layout(&storage.members[index].ty)),
        [(8, false), (16, false), (16, true)]
    );
    let rows = array(&storage.members[4].ty);
    assert_eq!((rows.stride, layout(&rows.element)), (24, (8, true)));
    assert_eq!(storage.members[4].ty.to_string(), "mat2x3[2]");
}

#[test]
fn one_struct_name_can_have_two_layouts() {
    let found = kernel(
        "struct S { float k[2]; float z; };
         layout(binding = 0) uniform U { S one; };
         layout(binding = 1) buffer B { S many[]; };
         void main() { S local = one; many[0] = local; }",
    );
    let many = array(&block(&found, 1).members[0].ty);
    assert_eq!(offsets(members(&block(&found, 0).members[0].ty)), [0, 32]);
    assert_eq!((offsets(members(&many.element)), many.stride), (vec![0, 8], 12));
}

#[test]
fn a_header_comes_before_a_runtime_array_on_every_target() {
    let glsl = "struct E { vec4 v; float f; }; layout(binding = 0) buffer B { uint n; E e[]; }; void main() { n++; }";
    for vulkan in [Vulkan::V1_0, Vulkan::V1_1, Vulkan::V1_2, Vulkan::V1_3] {
        let found = load("a.comp", glsl, &target(vulkan)).unwrap().interface;
        let binding = &found.bindings[0];
        assert_eq!((binding.kind, binding.access.written), (DescriptorKind::StorageBuffer, true));
        assert_eq!(binding.min_bytes, Size::Fixed(16));
        let elements = array(&block(&found, 0).members[1].ty);
        assert_eq!((elements.stride, elements.default_len()), (32, None));
    }
}

#[test]
fn a_pointer_may_lead_back_to_its_own_block() {
    let found = kernel(
        "#extension GL_EXT_buffer_reference : require
         layout(buffer_reference) buffer Node;
         layout(buffer_reference) buffer Node { float value; Node next; };
         layout(buffer_reference) buffer Out { float sums[]; };
         layout(push_constant) uniform P { uint idle; Node a; Node b; Out o; };
         void main() { o.sums[0] = a.next.value + b.value; }",
    );
    assert!(found.pointers && found.bindings.is_empty());
    let push = found.push.unwrap();
    assert_eq!((offsets(&push.block), push.bytes), (vec![0, 8, 16, 24], 0..32));
    assert_eq!(push.used_members, [false, true, true, true]);
    let types: Vec<_> = push.block.members[1..].iter().map(|member| member.ty.clone()).collect();
    assert_eq!(types, [0, 0, 1].map(Type::Pointer));
    assert_eq!(found.pointees.len(), 2);
    let next = &members(&found.pointees[0]).members[1];
    assert_eq!((next.offset, &next.ty), (8, &Type::Pointer(0)));
}

#[test]
fn push_bytes_start_at_the_first_member() {
    let glsl = "layout(push_constant) uniform P { layout(offset = 16) float a; vec3 b; }; void main() {}";
    let push = kernel(glsl).push.unwrap();
    assert_eq!((push.bytes, push.used), (16..44, false));
}

#[test]
fn layouts_that_need_a_feature_name_it() {
    let features = |declaration: &str| {
        kernel(&format!("#extension GL_EXT_scalar_block_layout : require\n{declaration}; void main() {{}}"))
            .features
    };
    for tight in ["vec3 a[];", "vec3 a; vec3 b;", "float a; vec4 b;", "mat3 a;", "float a; vec2 b[2];"] {
        assert_eq!(
            features(&format!("layout(binding = 0, scalar) buffer B {{ {tight} }}")),
            ["scalarBlockLayout"]
        );
    }
    for loose in ["float a[];", "vec3 a; float b;", "float a; vec3 b;", "mat4 a;"] {
        assert!(
            features(&format!("layout(binding = 0, scalar) buffer B {{ {loose} }}")).is_empty(),
            "{loose}"
        );
    }
    assert_eq!(
        features("layout(binding = 0, std430) uniform U { float a[2]; }"),
        ["uniformBufferStandardLayout"]
    );
    assert_eq!(features("layout(push_constant, scalar) uniform P { vec3 a[2]; }"), ["scalarBlockLayout"]);
}

#[test]
fn local_size_and_shared_memory_follow_their_constants() {
    let glsl = "layout(local_size_x = 16, local_size_x_id = 7, local_size_y = 4, local_size_z_id = 9) in;
                shared float row[gl_WorkGroupSize.x]; shared vec3 pair[2]; shared float idle[99];
                void main() { row[0] = pair[0].x; }";
    for vulkan in [Vulkan::V1_1, Vulkan::V1_3] {
        let found = load("a.comp", glsl, &target(vulkan)).unwrap().interface;
        let set = |id| (id == 7).then_some(32);
        assert_eq!(found.local_size.each_ref().map(|size| size.default_value().unwrap()), [16, 4, 1]);
        assert_eq!(found.local_size.each_ref().map(|size| size.resolve(set).unwrap()), [32, 4, 1]);
        assert_eq!(
            (found.shared_bytes.default_value(), found.shared_bytes.resolve(set)),
            (Some(88), Some(152))
        );
        let specs: Vec<_> =
            found.specs.iter().map(|spec| (spec.id, &*spec.names[0], &spec.defaults[..])).collect();
        assert_eq!(specs, [(7, "local_size_x", &[16][..]), (9, "local_size_z", &[1])]);
        assert_eq!(found.features.contains(&"maintenance4"), vulkan == Vulkan::V1_3);
    }
}

#[test]
fn an_id_can_have_two_defaults() {
    let found = kernel(
        "layout(local_size_x_id = 0) in;
         layout(constant_id = 0) const int BLOCK = 32;
         layout(constant_id = 1) const float GAIN = 0.5;
         layout(constant_id = 2) const bool FAST = true;
         layout(constant_id = 3) const double FINE = -2.0;
         void main() {}",
    );
    assert_eq!(found.specs[0].names, ["BLOCK", "local_size_x"]);
    let values: Vec<_> = found.specs.iter().map(|spec| (spec.scalar, spec.defaults.clone())).collect();
    let (gain, fine) = (0.5f32.to_bits().into(), (-2f64).to_bits());
    let expected = [
        (Scalar::I32, vec![32, 1]),
        (Scalar::F32, vec![gain]),
        (Scalar::Bool, vec![1]),
        (Scalar::F64, vec![fine]),
    ];
    assert_eq!(values, expected);
}

#[test]
fn length_expressions_compute_what_glsl_does() {
    type Model = fn(i32, u32) -> i64;
    let cases: [(&str, Model); 9] = [
        ("A * A + 1", |a, _| (a * a + 1).into()),
        ("-A / 2 + 20", |a, _| (-a / 2 + 20).into()),
        ("(A >> 1) + 20", |a, _| ((a >> 1) + 20).into()),
        ("(uint(A) >> 28) + 1", |a, _| ((a as u32 >> 28) + 1).into()),
        ("(B << 2 | 1u) ^ 2u", |_, b| ((b << 2 | 1) ^ 2).into()),
        ("(~B & 15u) + B % 3u + 1", |_, b| ((!b & 15) + b % 3 + 1).into()),
        ("A < 0 || B == 4u ? 3 : 5", |a, b| if a < 0 || b == 4 { 3 } else { 5 }),
        ("!(A >= 3) && B != 4u ? 3 : (B <= 5u ? 6 : 7)", |a, b| {
            if a < 3 && b != 4 { 3 } else { 6 + i64::from(b > 5) }
        }),
        ("(ivec2(A, 2) * 3).yx.y + 30", |a, _| (a * 3 + 30).into()),
    ];
    for (expression, model) in cases {
        let found = kernel(&format!(
            "layout(constant_id = 0) const int A = 3; layout(constant_id = 1) const uint B = 4;
             layout(binding = 0) buffer Data {{ float x[{expression}]; }}; void main() {{ x[0] = 1; }}"
        ));
        for (a, b) in [(3, 4), (-7, 5), (2, 9), (9, 0)] {
            let bits = |id| Some(if id == 0 { a as u32 } else { b }.into());
            let bytes = found.bindings[0].min_bytes.resolve(bits).map(i64::from);
            assert_eq!(bytes, Some(4 * model(a, b)), "{expression} with {a}, {b}");
        }
    }
}

#[test]
fn arrays_are_bounded_by_what_follows_them() {
    let found = kernel(
        "layout(constant_id = 2) const int N = 5;
         struct S { float inner[N]; };
         layout(binding = 0) buffer A { float first[N]; vec4 next; float last[N]; };
         layout(binding = 1) buffer B { S all[]; };
         layout(binding = 2) uniform sampler2D strips[N];
         void main() {}",
    );
    let bounds: Vec<_> = found.bounds.iter().map(|bound| (&*bound.name, bound.max)).collect();
    assert_eq!(bounds, [("A.first", 8), ("A.last", u32::MAX), ("B.all.inner", 5), ("strips", u32::MAX)]);
    assert_eq!(found.bounds[0].len.resolve(|_| Some(u32::MAX.into())), None);
}

#[test]
fn an_overlap_at_the_defaults_is_refused() {
    let error = refusal(
        "layout(constant_id = 2) const int N = 5;
         layout(binding = 0) buffer B { float level[N * 2]; layout(offset = 4) float after; }; void main() {}",
    );
    assert!(matches!(&error, Error::Overlap { name, bytes: 40, room: 4 } if name == "B.level"), "{error}");
}

#[test]
fn deep_and_multiplying_types_are_refused() {
    let nest = |levels, members| {
        let structs: String =
            (1..=levels).map(|n| format!("struct S{n} {{ S{} {members}; }};", n - 1)).collect();
        format!(
            "struct S0 {{ float x; }}; {structs} layout(binding = 0) buffer B {{ S{levels} s; }}; void main() {{}}"
        )
    };
    assert_eq!(block(&kernel(&nest(60, "a")), 0).extent(), 4);
    assert!(matches!(refusal(&nest(70, "a")), Error::Limit { limit: 64, .. }));
    let limit = 250_000;
    assert!(matches!(refusal(&nest(9, "a, b, c, d")), Error::Limit { limit: found, .. } if found == limit));
}
