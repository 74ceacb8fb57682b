//! A shader's types and sizes in the terms that vkrt's checker and runtime use. The attributes spell
//! these out as constants, and shaders that are loaded at run time convert them.

use super::{Assignment, Program, is_padding, member_keys};
use crate::{Interface, Matrix, Member, Node, Scalar, Size, Stage, Struct, Type};
use std::collections::HashMap;
use std::rc::Rc;

/// How many buffer references in a row are followed. A type may point to itself, so it must end.
pub const POINTER_DEPTH: u32 = 2;

/// A type, with vectors, matrices and arrays all as sequences.
#[derive(Debug)]
pub struct Outline {
    /// As GLSL spells it.
    pub name: String,
    /// Where its last byte ends.
    pub size: u32,
    /// What it is made of.
    pub parts: Parts,
}

/// The structure of an [`Outline`].
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Parts {
    Scalar(Scalar),
    /// A matrix is a sequence of columns however it is stored. A runtime array has a `len` of zero.
    Sequence {
        form: Form,
        element: Rc<Outline>,
        len: u32,
        stride: u32,
    },
    /// In the order of memory.
    Struct(Vec<Part>),
    /// A buffer reference, without its block past [`POINTER_DEPTH`].
    Reference(Option<Rc<Outline>>),
}

/// What a [`Parts::Sequence`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Form {
    Array,
    Vector,
    Matrix,
    RowMajor,
}

/// A member of a struct, or a vertex input.
#[derive(Debug)]
pub struct Part {
    /// Empty when stripped.
    pub name: String,
    /// From [`member_keys`].
    pub keys: [u64; 2],
    /// Whether it needs no field.
    pub padding: bool,
    /// Bytes from the start of the struct.
    pub offset: u32,
    /// Its type.
    pub ty: Rc<Outline>,
}

/// Outlines the types of one program.
#[derive(Debug)]
pub struct Outliner<'a> {
    program: &'a Program,
    /// So that a nested struct is one shared outline at each pointer depth.
    nested: HashMap<(*const Struct, u32), Rc<Outline>>,
}

impl<'a> Outliner<'a> {
    /// Starts on `program`.
    pub fn new(program: &'a Program) -> Self {
        Self { program, nested: HashMap::new() }
    }

    /// Outlines a type, whose nested structs are the program's.
    pub fn outline(&mut self, ty: &Type) -> Rc<Outline> {
        match ty {
            Type::Struct(block) => self.block(block, 0),
            _ => self.inner(ty, 0),
        }
    }

    /// The vertex inputs, each with its first location. One that is never read counts as padding.
    pub fn inputs(&mut self) -> Vec<(Part, u32)> {
        let inputs = &self.program.inputs;
        let keys = member_keys(&inputs.iter().map(|input| &*input.name).collect::<Vec<_>>());
        let parts = inputs.iter().zip(keys).map(|(input, keys)| {
            let (name, ty) = (input.name.clone(), self.outline(&input.ty));
            (Part { name, keys, padding: !input.used, offset: 0, ty }, input.location)
        });
        parts.collect()
    }

    fn inner(&mut self, ty: &Type, depth: u32) -> Rc<Outline> {
        let whole = |ty: &Type, parts| Rc::new(Outline { name: ty.to_string(), size: ty.extent(), parts });
        let sequence = |form, element, len, stride| Parts::Sequence { form, element, len, stride };
        let parts = match *ty {
            Type::Scalar(scalar) => Parts::Scalar(scalar.on_host()),
            Type::Vector(scalar, len) => {
                sequence(Form::Vector, self.inner(&Type::Scalar(scalar), depth), len, scalar.bytes())
            }
            Type::Matrix(Matrix { scalar, columns, rows, stride, row_major: false }) => {
                sequence(Form::Matrix, self.inner(&Type::Vector(scalar, rows), depth), columns, stride)
            }
            Type::Matrix(Matrix { scalar, columns, rows, stride, row_major: true }) => {
                let column = sequence(Form::Vector, self.inner(&Type::Scalar(scalar), depth), rows, stride);
                sequence(Form::RowMajor, whole(&Type::Vector(scalar, rows), column), columns, scalar.bytes())
            }
            Type::Array(ref array) => {
                let len = array.default_len().unwrap_or(0);
                sequence(Form::Array, self.inner(&array.element, depth), len, array.stride)
            }
            Type::Struct(ref block) => {
                let key = (std::sync::Arc::as_ptr(block), depth);
                if !self.nested.contains_key(&key) {
                    let outline = self.block(block, depth);
                    self.nested.insert(key, outline);
                }
                return self.nested[&key].clone();
            }
            Type::Pointer(index) => {
                let pointee = self.program.pointees.get(index).filter(|_| depth < POINTER_DEPTH);
                Parts::Reference(pointee.map(|pointee| self.inner(pointee, depth + 1)))
            }
        };
        whole(ty, parts)
    }

    fn block(&mut self, block: &Struct, depth: u32) -> Rc<Outline> {
        let members = block.in_memory_order();
        let keys = member_keys(&members.iter().map(|member| &*member.name).collect::<Vec<_>>());
        let parts = members.iter().zip(keys).map(|(member, keys)| Part {
            name: member.name.clone(),
            keys,
            padding: is_padding(&member.name),
            offset: member.offset,
            ty: self.inner(&member.ty, depth),
        });
        let name = if block.name.is_empty() { "struct" } else { &block.name }.into();
        Rc::new(Outline { name, size: block.extent(), parts: Parts::Struct(parts.collect()) })
    }
}

/// What a shader sees when it reads or writes texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Numeric {
    Float,
    Sint,
    Uint,
}

impl Scalar {
    /// The scalar that holds it in Rust, where the bits of 8-bit floats travel as `u8`.
    pub fn on_host(self) -> Self {
        if matches!(self, Self::F8E4M3 | Self::F8E5M2) { Self::U8 } else { self }
    }

    /// The kind of texel that it is a component of.
    pub fn numeric(self) -> Numeric {
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Numeric::Sint,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Numeric::Uint,
            _ => Numeric::Float,
        }
    }
}

impl Struct {
    /// The members by rising offset.
    pub fn in_memory_order(&self) -> Vec<&Member> {
        let mut members: Vec<_> = self.members.iter().collect();
        members.sort_by_key(|member| member.offset);
        members
    }
}

impl Interface {
    /// Whether it is a fragment stage that a full-screen triangle can feed: one that reads at most a
    /// `vec2` at location 0.
    pub fn suits_full_screen(&self) -> bool {
        let is_uv = |input: &crate::Varying| {
            (input.location, input.component) == (0, 0) && input.ty == Type::Vector(Scalar::F32, 2)
        };
        self.stage == Stage::Fragment && self.inputs.iter().all(is_uv)
    }
}

impl Assignment<'_> {
    /// The place in [`specs`](Self::specs) of the constant with this id, if a field sets it.
    pub fn spec_index(&self, id: u32) -> Option<usize> {
        self.specs.iter().position(|(_, spec)| spec.id == id)
    }

    /// `size` as a fixed number, if it has a value that no field can change.
    pub fn settle(&self, size: &Size) -> Size {
        let varies = |node: &Node| matches!(*node, Node::Spec { id, .. } if self.spec_index(id).is_some());
        match size {
            Size::Spec(nodes) if nodes.iter().any(varies) => size.clone(),
            _ => size.default_value().map_or_else(|| size.clone(), Size::Fixed),
        }
    }
}
