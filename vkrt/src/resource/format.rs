//! Pixel formats, as the type parameter of images.
//!
//! A bare name (`Rgba8`) is unsigned and normalised, so that a shader sees 0 to 1. `Snorm` is -1 to
//! 1, `Srgb` is decoded to linear when sampled, `F` is floating point, and `Uint` and `Sint` are integers.

use crate::layout::{FormatDesc, Numeric};
use ash::vk;
use bytemuck::Pod;
use half::f16;

mod sealed {
    pub trait Sealed {}
}

/// A pixel format.
pub trait Format: sealed::Sealed + Send + Sync + 'static {
    /// The Vulkan formats that can stand for it; an image takes the first that its device has.
    const RAW: &'static [vk::Format];
    #[doc(hidden)]
    const DESC: FormatDesc;
    /// The least that a texel takes.
    #[doc(hidden)]
    const TEXEL_BYTES: u32;
}

/// A format whose texels the host can read.
pub trait PlainFormat: Format {
    /// One texel as the host sees it, with its channels in the order of the format's name.
    type Texel: Pod;
}

/// A format for colours and other data: any but depth.
pub trait ColorFormat: PlainFormat {
    /// One channel as a shader sees it: `f32`, `u32` or `i32`.
    type Channel: Copy + Default + Into<f64>;
}

macro_rules! format_type {
    ($(#[$doc:meta])* $name:ident, $raw:expr, $numeric:ident, $glsl:expr, $depth:literal $(, $texel:ty)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl sealed::Sealed for $name {}

        impl Format for $name {
            const RAW: &'static [vk::Format] = &$raw;
            const DESC: FormatDesc =
                FormatDesc { name: stringify!($name), glsl: $glsl, numeric: Numeric::$numeric, depth: $depth };
            const TEXEL_BYTES: u32 = [$(size_of::<$texel>() as u32,)? 4][0];
        }

        $(impl PlainFormat for $name {
            type Texel = $texel;
        })?
    };
}

macro_rules! colors {
    (@channel Float) => { f32 };
    (@channel Uint) => { u32 };
    (@channel Sint) => { i32 };
    (@glsl) => { None };
    (@glsl $glsl:literal) => { Some($glsl) };
    ($($name:ident: $raw:ident, $texel:ty, $numeric:ident $(, $glsl:literal)?;)*) => {$(
        format_type! {
            #[doc = concat!("`VK_FORMAT_", stringify!($raw), "`, as `", stringify!($texel), "`", $("; GLSL's `", $glsl, "`",)? ".")]
            $name, [vk::Format::$raw], $numeric, colors!(@glsl $($glsl)?), false, $texel
        }
        impl ColorFormat for $name {
            type Channel = colors!(@channel $numeric);
        }
    )*};
}

colors! {
    R8: R8_UNORM, u8, Float, "r8";
    R8Snorm: R8_SNORM, i8, Float, "r8_snorm";
    R8Uint: R8_UINT, u8, Uint, "r8ui";
    R8Sint: R8_SINT, i8, Sint, "r8i";
    R16: R16_UNORM, u16, Float, "r16";
    R16Snorm: R16_SNORM, i16, Float, "r16_snorm";
    R16F: R16_SFLOAT, f16, Float, "r16f";
    R16Uint: R16_UINT, u16, Uint, "r16ui";
    R16Sint: R16_SINT, i16, Sint, "r16i";
    R32F: R32_SFLOAT, f32, Float, "r32f";
    R32Uint: R32_UINT, u32, Uint, "r32ui";
    R32Sint: R32_SINT, i32, Sint, "r32i";
    Rg8: R8G8_UNORM, [u8; 2], Float, "rg8";
    Rg8Snorm: R8G8_SNORM, [i8; 2], Float, "rg8_snorm";
    Rg8Uint: R8G8_UINT, [u8; 2], Uint, "rg8ui";
    Rg8Sint: R8G8_SINT, [i8; 2], Sint, "rg8i";
    Rg16: R16G16_UNORM, [u16; 2], Float, "rg16";
    Rg16Snorm: R16G16_SNORM, [i16; 2], Float, "rg16_snorm";
    Rg16F: R16G16_SFLOAT, [f16; 2], Float, "rg16f";
    Rg16Uint: R16G16_UINT, [u16; 2], Uint, "rg16ui";
    Rg16Sint: R16G16_SINT, [i16; 2], Sint, "rg16i";
    Rg32F: R32G32_SFLOAT, [f32; 2], Float, "rg32f";
    Rg32Uint: R32G32_UINT, [u32; 2], Uint, "rg32ui";
    Rg32Sint: R32G32_SINT, [i32; 2], Sint, "rg32i";
    Rgba8: R8G8B8A8_UNORM, [u8; 4], Float, "rgba8";
    Rgba8Snorm: R8G8B8A8_SNORM, [i8; 4], Float, "rgba8_snorm";
    Rgba8Uint: R8G8B8A8_UINT, [u8; 4], Uint, "rgba8ui";
    Rgba8Sint: R8G8B8A8_SINT, [i8; 4], Sint, "rgba8i";
    Rgba16: R16G16B16A16_UNORM, [u16; 4], Float, "rgba16";
    Rgba16Snorm: R16G16B16A16_SNORM, [i16; 4], Float, "rgba16_snorm";
    Rgba16F: R16G16B16A16_SFLOAT, [f16; 4], Float, "rgba16f";
    Rgba16Uint: R16G16B16A16_UINT, [u16; 4], Uint, "rgba16ui";
    Rgba16Sint: R16G16B16A16_SINT, [i16; 4], Sint, "rgba16i";
    Rgba32F: R32G32B32A32_SFLOAT, [f32; 4], Float, "rgba32f";
    Rgba32Uint: R32G32B32A32_UINT, [u32; 4], Uint, "rgba32ui";
    Rgba32Sint: R32G32B32A32_SINT, [i32; 4], Sint, "rgba32i";
    R64Uint: R64_UINT, u64, Uint, "r64ui";
    R64Sint: R64_SINT, i64, Sint, "r64i";
    R8Srgb: R8_SRGB, u8, Float;
    Rg8Srgb: R8G8_SRGB, [u8; 2], Float;
    Rgba8Srgb: R8G8B8A8_SRGB, [u8; 4], Float;
    Bgra8: B8G8R8A8_UNORM, [u8; 4], Float;
    Bgra8Srgb: B8G8R8A8_SRGB, [u8; 4], Float;
    Rgb10A2: A2B10G10R10_UNORM_PACK32, u32, Float, "rgb10_a2";
    Rgb10A2Uint: A2B10G10R10_UINT_PACK32, u32, Uint, "rgb10_a2ui";
    Rg11B10F: B10G11R11_UFLOAT_PACK32, u32, Float, "r11f_g11f_b10f";
}

format_type! {
    /// 16 bits of normalised depth, which every device has.
    Depth16, [vk::Format::D16_UNORM], Float, None, true, u16
}
format_type! {
    /// 32 bits of floating-point depth.
    Depth32F, [vk::Format::D32_SFLOAT], Float, None, true, f32
}
format_type! {
    /// At least 24 bits of depth and 8 of stencil, in whichever form the device has.
    DepthStencil, [vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT], Float, None, true
}
