//! Pictures in PNG and JPEG files.

use super::Image2D;
use super::format::{self, ColorFormat};
use crate::error::{Error, Result, check_limit};
use crate::queue::Gpu;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader};
use std::io::{BufRead, Cursor, Seek};
use std::path::Path;

/// The most pixels that a file may hold: 16,384 squared.
const MOST_PIXELS: u64 = 1 << 28;

/// A format that pictures can be opened in and saved from. Values pass through as they are
/// stored, so the `Srgb` formats are those that a shader sees in linear light.
pub trait FileFormat: ColorFormat {
    #[doc(hidden)]
    const COLOR: ExtendedColorType;
    #[doc(hidden)]
    fn samples(picture: DynamicImage) -> Vec<Self::Texel>;
    /// Turns the order of a texel's channels to the file's, or back.
    #[doc(hidden)]
    fn reorder(_texels: &mut [Self::Texel]) {}
}

macro_rules! file_formats {
    ($($format:ident: $color:ident, $convert:ident $(, $swap:tt)?;)*) => {$(
        impl FileFormat for format::$format {
            const COLOR: ExtendedColorType = ExtendedColorType::$color;

            fn samples(picture: DynamicImage) -> Vec<Self::Texel> {
                bytemuck::cast_vec(picture.$convert().into_raw().into_boxed_slice().into_vec())
            }

            $(fn reorder(texels: &mut [Self::Texel]) {
                texels.iter_mut().for_each(|texel| texel.swap $swap);
            })?
        }
    )*};
}

file_formats! {
    R8: L8, into_luma8;
    R16: L16, into_luma16;
    Rgba8: Rgba8, into_rgba8;
    Rgba8Srgb: Rgba8, into_rgba8;
    Rgba16: Rgba16, into_rgba16;
    Bgra8: Rgba8, into_rgba8, (0, 2);
    Bgra8Srgb: Rgba8, into_rgba8, (0, 2);
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Refuses a picture that is too large from its header alone, and turns a photo upright.
fn decode(gpu: &Gpu, source: impl BufRead + Seek) -> Result<DynamicImage, Cause> {
    let mut decoder = ImageReader::new(source).with_guessed_format()?.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_limit("maxImageDimension2D", width.max(height), gpu.info().limits.max_image_dimension2_d)?;
    check_limit("on a file's pixels", u64::from(width) * u64::from(height), MOST_PIXELS)?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

impl<P: FileFormat> Image2D<P> {
    /// Opens a PNG or JPEG file of up to 2<sup>28</sup> pixels, whatever its name ends in.
    ///
    /// # Errors
    /// [`Error::File`] if it cannot be read, is broken or is too large; otherwise as [`new`](Self::new).
    pub fn open(gpu: &Gpu, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || decode(gpu, std::io::BufReader::new(std::fs::File::open(path)?));
        Self::from_picture(gpu, read().map_err(|cause| Error::File { path: path.into(), cause })?)
    }

    /// As [`open`](Self::open), for a file's bytes.
    pub fn decode(gpu: &Gpu, bytes: &[u8]) -> Result<Self> {
        let picture = decode(gpu, Cursor::new(bytes));
        Self::from_picture(
            gpu,
            picture.map_err(|cause| Error::File { path: "(picture in memory)".into(), cause })?,
        )
    }

    fn from_picture(gpu: &Gpu, picture: DynamicImage) -> Result<Self> {
        let size = [picture.width(), picture.height()];
        let mut texels = P::samples(picture);
        P::reorder(&mut texels);
        Self::from_texels(gpu, size, &texels)
    }

    /// Saves the first level as PNG, once the work that writes it has finished.
    ///
    /// # Errors
    /// [`Error::File`] if the name ends in anything but `.png`, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let failed = |cause: Cause| Error::File { path: path.into(), cause };
        if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
            return Err(failed("pictures are saved as PNG, so the name must end in `.png`".into()));
        }
        let ([width, height], mut texels) = (self.size(), self.to_vec()?);
        P::reorder(&mut texels);
        // Encoded first, so that a failure leaves an existing file alone.
        let mut png = Vec::new();
        image::codecs::png::PngEncoder::new(&mut png)
            .write_image(bytemuck::cast_slice(&texels), width, height, P::COLOR)
            .map_err(|cause| failed(cause.into()))?;
        std::fs::write(path, png).map_err(|cause| failed(cause.into()))
    }
}
