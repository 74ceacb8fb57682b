//! Chooses Rust types for a shader's data. The checker goes over the result like any other struct.

use super::names::{Names, code};
use super::rust::Rust;
use crate::structs::Purpose;
use proc_macro2::Ident;
use std::collections::HashMap;
use vkshader::link::POINTER_DEPTH;
use vkshader::{Matrix, Scalar, Struct, Type};

/// The alignment of glam's SIMD types, and the most that any generated type has.
const SIMD: u32 = 16;

/// A struct to generate.
pub struct Item {
    pub ident: Ident,
    pub doc: String,
    pub purpose: Purpose,
    /// Set where a 64-bit member cannot be aligned, which scalar layout allows.
    pub packed: bool,
    /// Bytes in front of the first field.
    pub lead: u32,
    pub fields: Vec<ItemField>,
}

pub struct ItemField {
    pub ident: Ident,
    /// The shader's name for it.
    pub name: String,
    pub doc: String,
    pub ty: Rust,
    pub location: Option<u32>,
    /// The bytes from its start to the next field or the end, and how many of them the type fills.
    pub span: (u32, u32),
}

/// The place that a type must fit.
#[derive(Clone, Copy)]
struct Room {
    /// The most alignment that it may have.
    align: u32,
    bytes: u32,
    /// Whether a struct should take all the bytes, as an array's element does.
    fill: bool,
}

impl Room {
    const ANY: Self = Self { align: SIMD, bytes: u32::MAX, fill: false };

    fn element(self, stride: u32) -> Self {
        Self { align: factor(self.align, stride), bytes: stride, fill: true }
    }
}

#[derive(Clone)]
struct Placed {
    ty: Rust,
    size: u32,
    align: u32,
}

/// A member that no Rust type can lay out, because the next one starts inside its last element.
pub struct Overlap(pub String);

pub struct Generator<'a> {
    pointees: &'a [Type],
    replaced: &'a [(Ident, syn::Type)],
    /// Which of `replaced` have been met.
    pub met: Vec<bool>,
    pub items: Vec<Item>,
    names: Names,
    exact: HashMap<Struct, Vec<Placed>>,
    loose: HashMap<Struct, Rust>,
    /// The pointees being followed, outermost first.
    trail: Vec<usize>,
}

impl<'a> Generator<'a> {
    pub fn new(pointees: &'a [Type], replaced: &'a [(Ident, syn::Type)]) -> Self {
        let (exact, loose) = Default::default();
        Self {
            pointees,
            replaced,
            met: vec![false; replaced.len()],
            items: Vec::new(),
            names: Names::default(),
            exact,
            loose,
            trail: Vec::new(),
        }
    }

    /// The arguments of the `Buffer` or `Ptr` that holds a block: its element, then any header.
    pub fn contents(&mut self, block: &Struct) -> Result<Vec<Rust>, Overlap> {
        let members = block.in_memory_order();
        if let Some((last, head)) = members.split_last()
            && let Type::Array(array) = &last.ty
            && (last.offset == 0 || !matches!(array.len, Some(vkshader::Size::Fixed(_))))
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

    /// The type of a `#[push]` or `#[uniform]` field: padded like any other if it can be.
    pub fn value(&mut self, block: &Struct) -> Result<Rust, Overlap> {
        if block.members.iter().all(|member| self.is_plain(&member.ty)) {
            let before = (self.items.len(), self.exact.clone(), self.names.clone());
            if let Ok(placed) = self.structure(block, Room::ANY) {
                return Ok(placed.ty);
            }
            self.items.truncate(before.0);
            (self.exact, self.names) = (before.1, before.2);
        }
        self.loose_structure(block)
    }

    /// Whether a padded struct can hold it: a `Ptr` is not plain data, and a user's type has its own layout.
    fn is_plain(&self, ty: &Type) -> bool {
        match ty {
            Type::Pointer(_) => false,
            Type::Array(array) => self.is_plain(&array.element),
            Type::Struct(inner) => {
                self.replaced.iter().all(|(name, _)| *name != inner.name)
                    && inner.members.iter().all(|it| self.is_plain(&it.ty))
            }
            _ => true,
        }
    }

    fn replacement(&mut self, structure: &Struct) -> Option<Rust> {
        let index = self.replaced.iter().position(|(name, _)| *name == structure.name)?;
        self.met[index] = true;
        Some(Rust::User(Box::new(self.replaced[index].1.clone())))
    }

    fn place(&mut self, ty: &Type, room: Room) -> Result<Placed, Overlap> {
        let simd = room.align >= SIMD;
        Ok(match *ty {
            Type::Scalar(scalar) => {
                Placed { ty: Rust::Scalar(scalar.on_host()), size: scalar.bytes(), align: scalar.bytes() }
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
            Type::Matrix(Matrix { scalar, columns, rows, stride, row_major }) => {
                let (len, count) = if row_major { (columns, rows) } else { (rows, columns) };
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
                let (element, len) = (
                    self.element(&array.element, room.element(array.stride))?,
                    array.default_len().unwrap_or(0),
                );
                Placed {
                    ty: element.ty.array(len),
                    size: array.stride.saturating_mul(len),
                    align: element.align,
                }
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

    fn pointer(&mut self, wrapper: &'static str, index: usize) -> Result<Rust, Overlap> {
        // An array of pointers to itself would be an endless type; the checker stops at this depth.
        if self.trail.iter().filter(|&&other| other == index).count() > POINTER_DEPTH as usize {
            return Ok(Rust::Vkrt(wrapper, vec![Rust::Scalar(Scalar::U64)]));
        }
        self.trail.push(index);
        let arguments = match &self.pointees[index] {
            Type::Struct(block) => self.contents(block),
            other => self.place(other, Room::ANY).map(|placed| vec![placed.ty]),
        };
        self.trail.pop();
        Ok(Rust::Vkrt(wrapper, arguments?))
    }

    fn structure(&mut self, structure: &Struct, room: Room) -> Result<Placed, Overlap> {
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
        let known = self.exact.entry(structure.clone()).or_default();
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
                span: (bytes, placed.size),
                ..member_field(member, index, placed.ty, &mut names)
            });
        }
        let comparable = fields.iter().all(|field| field.ty.is_comparable());
        let placed = Placed {
            ty: Rust::Generated(ident.clone(), comparable),
            size,
            align: if packed { 1 } else { widest },
        };
        self.exact.entry(structure.clone()).or_default()[slot] = placed.clone();
        let doc = format!(" The shader's {}, in {size} bytes.", title(structure));
        let lead = members.first().map_or(size, |first| first.offset);
        self.items.push(Item { ident, doc, purpose: Purpose::Data, packed, fields, lead });
        Ok(placed)
    }

    /// The plainest type, for a value that is written member by member.
    fn loose(&mut self, ty: &Type) -> Result<Rust, Overlap> {
        Ok(match *ty {
            Type::Matrix(matrix) => self.place(&tight(matrix), Room::ANY)?.ty,
            Type::Array(ref array) => self.loose(&array.element)?.array(array.default_len().unwrap_or(0)),
            Type::Struct(ref inner) => self.loose_structure(inner)?,
            Type::Pointer(index) => self.pointer("Ptr", index)?,
            _ => self.place(ty, Room::ANY)?.ty,
        })
    }

    fn loose_structure(&mut self, structure: &Struct) -> Result<Rust, Overlap> {
        if let Some(ty) = self.replacement(structure).or_else(|| self.loose.get(structure).cloned()) {
            return Ok(ty);
        }
        let (mut fields, mut names) = (Vec::new(), Names::default());
        for (index, member) in structure.in_memory_order().into_iter().enumerate() {
            fields.push(member_field(member, index, self.loose(&member.ty)?, &mut names));
        }
        let ident = self.names.structure(&structure.name, "Block");
        let ty = Rust::Generated(ident.clone(), fields.iter().all(|field| field.ty.is_comparable()));
        let doc = format!(" The shader's {}, which is written member by member.", title(structure));
        self.items.push(Item { ident, doc, purpose: Purpose::Push, packed: false, fields, lead: 0 });
        self.loose.insert(structure.clone(), ty.clone());
        Ok(ty)
    }

    /// A struct of all of a vertex shader's inputs, with nothing between them.
    pub fn vertex(&mut self, inputs: &[vkshader::Varying]) -> Result<Rust, Overlap> {
        let width = |input: &vkshader::Varying| input.slots.first().map_or(4, |slot| slot.scalar.bytes());
        let bytes = |input: &vkshader::Varying| {
            input.slots.iter().map(|slot| slot.len * slot.scalar.bytes()).sum::<u32>()
        };
        let mut inputs: Vec<_> = inputs.iter().collect();
        inputs.sort_by_key(|&input| std::cmp::Reverse(width(input)));
        let filled: u32 = inputs.iter().map(|&input| bytes(input)).sum();
        let size = filled.next_multiple_of(inputs.first().map_or(4, |&input| width(input)));

        let (mut fields, mut names, mut offset) = (Vec::new(), Names::default(), 0);
        for input in inputs {
            let room = Room { align: factor(factor(SIMD, size), offset), ..Room::ANY };
            let placed = self.place(&packed_tight(&input.ty), room)?;
            offset += placed.size;
            fields.push(ItemField {
                ident: names.field(&input.name, &format!("location_{}", input.location)),
                name: input.name.clone(),
                doc: format!(
                    " {}, at location {}.",
                    code(&format!("{} {}", input.ty, input.name)),
                    input.location
                ),
                ty: placed.ty,
                location: Some(input.location),
                span: (placed.size + if offset == filled { size - filled } else { 0 }, placed.size),
            });
        }
        let ident = self.names.structure("Vertex", "");
        let doc = " The vertex shader's inputs.".into();
        self.items.push(Item {
            ident: ident.clone(),
            doc,
            purpose: Purpose::Vertex,
            packed: false,
            fields,
            lead: 0,
        });
        Ok(Rust::Generated(ident, true))
    }
}

fn member_field(member: &vkshader::Member, index: usize, ty: Rust, names: &mut Names) -> ItemField {
    ItemField {
        ident: names.field(&member.name, &format!("member_{index}")),
        name: member.name.clone(),
        doc: format!(" {}, at byte {}.", code(&format!("{} {}", member.ty, member.name)), member.offset),
        ty,
        location: None,
        span: (0, 0),
    }
}

fn title(structure: &Struct) -> String {
    if structure.name.is_empty() { "unnamed struct".into() } else { code(&structure.name) }
}

fn vector(scalar: Scalar, len: u32) -> Rust {
    let prefix = match scalar.on_host() {
        _ if !(2..=4).contains(&len) => return Rust::Scalar(scalar.on_host()).array(len),
        Scalar::F16 | Scalar::BF16 => return Rust::Scalar(scalar).array(len),
        Scalar::F32 => "".into(),
        Scalar::F64 => "D".into(),
        Scalar::I32 => "I".into(),
        Scalar::U32 | Scalar::Bool => "U".into(),
        other => format!("{other:?}"),
    };
    Rust::Glam(format!("{prefix}Vec{len}"))
}

fn tight(matrix: Matrix) -> Type {
    Type::Matrix(Matrix { stride: matrix.rows * matrix.scalar.bytes(), row_major: false, ..matrix })
}

/// A stage input, which has no strides, with the least ones.
fn packed_tight(ty: &Type) -> Type {
    match ty {
        Type::Matrix(matrix) => tight(*matrix),
        Type::Array(array) => {
            let element = packed_tight(&array.element);
            Type::Array(vkshader::Array { stride: element.extent(), element, len: array.len.clone() }.into())
        }
        _ => ty.clone(),
    }
}

/// The greatest power of two, up to `most`, that divides `bytes`.
fn factor(most: u32, bytes: u32) -> u32 {
    1 << (most | bytes).trailing_zeros()
}

/// Where a struct's last member ends when arrays and matrices keep the padding of their last element.
fn reach(structure: &Struct) -> u32 {
    let bytes = |ty: &Type| match ty {
        Type::Array(array) => array.stride.saturating_mul(array.default_len().unwrap_or(0)),
        Type::Matrix(matrix) => {
            matrix.stride.saturating_mul(if matrix.row_major { matrix.rows } else { matrix.columns })
        }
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
            Type::Matrix(it) => {
                of(&Type::Vector(it.scalar, if it.row_major { it.columns } else { it.rows }), by_vector)
            }
            Type::Array(ref array) => of(&array.element, by_vector),
            Type::Struct(ref inner) => struct_alignment(inner, by_vector),
            Type::Scalar(_) | Type::Pointer(_) => ty.extent(),
        }
    }
    structure.members.iter().map(|member| of(&member.ty, by_vector)).max().unwrap_or(1)
}
