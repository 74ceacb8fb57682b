//! The canvas itself.

use super::frame::{Frame, Sources, is_linear};
use super::image::sealed::ImageSource;
use super::list::DrawList;
use super::record::Recorder;
use super::render::{self, Backend, Renderer};
use crate::format::{ColorFormat, Rgba8};
use crate::{Commands, Error, Gpu, Image2D, Result};

/// An image to draw on in 2D, which keeps its contents from frame to frame.
///
/// Its pixels are premultiplied by their alpha. An `Rgba8` canvas holds and blends sRGB-encoded values,
/// as a web page does; an `Rgba16F` one holds and blends linear light, which may exceed 1.
pub struct Canvas<P = Rgba8> {
    recorder: Recorder,
    renderer: Renderer<P>,
}

impl Canvas {
    /// A transparent `Rgba8` canvas.
    ///
    /// With 4 `samples`, edges are anti-aliased. With 1, a pixel is painted if its centre is inside, and
    /// only text keeps its grey levels.
    ///
    /// # Errors
    /// As [`Image2D::new`] and [`from_image`](Self::from_image).
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Result<Self> {
        Self::from_image(Image2D::new(gpu, size)?, samples)
    }

    /// Saves it as PNG, with the straight alpha that files have.
    ///
    /// # Errors
    /// As [`Image2D::save`].
    #[cfg(feature = "image")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        let mut texels = self.image().to_vec()?;
        for texel in texels.iter_mut().filter(|texel| texel[3] != u8::MAX) {
            let premultiplied = peniko::color::PremulRgba8::from_u8_array(*texel);
            *texel =
                peniko::color::PremulColor::from(premultiplied).un_premultiply().to_rgba8().to_u8_array();
        }
        Image2D::<Rgba8>::from_texels(self.gpu(), self.image().size(), &texels)?.save(path)
    }
}

impl<P: ColorFormat> Canvas<P> {
    /// A canvas that draws on `image`, over what it holds: an `Rgba16F` image for HDR, or a 3D frame.
    ///
    /// # Errors
    /// If `samples` is neither 1 nor 4, the device lacks that many for the format, or memory runs out.
    pub fn from_image(image: Image2D<P>, samples: u32) -> Result<Self> {
        if !matches!(samples, 1 | 4) {
            return Err(Error::Invalid { what: "`samples`".into(), rule: "a canvas has 1 or 4" });
        }
        let frame = Frame::new(image.size(), is_linear::<P>(), Sources::new(image.raw_view()?));
        Ok(Self { recorder: Recorder::new(frame), renderer: Renderer::new(image, samples)? })
    }

    /// The pixels, to read, write, sample, filter or show. A later frame draws over whatever they hold.
    pub fn image(&self) -> &Image2D<P> {
        &self.renderer.image
    }

    /// The device that it lives on.
    pub fn gpu(&self) -> &Gpu {
        self.image().gpu()
    }

    /// The number of samples a pixel: 1 or 4.
    pub fn samples(&self) -> u32 {
        self.renderer.samples
    }

    /// The backend that draws all the frames that it can.
    pub fn backend(&self) -> Backend {
        self.renderer.backend
    }

    /// Overrides the backend that was chosen for the device. One that cannot run says why at the next frame.
    pub fn set_backend(&mut self, backend: Backend) {
        self.renderer.backend = backend;
    }

    /// Starts a frame.
    pub fn list(&mut self) -> DrawList<'_> {
        DrawList::new(&mut self.recorder, &mut self.renderer)
    }

    /// Records blending the canvas over all of `target`, stretched to fit.
    ///
    /// # Errors
    /// If `target` is the canvas's own image, or its format cannot be blended.
    pub fn overlay<Q: ColorFormat>(&self, commands: &mut Commands, target: &Image2D<Q>) -> Result<()> {
        render::overlay(commands, self.image(), target)
    }
}

impl<P: ColorFormat> ImageSource for Canvas<P> {
    type Format = P;
    const IS_PREMULTIPLIED: bool = true;

    fn pixels(&self) -> &Image2D<P> {
        self.image()
    }
}

impl<P> std::fmt::Debug for Canvas<P> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Canvas").field(&self.renderer.image).finish()
    }
}
