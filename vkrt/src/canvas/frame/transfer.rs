//! Between sRGB-encoded values and linear light.

use crate::ash::vk;
use crate::format::ColorFormat;

/// How values change on their way to the target. They mirror shaders/canvas/transfer.glsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Keep = 0,
    Decode = 1,
    Encode = 2,
}

impl Transfer {
    #[inline]
    pub fn between(linear_source: bool, linear_target: bool) -> Self {
        match (linear_source, linear_target) {
            (false, true) => Self::Decode,
            (true, false) => Self::Encode,
            _ => Self::Keep,
        }
    }
}

/// Whether shaders see linear light in an image of this format, rather than sRGB-encoded values.
#[inline]
pub(crate) fn is_linear<P: ColorFormat>() -> bool {
    use vk::Format as F;
    let encoded = [F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM, F::R16G16B16A16_UNORM, F::A2B10G10R10_UNORM_PACK32];
    let partial = [F::R8_UNORM, F::R8G8_UNORM, F::R16_UNORM, F::R16G16_UNORM];
    !encoded.contains(&P::RAW[0]) && !partial.contains(&P::RAW[0])
}
