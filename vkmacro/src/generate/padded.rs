//! Types that have the shader's offsets and strides, and so can lie in a buffer.

use super::generator::{Generator, Overlap};
use super::items::{Item, ItemField, title};
use super::names::Names;
use super::rust::Rust;
use crate::structs::Purpose;
use vkshader::{Matrix, Scalar, Size, Struct, Type};

/// The alignment of glam's SIMD types, and the most that any generated type has.
pub const SIMD: u32 = 16;

/// The place that a type must fit.
#[derive(Clone, Copy)]
pub struct Room {
    /// The most alignment that it may have.
    pub align: u32,
    pub bytes: u32,
    /// Whether a struct should take all the bytes, as an array's element does.
    pub fill: bool,
}

impl Room {
    pub const ANY: Self = Self { align: SIMD, bytes: u32::MAX, fill: false };

    fn element(self, stride: u32) -> Self {
        Self { align: factor(self.align, stride), bytes: stride, fill: true }
    }
}

/// A type that was chosen for a [`Room`].
#[derive(Clone)]
pub struct Placed {
    pub ty: Rust,
    pub size: u32,
    pub align: u32,
}

impl Generator<'_> {
    /// The arguments of the `Buffer` or `Ptr` that holds a block: its element, then any header.
    pub fn contents(&mut self, block: &Struct) -> Result<Vec<Rust>, Overlap> {
        let members = block.in_memory_order();
        if let Some((last, head)) = members.split_last()
            && let Type::Array(array) = &last.ty
            && (last.offset == 0 || !matches!(array.len, Some(Size::Fixed(_))))
            && (array.len.is_none() || self.replacement(block).is_none())
        {
            let mut arguments = vec![self.element(&array.element, Room::ANY.element(array.stride))?.ty];
            if last.offset > 0 {
                let header = Struct {
                    name: format!("{}Header", block.name),
                    members: head.iter().map(|&it| it.clone()).collect(),
                };
                arguments.push(self.structure(&header, Room::ANY.element(last.offset))?.ty);
            }
            return Ok(arguments);
        }
        Ok(vec![self.structure(block, Room::ANY)?.ty])
    }

    pub fn place(&mut self, ty: &Type, room: Room) -> Result<Placed, Overlap> {
        let simd = room.align >= SIMD;
        Ok(match *ty {
            Type::Scalar(scalar) => {
                Placed { ty: Rust::Scalar(scalar), size: scalar.bytes(), align: scalar.bytes() }
            }
            Type::Vector(Scalar::F32, 3) if simd && room.fill && room.bytes == SIMD => {
                Placed { ty: Rust::Glam("Vec3A".into()), size: SIMD, align: SIMD }
            }
            Type::Vector(Scalar::F32, 4) if simd => {
                Placed { ty: vector(Scalar::F32, 4), size: SIMD, align: SIMD }
            }
            Type::Vector(Scalar::F32, 4) => {
                Placed { ty: Rust::Scalar(Scalar::F32).array(4), size: SIMD, align: 4 }
            }
            Type::Vector(scalar, len) => {
                Placed { ty: vector(scalar, len), size: scalar.bytes() * len, align: scalar.bytes() }
            }
            Type::Matrix(matrix @ Matrix { scalar, stride, row_major, .. }) => {
                let (len, count) = (matrix.vector_len(), matrix.vector_count());
                let part = self.element(&Type::Vector(scalar, len), room.element(stride))?;
                let size = stride.saturating_mul(count);
                let (ty, align) = match part.ty {
                    _ if row_major => {
                        (Rust::Vkrt("RowMajor", vec![part.ty, Rust::Number(count)]), part.align)
                    }
                    Rust::Glam(ref name) if name == "Vec2" && count == 2 && simd => {
                        (Rust::Glam("Mat2".into()), SIMD)
                    }
                    Rust::Glam(ref name) if name != "Vec2" && count == len => {
                        (Rust::Glam(name.replace("Vec", "Mat")), part.align)
                    }
                    _ => (part.ty.array(count), part.align),
                };
                Placed { ty, size, align }
            }
            Type::Array(ref array) => {
                let Placed { ty, align, .. } = self.element(&array.element, room.element(array.stride))?;
                let len = array.default_len().unwrap_or(0);
                Placed { ty: ty.array(len), size: array.stride.saturating_mul(len), align }
            }
            Type::Struct(ref inner) => self.structure(inner, room)?,
            Type::Pointer(index) => Placed { ty: self.pointer("Address", index)?, size: 8, align: 8 },
        })
    }

    /// A type that takes all of `room`.
    fn element(&mut self, ty: &Type, room: Room) -> Result<Placed, Overlap> {
        let placed = self.place(ty, room)?;
        match room.bytes.checked_sub(placed.size) {
            None => Err(Overlap(ty.to_string())),
            Some(0) if placed.align <= room.align => Ok(placed),
            Some(pad) => Ok(Placed {
                ty: Rust::Vkrt("Padded", vec![placed.ty, Rust::Number(pad)]),
                size: room.bytes,
                align: 1,
            }),
        }
    }

    pub fn structure(&mut self, structure: &Struct, room: Room) -> Result<Placed, Overlap> {
        let end = reach(structure);
        let rounded =
            [true, false].map(|by_vector| end.next_multiple_of(struct_alignment(structure, by_vector)));
        let size = if room.fill {
            room.bytes
        } else {
            rounded.into_iter().find(|&size| size <= room.bytes).unwrap_or(end)
        };
        let align = factor(room.align, size);
        if let Some(ty) = self.replacement(structure) {
            return Ok(Placed { ty, size, align: 1 });
        }
        let known = self.padded.entry(structure.clone()).or_default();
        let fits = |it: &&Placed| {
            it.align <= room.align && (it.size == room.bytes || (!room.fill && it.size < room.bytes))
        };
        if let Some(placed) = known.iter().find(fits) {
            return Ok(placed.clone());
        }
        // Entered before its fields are, since one of them may point back to it.
        let ident = self.names.structure(&structure.name, "Block");
        let slot = known.len();
        known.push(Placed { ty: Rust::Generated(ident.clone(), true), size, align });

        let (members, mut names) = (structure.in_memory_order(), Names::default());
        let (mut fields, mut widest) = (Vec::new(), 1);
        let mut packed = false;
        for (index, member) in members.iter().enumerate() {
            let bytes = members.get(index + 1).map_or(size, |next| next.offset).saturating_sub(member.offset);
            let room = Room { align: factor(align, member.offset), bytes, fill: false };
            let placed = self.place(&member.ty, room)?;
            if placed.size > bytes {
                return Err(Overlap(format!("{}.{}", structure.name, member.name)));
            }
            packed |= placed.align > room.align;
            widest = widest.max(placed.align);
            fields.push(ItemField {
                room_bytes: bytes,
                filled_bytes: placed.size,
                ..ItemField::of_member(member, index, placed.ty, &mut names)
            });
        }
        let comparable = fields.iter().all(|field| field.ty.is_comparable());
        let placed = Placed {
            ty: Rust::Generated(ident.clone(), comparable),
            size,
            align: if packed { 1 } else { widest },
        };
        self.padded.entry(structure.clone()).or_default()[slot] = placed.clone();
        let doc = format!(" The shader's {}, in {size} bytes.", title(structure));
        let lead = members.first().map_or(size, |first| first.offset);
        self.items.push(Item { ident, doc, purpose: Purpose::Data, packed, fields, lead });
        Ok(placed)
    }
}

fn vector(scalar: Scalar, len: u32) -> Rust {
    let prefix = match scalar.on_host() {
        Scalar::F16 | Scalar::BF16 => return Rust::Scalar(scalar).array(len),
        Scalar::F32 => "".into(),
        Scalar::F64 => "D".into(),
        Scalar::I32 => "I".into(),
        Scalar::U32 | Scalar::Bool => "U".into(),
        other => format!("{other:?}"),
    };
    Rust::Glam(format!("{prefix}Vec{len}"))
}

/// The greatest power of two, up to `most`, that divides `bytes`.
pub fn factor(most: u32, bytes: u32) -> u32 {
    1 << (most | bytes).trailing_zeros()
}

/// Where a struct's last member ends when arrays and matrices keep the padding of their last element.
fn reach(structure: &Struct) -> u32 {
    let bytes = |ty: &Type| match ty {
        Type::Array(array) => array.stride.saturating_mul(array.default_len().unwrap_or(0)),
        Type::Matrix(matrix) => matrix.stride.saturating_mul(matrix.vector_count()),
        Type::Struct(inner) => reach(inner),
        _ => ty.extent(),
    };
    let ends = structure.members.iter().map(|member| member.offset.saturating_add(bytes(&member.ty)));
    // Kept clear of the top, so that it can be rounded up.
    ends.max().unwrap_or(0).min(u32::MAX / 2)
}

/// A struct's alignment under std430 when `by_vector`, or else under scalar layout.
fn struct_alignment(structure: &Struct, by_vector: bool) -> u32 {
    fn of(ty: &Type, by_vector: bool) -> u32 {
        match *ty {
            Type::Vector(scalar, len) => scalar.bytes() * if by_vector { len.next_power_of_two() } else { 1 },
            Type::Matrix(it) => of(&Type::Vector(it.scalar, it.vector_len()), by_vector),
            Type::Array(ref array) => of(&array.element, by_vector),
            Type::Struct(ref inner) => struct_alignment(inner, by_vector),
            Type::Scalar(_) | Type::Pointer(_) => ty.extent(),
        }
    }
    structure.members.iter().map(|member| of(&member.ty, by_vector)).max().unwrap_or(1)
}
