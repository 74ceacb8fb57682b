//! Joins what several stages declare at one binding or in the push constants.

use super::{LinkError, SharedBinding};
use crate::{
    Array, Binding, Count, DescriptorKind, Image, ImageShape, Member, Resource, Scalar, Stage, Struct, Type,
    View,
};
use std::sync::Arc;

impl SharedBinding {
    pub(super) fn new(binding: Binding, stage: Stage) -> Self {
        let names = binding.views.iter().enumerate().flat_map(|(index, view)| names(view, index)).collect();
        Self { binding, stages: 1 << stage as u32, names }
    }

    pub(super) fn merge(&mut self, other: Binding, stage: Stage) -> Result<(), LinkError> {
        match self.joined(&other, stage) {
            Ok(joined) => *self = joined,
            // A declaration that its stage never uses need not agree with anything.
            Err(_) if !other.access.used => {}
            Err(_) if !self.binding.access.used => *self = Self::new(other, stage),
            Err([ours, theirs]) => {
                let stages = [
                    Stage::Vertex,
                    Stage::TessellationControl,
                    Stage::TessellationEvaluation,
                    Stage::Geometry,
                ];
                let first = stages.into_iter().find(|&it| self.stages & 1 << it as u32 != 0).unwrap_or(stage);
                let what = format!("set {}, binding {}", other.set, other.binding);
                return Err(LinkError::disagreement(what, [(first, ours), (stage, theirs)]));
            }
        }
        Ok(())
    }

    /// Both stages' declarations as one, or else how each side is spelled where they differ.
    fn joined(&self, other: &Binding, stage: Stage) -> Result<Self, [String; 2]> {
        let mut joined = self.clone();
        let ours = &mut joined.binding;
        if ours.kind != other.kind {
            return Err([&*ours, other].map(|binding| spell(&binding.views[0], binding.kind)));
        }
        for view in &other.views {
            let attempts = || ours.views.iter().map(|known| join_views(known, view, other.kind)).enumerate();
            let Some((index, Ok(merged))) = attempts().find(|(_, merged)| merged.is_ok()) else {
                join_views(&ours.views[0], view, other.kind)?;
                continue;
            };
            ours.views[index] = merged;
            joined.names.extend(names(view, index));
        }
        if other.min_bytes.default_value() > ours.min_bytes.default_value() {
            ours.min_bytes = other.min_bytes.clone();
        }
        ours.access.used |= other.access.used;
        ours.access.written |= other.access.written;
        ours.access.atomic |= other.access.atomic;
        ours.access.compared |= other.access.compared;
        joined.stages |= 1 << stage as u32;
        Ok(joined)
    }

    /// The view that stands for the binding: the first that is used, but for a combined descriptor its image.
    pub fn main_view(&self) -> usize {
        let views = self.binding.views.iter().enumerate();
        views
            .min_by_key(|(_, view)| (view.resource == Resource::Sampler, !view.used))
            .map_or(0, |(index, _)| index)
    }

    /// The name to give its field: the variable's, a block's only member's, or the block's.
    pub fn name(&self) -> Option<&str> {
        let main = self.main_view();
        self.names.iter().find(|&&(_, view)| view == main).map(|(name, _)| name.as_str())
    }

    /// How many descriptors it takes: the most that any view does.
    pub fn count(&self) -> &Count {
        let rank = |count: &&Count| match count {
            Count::One => 0,
            Count::Array(len) => len.default_value().unwrap_or(u32::MAX),
            Count::Unsized => u32::MAX,
        };
        self.binding.views.iter().map(|view| &view.count).max_by_key(rank).unwrap_or(&Count::One)
    }

    /// The shape of an image binding whose views all have the same one.
    pub fn shape(&self) -> Option<ImageShape> {
        let mut shapes = self.images().map(|image| image.shape);
        shapes.next()?.filter(|&first| shapes.all(|shape| shape == Some(first)))
    }

    /// Whether it is sampled with a depth comparison.
    pub fn compared(&self) -> bool {
        self.binding.access.compared || self.images().any(|image| image.shadow)
    }

    fn images(&self) -> impl Iterator<Item = &Image> {
        self.binding.views.iter().filter_map(|view| match &view.resource {
            Resource::Image(image) => Some(image),
            _ => None,
        })
    }
}

fn names(view: &View, index: usize) -> Vec<(String, usize)> {
    let mut names = vec![&view.name];
    if let Resource::Block(block) = &view.resource {
        if let [only] = &block.members[..] {
            names.push(&only.name);
        }
        names.push(&block.name);
    }
    names.into_iter().filter(|name| !name.is_empty()).map(|name| (name.clone(), index)).collect()
}

fn join_views(ours: &View, theirs: &View, kind: DescriptorKind) -> Result<View, [String; 2]> {
    let differ = || [ours, theirs].map(|view| spell(view, kind));
    let resource = match (&ours.resource, &theirs.resource) {
        _ if ours.count != theirs.count => return Err(differ()),
        (Resource::Block(ours), Resource::Block(theirs)) => {
            Resource::Block(Arc::new(strict_union(ours, theirs)?))
        }
        (ours, theirs) if ours == theirs => ours.clone(),
        _ => return Err(differ()),
    };
    Ok(View { resource, used: ours.used || theirs.used, ..ours.clone() })
}

fn spell(view: &View, kind: DescriptorKind) -> String {
    let count = match &view.count {
        Count::One => String::new(),
        Count::Array(len) => format!("[{}]", len.default_value().unwrap_or_default()),
        Count::Unsized => "[]".into(),
    };
    let format = match view.resource {
        Resource::Image(Image { format: Some(format), .. }) => format!("layout({format}) "),
        _ => String::new(),
    };
    format!("`{format}{}{count}`", format!("{} {}", view.resource.glsl(kind), view.name).trim_end())
}

impl Resource {
    /// Its type as GLSL spells it on a binding of this kind.
    pub fn glsl(&self, kind: DescriptorKind) -> String {
        let image = match self {
            Self::Block(block) if kind == DescriptorKind::UniformBuffer => {
                return format!("uniform {}", block.name);
            }
            Self::Block(block) => return format!("buffer {}", block.name),
            Self::Sampler => return "sampler".into(),
            Self::AccelerationStructure => return "accelerationStructureEXT".into(),
            Self::Image(image) => image,
        };
        let prefix = match image.scalar {
            Scalar::I64 => "i64",
            Scalar::U64 => "u64",
            Scalar::I8 | Scalar::I16 | Scalar::I32 => "i",
            Scalar::U8 | Scalar::U16 | Scalar::U32 => "u",
            _ => "",
        };
        let noun = match kind {
            DescriptorKind::StorageImage => "image",
            DescriptorKind::CombinedImageSampler => "sampler",
            DescriptorKind::StorageTexelBuffer => "imageBuffer",
            DescriptorKind::UniformTexelBuffer => "samplerBuffer",
            DescriptorKind::InputAttachment => "subpassInput",
            _ => "texture",
        };
        let shapes = ["1D", "1DArray", "2D", "2DArray", "2DMS", "2DMSArray", "3D", "Cube", "CubeArray"];
        let shape = image.shape.map_or("", |shape| shapes[shape as usize]);
        format!("{prefix}{noun}{shape}{}", if image.shadow { "Shadow" } else { "" })
    }
}

/// The members of both blocks, in the order of memory. Where they overlap they must have one offset
/// and one layout, and the first block names them; otherwise, how each side spells the clash.
pub(super) fn union(ours: &Struct, theirs: &Struct) -> Result<Struct, [String; 2]> {
    let mut all: Vec<_> =
        ours.members.iter().map(|it| (it, 0)).chain(theirs.members.iter().map(|it| (it, 1))).collect();
    all.sort_by_key(|(member, _)| member.offset);
    all.dedup_by(|(later, _), (kept, _)| later.offset == kept.offset && same_layout(&later.ty, &kept.ty));
    for &[(first, side), (second, other_side)] in all.array_windows() {
        let endless = matches!(&first.ty, Type::Array(array) if array.len.is_none());
        if side != other_side && (endless || second.offset - first.offset < first.ty.extent()) {
            return Err(if side == 0 { [first, second] } else { [second, first] }.map(spell_member));
        }
    }
    Ok(Struct {
        name: ours.name.clone(),
        members: all.into_iter().map(|(member, _)| member.clone()).collect(),
    })
}

/// As [`union`], for two declarations of one block: a name must also keep its offset.
pub(super) fn strict_union(ours: &Struct, theirs: &Struct) -> Result<Struct, [String; 2]> {
    let joined = union(ours, theirs)?;
    let named = ours.members.iter().filter(|member| !member.name.is_empty());
    let by_name: std::collections::HashMap<_, _> = named.map(|member| (&member.name, member)).collect();
    for member in &theirs.members {
        if let Some(known) = by_name.get(&member.name).filter(|known| known.offset != member.offset) {
            return Err([*known, member].map(spell_member));
        }
    }
    Ok(joined)
}

fn spell_member(member: &Member) -> String {
    let order = if matches!(member.ty, Type::Matrix(matrix) if matrix.row_major) { "row_major " } else { "" };
    format!("`{order}{} {}` at byte {}", member.ty, member.name, member.offset)
}

fn same_layout(ours: &Type, theirs: &Type) -> bool {
    match (ours, theirs) {
        (Type::Array(ours), Type::Array(theirs)) => {
            (ours.default_len(), ours.stride) == (theirs.default_len(), theirs.stride)
                && same_layout(&ours.element, &theirs.element)
        }
        (Type::Struct(ours), Type::Struct(theirs)) => {
            let same = |(ours, theirs): (&Member, &Member)| {
                ours.offset == theirs.offset && same_layout(&ours.ty, &theirs.ty)
            };
            ours.members.len() == theirs.members.len() && ours.members.iter().zip(&theirs.members).all(same)
        }
        (Type::Pointer(_), Type::Pointer(_)) => true,
        _ => ours == theirs,
    }
}

/// The type with its pointers moved to a list of pointees that has `base` more in front.
pub(super) fn rebase(ty: &Type, base: usize) -> Type {
    match ty {
        Type::Pointer(index) => Type::Pointer(index + base),
        Type::Struct(inner) => Type::Struct(rebase_struct(inner, base)),
        Type::Array(array) if base > 0 => {
            Type::Array(Arc::new(Array { element: rebase(&array.element, base), ..Array::clone(array) }))
        }
        _ => ty.clone(),
    }
}

pub(super) fn rebase_struct(block: &Arc<Struct>, base: usize) -> Arc<Struct> {
    if base == 0 {
        return block.clone();
    }
    let members =
        block.members.iter().map(|member| Member { ty: rebase(&member.ty, base), ..member.clone() });
    Arc::new(Struct { name: block.name.clone(), members: members.collect() })
}
