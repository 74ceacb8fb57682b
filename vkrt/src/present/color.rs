//! Colour spaces, and the way from linear light into each.

use crate::error::{Error, Result};
use ash::vk;
use glam::{DMat3, DVec3, Mat3};

/// What a display is sent. Whatever it is, pictures are drawn in linear light with sRGB's primaries
/// and SDR white at 1.0; brighter colours go above 1, and wider ones below 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// sRGB, which every surface has.
    #[default]
    Srgb,
    /// Display P3 in 8 bits.
    DisplayP3,
    /// Linear half floats with sRGB's primaries (scRGB).
    ExtendedLinearSrgb,
    /// Linear half floats with P3's primaries.
    ExtendedLinearP3,
    /// BT.2020's primaries under the ST 2084 curve, in 10 bits.
    Hdr10,
}

/// How light becomes stored values. The numbers are those of `CURVE` in `show.frag`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Curve {
    Linear = 0,
    Srgb = 1,
    Pq = 2,
}

/// The chromaticities of red, green and blue.
type Primaries = [[f64; 2]; 3];

const BT709: Primaries = [[0.640, 0.330], [0.300, 0.600], [0.150, 0.060]];
const P3: Primaries = [[0.680, 0.320], [0.265, 0.690], [0.150, 0.060]];
const BT2020: Primaries = [[0.708, 0.292], [0.170, 0.797], [0.131, 0.046]];
const D65: [f64; 2] = [0.3127, 0.3290];

const SCRGB_UNIT_NITS: f32 = 80.0;
/// BT.2408's reference white.
const HDR10_WHITE_NITS: f32 = 203.0;
const PQ_TOP_NITS: f32 = 10_000.0;

/// Whether the device turns its values to linear light and back by itself.
pub(super) fn is_srgb(format: vk::Format) -> bool {
    matches!(
        format,
        vk::Format::R8_SRGB | vk::Format::R8G8_SRGB | vk::Format::R8G8B8A8_SRGB | vk::Format::B8G8R8A8_SRGB
    )
}

pub(super) fn is_float(format: vk::Format) -> bool {
    matches!(
        format,
        vk::Format::R16_SFLOAT
            | vk::Format::R32_SFLOAT
            | vk::Format::R16G16_SFLOAT
            | vk::Format::R32G32_SFLOAT
            | vk::Format::R16G16B16A16_SFLOAT
            | vk::Format::R32G32B32A32_SFLOAT
            | vk::Format::B10G11R11_UFLOAT_PACK32
            | vk::Format::D32_SFLOAT
    )
}

fn to_xyz(primaries: Primaries) -> DMat3 {
    let xyz = |[x, y]: [f64; 2]| DVec3::new(x, y, 1.0 - x - y) / y;
    let [red, green, blue] = primaries.map(xyz);
    let unscaled = DMat3::from_cols(red, green, blue);
    unscaled * DMat3::from_diagonal(unscaled.inverse() * xyz(D65))
}

impl ColorSpace {
    pub(super) const ALL: [Self; 5] =
        [Self::Srgb, Self::DisplayP3, Self::ExtendedLinearSrgb, Self::ExtendedLinearP3, Self::Hdr10];

    pub(super) fn raw(self) -> vk::ColorSpaceKHR {
        match self {
            Self::Srgb => vk::ColorSpaceKHR::SRGB_NONLINEAR,
            Self::DisplayP3 => vk::ColorSpaceKHR::DISPLAY_P3_NONLINEAR_EXT,
            Self::ExtendedLinearSrgb => vk::ColorSpaceKHR::EXTENDED_SRGB_LINEAR_EXT,
            Self::ExtendedLinearP3 => vk::ColorSpaceKHR::DISPLAY_P3_LINEAR_EXT,
            Self::Hdr10 => vk::ColorSpaceKHR::HDR10_ST2084_EXT,
        }
    }

    pub(super) fn curve(self) -> Curve {
        match self {
            Self::Srgb | Self::DisplayP3 => Curve::Srgb,
            Self::ExtendedLinearSrgb | Self::ExtendedLinearP3 => Curve::Linear,
            Self::Hdr10 => Curve::Pq,
        }
    }

    fn primaries(self) -> Primaries {
        match self {
            Self::Srgb | Self::ExtendedLinearSrgb => BT709,
            Self::DisplayP3 | Self::ExtendedLinearP3 => P3,
            Self::Hdr10 => BT2020,
        }
    }
}

/// A colour space, and how bright SDR white is in it. A [`ColorSpace`] converts to one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Encoding {
    /// The colour space.
    pub color_space: ColorSpace,
    /// The display's SDR white, which the HDR spaces show for 1.0. `None` is 203 nits in HDR10, and 80
    /// in the extended-linear spaces, where that leaves values as they are.
    pub sdr_white_nits: Option<f32>,
}

impl From<ColorSpace> for Encoding {
    fn from(color_space: ColorSpace) -> Self {
        Self { color_space, sdr_white_nits: None }
    }
}

impl Encoding {
    pub(super) fn check(self) -> Result<()> {
        match self.sdr_white_nits {
            Some(nits) if !(nits > 0.0 && nits <= PQ_TOP_NITS) => Err(Error::invalid(
                format!("an SDR white of {nits} nits"),
                "it must be above 0 and at most 10,000",
            )),
            _ => Ok(()),
        }
    }

    /// From linear sRGB to what the curve takes.
    pub(super) fn matrix(self) -> Mat3 {
        let scale = match self.color_space.curve() {
            Curve::Srgb => 1.0,
            Curve::Linear => self.sdr_white_nits.unwrap_or(SCRGB_UNIT_NITS) / SCRGB_UNIT_NITS,
            Curve::Pq => self.sdr_white_nits.unwrap_or(HDR10_WHITE_NITS) / PQ_TOP_NITS,
        };
        match self.color_space.primaries() {
            BT709 => Mat3::IDENTITY * scale,
            wider => (to_xyz(wider).inverse() * to_xyz(BT709)).as_mat3() * scale,
        }
    }
}

/// What an HDR10 display is told of the content, so that it can fit it to its own range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HdrMetadata {
    /// The brightest that the mastering display shows; 1,000 by default.
    pub max_nits: f32,
    /// The darkest that it shows; 0.001 by default.
    pub min_nits: f32,
    /// The brightest pixel (MaxCLL); 0, the default, if that is not known.
    pub max_content_nits: f32,
    /// The highest average of a frame (MaxFALL); 0, the default, if that is not known.
    pub max_frame_average_nits: f32,
}

impl Default for HdrMetadata {
    fn default() -> Self {
        Self { max_nits: 1000.0, min_nits: 0.001, max_content_nits: 0.0, max_frame_average_nits: 0.0 }
    }
}

impl HdrMetadata {
    /// Wayland compositors end the connection of a client that sends other numbers.
    pub(super) fn check(&self) -> Result<()> {
        let Self { max_nits, min_nits, max_content_nits, max_frame_average_nits } = *self;
        let in_range = |nits: f32| nits == 0.0 || (nits > min_nits && nits <= max_nits);
        if (0.0..max_nits).contains(&min_nits)
            && max_nits <= PQ_TOP_NITS
            && in_range(max_content_nits)
            && in_range(max_frame_average_nits)
            && (max_content_nits == 0.0 || max_frame_average_nits <= max_content_nits)
        {
            return Ok(());
        }
        let rule =
            "it needs 0 <= min < frame average <= content <= max <= 10,000, where the middle two may be 0";
        Err(Error::invalid(format!("{self:?}"), rule))
    }

    pub(super) fn raw(&self) -> vk::HdrMetadataEXT<'static> {
        let point = |[x, y]: [f64; 2]| vk::XYColorEXT { x: x as f32, y: y as f32 };
        let [red, green, blue] = BT2020.map(point);
        vk::HdrMetadataEXT::default()
            .display_primary_red(red)
            .display_primary_green(green)
            .display_primary_blue(blue)
            .white_point(point(D65))
            .max_luminance(self.max_nits)
            .min_luminance(self.min_nits)
            .max_content_light_level(self.max_content_nits)
            .max_frame_average_light_level(self.max_frame_average_nits)
    }
}
