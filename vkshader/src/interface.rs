//! What one entry point asks of the program that runs it.

use crate::{ArrayBound, DescriptorKind, ImageShape, Primitive, Scalar, Size, Stage, Struct, Type};
use std::{ops::Range, sync::Arc};

/// Everything that one entry point declares and needs. Names are empty where they were stripped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interface {
    /// The entry point's name in the module.
    pub entry: String,
    /// Where in the pipeline it runs.
    pub stage: Stage,
    /// One per (set, binding), sorted by that pair, used or not.
    pub bindings: Vec<Binding>,
    /// The separate images and samplers that the code combines, as indices into `bindings`; sorted.
    pub pairs: Vec<[usize; 2]>,
    /// The push constant block.
    pub push: Option<Push>,
    /// One per `constant_id`, sorted by it.
    pub specs: Vec<SpecConstant>,
    /// The work group's size; ones outside compute.
    pub local_size: [Size; 3],
    /// Bytes of the `shared` variables that it uses, without padding.
    pub shared_bytes: Size,
    /// The arrays whose length specialization sets.
    pub bounds: Vec<ArrayBound>,
    /// What each [`Type::Pointer`] points to: a struct, when the source is GLSL.
    pub pointees: Vec<Type>,
    /// Whether the module can reach memory through buffer references.
    pub pointers: bool,
    /// Stage inputs without the built-in ones, sorted by location and component.
    pub inputs: Vec<Varying>,
    /// Stage outputs, likewise.
    pub outputs: Vec<Varying>,
    /// The components that count against a device's limit on the stage's inputs.
    pub input_components: u32,
    /// Likewise for its outputs.
    pub output_components: u32,
    /// The module's `OpCapability` operands.
    pub capabilities: Vec<u32>,
    /// The module's `OpExtension` names.
    pub extensions: Vec<String>,
    /// Vulkan features, by their Vulkan names, that it needs and no capability announces.
    pub features: Vec<&'static str>,
    /// The primitive that a geometry stage takes.
    pub input_primitive: Option<Primitive>,
    /// Whether it writes `gl_PointSize`.
    pub writes_point_size: bool,
}

impl Interface {
    /// The work group's size when nothing is specialized.
    pub fn default_local_size(&self) -> [u32; 3] {
        self.local_size.each_ref().map(|size| size.default_value().unwrap_or(1))
    }
}

/// One descriptor binding.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding within the set.
    pub binding: u32,
    /// The kind of descriptor that serves every view.
    pub kind: DescriptorKind,
    /// The variables that alias it, in order of declaration; never empty.
    pub views: Vec<View>,
    /// The least range that every used view can be bound to: all but a runtime array. Zero for what is
    /// not a block.
    pub min_bytes: Size,
    /// What the entry point does with it, through any view.
    pub access: Access,
}

/// What the instructions that an entry point can reach do with a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Whether any of them names it.
    pub used: bool,
    /// Whether one may write through it.
    pub written: bool,
    /// Whether it is the target of image atomics.
    pub atomic: bool,
    /// Whether it is the image or the sampler of a depth comparison.
    pub compared: bool,
}

/// One variable on a binding.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The variable's name; empty for a block with no instance name.
    pub name: String,
    /// How many descriptors it takes.
    pub count: Count,
    /// What each of them is.
    pub resource: Resource,
    /// Whether the entry point uses this view.
    pub used: bool,
}

/// The length of a descriptor array.
#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    /// Not an array.
    One,
    /// `name[N]`. The length always has a [`Size::default_value`].
    Array(Size),
    /// `name[]`.
    Unsized,
}

/// What a descriptor holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    /// A storage or uniform block.
    Block(Arc<Struct>),
    /// `image*`, `texture*`, `sampler2D` and its kin, a texel buffer or an input attachment.
    Image(Image),
    /// `sampler` or `samplerShadow`.
    Sampler,
    /// `accelerationStructureEXT`.
    AccelerationStructure,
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
        let shape = image.shape.map_or("", ImageShape::glsl_suffix);
        format!("{prefix}{noun}{shape}{}", if image.shadow { "Shadow" } else { "" })
    }
}

/// An image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// `None` for texel buffers and input attachments.
    pub shape: Option<ImageShape>,
    /// The type of a texel's components as the shader sees them.
    pub scalar: Scalar,
    /// GLSL's layout qualifier, such as `rgba16f`; `None` when it has none.
    pub format: Option<&'static str>,
    /// Whether it is declared as a shadow sampler.
    pub shadow: bool,
}

/// A push constant block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Push {
    /// The variable's name; empty when the block has no instance name.
    pub name: String,
    /// Its members, at absolute offsets.
    pub block: Arc<Struct>,
    /// From the first member to the end of the last, widened to multiples of 4.
    pub bytes: Range<u32>,
    /// Whether the entry point uses it.
    pub used: bool,
    /// Whether it uses each member.
    pub used_members: Vec<bool>,
}

/// The specialization constants that share one id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The `constant_id`.
    pub id: u32,
    /// Their names, then `local_size_x`, `local_size_y` or `local_size_z` if the id sets that.
    pub names: Vec<String>,
    /// The type of the first that has a name.
    pub scalar: Scalar,
    /// The bits of each different default, a named constant's first. With more than one, the shader
    /// disagrees with itself until the id is given a value.
    pub defaults: Vec<u64>,
}

/// A stage input or output. A block gives one per member.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Varying {
    /// The variable's or the block member's name.
    pub name: String,
    /// Its first location.
    pub location: u32,
    /// Its first component.
    pub component: u32,
    /// Its type, without the per-vertex array of tessellation and geometry stages.
    pub ty: Type,
    /// The scalars and vectors that it is made of, in order: one per matrix column and array element.
    pub slots: Vec<Slot>,
    /// Whether it is per patch.
    pub patch: bool,
    /// 1 for the second source of dual-source blending.
    pub index: u32,
    /// Whether the entry point uses the variable.
    pub used: bool,
}

/// One scalar or vector of a [`Varying`]. Three or four 64-bit components also take the next location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// Its location.
    pub location: u32,
    /// Its first component.
    pub component: u32,
    /// The type of its components.
    pub scalar: Scalar,
    /// How many components it has.
    pub len: u32,
}

impl Slot {
    /// Whether it reaches the last component of its location, which in a colour output is alpha.
    pub(crate) fn has_fourth_component(&self) -> bool {
        self.component + self.len >= 4
    }
}
