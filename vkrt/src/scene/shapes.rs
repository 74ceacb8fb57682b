//! The built-in meshes. All but polygons are centred on the origin.

use super::mesh::Primitive::Triangle;
use super::{Bounds, Mesh, SceneError, Space2D, Space3D, Vertex, Vertex2D};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// Texture coordinates, in the order that is counter-clockwise when the texture is upright.
const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
const QUAD: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// A unit square at `center`, with its texture upright when seen from the front.
fn face(center: Vec3, normal: Vec3, up: Vec3, size: Vec3) -> [Vertex; 4] {
    let position = |uv: Vec2| center + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y);
    CORNERS.map(|uv| Vertex { position: position(uv) * size.abs(), normal, uv })
}

impl Mesh<Space3D> {
    /// A box with these side lengths. Each face shows the whole texture.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        let size = size.into();
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| (normal, Vec3::Y));
        let faces = sides.into_iter().chain([(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)]);
        let vertices = faces.flat_map(|(normal, up)| face(normal * 0.5, normal, up, size)).collect();
        Self::trusted(
            Triangle,
            vertices,
            (0..6).flat_map(|face| QUAD.map(|index| face * 4 + index)).collect(),
        )
    }

    /// A rectangle that faces +Y, with these lengths along X and Z.
    pub fn plane(size: impl Into<Vec2>) -> Self {
        let Vec2 { x, y: z } = size.into();
        Self::trusted(
            Triangle,
            face(Vec3::ZERO, Vec3::Y, Vec3::NEG_Z, Vec3::new(x, 0.0, z)).into(),
            QUAD.into(),
        )
    }

    /// A sphere of 48 segments and 24 rings. The texture goes once round Y, with its middle at +Z.
    pub fn sphere(radius: f32) -> Self {
        Self::uv_sphere(radius, 48, 24)
    }

    /// A sphere of at least 3 segments round Y and at least 2 rings from pole to pole.
    pub fn uv_sphere(radius: f32, segments: u8, rings: u8) -> Self {
        let (segments, rings) = (u32::from(segments.max(3)), u32::from(rings.max(2)));
        let vertex = |segment: u32, ring: u32| {
            let uv = Vec2::new(segment as f32 / segments as f32, ring as f32 / rings as f32);
            // The seam and the poles must meet exactly, which rounded sines would spoil.
            let (x, z) = (uv.x.fract() * TAU).sin_cos();
            let width = (uv.y.fract() * PI).sin();
            let normal = Vec3::new(-x * width, (uv.y * PI).cos(), -z * width);
            Vertex { position: normal * radius.abs(), normal, uv }
        };
        let vertices = (0..=rings).flat_map(|ring| (0..=segments).map(move |segment| vertex(segment, ring)));
        let mut indices = Vec::new();
        for (ring, segment) in (0..rings).flat_map(|ring| (0..segments).map(move |segment| (ring, segment))) {
            let [above, below] = [ring, ring + 1].map(|ring| ring * (segments + 1) + segment);
            indices.extend((ring + 1 < rings).then_some([above, below, below + 1]).into_iter().flatten());
            indices.extend((ring > 0).then_some([above, below + 1, above + 1]).into_iter().flatten());
        }
        Self::trusted(Triangle, vertices.collect(), indices)
    }
}

impl Mesh<Space2D> {
    /// A rectangle of this width and height, which shows the whole texture.
    pub fn rectangle(size: impl Into<Vec2>) -> Self {
        Self::sprite(size, Vec2::ZERO, Vec2::ONE)
    }

    /// A rectangle that shows the part of the texture between two coordinates, as of a sprite sheet.
    pub fn sprite(size: impl Into<Vec2>, top_left: impl Into<Vec2>, bottom_right: impl Into<Vec2>) -> Self {
        let (size, from, to) = (size.into(), top_left.into(), bottom_right.into());
        let vertices =
            CORNERS.map(|at| Vertex2D { position: (at - 0.5) * size, uv: from + (to - from) * at });
        Self::trusted(Triangle, vertices.into(), QUAD.into())
    }

    /// A disc of 96 sides. The texture covers the square around it.
    pub fn circle(radius: f32) -> Self {
        const SIDES: u32 = 96;
        let rim = (0..SIDES).map(|side| Vec2::from_angle(side as f32 * TAU / SIDES as f32));
        let vertices = rim.map(|at| Vertex2D { position: at * radius, uv: at * 0.5 + 0.5 }).collect();
        Self::trusted(Triangle, vertices, (2..SIDES).flat_map(|side| [0, side - 1, side]).collect())
    }

    /// The inside of an outline that does not cross itself, convex or not, in either winding. The
    /// texture covers the box around it. Fails if a point is not finite.
    pub fn polygon<P: Into<Vec2>>(outline: impl IntoIterator<Item = P>) -> Result<Self, SceneError> {
        let outline: Vec<Vec2> = outline.into_iter().map(Into::into).collect();
        if let Some(vertex) = outline.iter().position(|point| !point.is_finite()) {
            return Err(SceneError::Position { vertex });
        }
        let mut indices = Vec::new();
        earcut::Earcut::new().earcut(outline.iter().map(|point| point.as_dvec2().into()), &[], &mut indices);
        let bounds = Bounds::around(outline.iter().map(|point| point.extend(0.0))).unwrap_or_default();
        let (min, size) = (bounds.min().truncate(), (bounds.max() - bounds.min()).truncate());
        let vertices = outline.iter().map(|&position| Vertex2D { position, uv: (position - min) / size });
        Ok(Self::trusted(Triangle, vertices.collect(), indices))
    }
}
