//! The depth and multisampled images that go with a colour target.

use crate::format::{self, ColorFormat, Depth32F, Format};
use crate::{ColorTarget, Commands, Error, Gpu, Image2D, Image2DMultisampled, Pass, Result};
use ash::vk;

/// A multisampled image of any colour format.
trait Samples: Send + Sync {
    fn target(&self) -> ColorTarget<'_>;
}

impl<P: ColorFormat> Samples for Image2DMultisampled<P> {
    fn target(&self) -> ColorTarget<'_> {
        self.overwrite()
    }
}

fn multisampled(gpu: &Gpu, like: &ColorTarget<'_>, samples: u32) -> Result<Box<dyn Samples>> {
    macro_rules! one_of {
        ($($format:ident)*) => {$(
            if format::$format::RAW.contains(&like.raw_format()) {
                return Ok(Box::new(Image2DMultisampled::<format::$format>::new_multisampled(gpu, like.size(), samples)?));
            }
        )*};
    }
    one_of!(Rgba8Srgb Bgra8Srgb Rgba8 Bgra8 Rgba16F Rgba32F Rgb10A2);
    Err(Error::Invalid {
        what: format!("a target of {:?}", like.raw_format()),
        rule: "a renderer multisamples only RGBA formats of 8, 10, 16 and 32 bits; give it a multisampled target",
    })
}

enum DepthImage {
    None,
    Plain(Image2D<Depth32F>),
    Multisampled(Image2DMultisampled<Depth32F>),
}

pub(super) struct Targets {
    /// The size, format and samples of the target that these go with, and the samples drawn.
    made_for: ([u32; 2], vk::Format, u32, u32),
    color: Option<Box<dyn Samples>>,
    depth: DepthImage,
}

impl Targets {
    /// Begins a pass that clears `target`, and makes the images in `kept` unless those suit it.
    pub fn begin<'c>(
        kept: &mut Option<Self>,
        commands: &'c mut Commands,
        target: ColorTarget<'_>,
        background: [f32; 4],
        samples: u32,
        with_depth: bool,
    ) -> Result<Pass<'c>> {
        let samples = if target.samples() > 1 { target.samples() } else { samples };
        let (gpu, size) = (commands.gpu(), target.size());
        let made_for = (size, target.raw_format(), target.samples(), samples);
        let images = match kept.take().filter(|images| images.made_for == made_for) {
            Some(images) => images,
            None => Self {
                made_for,
                color: (samples != target.samples())
                    .then(|| multisampled(gpu, &target, samples))
                    .transpose()?,
                depth: match samples {
                    _ if !with_depth => DepthImage::None,
                    1 => DepthImage::Plain(Image2D::new(gpu, size)?),
                    _ => DepthImage::Multisampled(Image2DMultisampled::new_multisampled(gpu, size, samples)?),
                },
            },
        };
        let images = kept.insert(images);
        let color =
            images.color.as_ref().map_or(target, |color| color.target().resolve_into(target).discard());
        let depth = match &images.depth {
            DepthImage::None => None,
            DepthImage::Plain(depth) => Some(depth.clear(1.0).discard()),
            DepthImage::Multisampled(depth) => Some(depth.clear(1.0).discard()),
        };
        commands.pass(color.cleared(background), depth)
    }
}
