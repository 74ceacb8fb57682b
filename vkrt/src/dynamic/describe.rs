//! Converts reflection into the descriptions that the attributes emit as constants.

use super::Module;
use super::linked::Linked;
use crate::layout::{
    self, AttributeDesc, BindingDesc, Input, Kind, Node, OutputDesc, ProgramDesc, Size, SpecDesc, StageDesc,
    Type, View,
};
use bumpalo::Bump;
use foldhash::HashMap;
use std::rc::Rc;
use vkshader::link::{self, Assignment, BoundField, Field, Outline, Outliner, Part, Parts};
use vkshader::{Count, Resource};

macro_rules! same_variants {
    ($($function:ident: $from:ty => $to:ident [$($variant:ident)*] $(else $other:ident)?;)*) => {$(
        pub(super) fn $function(value: $from) -> layout::$to {
            match value {
                $(<$from>::$variant => layout::$to::$variant,)*
                $(_ => layout::$to::$other,)?
            }
        }
    )*};
}

same_variants! {
    stage: vkshader::Stage => Stage [Compute Vertex TessellationControl TessellationEvaluation Geometry Fragment];
    primitive: vkshader::Primitive => Primitive [Points Lines LinesAdjacency Triangles TrianglesAdjacency];
    shape: vkshader::ImageShape => ImageShape
        [D1 D1Array D2 D2Array D2Multisampled D2MultisampledArray D3 Cube CubeArray];
    kind: vkshader::DescriptorKind => DescriptorKind [
        StorageBuffer UniformBuffer StorageImage SampledImage CombinedImageSampler Sampler StorageTexelBuffer
        UniformTexelBuffer InputAttachment AccelerationStructure
    ];
    operator: vkshader::Operator => Operator [Add Sub Mul Div Rem Shl Shr And Or Xor Equal Less];
    scalar: vkshader::Scalar => Scalar [Bool I8 U16 I16 U32 I32 U64 I64 F16 BF16 F32 F64] else U8;
    numeric: link::Numeric => Numeric [Float Sint Uint];
    form: link::Form => Form [Array Vector Matrix RowMajor];
}

/// Describes the types of one program, in an arena.
pub(super) struct Describer<'a> {
    arena: &'a Bump,
    outliner: Outliner<'a>,
    /// Each outline is kept, so that no other takes its address.
    known: HashMap<*const Outline, (Rc<Outline>, &'a Type<'a>)>,
}

impl<'a> Describer<'a> {
    pub fn new(arena: &'a Bump, program: &'a link::Program) -> Self {
        Self { arena, outliner: Outliner::new(program), known: HashMap::default() }
    }

    pub fn describe(&mut self, ty: &vkshader::Type) -> &'a Type<'a> {
        let outline = self.outliner.outline(ty);
        self.convert(&outline)
    }

    pub fn inputs(&mut self) -> Vec<Input<'a>> {
        let inputs = self.outliner.inputs();
        inputs
            .iter()
            .map(|(part, location)| Input { member: self.member(part), location: *location })
            .collect()
    }

    pub fn binding(&mut self, bound: &BoundField<'_>) -> layout::Binding<'a> {
        let (arena, descriptor) = (self.arena, bound.shared.binding.kind);
        let count = match bound.shared.count() {
            Count::One => layout::Count::One,
            Count::Array(vkshader::Size::Fixed(len)) => layout::Count::Fixed(*len),
            _ => layout::Count::Open,
        };
        let views = arena.alloc_slice_fill_iter(bound.views().into_iter().map(|resource| {
            let glsl = arena.alloc_str(&resource.glsl(descriptor));
            match resource {
                Resource::Block(block) => View::Block(self.describe(&vkshader::Type::Struct(block.clone()))),
                Resource::Image(image) if descriptor != vkshader::DescriptorKind::InputAttachment => {
                    View::Texels {
                        glsl,
                        shape: image.shape.map(shape),
                        numeric: numeric(image.scalar.numeric()),
                        format: image.format.map(|glsl| [glsl, arena.alloc_str(&link::format_name(glsl))]),
                        compared: bound.shared.compared(),
                    }
                }
                Resource::Sampler => View::Sampler,
                _ => View::Other(glsl),
            }
        }));
        layout::Binding { kind: kind(descriptor), count, views }
    }

    fn convert(&mut self, outline: &Rc<Outline>) -> &'a Type<'a> {
        if let Some(&(_, known)) = self.known.get(&Rc::as_ptr(outline)) {
            return known;
        }
        let arena = self.arena;
        let kind = match &outline.parts {
            Parts::Scalar(inner) => Kind::Scalar(scalar(*inner)),
            Parts::Sequence { form: stored, element, len, stride } => Kind::Sequence {
                form: form(*stored),
                element: self.convert(element),
                len: *len as usize,
                stride: *stride as usize,
            },
            Parts::Struct(parts) => {
                Kind::Struct(arena.alloc_slice_fill_iter(parts.iter().map(|it| self.member(it))))
            }
            Parts::Reference(block) => Kind::Reference(block.as_ref().map(|block| self.convert(block))),
        };
        let ty =
            &*arena.alloc(Type { name: arena.alloc_str(&outline.name), size: outline.size as usize, kind });
        self.known.insert(Rc::as_ptr(outline), (outline.clone(), ty));
        ty
    }

    fn member(&mut self, &Part { ref name, keys, padding, offset, ref ty }: &Part) -> layout::Member<'a> {
        let (name, offset) = (self.arena.alloc_str(name), offset as usize);
        layout::Member { name, keys, padding, offset, ty: self.convert(ty) }
    }
}

pub(super) fn program(
    linked: &Linked,
    fields: &[Field],
    assignment: &Assignment<'_>,
    attributes: Vec<AttributeDesc>,
) -> ProgramDesc {
    let (program, first) = (&linked.program, &linked.modules[0]);
    let size = |it| size(it, assignment);
    let bindings =
        assignment.bindings.iter().map(|BoundField { field, shared, min_bytes, .. }| BindingDesc {
            name: fields[*field].name.clone().into(),
            set: shared.binding.set,
            binding: shared.binding.binding,
            kind: kind(shared.binding.kind),
            count: match shared.count() {
                Count::One => Some(Size::Fixed(1)),
                Count::Array(len) => Some(size(len)),
                Count::Unsized => None,
            },
            min_bytes: size(min_bytes),
            stages: shared.stages,
            written: shared.binding.access.written,
            atomic: shared.binding.access.atomic,
            compared: shared.compared(),
            shape: shared.shape().map(shape),
        });
    let specs = assignment.specs.iter().map(|(_, spec)| SpecDesc { id: spec.id, bytes: spec.scalar.bytes() });
    let bounds = (assignment.bounds.iter()).map(|bound| layout::Bound {
        name: bound.name.clone().into(),
        len: size(&bound.len),
        max: bound.max,
    });
    let outputs = (program.outputs.iter()).map(|slot| OutputDesc {
        location: slot.location,
        numeric: numeric(slot.scalar.numeric()),
        alpha: slot.has_fourth_component(),
    });
    ProgramDesc {
        name: linked.name.clone().into(),
        stages: linked.modules.iter().map(stage_desc).collect(),
        bindings: bindings.collect(),
        pairs: assignment.pairs.iter().map(|pair| pair.map(|index| index as u32)).collect(),
        push_bytes: program.push_bytes(),
        specs: specs.collect(),
        local_size: first.interface().local_size.each_ref().map(size),
        shared_bytes: size(&first.interface().shared_bytes),
        bounds: bounds.collect(),
        subgroup_size: first.subgroup_size,
        in_place: linked.modules.iter().all(|module| module.in_place),
        pointers: program.pointers,
        attributes: attributes.into(),
        outputs: outputs.collect(),
    }
}

fn stage_desc(module: &Module) -> StageDesc {
    let interface = module.interface();
    StageDesc {
        stage: stage(interface.stage),
        spirv: module.spirv().to_vec().into(),
        entry: interface.entry.clone().into(),
        capabilities: interface.capabilities.clone().into(),
        extensions: interface.extensions.iter().map(|name| name.clone().into()).collect(),
        features: interface.features.iter().map(|&name| name.into()).collect(),
        input_primitive: interface.input_primitive.map(primitive),
        writes_point_size: interface.writes_point_size,
    }
}

fn size(size: &vkshader::Size, assignment: &Assignment<'_>) -> Size {
    use vkshader::Node as Theirs;
    let convert = |node| match node {
        Theirs::Constant(value) => Node::Constant(value.into()),
        Theirs::Spec { id, default } => {
            assignment.spec_index(id).map_or(Node::Constant(default.into()), Node::Spec)
        }
        Theirs::Wrap { node, bits, signed } => Node::Wrap { node, bits, signed },
        Theirs::Binary(op, left, right) => Node::Binary(operator(op), left, right),
        Theirs::Select(condition, yes, no) => Node::Select(condition, yes, no),
    };
    match assignment.settle(size) {
        vkshader::Size::Fixed(value) => Size::Fixed(value),
        vkshader::Size::Spec(nodes) => Size::Spec(nodes.into_iter().map(convert).collect()),
    }
}
