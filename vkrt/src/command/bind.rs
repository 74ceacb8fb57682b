//! The types that a struct's fields can have, to be bound to descriptors.

use super::Binder;
use crate::error::{Error, Result};
use crate::format::{ColorFormat, Format};
use crate::layout::{Data, DescriptorKind as Kind, FormatDesc, ImageShape, Numeric, ResourceType};
use crate::shape::Shape;
use crate::{Buffer, Image, Sampled, Sampler, TexelBuffer, Texture};
use ash::vk::{self, Handle};

/// A type that binds to a descriptor, or to an array of them.
///
/// # Safety
/// `TYPE` must say truly what `bind` binds. Only vkrt implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be bound to a descriptor",
    label = "not a buffer, an image or a sampler",
    note = "a plain value takes `#[push]`, `#[uniform]` or `#[spec]` on its field"
)]
pub unsafe trait Bind {
    #[doc(hidden)]
    const TYPE: ResourceType<'static>;

    /// How many descriptors it fills.
    #[doc(hidden)]
    #[inline]
    fn count(&self) -> usize {
        1
    }

    /// Binds the whole of binding number `index` at once if it can, and says whether it did.
    #[doc(hidden)]
    #[inline]
    fn bind_as_group(&self, _binder: &mut Binder<'_>, _index: usize) -> Result<bool> {
        Ok(false)
    }

    /// Fills descriptors of binding number `index`, from `element` on.
    #[doc(hidden)]
    fn bind(&self, binder: &mut Binder<'_>, index: usize, element: usize) -> Result<()>;
}

/// Implements `Bind` for a type that fills one descriptor.
macro_rules! bind_one {
    ($([$($generics:tt)*] $ty:ty = $description:expr, |$self:ident, $binder:ident, $index:ident, $element:ident| $body:expr;)*) => {$(
        // SAFETY: the description is made from the type's own parameters.
        unsafe impl<$($generics)*> Bind for $ty {
            const TYPE: ResourceType<'static> = $description;

            #[inline]
            fn bind(&$self, $binder: &mut Binder<'_>, $index: usize, $element: usize) -> Result<()> {
                $body
            }
        }
    )*};
}

const ANY_FLOAT: FormatDesc =
    FormatDesc { name: "any float format", glsl: None, numeric: Numeric::Float, depth: false };

bind_one! {
    [T: Data, Header: Data] Buffer<T, Header> = ResourceType::Buffer { element: &T::TYPE, header: &Header::TYPE },
        |self, binder, index, element| binder.buffer(index, element, &self.bytes);
    [S: Shape, P: Format] Image<S, P> = ResourceType::Image { shape: S::DESC, format: P::DESC },
        |self, binder, index, element| binder.image(index, element, &self.view, None);
    [S: Shape, P: Format] Sampled<Image<S, P>> = ResourceType::Sampled { shape: S::DESC, format: P::DESC },
        |self, binder, index, element| binder.image(index, element, &self.image.view, Some(&self.sampler));
    [] Texture = ResourceType::Sampled { shape: ImageShape::D2, format: ANY_FLOAT },
        |self, binder, index, element| binder.image(index, element, &self.view, self.sampler.as_ref());
    [] Sampler = ResourceType::Sampler,
        |self, binder, index, element| binder.sampler(index, element, self);
    [P: ColorFormat] TexelBuffer<P> = ResourceType::TexelBuffer { format: P::DESC },
        |self, binder, index, element| self.bind_view(binder, index, element);
    [] RawBinding = ResourceType::Raw,
        |self, binder, index, element| self.bind_handle(binder, index, element);
}

// SAFETY: it binds as `R` does.
unsafe impl<R: Bind + ?Sized> Bind for &R {
    const TYPE: ResourceType<'static> = R::TYPE;

    #[inline]
    fn count(&self) -> usize {
        R::count(self)
    }

    #[inline]
    fn bind_as_group(&self, binder: &mut Binder<'_>, index: usize) -> Result<bool> {
        R::bind_as_group(self, binder, index)
    }

    #[inline]
    fn bind(&self, binder: &mut Binder<'_>, index: usize, element: usize) -> Result<()> {
        R::bind(self, binder, index, element)
    }
}

macro_rules! bind_many {
    ($([$($generics:tt)*] $ty:ty = $len:expr;)*) => {$(
        // SAFETY: it binds each of its elements as `R` does.
        unsafe impl<R: Bind, $($generics)*> Bind for $ty {
            const TYPE: ResourceType<'static> = ResourceType::Array { element: &R::TYPE, len: $len };

            #[inline]
            fn count(&self) -> usize {
                self.iter().map(R::count).sum()
            }

            #[inline]
            fn bind(&self, binder: &mut Binder<'_>, index: usize, mut element: usize) -> Result<()> {
                for item in self {
                    item.bind(binder, index, element)?;
                    element += item.count();
                }
                Ok(())
            }
        }
    )*};
}

bind_many! {
    [const N: usize] [R; N] = Some(N as u32);
    [] [R] = None;
    [] Vec<R> = None;
}

impl<P: ColorFormat> TexelBuffer<P> {
    fn bind_view(&self, binder: &mut Binder<'_>, index: usize, element: usize) -> Result<()> {
        let (bytes, binding) = (&self.buffer().bytes, &binder.slot(index).desc);
        if binding.atomic && !self.view.features.contains(vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER_ATOMIC)
        {
            let feature = format!("atomics on texel buffers of `{}`", P::DESC.name);
            return Err(Error::missing(feature, format!("`{}`", binding.name)));
        }
        binder.access(index, &bytes.buffer, bytes.region())?;
        binder.hold(index, &self.view)?;
        binder.set(index, element, [self.raw().as_raw()]);
        Ok(())
    }
}

/// A descriptor that you made with ash.
#[derive(Clone, Copy, Debug)]
pub enum RawDescriptor {
    /// For a storage or uniform block.
    Buffer(vk::DescriptorBufferInfo),
    /// For an image, a sampler, both, or an input attachment.
    Image(vk::DescriptorImageInfo),
    /// For a texel buffer.
    TexelBuffer(vk::BufferView),
    /// For an `accelerationStructureEXT`.
    AccelerationStructure(vk::AccelerationStructureKHR),
}

/// A field for a binding that vkrt has no type for, such as an acceleration structure. A command
/// that binds one is ordered against every other.
#[derive(Clone, Copy, Debug)]
pub struct RawBinding(RawDescriptor);

impl RawBinding {
    /// Wraps a descriptor.
    ///
    /// # Safety
    /// The descriptor must be valid for every binding that it is given to, and its objects must
    /// live until all commands that bind it have finished.
    pub unsafe fn new(descriptor: RawDescriptor) -> Self {
        Self(descriptor)
    }

    fn bind_handle(&self, binder: &mut Binder<'_>, index: usize, element: usize) -> Result<()> {
        use {Kind::*, RawDescriptor as Raw};
        binder.go_wild();
        let binding = &binder.slot(index).desc;
        match (self.0, binding.kind) {
            (Raw::Buffer(info), StorageBuffer | UniformBuffer) => {
                binder.set(index, element, [info.buffer.as_raw(), info.offset, info.range]);
            }
            (
                Raw::Image(info),
                StorageImage | SampledImage | CombinedImageSampler | Sampler | InputAttachment,
            ) => {
                let layout = info.image_layout.as_raw() as u64;
                binder.set(index, element, [info.sampler.as_raw(), info.image_view.as_raw(), layout]);
            }
            (Raw::TexelBuffer(view), StorageTexelBuffer | UniformTexelBuffer) => {
                binder.set(index, element, [view.as_raw()])
            }
            (Raw::AccelerationStructure(raw), AccelerationStructure) => {
                binder.set(index, element, [raw.as_raw()])
            }
            _ => {
                return Err(Error::invalid(
                    format!("`{}`", binding.name),
                    "the raw descriptor is of another kind",
                ));
            }
        }
        Ok(())
    }
}
