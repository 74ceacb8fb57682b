//! One picture for a window.

use super::show::{fit, reach};
use super::{ShowDesc, Swapchain};
use crate::error::{Error, Result};
use crate::resource::View;
use crate::{ColorTarget, Commands, Rect, Texture};
use ash::vk::AttachmentLoadOp as Load;

/// The answer to an acquire.
#[derive(Debug)]
#[must_use]
pub enum Acquired<'a> {
    /// A frame to draw.
    Frame(Frame<'a>),
    /// There is none yet: ask again soon. A blocking acquire says this only of a window that changes
    /// faster than swapchains can be made.
    Busy,
    /// The window has no area: skip drawing until it is resized.
    Minimized,
}

/// A picture on its way to a window. Draw into it and [`present`](Self::present) it, or let it
/// [`show`](Self::show) an image. Dropping it shows nothing, and does no harm.
///
/// Its targets take linear light with SDR white at 1.0, whatever the display is sent. For sRGB they
/// are the swapchain's own image; for other colour spaces they are half floats that `present` encodes.
/// They start out holding anything.
///
/// A target cannot outlive its frame:
///
/// ```compile_fail,E0505
/// # fn example(frame: vkrt::present::Frame, a: vkrt::Commands, mut b: vkrt::Commands) {
/// let target = frame.load();
/// frame.present(a);
/// b.pass(target, None);
/// # }
/// ```
#[derive(Debug)]
#[must_use = "a frame shows nothing until it is presented"]
pub struct Frame<'a> {
    swapchain: &'a mut Swapchain,
    /// Whether the screen holds the frame before this one, which is what damage refers to.
    follows_on: bool,
}

impl<'a> Frame<'a> {
    pub(super) fn new(swapchain: &'a mut Swapchain) -> Self {
        Self { follows_on: !std::mem::replace(&mut swapchain.behind, true), swapchain }
    }

    /// Its size in pixels, which for a moment can differ from the size that the window last reported.
    pub fn size(&self) -> [u32; 2] {
        self.swapchain.chain().size
    }

    fn view(&self) -> &View {
        let chain = self.swapchain.chain();
        chain.linear.as_ref().map_or(chain.image(), |linear| &linear.view)
    }

    /// A target that the pass first fills with this colour.
    pub fn clear(&self, color: [f32; 4]) -> ColorTarget<'_> {
        self.load().cleared(color)
    }

    /// A target that keeps what earlier passes of this frame drew.
    pub fn load(&self) -> ColorTarget<'_> {
        ColorTarget::over(self.view(), Load::LOAD, [0.0; 4])
    }

    /// A target whose every pixel the pass draws over.
    pub fn overwrite(&self) -> ColorTarget<'_> {
        ColorTarget::over(self.view(), Load::DONT_CARE, [0.0; 4])
    }

    /// The swapchain's own image in any colour space, for a pass whose shaders encode every pixel
    /// themselves. Commands that draw into it are presented as they are.
    pub fn encoded(&self) -> ColorTarget<'_> {
        ColorTarget::over(self.swapchain.chain().image(), Load::DONT_CARE, [0.0; 4])
    }

    /// Submits `commands`, which draw the frame, and queues it for the screen. It returns the frame's
    /// number, counted from 1. If the commands do not draw into the frame, it is black.
    ///
    /// All that draws into the frame must be in `commands`; submitting such commands in any other way
    /// is [`Error::OutsideFrame`].
    ///
    /// # Errors
    /// As [`Commands::submit`], and [`Error::SurfaceLost`]. A window that has changed meanwhile is no
    /// error; see [`Swapchain::needs_frame`].
    pub fn present(self, commands: Commands) -> Result<u64> {
        self.finish(commands, std::iter::empty())
    }

    /// As [`present`](Self::present), with a hint that only these parts differ from the frame before.
    /// Every pixel must still be drawn.
    pub fn present_changed(self, commands: Commands, changed: &[Rect]) -> Result<u64> {
        self.finish(commands, changed.iter().copied())
    }

    /// Presents `image`, as it is after all work so far, scaled to fit between black bars.
    ///
    /// # Errors
    /// As [`present`](Self::present), and if the image is of another `Gpu`.
    pub fn show(self, image: impl Into<Texture>) -> Result<u64> {
        self.show_with(image, &ShowDesc::default())
    }

    /// As [`show`](Self::show), with settings.
    pub fn show_with(self, image: impl Into<Texture>, desc: &ShowDesc) -> Result<u64> {
        self.show_changed(image, desc, &[])
    }

    /// As [`show_with`](Self::show_with), with a hint that the frame before showed the same image in the
    /// same way, and only these texels have changed.
    pub fn show_changed(self, image: impl Into<Texture>, desc: &ShowDesc, changed: &[Rect]) -> Result<u64> {
        let (image, mut commands) = (image.into(), self.swapchain.gpu().commands()?);
        let (size, place) = (image.size(), fit(image.size(), self.size()));
        commands.show_encoded(image, self.encoded(), desc, self.swapchain.desc().encoding)?;
        self.finish(commands, changed.iter().map(|&rect| reach(rect, size, place)))
    }

    fn finish(self, mut commands: Commands, changed: impl Iterator<Item = Rect>) -> Result<u64> {
        if commands.gpu() != self.swapchain.gpu() {
            return Err(Error::WrongDevice { what: "the frame".into() });
        }
        let chain = self.swapchain.chain();
        if !writes(&mut commands, chain.image()) {
            match chain.linear.as_ref().filter(|linear| writes(&mut commands, &linear.view)) {
                Some(linear) => commands.show_encoded(
                    linear,
                    self.encoded(),
                    &ShowDesc::default(),
                    self.swapchain.desc().encoding,
                )?,
                None => _ = commands.pass(self.encoded().cleared([0.0, 0.0, 0.0, 1.0]), None)?,
            }
        }
        self.swapchain.present(commands, changed.filter(|_| self.follows_on))
    }
}

fn writes(commands: &mut Commands, view: &View) -> bool {
    commands
        .parts()
        .0
        .hazards
        .usages()
        .any(|(usage, written)| written && std::ptr::eq(usage, &view.image.usage))
}
