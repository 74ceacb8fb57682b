//! The shapes that an [`Image`](crate::Image) can have. Aliases such as [`Image2D`](crate::Image2D) name them for you.

use crate::layout::ImageShape;

mod sealed {
    pub trait Sealed {}
}

/// The dimensions of an image, and whether it has layers or several samples.
pub trait Shape: sealed::Sealed + Send + Sync + 'static {
    /// A size or a position in texels. Layers are the last axis, as in GLSL; a cube has six.
    type Size: Copy + std::fmt::Debug + PartialEq;
    #[doc(hidden)]
    const DESC: ImageShape;
    /// To x, y and plane (a layer, or a slice of a volume), with `rest` for the axes that it lacks.
    #[doc(hidden)]
    fn widen(size: Self::Size, rest: u32) -> [u32; 3];
    #[doc(hidden)]
    fn narrow(size: [u32; 3]) -> Self::Size;
}

/// A shape with one sample a texel, which the host can read and write.
pub trait SingleSampled: Shape {}

/// A shape with several samples a texel.
pub trait Multisampled: Shape {}

/// A shape that is made of layers.
pub trait Layered: Shape {
    /// The shape of one layer.
    type Layer: Shape;
}

/// A shape that a pass can draw into.
pub trait Drawable: Shape {}

macro_rules! shapes {
    ($($(#[$doc:meta])* $name:ident: $size:ty, $axes:expr; $($marker:ident)* $(=> $layer:ident)?,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl sealed::Sealed for $name {}

        impl Shape for $name {
            type Size = $size;
            const DESC: ImageShape = ImageShape::$name;

            fn widen(size: $size, rest: u32) -> [u32; 3] {
                let mut wide = [rest; 3];
                for (axis, value) in $axes.into_iter().zip(bytemuck::cast::<_, [u32; $axes.len()]>(size)) {
                    wide[axis] = value;
                }
                wide
            }

            fn narrow(size: [u32; 3]) -> $size {
                bytemuck::cast($axes.map(|axis| size[axis]))
            }
        }

        $(impl $marker for $name {})*

        $(impl Layered for $name {
            type Layer = $layer;
        })?
    )*};
}

shapes! {
    /// A row of texels.
    D1: u32, [0]; SingleSampled,
    /// Layers of rows.
    D1Array: [u32; 2], [0, 2]; SingleSampled => D1,
    /// A picture.
    D2: [u32; 2], [0, 1]; SingleSampled Drawable,
    /// Layers of pictures.
    D2Array: [u32; 3], [0, 1, 2]; SingleSampled => D2,
    /// A picture with several samples a texel.
    D2Multisampled: [u32; 2], [0, 1]; Multisampled Drawable,
    /// Layers of pictures with several samples a texel.
    D2MultisampledArray: [u32; 3], [0, 1, 2]; Multisampled => D2Multisampled,
    /// A volume.
    D3: [u32; 3], [0, 1, 2]; SingleSampled,
    /// Six square faces: +X, -X, +Y, -Y, +Z, -Z.
    Cube: [u32; 3], [0, 1, 2]; SingleSampled => D2,
    /// Cubes, six layers each.
    CubeArray: [u32; 3], [0, 1, 2]; SingleSampled => D2,
}
