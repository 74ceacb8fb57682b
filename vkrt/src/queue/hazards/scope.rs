//! The parts of the GPU that barriers go between.

use ash::vk::{AccessFlags as Access, PipelineStageFlags as Stage};

/// The part of the GPU that a command runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Compute,
    IndirectCompute,
    Transfer,
    Graphics,
    Any,
}

pub(super) const SCOPES: usize = Scope::Any as usize + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Masks(pub Stage, pub Access);

impl Scope {
    #[inline]
    pub(super) fn masks(self) -> Masks {
        let shader = Access::SHADER_READ | Access::SHADER_WRITE | Access::UNIFORM_READ;
        let all = Access::MEMORY_READ | Access::MEMORY_WRITE;
        match self {
            Self::Compute => Masks(Stage::COMPUTE_SHADER, shader),
            Self::IndirectCompute => {
                Masks(Stage::COMPUTE_SHADER | Stage::DRAW_INDIRECT, shader | Access::INDIRECT_COMMAND_READ)
            }
            Self::Transfer => Masks(Stage::TRANSFER, Access::TRANSFER_READ | Access::TRANSFER_WRITE),
            Self::Graphics => Masks(Stage::ALL_GRAPHICS, all),
            Self::Any => Masks(Stage::ALL_COMMANDS, all),
        }
    }
}

impl std::ops::BitOrAssign for Masks {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = Self(self.0 | other.0, self.1 | other.1);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub from: Masks,
    pub to: Masks,
}
