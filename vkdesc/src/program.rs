//! What the runtime needs to know of a checked shader to build its pipeline and bind to it.

use crate::{DescriptorKind, ImageShape, Numeric, Primitive, Size, Stage};
use std::borrow::Cow;

/// Borrowed when an attribute emits it, owned when a shader is loaded at run time.
pub type List<T> = Cow<'static, [T]>;
/// A name for messages and debug labels.
pub type Name = Cow<'static, str>;

/// The stages of one kernel or raster, and everything that its fields bind.
#[derive(Clone, Debug)]
pub struct ProgramDesc {
    /// The Rust struct's name.
    pub name: Name,
    /// One compute stage, or graphics stages in pipeline order.
    pub stages: List<StageDesc>,
    /// One entry per bound (set, binding), sorted by that pair. A binder names them by index.
    pub bindings: List<BindingDesc>,
    /// The separate textures and samplers that the shader combines, as indexes into `bindings`.
    pub pairs: List<[u32; 2]>,
    /// The union of the stages' push bytes, both ends multiples of 4; empty when there are none.
    pub push_bytes: std::ops::Range<u32>,
    /// The specialization constants that fields set, in the order that `specialize` gives them.
    pub specs: List<SpecDesc>,
    /// The work group's size; ones for a raster.
    pub local_size: [Size; 3],
    /// Bytes of `shared` variables, without padding.
    pub shared_bytes: Size,
    /// Array lengths that specialization constants set, and the most that each may be.
    pub bounds: List<ArrayBound>,
    /// The subgroup size that the attribute requires.
    pub subgroup_size: Option<u32>,
    /// Whether written ranges may overlap other bound ranges.
    pub in_place: bool,
    /// Whether the shader reaches memory through buffer references.
    pub pointers: bool,
    /// Attributes read from the vertex buffer and from the instance buffer.
    pub attributes: List<AttributeDesc>,
    /// The fragment stage's colour outputs, one entry per location.
    pub outputs: List<OutputDesc>,
}

impl ProgramDesc {
    /// The value of one of its sizes, given the bits of each of [`specs`](Self::specs).
    pub fn resolve(&self, size: &Size, values: &[u64]) -> Option<u32> {
        size.resolve(|id| {
            self.specs.iter().zip(values).find(|(spec, _)| spec.id == id).map(|(_, &bits)| bits)
        })
    }
}

/// One entry point of one module.
#[derive(Clone, Debug)]
pub struct StageDesc {
    /// Where in the pipeline it runs.
    pub stage: Stage,
    /// The module in little-endian bytes, with no alignment promised.
    pub spirv: List<u8>,
    /// The entry point's name.
    pub entry: Name,
    /// The module's `OpCapability` operands.
    pub capabilities: List<u32>,
    /// The module's `OpExtension` names.
    pub extensions: List<Name>,
    /// Vulkan features, by their Vulkan names, that the module needs and no capability announces:
    /// `scalarBlockLayout`, `fragmentStoresAndAtomics`, `maintenance4` and the like.
    pub features: List<Name>,
    /// The primitive that a geometry stage takes.
    pub input_primitive: Option<Primitive>,
    /// Whether the stage writes `gl_PointSize`, which drawing points requires.
    pub writes_point_size: bool,
    /// The components that count against the device's limit on the stage's inputs.
    pub input_components: u32,
    /// Likewise for its outputs.
    pub output_components: u32,
}

/// One descriptor binding.
#[derive(Clone, Debug)]
pub struct BindingDesc {
    /// The Rust field's name.
    pub name: Name,
    /// The descriptor set.
    pub set: u32,
    /// The binding within the set.
    pub binding: u32,
    /// The kind of descriptor.
    pub kind: DescriptorKind,
    /// How many descriptors; `None` for an unsized array, whose length `specialize` gives.
    pub count: Option<Size>,
    /// The least range that the block can be bound to: all but its runtime array. For a
    /// `#[uniform]` field, the bytes to reserve. Zero for what is not a block.
    pub min_bytes: Size,
    /// Bit `stage as u32` is set for each [`Stage`] that declares it.
    pub stages: u32,
    /// Whether an instruction may write through it.
    pub written: bool,
    /// Whether it is the target of image atomics.
    pub atomic: bool,
    /// Whether it is sampled with a depth comparison.
    pub compared: bool,
    /// The shape of an image binding.
    pub shape: Option<ImageShape>,
}

/// A specialization constant that a field sets.
#[derive(Clone, Copy, Debug)]
pub struct SpecDesc {
    /// Its `constant_id`.
    pub id: u32,
    /// Its width; 4 for a `bool`.
    pub bytes: u32,
}

/// An array whose specialized length must stay within `1..=max`.
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayBound {
    /// The array, as `Block.member` or a variable's name.
    pub name: Name,
    /// Its length.
    pub len: Size,
    /// The length past which it would overlap what follows it; `u32::MAX` when nothing does.
    pub max: u32,
}

/// One vertex input location.
#[derive(Clone, Copy, Debug)]
pub struct AttributeDesc {
    /// The location.
    pub location: u32,
    /// Whether it comes from the instance buffer.
    pub per_instance: bool,
    /// The raw `VkFormat`.
    pub format: i32,
    /// Its place in the Rust struct.
    pub offset_bytes: u32,
}

impl AttributeDesc {
    /// Fills room that a check has yet to write.
    pub const BLANK: Self = Self { location: 0, per_instance: false, format: 0, offset_bytes: 0 };
}

/// One colour output of a fragment stage.
#[derive(Clone, Copy, Debug)]
pub struct OutputDesc {
    /// The location, which is the index of the colour target.
    pub location: u32,
    /// What the target's format must hold.
    pub numeric: Numeric,
    /// Whether it has an alpha component.
    pub alpha: bool,
}
