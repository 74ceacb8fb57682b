//! One binding, as all of a program's stages declare it.

use super::blocks::{Clash, strict_union};
use super::{LinkError, MAX_VALUE_BYTES};
use crate::{Binding, Count, DescriptorKind, Image, ImageShape, Resource, Stage, Struct, View};
use std::sync::Arc;

/// A binding, with the declarations of all stages merged.
#[derive(Clone, Debug)]
pub struct SharedBinding {
    /// The merged declarations.
    pub binding: Binding,
    /// Bit `stage as u32` is set for each [`Stage`] that declares it.
    pub(super) stages: u32,
    /// Each name that a field can call it by, with the index of the view that has it.
    pub(super) names: Vec<(String, usize)>,
}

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
                let first = Stage::ALL[self.stages.trailing_zeros() as usize];
                let what = format!("set {}, binding {}", other.set, other.binding);
                return Err(LinkError::disagreement(what, [(first, ours), (stage, theirs)]));
            }
        }
        Ok(())
    }

    /// Both stages' declarations as one.
    fn joined(&self, other: &Binding, stage: Stage) -> Result<Self, Clash> {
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
        ours.min_bytes = ours.min_bytes.max(&other.min_bytes);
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
    pub(super) fn shape(&self) -> Option<ImageShape> {
        let mut shapes = self.images().map(|image| image.shape);
        shapes.next()?.filter(|&first| shapes.all(|shape| shape == Some(first)))
    }

    /// Whether it is sampled with a depth comparison.
    pub fn is_compared(&self) -> bool {
        self.binding.access.compared || self.images().any(|image| image.shadow)
    }

    /// The block of a view, if a `#[uniform]` field can hold it; else what it is and what to bind.
    pub fn by_value(&self, view: usize) -> Result<&Arc<Struct>, (&'static str, &'static str)> {
        let Resource::Block(block) = &self.binding.views[view].resource else {
            return Err(("not a block", "an image, a sampler or a texel buffer"));
        };
        if self.binding.kind != DescriptorKind::UniformBuffer {
            Err(("a storage block", "a `Buffer`"))
        } else if *self.count() != Count::One {
            Err(("an array of blocks", "an array of `Buffer`s"))
        } else if block.extent() > MAX_VALUE_BYTES || block.members.iter().any(|it| it.ty.is_endless()) {
            Err(("larger than 64 KiB", "a `Buffer`"))
        } else {
            Ok(block)
        }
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

fn join_views(ours: &View, theirs: &View, kind: DescriptorKind) -> Result<View, Clash> {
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
