//! One operation of a frame, and how it reaches the target.

use peniko::Fill;

use super::ink::Ink;
use super::transfer::Transfer;
use crate::canvas::geometry::{Chunks, Edges};

/// The values mirror shaders/canvas/tile.comp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Quads whose coverage the fragment shader finds.
    Shapes = 0,
    /// Quads that overwrite.
    Clear = 1,
    Images = 2,
    /// An image that overwrites, to bring the canvas's contents into the samples.
    Reload = 3,
    /// Triangles that need no stencil: they do not overlap, or are opaque.
    Mesh = 4,
    /// Triangles that may overlap. Writing depth lets each sample take one of them.
    Union = 5,
    /// Triangles counted in the stencil, then covered.
    Stencil = 6,
    /// As `Stencil`, but what lies outside gets a depth that hides all drawing until the clip ends.
    Clip = 7,
}

/// A method and its options, as the bits that shaders/canvas/tile.comp reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode(pub u32);

impl Mode {
    const METHOD: u32 = 7;
    pub const GRADIENT: u32 = 1 << 3;
    pub const EVEN_ODD: u32 = 1 << 4;
    pub const NEAREST: u32 = 1 << 5;
    pub const STRAIGHT_ALPHA: u32 = 1 << 6;
    /// Only a region of the image is drawn.
    pub const PART: u32 = 1 << 7;
    const TRANSFER_SHIFT: u32 = 8;
    pub const BITS: u32 = 10;

    #[inline]
    pub fn new(method: Method) -> Self {
        Self(method as u32)
    }

    #[inline]
    pub fn with(self, option: u32, is_on: bool) -> Self {
        Self(self.0 | (option * u32::from(is_on)))
    }

    #[inline]
    pub fn with_ink(self, ink: &Ink) -> Self {
        self.with(Self::GRADIENT, ink.gradient.is_some())
    }

    #[inline]
    pub fn with_rule(self, rule: Fill) -> Self {
        self.with(Self::EVEN_ODD, self.uses_stencil() & (rule == Fill::EvenOdd))
    }

    /// How an image's values change on their way to the target.
    #[inline]
    pub fn with_transfer(self, transfer: Transfer) -> Self {
        Self(self.0 | (transfer as u32) << Self::TRANSFER_SHIFT)
    }

    pub fn method(self) -> Method {
        use Method::{Clear, Clip, Images, Mesh, Reload, Shapes, Stencil, Union};
        [Shapes, Clear, Images, Reload, Mesh, Union, Stencil, Clip][(self.0 & Self::METHOD) as usize]
    }

    pub fn has(self, option: u32) -> bool {
        self.0 & option != 0
    }

    pub fn transfer(self) -> u32 {
        self.0 >> Self::TRANSFER_SHIFT
    }

    #[inline]
    pub fn uses_stencil(self) -> bool {
        self.0 & Self::METHOD >= Method::Stencil as u32
    }
}

/// Operations with equal keys can share a draw call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    pub mode: Mode,
    /// For images, the number among the frame's sources.
    pub source: u32,
    pub scissor: Edges,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub key: Key,
    pub bounds: Edges,
    pub chunks: Chunks,
    pub first_quad: u32,
    /// More than one only for glyphs.
    pub quad_count: u32,
}
