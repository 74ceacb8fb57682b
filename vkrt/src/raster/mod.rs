//! Passes and draws.

mod draw;
mod framebuffer;
mod pass;
mod pass_state;
mod pass_targets;
mod pipeline;
mod rect;
mod state;
mod target;
mod warm;

pub use draw::{Draw, DrawIndexedIndirect, DrawIndirect, Index};
pub use pass::Pass;
pub use rect::{Rect, Viewport};
pub use state::*;
pub use target::{ColorTarget, ColorTargets, DepthTarget, TargetFormat};

use crate::Shader;
use bytemuck::Pod;

/// Graphics shaders with their arguments. [`#[raster]`](crate::raster) implements it.
///
/// # Safety
/// The program must be graphics stages that agree, whose attributes lie within `Vertex` and `Instance`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot draw",
    note = "put `#[raster(\"file.vert\", \"file.frag\")]` on the struct"
)]
pub unsafe trait Raster: Shader {
    /// An element of its vertex buffer; `()` if it takes none.
    type Vertex: Pod;
    /// An element of its instance buffer; `()` if it takes none.
    type Instance: Pod;
}
