//! Reads descriptor bindings and the push block.

use super::expression::{Expression, literal};
use super::layout::{self, Rules};
use super::{Findings, Reflector};
use crate::spirv::codes::{decoration, op, storage};
use crate::spirv::{Id, Instruction, Variable, invalid};
use crate::{Access, Binding, Count, DescriptorKind, Error, Image, ImageShape, Push, Resource};
use crate::{Result, Size, Stage, Type, View};
use DescriptorKind::*;
use std::collections::{BTreeMap, BTreeSet};

/// GLSL's names for SPIR-V's image formats, from 1.
#[rustfmt::skip]
const FORMATS: [&str; 41] = [
    "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8_snorm", "rg32f", "rg16f", "r11f_g11f_b10f", "r16f", "rgba16",
    "rgb10_a2", "rg16", "rg8", "r16", "r8", "rgba16_snorm", "rg16_snorm", "rg8_snorm", "r16_snorm", "r8_snorm",
    "rgba32i", "rgba16i", "rgba8i", "r32i", "rg32i", "rg16i", "rg8i", "r16i", "r8i",
    "rgba32ui", "rgba16ui", "rgba8ui", "r32ui", "rgb10_a2ui", "rg32ui", "rg16ui", "rg8ui", "r16ui", "r8ui",
    "r64ui", "r64i",
];

struct Declared {
    view: View,
    kind: DescriptorKind,
    access: Access,
}

impl Reflector<'_> {
    pub fn bindings(&self, findings: &mut Findings) -> Result<Vec<Binding>> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for variable in
            self.variables(&[storage::UNIFORM_CONSTANT, storage::UNIFORM, storage::STORAGE_BUFFER])
        {
            let Some(place) = self.place(variable.id) else {
                return Err(invalid(format!("`{}` has no binding", self.name(variable.id)?)));
            };
            places.entry(place).or_default().push(self.declared(variable, findings)?);
        }
        places.into_iter().map(|((set, binding), all)| self.merge(set, binding, all)).collect()
    }

    fn merge(&self, set: u32, binding: u32, mut all: Vec<Declared>) -> Result<Binding> {
        let mut kinds = all.iter().filter(|one| one.view.used).map(|one| one.kind);
        let first = kinds.next().unwrap_or(all[0].kind);
        let kind = kinds.try_fold(first, |first, second| {
            common_kind(first, second).ok_or(Error::BindingConflict { set, binding, first, second })
        })?;
        all.retain(|one| common_kind(kind, one.kind) == Some(kind));

        let any = |has: fn(&Access) -> bool| all.iter().any(|one| has(&one.access));
        let access = Access {
            used: any(|access| access.used),
            written: kind.is_storage() && any(|access| access.written),
            atomic: matches!(kind, StorageImage | StorageTexelBuffer) && any(|access| access.atomic),
            compared: any(|access| access.compared),
        };
        let mut expression = Expression::new(self);
        let mut largest = None;
        for one in all.iter().filter(|one| one.view.used == access.used) {
            if let Resource::Block(block) = &one.view.resource {
                let end = layout::extent(block, &mut expression);
                largest = Some(largest.map_or(end, |largest| expression.max(largest, end)));
            }
        }
        let min_bytes = largest.map_or(Ok(Size::Fixed(0)), |value| expression.finish(value))?;
        let views = all.into_iter().map(|one| one.view).collect();
        Ok(Binding { set, binding, kind, views, min_bytes, access })
    }

    fn declared(&self, variable: Variable, findings: &mut Findings) -> Result<Declared> {
        let name = self.name(variable.id)?;
        let outer = self.module.get(variable.ty)?;
        let (count, ty) = match outer.op {
            op::TYPE_ARRAY => (Count::Array(self.size(outer.at(2)?, &[])?), outer.at(1)?),
            op::TYPE_RUNTIME_ARRAY => (Count::Unsized, outer.at(1)?),
            _ => (Count::One, variable.ty),
        };
        if let Count::Array(len) = &count {
            if len.default_value().unwrap_or(0) == 0 {
                return Err(Error::BadSize { name: format!("the length of `{name}`") });
            }
            findings.bound(&name, len);
        }
        let inst = self.module.get(ty)?;
        let (kind, resource) = match inst.op {
            op::TYPE_STRUCT => self.buffer(variable, ty, findings)?,
            op::TYPE_IMAGE => self.image(inst, false)?,
            op::TYPE_SAMPLED_IMAGE => self.image(self.module.expect(inst.at(1)?, op::TYPE_IMAGE)?, true)?,
            op::TYPE_SAMPLER => (Sampler, Resource::Sampler),
            op::TYPE_ACCELERATION_STRUCTURE => (AccelerationStructure, Resource::AccelerationStructure),
            op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY => {
                return Err(Error::Unsupported {
                    what: format!("`{name}`, an array of arrays of descriptors,"),
                });
            }
            _ => return Err(inst.malformed()),
        };
        let access = self.usage.access(variable.id);
        // Vulkan goes by the declaration here, not by what the code does.
        if self.stage != Stage::Compute
            && access.used
            && kind.is_storage()
            && !self.is_readonly(variable, inst)
        {
            findings.features.insert(match self.stage {
                Stage::Fragment => "fragmentStoresAndAtomics",
                _ => "vertexPipelineStoresAndAtomics",
            });
        }
        Ok(Declared { view: View { name, count, resource, used: access.used }, kind, access })
    }

    fn is_readonly(&self, variable: Variable, ty: Instruction<'_>) -> bool {
        let member = |index| self.module.member_decoration(ty.operands[0], index, decoration::NON_WRITABLE);
        self.module.decoration(variable.id, decoration::NON_WRITABLE).is_some()
            || ty.op == op::TYPE_STRUCT && (0..ty.from(1).len() as u32).all(|index| member(index).is_some())
    }

    fn buffer(
        &self,
        variable: Variable,
        ty: Id,
        findings: &mut Findings,
    ) -> Result<(DescriptorKind, Resource)> {
        let block = self.block(ty)?;
        let is_storage = variable.storage == storage::STORAGE_BUFFER
            || self.module.decoration(ty, decoration::BUFFER_BLOCK).is_some();
        let (kind, rules) =
            if is_storage { (StorageBuffer, Rules::Std430) } else { (UniformBuffer, Rules::Std140) };
        findings.layout(&Type::Struct(block.clone()), rules, None)?;
        Ok((kind, Resource::Block(block)))
    }

    fn image(&self, inst: Instruction<'_>, combined: bool) -> Result<(DescriptorKind, Resource)> {
        use ImageShape::*;
        let &[_, scalar, dimension, depth, arrayed, multisampled, sampled, format, ..] = inst.operands else {
            return Err(inst.malformed());
        };
        let is_storage = sampled == 2;
        let kind = match dimension {
            5 if is_storage => StorageTexelBuffer,
            5 => UniformTexelBuffer,
            6 => InputAttachment,
            _ if combined => CombinedImageSampler,
            _ if is_storage => StorageImage,
            _ => SampledImage,
        };
        let shape = match (dimension, arrayed, multisampled) {
            (0, 0, 0) => Some(D1),
            (0, 1, 0) => Some(D1Array),
            (1, 0, 0) => Some(D2),
            (1, 1, 0) => Some(D2Array),
            (1, 0, 1) => Some(D2Multisampled),
            (1, 1, 1) => Some(D2MultisampledArray),
            (2, 0, 0) => Some(D3),
            (3, 0, 0) => Some(Cube),
            (3, 1, 0) => Some(CubeArray),
            (5 | 6, ..) => None,
            (4, ..) => {
                return Err(Error::Unsupported { what: "a rectangle image, which Vulkan lacks,".into() });
            }
            _ => return Err(Error::Unsupported { what: format!("an image of dimension {dimension}") }),
        };
        let format = match format.checked_sub(1) {
            Some(index) => Some(*FORMATS.get(index as usize).ok_or_else(|| inst.malformed())?),
            None => None,
        };
        Ok((kind, Resource::Image(Image { shape, scalar: self.scalar(scalar)?, format, shadow: depth == 1 })))
    }

    pub fn push(&self, findings: &mut Findings) -> Result<Option<Push>> {
        let used = |variable: &Variable| self.usage.access(variable.id).used;
        let all: Vec<_> = self.variables(&[storage::PUSH_CONSTANT]).collect();
        if all.iter().filter(|variable| used(variable)).count() > 1 {
            return Err(invalid("an entry point uses more than one push block"));
        }
        let Some(variable) = all.into_iter().max_by_key(used) else { return Ok(None) };
        let block = self.block(variable.ty)?;
        let Some(start) = block.members.iter().map(|member| member.offset).min() else { return Ok(None) };
        let end = block.extent().checked_next_multiple_of(4);
        let end = end.ok_or_else(|| Error::BadSize { name: "the size of the push block".into() })?;
        // The pipeline's push range is fixed, so an array at the end cannot grow either.
        findings.layout(&Type::Struct(block.clone()), Rules::Std430, Some(end))?;
        let mut used_members = vec![self.usage.is_used_whole(variable.id); block.members.len()];
        for chain in self.usage.chains.iter().filter(|chain| chain.operands[2] == variable.id) {
            match chain.from(3).first() {
                Some(&index) => {
                    let member = literal(self.module.get(index)?)? as usize;
                    *used_members.get_mut(member).ok_or_else(|| chain.malformed())? = true;
                }
                None => used_members.fill(true),
            }
        }
        let (name, bytes) = (self.name(variable.id)?, start / 4 * 4..end);
        Ok(Some(Push { name, block, bytes, used: used(&variable), used_members }))
    }

    pub fn pairs(&self, bindings: &[Binding]) -> Vec<[usize; 2]> {
        let index = |id| bindings.binary_search_by_key(&self.place(id)?, |one| (one.set, one.binding)).ok();
        let pairs =
            self.usage.pairs.iter().filter_map(|&[image, sampler]| Some([index(image)?, index(sampler)?]));
        pairs.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// A variable's set and binding.
    fn place(&self, id: Id) -> Option<(u32, u32)> {
        let set = self.module.decoration(id, decoration::DESCRIPTOR_SET).unwrap_or(0);
        Some((set, self.module.decoration(id, decoration::BINDING)?))
    }
}

/// A combined descriptor also serves a shader that declares its image and its sampler apart.
fn common_kind(first: DescriptorKind, second: DescriptorKind) -> Option<DescriptorKind> {
    let combines = |kind| matches!(kind, CombinedImageSampler | SampledImage | Sampler);
    if first == second {
        Some(first)
    } else {
        (combines(first) && combines(second)).then_some(CombinedImageSampler)
    }
}
