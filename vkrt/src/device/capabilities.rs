//! What a device needs in order to run a SPIR-V module.

use super::DeviceInfo;
use crate::layout::StageDesc;
use ash::vk;

/// The feature behind each SPIR-V capability that is optional.
const FEATURES: &[(u32, &str)] = &[
    (2, "geometryShader"),
    (3, "tessellationShader"),
    (9, "shaderFloat16"),
    (10, "shaderFloat64"),
    (11, "shaderInt64"),
    (22, "shaderInt16"),
    (39, "shaderInt8"),
    (45, "imageCubeArray"),
    (55, "shaderStorageImageReadWithoutFormat"),
    (56, "shaderStorageImageWriteWithoutFormat"),
    (4433, "storageBuffer16BitAccess"),
    (4448, "storageBuffer8BitAccess"),
    (5302, "runtimeDescriptorArray"),
    (5347, "bufferDeviceAddress"),
];

impl DeviceInfo {
    /// The first thing that `stage` needs and this device lacks, by its Vulkan name.
    pub(crate) fn lacks_for(&self, stage: &StageDesc) -> Option<String> {
        let minor_needed = match stage.spirv.get(5).copied().unwrap_or(0) {
            0..=3 => 1,
            4 | 5 => 2,
            _ => 3,
        };
        if vk::api_version_minor(self.api_version) < minor_needed {
            return Some(format!("Vulkan 1.{minor_needed}"));
        }
        let announced =
            FEATURES.iter().filter(|(id, _)| stage.capabilities.contains(id)).map(|(_, name)| *name);
        announced
            .chain(stage.features.iter().map(|name| &**name))
            .find(|name| !self.has(name))
            .map(Into::into)
    }
}
