//! Fixed-function state, as plain values.

use crate::Compare;
use std::hash::{Hash, Hasher};

vulkan_enum! {
    /// How vertices make primitives. In an indexed strip or fan, the largest index starts a new one.
    Topology: PrimitiveTopology {
        /// A point each. The shader must write `gl_PointSize`.
        Points = POINT_LIST,
        /// A line each two.
        Lines = LINE_LIST,
        /// A line from each to the next.
        LineStrip = LINE_STRIP,
        /// A triangle each three.
        #[default]
        Triangles = TRIANGLE_LIST,
        /// A triangle from each and the two before it.
        TriangleStrip = TRIANGLE_STRIP,
        /// A triangle from each, the one before it and the first.
        TriangleFan = TRIANGLE_FAN,
        /// A line each four, with its neighbours, for a geometry stage.
        LinesAdjacency = LINE_LIST_WITH_ADJACENCY,
        /// A triangle each six, with its neighbours, for a geometry stage.
        TrianglesAdjacency = TRIANGLE_LIST_WITH_ADJACENCY,
        /// A patch each [`DrawState::patch_points`], for tessellation stages.
        Patches = PATCH_LIST,
    }

    /// What is drawn of a triangle.
    PolygonMode: PolygonMode {
        /// Its inside.
        #[default]
        Fill = FILL,
        /// Its edges.
        Line = LINE,
        /// Its corners.
        Point = POINT,
    }

    /// Which triangles are skipped.
    Cull: CullModeFlags {
        /// None.
        #[default]
        None = NONE,
        /// Those that face the viewer.
        Front = FRONT,
        /// Those that face away.
        Back = BACK,
    }

    /// The way that a triangle's corners go round, as seen in the picture, when it faces the viewer.
    FrontFace: FrontFace {
        /// Against the clock.
        #[default]
        CounterClockwise = COUNTER_CLOCKWISE,
        /// With the clock.
        Clockwise = CLOCKWISE,
    }

    /// What becomes of the stored stencil value.
    StencilOp: StencilOp {
        /// It stays.
        #[default]
        Keep = KEEP,
        /// It becomes 0.
        Zero = ZERO,
        /// It becomes the reference.
        Replace = REPLACE,
        /// It rises by 1, up to 255.
        IncrementClamp = INCREMENT_AND_CLAMP,
        /// It falls by 1, down to 0.
        DecrementClamp = DECREMENT_AND_CLAMP,
        /// Its bits flip.
        Invert = INVERT,
        /// It rises by 1, from 255 to 0.
        IncrementWrap = INCREMENT_AND_WRAP,
        /// It falls by 1, from 0 to 255.
        DecrementWrap = DECREMENT_AND_WRAP,
    }

    /// What a side of a blend is multiplied by. The source is the shader's output.
    #[allow(missing_docs)]
    BlendFactor: BlendFactor {
        Zero = ZERO,
        #[default]
        One = ONE,
        SrcColor = SRC_COLOR,
        OneMinusSrcColor = ONE_MINUS_SRC_COLOR,
        DstColor = DST_COLOR,
        OneMinusDstColor = ONE_MINUS_DST_COLOR,
        SrcAlpha = SRC_ALPHA,
        OneMinusSrcAlpha = ONE_MINUS_SRC_ALPHA,
        DstAlpha = DST_ALPHA,
        OneMinusDstAlpha = ONE_MINUS_DST_ALPHA,
        Constant = CONSTANT_COLOR,
        OneMinusConstant = ONE_MINUS_CONSTANT_COLOR,
        SrcAlphaSaturate = SRC_ALPHA_SATURATE,
    }

    /// How the two sides of a blend are combined.
    BlendOp: BlendOp {
        /// Their sum.
        #[default]
        Add = ADD,
        /// The source less the destination.
        Subtract = SUBTRACT,
        /// The destination less the source.
        ReverseSubtract = REVERSE_SUBTRACT,
        /// The lesser, with no factors.
        Min = MIN,
        /// The greater, with no factors.
        Max = MAX,
    }
}

/// `op(source * src, destination * dst)`, for the colour channels or for alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendPart {
    /// The factor of the shader's output.
    pub src: BlendFactor,
    /// The factor of what the target holds.
    pub dst: BlendFactor,
    /// How they are combined.
    pub op: BlendOp,
}

/// How a shader's output is mixed with what its target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// For red, green and blue.
    pub color: BlendPart,
    /// For alpha.
    pub alpha: BlendPart,
}

impl Blend {
    /// Source-over, for a shader whose colour is not multiplied by its alpha.
    pub const ALPHA: Self =
        Self { color: add(BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha), ..Self::PREMULTIPLIED };
    /// Source-over, for a shader whose colour is multiplied by its alpha.
    pub const PREMULTIPLIED: Self = Self::both(add(BlendFactor::One, BlendFactor::OneMinusSrcAlpha));
    /// The sum of the two.
    pub const ADD: Self = Self::both(add(BlendFactor::One, BlendFactor::One));

    const fn both(part: BlendPart) -> Self {
        Self { color: part, alpha: part }
    }
}

const fn add(src: BlendFactor, dst: BlendFactor) -> BlendPart {
    BlendPart { src, dst, op: BlendOp::Add }
}

/// The depth test. It has no effect in a pass with no depth target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Depth {
    /// Whether fragments are tested, and hidden if they fail.
    pub test: bool,
    /// Whether those that are drawn store their depth.
    pub write: bool,
    /// When a fragment passes.
    pub compare: Compare,
}

impl Depth {
    /// Neither tests nor writes.
    pub const OFF: Self = Self { test: false, write: false, compare: Compare::Less };
    /// Tests without writing, as translucent surfaces do.
    pub const READ_ONLY: Self = Self { test: true, ..Self::OFF };
}

/// Nearer fragments hide farther ones.
impl Default for Depth {
    fn default() -> Self {
        Self { write: true, ..Self::READ_ONLY }
    }
}

/// An offset to the depth of triangles, against shadow acne and z-fighting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DepthBias {
    /// In units of the smallest step of the depth format.
    pub constant: f32,
    /// In units of the triangle's steepest depth slope.
    pub slope: f32,
    /// The largest offset; 0 for no limit.
    pub clamp: f32,
}

/// The stencil test of one side of triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilFace {
    /// When the reference passes against the stored value.
    pub compare: Compare,
    /// What happens when both this test and the depth test pass.
    pub pass: StencilOp,
    /// What happens when this test fails.
    pub fail: StencilOp,
    /// What happens when only the depth test fails.
    pub depth_fail: StencilOp,
}

/// Always passes, and changes nothing.
impl Default for StencilFace {
    fn default() -> Self {
        Self {
            compare: Compare::Always,
            pass: StencilOp::Keep,
            fail: StencilOp::Keep,
            depth_fail: StencilOp::Keep,
        }
    }
}

/// The stencil test, against [`Pass::set_stencil_reference`](super::Pass::set_stencil_reference).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    /// For triangles that face the viewer, and for lines and points.
    pub front: StencilFace,
    /// For triangles that face away.
    pub back: StencilFace,
    /// The bits that are compared.
    pub compare_mask: u8,
    /// The bits that can change.
    pub write_mask: u8,
}

impl Stencil {
    /// The same test on both sides, over all bits.
    pub const fn both(face: StencilFace) -> Self {
        Self { front: face, back: face, compare_mask: !0, write_mask: !0 }
    }
}

impl Default for Stencil {
    fn default() -> Self {
        Self::both(StencilFace::default())
    }
}

/// How draws are rasterised, tested and blended. The default is filled triangles with no culling
/// or blending, and a depth test if the pass has a depth target.
///
/// A pipeline is made for each state on first use. A change to the line width, the size of the depth
/// bias or the blend constant needs no new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawState {
    /// How vertices make primitives.
    pub topology: Topology,
    /// The vertices in one of [`Topology::Patches`].
    pub patch_points: u32,
    /// What is drawn of a triangle.
    pub polygon_mode: PolygonMode,
    /// Which triangles are skipped.
    pub cull: Cull,
    /// Which triangles face the viewer.
    pub front_face: FrontFace,
    /// The width of lines, in pixels.
    pub line_width: f32,
    /// The depth test.
    pub depth: Depth,
    /// An offset to depth.
    pub depth_bias: Option<DepthBias>,
    /// The stencil test; it needs a [`DepthStencil`](crate::format::DepthStencil) target.
    pub stencil: Option<Stencil>,
    /// How outputs are mixed into colour targets; integer targets are overwritten regardless.
    pub blend: Option<Blend>,
    /// The colour of [`BlendFactor::Constant`].
    pub blend_constant: [f32; 4],
    /// Whether red, green, blue and alpha are written.
    pub color_mask: [bool; 4],
    /// Whether the first output's alpha decides how many samples a fragment covers.
    pub alpha_to_coverage: bool,
}

impl Default for DrawState {
    fn default() -> Self {
        Self {
            topology: Topology::default(),
            patch_points: 3,
            polygon_mode: PolygonMode::default(),
            cull: Cull::default(),
            front_face: FrontFace::default(),
            line_width: 1.0,
            depth: Depth::default(),
            depth_bias: None,
            stencil: None,
            blend: None,
            blend_constant: [0.0; 4],
            color_mask: [true; 4],
            alpha_to_coverage: false,
        }
    }
}

impl DrawState {
    /// Feeds `key` all that is baked into a pipeline.
    #[inline]
    pub(super) fn hash_baked(&self, key: &mut impl Hasher) {
        // Named one by one, so that a new field cannot be forgotten.
        let Self {
            topology,
            patch_points,
            polygon_mode,
            cull,
            front_face,
            depth,
            depth_bias,
            stencil,
            blend,
            color_mask,
            alpha_to_coverage,
            line_width: _,
            blend_constant: _,
        } = self;
        (topology, patch_points, polygon_mode, cull, front_face, depth, depth_bias.is_some()).hash(key);
        (stencil, blend, <(bool, bool, bool, bool)>::from(*color_mask), alpha_to_coverage).hash(key);
    }

    /// The rest, which a command buffer is told.
    pub(super) fn dynamic(&self) -> (f32, [f32; 3], [f32; 4]) {
        let DepthBias { constant, clamp, slope } = self.depth_bias.unwrap_or_default();
        (self.line_width, [constant, clamp, slope], self.blend_constant)
    }
}
