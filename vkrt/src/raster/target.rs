//! What a pass draws into, and what becomes of it before and after.

use crate::format::{ColorFormat, DepthStencil};
use crate::layout::Numeric;
use crate::resource::View;
use crate::shape::Drawable;
use crate::{Image, Image2D};
use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store};

#[derive(Clone, Copy, Debug)]
pub(super) struct Attachment<'a> {
    pub view: &'a View,
    pub load: Load,
    pub store: Store,
}

/// A colour image as a pass's target, from [`Image::clear`], [`load`](Image::load) or
/// [`overwrite`](Image::overwrite). Its format is not part of its type.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ColorTarget<'a> {
    pub(super) attachment: Attachment<'a>,
    pub(super) clear: [f64; 4],
    pub(super) resolve: Option<&'a View>,
}

/// A depth image as a pass's target, from [`Image::clear`] or [`load`](Image::load).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct DepthTarget<'a> {
    pub(super) attachment: Attachment<'a>,
    pub(super) clear: vk::ClearDepthStencilValue,
}

/// A format that a pass can draw into; it settles what [`Image::clear`] takes and gives.
pub trait TargetFormat: crate::format::Format {
    /// `[f32; 4]` for float and normalised colours, `[u32; 4]` or `[i32; 4]` for integers, and `f32` for depth.
    type Clear: Copy + Default;
    /// [`ColorTarget`] or [`DepthTarget`].
    type Target<'a>;

    #[doc(hidden)]
    fn target<S: Drawable>(image: &Image<S, Self>, load: Load, clear: Self::Clear) -> Self::Target<'_>
    where
        Self: Sized;
}

impl<P: ColorFormat> TargetFormat for P {
    type Clear = [P::Channel; 4];
    type Target<'a> = ColorTarget<'a>;

    fn target<S: Drawable>(image: &Image<S, P>, load: Load, clear: Self::Clear) -> ColorTarget<'_> {
        ColorTarget::over(&image.view, load, clear.map(Into::into))
    }
}

macro_rules! depth_targets {
    ($($format:ident)*) => {$(
        impl TargetFormat for crate::format::$format {
            type Clear = f32;
            type Target<'a> = DepthTarget<'a>;

            fn target<S: Drawable>(image: &Image<S, Self>, load: Load, depth: f32) -> DepthTarget<'_> {
                let attachment = Attachment { view: &image.view, load, store: Store::STORE };
                DepthTarget { attachment, clear: vk::ClearDepthStencilValue { depth, stencil: 0 } }
            }
        }
    )*};
}

depth_targets!(Depth16 Depth32F DepthStencil);

/// A pass draws into the first level of the handle; take a [`mip`](Image::mip) or a
/// [`layer`](Image::layer) to draw into another.
impl<S: Drawable, P: TargetFormat> Image<S, P> {
    /// A target that the pass first fills with `value`: a linear colour, or a depth within 0 to 1.
    /// A stencil is cleared to 0.
    pub fn clear(&self, value: P::Clear) -> P::Target<'_> {
        P::target(self, Load::CLEAR, value)
    }

    /// A target that keeps what it holds.
    pub fn load(&self) -> P::Target<'_> {
        P::target(self, Load::LOAD, P::Clear::default())
    }

    /// A target whose every pixel the pass draws over; those that it misses hold anything.
    pub fn overwrite(&self) -> P::Target<'_> {
        P::target(self, Load::DONT_CARE, P::Clear::default())
    }
}

impl<S: Drawable> Image<S, DepthStencil> {
    /// As [`clear`](Image::clear), with a value for the stencil.
    pub fn clear_with_stencil(&self, depth: f32, stencil: u8) -> DepthTarget<'_> {
        DepthTarget {
            clear: vk::ClearDepthStencilValue { depth, stencil: stencil.into() },
            ..self.clear(depth)
        }
    }
}

impl<'a> ColorTarget<'a> {
    pub(crate) fn over(view: &'a View, load: Load, clear: [f64; 4]) -> Self {
        Self { attachment: Attachment { view, load, store: Store::STORE }, clear, resolve: None }
    }

    /// Averages this multisampled target into `image` when the pass ends.
    pub fn resolve<P: ColorFormat>(self, image: &'a Image2D<P>) -> Self {
        Self { resolve: Some(&image.view), ..self }
    }

    /// As [`resolve`](Self::resolve), into the image of another target.
    pub fn resolve_into(self, target: ColorTarget<'a>) -> Self {
        Self { resolve: Some(target.attachment.view), ..self }
    }

    /// The same image, first filled with this linear colour.
    pub fn cleared(self, color: [f32; 4]) -> Self {
        Self {
            attachment: Attachment { load: Load::CLEAR, ..self.attachment },
            clear: color.map(f64::from),
            ..self
        }
    }

    /// Lets the image hold anything after the pass, which saves memory traffic once it is resolved.
    pub fn discard(self) -> Self {
        Self { attachment: Attachment { store: Store::DONT_CARE, ..self.attachment }, ..self }
    }

    /// Its size in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.attachment.size()
    }

    /// Its number of samples a pixel.
    pub fn samples(&self) -> u32 {
        self.attachment.view.info().samples.as_raw()
    }

    /// Its Vulkan format.
    pub fn raw_format(&self) -> vk::Format {
        self.attachment.view.info().format
    }
}

impl DepthTarget<'_> {
    /// Lets the image hold anything after the pass, which saves memory traffic.
    pub fn discard(self) -> Self {
        Self { attachment: Attachment { store: Store::DONT_CARE, ..self.attachment }, ..self }
    }
}

impl Attachment<'_> {
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.view.size();
        [width, height]
    }
}

pub(super) fn clear_color(value: [f64; 4], numeric: Numeric) -> vk::ClearValue {
    let color = match numeric {
        Numeric::Float => vk::ClearColorValue { float32: value.map(|channel| channel as f32) },
        Numeric::Sint => vk::ClearColorValue { int32: value.map(|channel| channel as i32) },
        Numeric::Uint => vk::ClearColorValue { uint32: value.map(|channel| channel as u32) },
    };
    vk::ClearValue { color }
}

/// The colour targets of a pass, in the order of the shader's output locations: `()`, one
/// [`ColorTarget`], or a tuple, an array or a slice of them.
pub trait ColorTargets<'a> {
    #[doc(hidden)]
    fn list(self) -> impl AsRef<[ColorTarget<'a>]>;
}

impl<'a> ColorTargets<'a> for ColorTarget<'a> {
    fn list(self) -> impl AsRef<[Self]> {
        [self]
    }
}

impl<'a, const N: usize> ColorTargets<'a> for [ColorTarget<'a>; N] {
    fn list(self) -> impl AsRef<[ColorTarget<'a>]> {
        self
    }
}

impl<'a> ColorTargets<'a> for &[ColorTarget<'a>] {
    fn list(self) -> impl AsRef<[ColorTarget<'a>]> {
        self
    }
}

macro_rules! tuples {
    (@target $name:ident $life:lifetime) => { ColorTarget<$life> };
    ($(($($name:ident)*))*) => {$(
        impl<'a> ColorTargets<'a> for ($(tuples!(@target $name 'a),)*) {
            fn list(self) -> impl AsRef<[ColorTarget<'a>]> {
                let ($($name,)*) = self;
                [$($name),*]
            }
        }
    )*};
}

tuples!(() (a b) (a b c) (a b c d) (a b c d e) (a b c d e f) (a b c d e f g) (a b c d e f g h));
