//! The shader's side of each field, in the terms that vkrt's checker compares.

use super::assignment::BoundField;
use super::names::{format_name, is_padding, member_keys};
use super::{Assignment, Program};
use crate::{Count, DescriptorKind, Matrix, Resource, Scalar, Size, Struct, Type};
use bumpalo::Bump;
use std::collections::HashMap;
use vkdesc::{Form, Input, Kind, View};

/// How many buffer references in a row are followed. A type may point to itself, so it must end.
pub const POINTER_DEPTH: u32 = 2;

type Described<'a> = &'a vkdesc::Type<'a>;

/// What one field must fit. `index` is a place in the described program's `bindings`.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Target<'a> {
    Spec(Scalar),
    /// The length of an unsized array helps to choose the pipeline.
    Resource {
        index: usize,
        binding: vkdesc::Binding<'a>,
        is_unsized: bool,
    },
    Uniform {
        index: usize,
        block: Described<'a>,
    },
    /// A push block or one member, which starts at byte `offset` of the push constants.
    Push {
        ty: Described<'a>,
        offset: u32,
    },
}

impl Assignment<'_> {
    /// Each field that binds something, with its target, in the order that the runtime takes their values.
    pub fn targets(&self) -> Vec<(usize, Target<'_>)> {
        let mut describer = self.describer();
        let mut targets = Vec::new();
        for &(field, spec) in &self.specs {
            targets.push((field, Target::Spec(spec.scalar)));
        }
        for (index, bound) in self.bindings.values().enumerate() {
            let is_unsized = *bound.shared.count() == Count::Unsized;
            let target = match bound.by_value {
                Some(block) => Target::Uniform { index, block: describer.structure(block, 0) },
                None => Target::Resource { index, binding: describer.binding(bound), is_unsized },
            };
            targets.push((bound.field, target));
        }
        for pushed in &self.pushes {
            targets.push((
                pushed.field,
                Target::Push { ty: describer.ty(&pushed.ty, 0), offset: pushed.offset },
            ));
        }
        targets
    }

    /// The vertex stage's inputs.
    pub fn inputs(&self) -> Vec<Input<'_>> {
        let (inputs, mut describer) = (&self.program.inputs, self.describer());
        let keys = member_keys(&inputs.iter().map(|input| &*input.name).collect::<Vec<_>>());
        let described = inputs.iter().zip(keys).map(|(input, keys)| {
            let ty = describer.ty(&input.ty, 0);
            let member = vkdesc::Member { name: &input.name, keys, padding: !input.used, offset: 0, ty };
            Input { member, location: input.location }
        });
        described.collect()
    }

    fn describer(&self) -> Describer<'_> {
        Describer { arena: &self.arena, program: self.program, structs: HashMap::new() }
    }
}

struct Describer<'a> {
    arena: &'a Bump,
    program: &'a Program,
    /// By address and pointer depth, so that what many pointers lead to is described once.
    structs: HashMap<(*const Struct, u32), Described<'a>>,
}

impl<'a> Describer<'a> {
    fn binding(&mut self, &BoundField { shared, view, .. }: &BoundField<'a>) -> vkdesc::Binding<'a> {
        let (arena, kind) = (self.arena, shared.binding.kind);
        let count = match shared.count() {
            Count::One => vkdesc::Count::One,
            Count::Array(Size::Fixed(len)) => vkdesc::Count::Fixed(*len),
            _ => vkdesc::Count::Open,
        };
        let views = arena.alloc_slice_fill_iter(shared.binding.views.iter().map(|view| {
            let glsl = arena.alloc_str(&view.resource.glsl(kind));
            match &view.resource {
                Resource::Block(block) => View::Block(self.structure(block, 0)),
                Resource::Image(image) if kind != DescriptorKind::InputAttachment => View::Texels {
                    glsl,
                    shape: image.shape,
                    numeric: image.scalar.numeric(),
                    format: image.format.map(|glsl| [glsl, arena.alloc_str(&format_name(glsl))]),
                    compared: shared.is_compared(),
                },
                Resource::Sampler => View::Sampler,
                _ => View::Other(glsl),
            }
        }));
        // A mismatch is reported against the first.
        views.swap(0, view);
        vkdesc::Binding { kind, count, views }
    }

    /// `depth` counts the pointers that led here.
    fn ty(&mut self, ty: &'a Type, depth: u32) -> Described<'a> {
        let kind = match *ty {
            Type::Scalar(scalar) => return self.scalar(scalar),
            Type::Vector(scalar, len) => return self.vector(scalar, len, scalar.bytes()),
            Type::Struct(ref inner) => return self.structure(inner, depth),
            Type::Matrix(Matrix { scalar, columns, rows, stride, row_major: false }) => {
                sequence(Form::Matrix, self.vector(scalar, rows, scalar.bytes()), columns, stride)
            }
            Type::Matrix(Matrix { scalar, columns, rows, stride, row_major: true }) => {
                sequence(Form::RowMajor, self.vector(scalar, rows, stride), columns, scalar.bytes())
            }
            Type::Array(ref array) => {
                let len = array.default_len().unwrap_or(0);
                sequence(Form::Array, self.ty(&array.element, depth), len, array.stride)
            }
            Type::Pointer(index) => {
                let pointee = self.program.pointees.get(index).filter(|_| depth < POINTER_DEPTH);
                Kind::Reference(pointee.map(|pointee| self.ty(pointee, depth + 1)))
            }
        };
        self.keep(ty, kind)
    }

    fn scalar(&self, scalar: Scalar) -> Described<'a> {
        self.keep(&Type::Scalar(scalar), Kind::Scalar(scalar))
    }

    fn vector(&self, scalar: Scalar, len: u32, stride: u32) -> Described<'a> {
        self.keep(&Type::Vector(scalar, len), sequence(Form::Vector, self.scalar(scalar), len, stride))
    }

    fn structure(&mut self, structure: &'a Struct, depth: u32) -> Described<'a> {
        let key = (std::ptr::from_ref(structure), depth);
        if let Some(known) = self.structs.get(&key) {
            return known;
        }
        let (arena, members) = (self.arena, structure.in_memory_order());
        let keys = member_keys(&members.iter().map(|member| &*member.name).collect::<Vec<_>>());
        let members = members.into_iter().zip(keys).map(|(member, keys)| vkdesc::Member {
            name: &member.name,
            keys,
            padding: is_padding(&member.name),
            offset: member.offset as usize,
            ty: self.ty(&member.ty, depth),
        });
        let kind = Kind::Struct(arena.alloc_slice_fill_iter(members));
        let name = if structure.name.is_empty() { "struct" } else { &structure.name };
        let described = arena.alloc(vkdesc::Type { name, size: structure.extent() as usize, kind });
        self.structs.insert(key, described);
        described
    }

    fn keep(&self, ty: &Type, kind: Kind<'a>) -> Described<'a> {
        let name = self.arena.alloc_str(&ty.to_string());
        self.arena.alloc(vkdesc::Type { name, size: ty.extent() as usize, kind })
    }
}

fn sequence(form: Form, element: Described<'_>, len: u32, stride: u32) -> Kind<'_> {
    Kind::Sequence { form, element, len: len as usize, stride: stride as usize }
}
