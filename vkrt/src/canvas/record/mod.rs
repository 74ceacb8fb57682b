//! Turns a list's calls into a frame's operations, each by the cheapest method that draws it right.

mod atlas;
mod form;
mod glyphs;
mod images;
mod outline;
mod paths;
mod shapes;

use kurbo::{BezPath, PathEl};

pub(super) use atlas::{ATLAS_WIDTH, Atlas};
use paths::Waiting;

use super::error::Call;
use super::frame::Frame;
use super::geometry::Meshes;

pub(super) struct Recorder {
    pub frame: Frame,
    pub meshes: Meshes,
    pub atlas: Atlas,
    /// The call that is being recorded.
    pub call: Call,
    waiting: Vec<Waiting>,
    // Kept for their memory.
    scratch: Vec<PathEl>,
    glyph: BezPath,
}

impl Recorder {
    pub fn new(frame: Frame) -> Self {
        let (meshes, call, waiting, scratch, glyph) = Default::default();
        Self { frame, meshes, atlas: Atlas::new(), call, waiting, scratch, glyph }
    }

    pub fn start_frame(&mut self) {
        self.frame.reset();
        self.meshes.start_frame();
        self.atlas.start_frame();
        self.call = Call::default();
        self.waiting.clear();
    }
}
