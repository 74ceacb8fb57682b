//! The stages of a pipeline.

use std::{fmt, path::Path};

/// A shader stage, in pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Stage {
    Compute,
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 6] = [
        Self::Compute,
        Self::Vertex,
        Self::TessellationControl,
        Self::TessellationEvaluation,
        Self::Geometry,
        Self::Fragment,
    ];

    /// The stage that a name such as `a.frag`, `a.frag.glsl` or `a.frag.spv` tells.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extensions = path.file_name()?.to_str()?.split_once('.')?.1;
        extensions.rsplit('.').find_map(|part| Self::ALL.into_iter().find(|stage| stage.extension() == part))
    }

    /// The usual extension of its files.
    pub const fn extension(self) -> &'static str {
        ["comp", "vert", "tesc", "tese", "geom", "frag"][self as usize]
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            ["compute", "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment"];
        f.write_str(names[*self as usize])
    }
}

/// The input of a geometry stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
}
