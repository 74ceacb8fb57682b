//! The raster backend's shaders, and the fixed-function state of each way of drawing.

use crate::canvas::frame::Quad;
use crate::format::R8;
use crate::{Blend, Buffer, Compare, Depth, DrawState, Image2D, Stencil, StencilFace, StencilOp, Texture};
use crate::{DeviceInfo, DeviceKind, Topology, push, raster};

/// See shaders/canvas/view.glsl.
#[push]
#[derive(Clone, Copy)]
pub(super) struct View {
    pub to_clip: [f32; 2],
    pub margin: f32,
    pub nudge: f32,
    pub scissor: [f32; 2],
}

#[raster("canvas/shape.vert", "canvas/shape.frag", instance = Quad)]
pub(super) struct Shapes<'a> {
    #[push]
    pub view: View,
    #[spec]
    pub leaky_scissor: bool,
    #[spec]
    pub hard_edges: bool,
    #[spec]
    pub transfer: u32,
    #[spec]
    pub gradient: bool,
    pub gradients: &'a Buffer<[f32; 4]>,
    pub atlas: &'a Image2D<R8>,
}

#[raster("canvas/image.vert", "canvas/image.frag", instance = Quad)]
pub(super) struct Images<'a> {
    #[push]
    pub view: View,
    #[spec]
    pub leaky_scissor: bool,
    #[spec]
    pub hard_edges: bool,
    #[spec]
    pub transfer: u32,
    #[spec]
    pub nearest: bool,
    #[spec]
    pub straight_alpha: bool,
    #[spec]
    pub part: bool,
    pub source: &'a Texture,
}

#[raster("canvas/mesh.vert", "canvas/mesh.frag")]
pub(super) struct Strips<'a> {
    #[push]
    pub view: View,
    #[spec]
    pub leaky_scissor: bool,
    #[spec]
    pub transfer: u32,
    #[spec]
    pub gradient: bool,
    pub gradients: &'a Buffer<[f32; 4]>,
    pub chunks: &'a Buffer<[u32; 2]>,
    pub points: &'a Buffer<[f32; 2]>,
    pub quads: &'a Buffer<Quad>,
}

/// Lavapipe of Mesa 22.3 lets half the samples through in the column left of a scissor and the row above
/// it. Its releases that have Vulkan 1.4 do not.
pub(super) fn has_leaky_scissor(device: &DeviceInfo) -> bool {
    device.kind == DeviceKind::Software && device.api_version < crate::ash::vk::make_api_version(0, 1, 4, 0)
}

/// Later operations are deeper, so a sample that holds a depth hides those up to that one.
pub(super) const HIDE_EARLIER: Depth = Depth { test: true, write: true, compare: Compare::Greater };

/// Source-over. `clipped` says whether the frame has clips to test against.
pub(super) fn painting(clipped: bool) -> DrawState {
    DrawState {
        topology: Topology::TriangleStrip,
        depth: Depth { test: clipped, write: false, ..HIDE_EARLIER },
        blend: Some(Blend::PREMULTIPLIED),
        ..DrawState::default()
    }
}

/// Adds each triangle to the stencil, or takes it away, by the way that it faces.
pub(super) fn counting() -> DrawState {
    let face = |pass| StencilFace { pass, ..StencilFace::default() };
    let stencil =
        Stencil { back: face(StencilOp::DecrementWrap), ..Stencil::both(face(StencilOp::IncrementWrap)) };
    DrawState { stencil: Some(stencil), ..unseen(painting(false)) }
}

pub(super) fn unseen(state: DrawState) -> DrawState {
    DrawState { blend: None, color_mask: [false; 4], ..state }
}

/// Passes the samples inside the counted shape, or those outside, and leaves the stencil at zero.
pub(super) fn covering(even_odd: bool, inside: bool) -> Option<Stencil> {
    let (compare, zero) = (if inside { Compare::NotEqual } else { Compare::Equal }, StencilOp::Zero);
    let face = StencilFace { compare, pass: zero, fail: zero, depth_fail: zero };
    Some(Stencil { compare_mask: if even_odd { 1 } else { !0 }, ..Stencil::both(face) })
}

/// See shaders/canvas/view.glsl.
pub(super) fn nudge(hard_edges: bool) -> f32 {
    if hard_edges { 1.0 / 128.0 } else { 0.0 }
}
