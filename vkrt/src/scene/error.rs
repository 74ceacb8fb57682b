//! What can be wrong with an edit to a scene.

/// Why an edit, a query or a mesh was refused. The scene is left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The handle outlived its node.
    #[error("the node has been removed from the scene")]
    StaleNode,
    /// The handle came from another scene.
    #[error("the node belongs to another scene")]
    ForeignNode,
    /// The new parent is the node itself or lies under it.
    #[error("a node cannot be moved under itself or one of its descendants")]
    Cycle,
    /// The root was to be removed.
    #[error("the root of a scene cannot be removed")]
    RemoveRoot,
    /// The node holds no camera.
    #[error("the node is not a camera")]
    NotACamera,
    /// A camera's numbers make no projection.
    #[error("the camera's {name} is {value}, but must be finite and above {above}")]
    Camera {
        /// The setting at fault.
        name: &'static str,
        /// Its value.
        value: f32,
        /// What it must exceed.
        above: f32,
    },
    /// A camera's world pose has no inverse, or a pose in world space cannot be had under a parent
    /// whose own has none.
    #[error(
        "the pose of the node or of an ancestor has no inverse: a scale is zero or a number is not finite"
    )]
    SingularPose,
    /// `look_at` was given no direction.
    #[error("cannot look from {eye} at {target}: the points must be finite and apart")]
    NoDirection {
        /// Where the node was to stand.
        eye: glam::Vec3,
        /// What it was to face.
        target: glam::Vec3,
    },
    /// An index names no vertex.
    #[error("index {index} is out of range for a mesh of {vertices} vertices")]
    Index {
        /// The index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// The indices end in the middle of a triangle or a line.
    #[error("a mesh has {indices} indices, which is not a multiple of {per_primitive}")]
    IndexCount {
        /// How many indices there are.
        indices: usize,
        /// How many make one triangle or line.
        per_primitive: usize,
    },
    /// A mesh was given more or fewer colours than it has vertices.
    #[error("a mesh of {vertices} vertices was given {colors} colours")]
    ColorCount {
        /// How many colours there are.
        colors: usize,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A position is infinite or NaN.
    #[error("the position of vertex {vertex} is not finite")]
    Position {
        /// The vertex's index.
        vertex: usize,
    },
}
