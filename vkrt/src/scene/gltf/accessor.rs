//! Typed elements out of buffer views: strided, normalised, sparse or with no view at all.

use super::error::{At, Result};
use super::schema::SparsePart;
use super::source::Source;

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn parse(code: u32, at: At) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(at.invalid(format!("has the unknown component type {code}"))),
        })
    }

    fn for_indices(self, at: At) -> Result<Self> {
        let unsigned = matches!(self, Self::U8 | Self::U16 | Self::U32);
        if unsigned { Ok(self) } else { Err(at.invalid("has indices that are not unsigned integers")) }
    }

    #[inline]
    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The bits of the component that `bytes` start with.
    #[inline]
    fn bits(self, bytes: &[u8]) -> u32 {
        match self.bytes() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    #[inline]
    fn number(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.bits(bytes);
        let (value, most) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U8 => (bits as f32, 255.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / most).max(-1.0) } else { value }
    }
}

/// Elements that are known to lie within their bytes.
#[derive(Clone, Copy)]
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Strided<'a> {
    const ZEROS: Self = Self { bytes: &[0; 16], stride: 0 };

    fn new(
        source: &'a Source<'_>,
        view: usize,
        offset: u32,
        count: u32,
        size: usize,
        at: At,
    ) -> Result<Self> {
        let (bytes, stride) = source.view(view)?;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(
                at.invalid(format!("has elements of {size} bytes, but its view's stride is {stride}"))
            );
        }
        let len = count.checked_sub(1).map_or(0, |last| u64::from(last) * stride as u64 + size as u64);
        let bytes = bytes.get(offset as usize..).filter(|bytes| bytes.len() as u64 >= len);
        Ok(Self { bytes: bytes.ok_or_else(|| at.invalid("runs past the end of its buffer view"))?, stride })
    }

    #[inline]
    fn get(&self, index: u32) -> &'a [u8] {
        &self.bytes[index as usize * self.stride..]
    }
}

/// A checked accessor. Any element can be read, so a primitive pays only for those that it uses.
pub struct Accessor<'a> {
    pub count: u32,
    at: At,
    component: Component,
    width: usize,
    normalized: bool,
    dense: Strided<'a>,
    /// The elements that `replacements` stand in for, in increasing order.
    replaced: Vec<u32>,
    replacements: Strided<'a>,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose type must be one of `shapes`.
    pub fn open(source: &'a Source<'_>, index: usize, shapes: &[&str]) -> Result<Self> {
        let at = At("accessors", index);
        let json = at.find(&source.document.accessors)?;
        let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|shape| **shape == *json.shape);
        let Some(width) = width.filter(|_| shapes.contains(&&*json.shape)).map(|at| at + 1) else {
            return Err(at.invalid(format!("is a {}, but is used as a {}", json.shape, shapes.join(" or "))));
        };
        let component = Component::parse(json.component_type, at)?;
        let (count, size) = (json.count, width * component.bytes());
        let dense = |view| Strided::new(source, view, json.byte_offset, count, size, at);
        let dense = json.buffer_view.map_or(Ok(Strided::ZEROS), dense)?;
        let (mut replaced, mut replacements) = (Vec::new(), Strided::ZEROS);
        if let Some(sparse) = &json.sparse {
            let part = |part: &SparsePart, size| {
                Strided::new(source, part.buffer_view, part.byte_offset, sparse.count, size, at)
            };
            let index = Component::parse(sparse.indices.component_type, at)?.for_indices(at)?;
            let indices = part(&sparse.indices, index.bytes())?;
            replacements = part(&sparse.values, size)?;
            source.decoded.charge(u64::from(sparse.count) * 4)?;
            replaced = (0..sparse.count).map(|i| index.bits(indices.get(i))).collect();
            if !replaced.iter().chain([&count]).is_sorted_by(|a, b| a < b) {
                return Err(at.invalid("has sparse indices that do not increase or are out of range"));
            }
        }
        Ok(Self { count, at, component, width, normalized: json.normalized, dense, replaced, replacements })
    }

    #[inline]
    fn element(&self, index: u32) -> &[u8] {
        self.replaced
            .binary_search(&index)
            .map_or_else(|_| self.dense.get(index), |at| self.replacements.get(at as u32))
    }

    /// An element below `count`. Components that it lacks are 1, as a colour's alpha is.
    #[inline]
    pub fn vector<const N: usize>(&self, index: u32) -> [f32; N] {
        let (bytes, size) = (self.element(index), self.component.bytes());
        // Nearly all attributes are plain floats.
        if self.component == Component::F32 && self.width == N {
            return bytemuck::pod_read_unaligned::<[u32; N]>(&bytes[..4 * N])
                .map(|bits| f32::from_bits(u32::from_le(bits)));
        }
        let number = |i: usize| self.component.number(&bytes[i * size..], self.normalized);
        std::array::from_fn(|i| if i < self.width { number(i) } else { 1.0 })
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        let component = self.component.for_indices(self.at)?;
        let packed = self.replaced.is_empty() && self.dense.stride == component.bytes();
        let bytes = || &self.dense.bytes[..self.count as usize * self.dense.stride];
        Ok(match component {
            Component::U16 if packed => {
                bytes().as_chunks().0.iter().map(|&two| u16::from_le_bytes(two).into()).collect()
            }
            Component::U32 if packed => {
                bytes().as_chunks().0.iter().map(|&four| u32::from_le_bytes(four)).collect()
            }
            _ => (0..self.count).map(|index| component.bits(self.element(index))).collect(),
        })
    }
}
