//! Kernels that need optional features run where the device has them, and are refused by name where not.

mod common;

use common::{builder, with_gpu, with_gpu_from};
use vkrt::{Buffer, Error, Gpu, Kernel, Result, kernel};

/// Runs 64 invocations that add up to `expected`.
fn sums_to<K: Kernel + vkrt::BuiltIn>(gpu: &Gpu, kernel: fn(Buffer<f32>) -> K, expected: f32) -> Result<()> {
    let total = Buffer::zeroed(gpu, 64)?;
    gpu.run(&kernel(total.clone()), 64)?;
    assert!(gpu.supports::<K>());
    assert_eq!(total.to_vec()?.iter().sum::<f32>(), expected);
    Ok(())
}

#[kernel(glsl = r#"#version 450
    #extension GL_EXT_shader_atomic_float : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Total { float total[]; };
    void main() { atomicAdd(total[0], 0.5); }"#)]
struct FloatAtomics {
    total: Buffer<f32>,
}

#[kernel(glsl = r#"#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_shader_subgroup_extended_types_int16 : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Total { float total[]; };
    void main() {
        uint16_t sum = subgroupAdd(uint16_t(gl_LocalInvocationIndex));
        if (subgroupElect()) total[gl_SubgroupID] = float(uint64_t(sum));
    }"#)]
struct NarrowSubgroups {
    total: Buffer<f32>,
}

#[kernel(
    vulkan = "1.3",
    glsl = r#"#version 450
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_null_initializer : require
    #extension GL_EXT_debug_printf : require
    #pragma use_vulkan_memory_model
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Total { float total[]; };
    shared uint count = {};
    void main() {
        uint before = atomicAdd(count, 1u, gl_ScopeWorkgroup, 0, 0);
        if (before > 64) debugPrintfEXT("%u", before);
        total[gl_LocalInvocationIndex] = float(before);
    }"#
)]
struct Modern {
    total: Buffer<f32>,
}

#[test]
fn subgroups_take_narrow_types() {
    with_gpu(|gpu| sums_to(gpu, |total| NarrowSubgroups { total }, 2016.0));
}

#[test]
fn vulkan_1_3_features_are_on() {
    with_gpu(|gpu| sums_to(gpu, |total| Modern { total }, 2016.0));
}

#[test]
fn float_atomics_add() {
    with_gpu(|gpu| sums_to(gpu, |total| FloatAtomics { total }, 32.0));
}

#[test]
fn a_missing_feature_is_named() {
    let without = ["VK_EXT_shader_atomic_float", "VK_EXT_shader_atomic_float2"];
    with_gpu_from(
        without.into_iter().fold(builder(), |builder, name| builder.without_extension(name)),
        |gpu| {
            assert!(!gpu.supports::<FloatAtomics>());
            let result = gpu.run(&FloatAtomics { total: Buffer::zeroed(gpu, 1)? }, 64);
            assert_error!(result, Error::Missing { feature, .. } if feature == "shaderBufferFloat32AtomicAdd");
            Ok(())
        },
    );
}
