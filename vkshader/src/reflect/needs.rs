//! What a module's instructions need of the device and of the target, beyond what it announces.

use super::{Findings, Reflector};
use crate::spirv::codes::{capability, op::*, storage};
use crate::spirv::{Id, Instruction};
use crate::{Error, Result, Scalar, Vulkan};

/// Extensions that compilers emit for any target, and the `x` of the SPIR-V 1.x that each needs.
const EXTENSION_VERSIONS: [(&str, u32); 10] = [
    ("SPV_KHR_vulkan_memory_model", 3),
    ("SPV_KHR_cooperative_matrix", 3),
    ("SPV_KHR_subgroup_uniform_control_flow", 3),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4),
    ("SPV_KHR_ray_tracing", 4),
    ("SPV_KHR_opacity_micromap", 4),
    ("SPV_QCOM_image_processing", 4),
    ("SPV_EXT_mesh_shader", 4),
    ("SPV_NV_shader_invocation_reorder", 4),
    ("SPV_NV_cooperative_matrix2", 6),
];

/// The capabilities of subgroup operations, which came with SPIR-V 1.3.
const SUBGROUP_CAPABILITIES: std::ops::RangeInclusive<u32> = 61..=68;

const SUBGROUP_SCOPE: u32 = 3;

impl Reflector<'_> {
    /// Refuses a module that uses what its own version of SPIR-V lacks.
    pub fn check_target(&self) -> Result<()> {
        let module = self.module;
        let too_low = |what: &str, minor| {
            let needs = [Vulkan::V1_1, Vulkan::V1_2, Vulkan::V1_2, Vulkan::V1_3][minor as usize - 3];
            if module.minor_version < minor {
                Err(Error::TargetTooLow { what: what.into(), needs })
            } else {
                Ok(())
            }
        };
        for (name, minor) in EXTENSION_VERSIONS {
            if module.extensions.iter().any(|extension| extension == name) {
                too_low(name, minor)?;
            }
        }
        if module.capabilities.iter().any(|capability| SUBGROUP_CAPABILITIES.contains(capability)) {
            too_low("a subgroup operation", 3)?;
        }
        if module.capabilities.contains(&capability::KERNEL) {
            return Err(Error::Unsupported { what: "SPIR-V for OpenCL".into() });
        }
        Ok(())
    }

    /// Adds the features that depend on an instruction's operands. A driver sees the whole module, so
    /// code that the entry point does not reach counts too.
    pub fn instruction_features(&self, findings: &mut Findings) -> Result<()> {
        let mut pointer_types = vec![0; self.module.bound()];
        for &inst in self.module.code() {
            let feature = match inst.op {
                FUNCTION_PARAMETER | IMAGE_TEXEL_POINTER | ACCESS_CHAIN..=PTR_ACCESS_CHAIN => {
                    if let Some(slot) = pointer_types.get_mut(inst.at(1)? as usize) {
                        *slot = inst.at(0)?;
                    }
                    continue;
                }
                ATOMIC_LOAD..=ATOMIC_XOR | ATOMIC_F_MIN | ATOMIC_F_MAX | ATOMIC_F_ADD => {
                    let pointer = inst.at(if inst.op == ATOMIC_STORE { 0 } else { 2 })?;
                    let global = self.module.find(pointer).and_then(|variable| variable.at(0).ok());
                    let ty = global.or(pointer_types.get(pointer as usize).copied());
                    ty.and_then(|ty| self.atomic_feature(inst.op, ty))
                }
                GROUP_NON_UNIFORM_BROADCAST
                | GROUP_NON_UNIFORM_BROADCAST_FIRST
                | GROUP_NON_UNIFORM_SHUFFLE..=GROUP_NON_UNIFORM_QUAD_SWAP
                | GROUP_NON_UNIFORM_ROTATE => {
                    self.is_extended(inst.at(0)?).then_some("shaderSubgroupExtendedTypes")
                }
                READ_CLOCK => match self.module.find(inst.at(2)?).map(|scope| scope.from(2)) {
                    Some([SUBGROUP_SCOPE]) => Some("shaderSubgroupClock"),
                    _ => Some("shaderDeviceClock"),
                },
                _ => continue,
            };
            findings.features.extend(feature);
        }
        Ok(())
    }

    fn is_extended(&self, ty: Id) -> bool {
        let scalar = match self.module.find(ty) {
            Some(Instruction { op: TYPE_VECTOR, operands: &[_, scalar, _] }) => scalar,
            _ => ty,
        };
        self.scalar(scalar).is_ok_and(|scalar| scalar.bytes() != 4 && scalar != Scalar::F64)
    }

    fn atomic_feature(&self, op: u16, pointer_type: Id) -> Option<&'static str> {
        let &[_, class, pointee] = self.module.find(pointer_type)?.operands else { return None };
        macro_rules! float {
            ($prefix:literal) => {
                match op {
                    ATOMIC_F_ADD => concat!($prefix, "AtomicAdd"),
                    ATOMIC_F_MIN | ATOMIC_F_MAX => concat!($prefix, "AtomicMinMax"),
                    _ => concat!($prefix, "Atomics"),
                }
            };
        }
        Some(match (class, self.scalar(pointee).ok()?) {
            (storage::IMAGE, Scalar::F32) => float!("shaderImageFloat32"),
            (storage::IMAGE, Scalar::I64 | Scalar::U64) => "shaderImageInt64Atomics",
            (storage::WORKGROUP, Scalar::F16) => float!("shaderSharedFloat16"),
            (storage::WORKGROUP, Scalar::F32) => float!("shaderSharedFloat32"),
            (storage::WORKGROUP, Scalar::F64) => float!("shaderSharedFloat64"),
            (storage::WORKGROUP, Scalar::I64 | Scalar::U64) => "shaderSharedInt64Atomics",
            (_, Scalar::F16) => float!("shaderBufferFloat16"),
            (_, Scalar::F32) => float!("shaderBufferFloat32"),
            (_, Scalar::F64) => float!("shaderBufferFloat64"),
            (_, Scalar::I64 | Scalar::U64) => "shaderBufferInt64Atomics",
            _ => return None,
        })
    }
}
