//! What one draw reads, and how much of it.

use crate::Buffer;
use crate::error::{Result, check_range};
use crate::resource::Bytes;
use ash::vk;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::Range;

mod sealed {
    pub trait Sealed {}
    impl Sealed for u16 {}
    impl Sealed for u32 {}
}

/// An element of an index buffer: `u16` or `u32`.
pub trait Index: Pod + sealed::Sealed {}
impl Index for u16 {}
impl Index for u32 {}

/// The buffers and ranges of a draw with vertices of `V` and instances of `I`.
///
/// `&Buffer<V>` converts to a draw of all its vertices, and a `u32` to one of that many with no buffer.
///
/// ```
/// # use vkrt::{Buffer, Draw};
/// # fn example<V, I>(vertices: &Buffer<V>, indices: &Buffer<u16>, instances: &Buffer<I>) {
/// let first_ten = Draw::vertices(vertices).indexed(indices).instances(instances).instance_range(0..10);
/// # }
/// ```
#[must_use]
pub struct Draw<'a, V = (), I = ()> {
    pub(super) parts: Parts<'a>,
    types: PhantomData<fn() -> (V, I)>,
}

/// A draw without its types.
#[derive(Clone)]
pub(super) struct Parts<'a> {
    pub vertices: Option<&'a Bytes>,
    pub instances: Option<&'a Bytes>,
    /// With the width of an index in bytes.
    pub indices: Option<(&'a Bytes, usize)>,
    pub base_vertex: i32,
    range: Span,
    instance_range: Span,
}

/// A range, and the length of the buffer that it is in.
#[derive(Clone, Copy)]
struct Span {
    start: u64,
    end: u64,
    len: u64,
}

impl Span {
    #[inline]
    fn all_of(len: usize) -> Self {
        Self { start: 0, end: len as u64, len: len as u64 }
    }

    #[inline]
    fn unbuffered(count: u32) -> Self {
        Self { start: 0, end: count.into(), len: u32::MAX.into() }
    }

    #[inline]
    fn first_and_count(self, what: &'static str) -> Result<(u32, u32)> {
        check_range(what, self.start, self.end, self.len.min(u32::MAX.into()))?;
        Ok((self.start as u32, (self.end - self.start) as u32))
    }
}

impl Parts<'_> {
    /// The first and the count of vertices or indices, then of instances.
    #[inline]
    pub fn ranges(&self) -> Result<[(u32, u32); 2]> {
        let what = if self.indices.is_some() { "indices" } else { "vertices" };
        Ok([self.range.first_and_count(what)?, self.instance_range.first_and_count("instances")?])
    }
}

pub(super) fn index_type(width_bytes: usize) -> vk::IndexType {
    if width_bytes == 2 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 }
}

impl Draw<'_> {
    /// This many vertices with no buffer, for a shader that works from `gl_VertexIndex`.
    #[inline]
    pub fn count(vertices: u32) -> Self {
        let (range, instance_range) = (Span::unbuffered(vertices), Span::unbuffered(1));
        Self::over(Parts {
            vertices: None,
            instances: None,
            indices: None,
            base_vertex: 0,
            range,
            instance_range,
        })
    }
}

impl<'a, V> Draw<'a, V> {
    /// Every vertex of a buffer.
    #[inline]
    pub fn vertices(buffer: &'a Buffer<V>) -> Self {
        Self::over(Parts {
            vertices: Some(&buffer.bytes),
            range: Span::all_of(buffer.len()),
            ..Draw::count(0).parts
        })
    }

    /// Once for each element of a buffer.
    #[inline]
    pub fn instances<I>(self, buffer: &'a Buffer<I>) -> Draw<'a, V, I> {
        Draw::over(Parts {
            instances: Some(&buffer.bytes),
            instance_range: Span::all_of(buffer.len()),
            ..self.parts
        })
    }
}

impl<'a, V, I> Draw<'a, V, I> {
    #[inline]
    fn over(parts: Parts<'a>) -> Self {
        Self { parts, types: PhantomData }
    }

    /// The vertices that a buffer of indices names. One that is past the vertex buffer reads zeros
    /// or another of its vertices.
    #[inline]
    pub fn indexed<X: Index>(self, buffer: &'a Buffer<X>) -> Self {
        Self::over(Parts {
            indices: Some((&buffer.bytes, size_of::<X>())),
            range: Span::all_of(buffer.len()),
            ..self.parts
        })
    }

    /// Only these vertices or, after [`indexed`](Self::indexed), these indices.
    #[inline]
    pub fn range(mut self, range: Range<u32>) -> Self {
        (self.parts.range.start, self.parts.range.end) = (range.start.into(), range.end.into());
        self
    }

    /// These instances: of the buffer given to [`instances`](Draw::instances) before, or else just
    /// values of `gl_InstanceIndex`.
    #[inline]
    pub fn instance_range(mut self, range: Range<u32>) -> Self {
        (self.parts.instance_range.start, self.parts.instance_range.end) =
            (range.start.into(), range.end.into());
        self
    }

    /// Adds this to every index.
    #[inline]
    pub fn base_vertex(mut self, base: i32) -> Self {
        self.parts.base_vertex = base;
        self
    }
}

impl<V, I> Clone for Draw<'_, V, I> {
    fn clone(&self) -> Self {
        Self::over(self.parts.clone())
    }
}

impl<V, I> std::fmt::Debug for Draw<'_, V, I> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Parts { range, instance_range, indices, .. } = &self.parts;
        f.debug_struct("Draw")
            .field("range", &(range.start..range.end))
            .field("instance_range", &(instance_range.start..instance_range.end))
            .field("indexed", &indices.is_some())
            .finish()
    }
}

impl From<u32> for Draw<'_> {
    #[inline]
    fn from(vertices: u32) -> Self {
        Self::count(vertices)
    }
}

impl<'a, V> From<&'a Buffer<V>> for Draw<'a, V> {
    #[inline]
    fn from(buffer: &'a Buffer<V>) -> Self {
        Self::vertices(buffer)
    }
}

/// The arguments of one of [`Pass::draw_indirect`](super::Pass::draw_indirect)'s draws.
#[crate::data]
#[derive(Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct DrawIndirect {
    pub vertex_count: u32,
    pub instance_count: u32,
    pub first_vertex: u32,
    pub first_instance: u32,
}

/// The arguments of one of [`Pass::draw_indexed_indirect`](super::Pass::draw_indexed_indirect)'s draws.
#[crate::data]
#[derive(Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct DrawIndexedIndirect {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub vertex_offset: i32,
    pub first_instance: u32,
}
