//! The inputs and outputs of graphics stages.

mod common;

use common::*;
use vkshader::{Primitive, Varying};

/// Each as `name: location.component ..`, with a place for every slot.
fn places(varyings: &[Varying]) -> Vec<String> {
    let describe = |varying: &Varying| {
        let slots = varying.slots.iter().map(|slot| format!(" {}.{}", slot.location, slot.component));
        format!("{} {}:{}", varying.ty, varying.name, slots.collect::<String>())
    };
    varyings.iter().map(describe).collect()
}

#[test]
fn inputs_and_blocks_span_locations() {
    let found = reflect(
        "a.vert",
        "layout(location = 1) in mat3 pose;
         layout(location = 4) in vec2 uv[2];
         layout(location = 6) in dvec3 wide[2];
         layout(location = 0, component = 2) in uvec2 idle;
         layout(location = 0) out Block { vec2 st; flat uint part; layout(location = 7) float far; float on; } block;
         layout(location = 2) out struct Pair { mat2 m; float f; } pair;
         void main() { gl_Position.y = pose[0].x + gl_VertexIndex; }",
    );
    let inputs =
        ["uvec2 idle: 0.2", "mat3 pose: 1.0 2.0 3.0", "vec2[2] uv: 4.0 5.0", "dvec3[2] wide: 6.0 8.0"];
    assert_eq!(places(&found.inputs), inputs);
    let outputs =
        ["vec2 st: 0.0", "uint part: 1.0", "Pair pair: 2.0 3.0 4.0", "float far: 7.0", "float on: 8.0"];
    assert_eq!(places(&found.outputs), outputs);
    assert_eq!((found.inputs[0].used, found.inputs[1].used, found.writes_point_size), (false, true, false));
}

#[test]
fn per_vertex_arrays_are_not_part_of_the_type() {
    let control = reflect(
        "a.tesc",
        "layout(vertices = 3) out;
         layout(location = 0) in vec3 a[];
         layout(location = 0) out Block { vec2 b; } block[];
         layout(location = 1) patch out float c[2];
         void main() { gl_out[gl_InvocationID].gl_PointSize = 1; }",
    );
    assert_eq!(places(&control.inputs), ["vec3 a: 0.0"]);
    assert_eq!(places(&control.outputs), ["vec2 b: 0.0", "float[2] c: 1.0 2.0"]);
    assert!(control.outputs[1].patch && control.writes_point_size);

    let geometry = reflect(
        "a.geom",
        "layout(lines_adjacency) in; layout(points, max_vertices = 1) out;
         layout(location = 0) in vec3 a[]; layout(location = 0) out float b[2];
         void main() { b[0] = gl_in[0].gl_PointSize; }",
    );
    assert_eq!(places(&geometry.inputs), ["vec3 a: 0.0"]);
    assert_eq!(places(&geometry.outputs), ["float[2] b: 0.0 1.0"]);
    assert_eq!(
        (geometry.input_primitive, geometry.writes_point_size),
        (Some(Primitive::LinesAdjacency), false)
    );
}

#[test]
fn point_size_and_dual_sources_are_noticed() {
    assert!(reflect("a.vert", "void main() { gl_PointSize = 2; }").writes_point_size);
    let dual = "layout(location = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b; void main() {}";
    let found = reflect("a.frag", dual);
    assert_eq!((found.outputs[1].index, found.features), (1, vec!["dualSrcBlend"]));
}
