//! One glTF primitive as a mesh.

use super::accessor::Accessor;
use super::error::{At, Result};
use super::schema;
use super::source::Source;
use crate::scene::mesh::Primitive;
use crate::scene::{Mesh, Vertex};
use glam::{Affine2, Vec2, Vec3, Vec4};

/// Turns strips, fans and loops into lists, and drops an incomplete last element.
fn as_list(mode: u32, mut indices: Vec<u32>) -> Option<(Primitive, Vec<u32>)> {
    let primitive = match mode {
        0 => Primitive::Point,
        1..=3 => Primitive::Line,
        4..=6 => Primitive::Triangle,
        _ => return None,
    };
    if mode == 2 {
        indices.extend(indices.first().copied());
    }
    let triples = indices.windows(3);
    let list = match mode {
        2 | 3 => indices.windows(2).flatten().copied().collect(),
        5 => triples
            .enumerate()
            .flat_map(|(i, three)| [three[0], three[1 + i % 2], three[2 - i % 2]])
            .collect(),
        6 => triples.flat_map(|three| [three[1], three[2], indices[0]]).collect(),
        _ => {
            indices.truncate(indices.len() - indices.len() % primitive as usize);
            indices
        }
    };
    Some((primitive, list))
}

/// The coordinate set that a texture reads, and how it is transformed.
fn mapping(texture: &schema::TextureUse) -> (u32, Affine2) {
    let transform = &texture.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    // The angle is counter-clockwise, but V points down.
    let matrix = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
    (transform.tex_coord.unwrap_or(texture.tex_coord), matrix)
}

/// A primitive's mesh and whether it can be lit; `None` if it has no positions, and so is skipped.
pub fn read(
    source: &Source<'_>,
    json: &schema::Primitive,
    texture: Option<&schema::TextureUse>,
    at: At,
) -> Result<Option<(Mesh, bool)>> {
    let open = |name: &str, shapes| {
        json.attributes.get(name).map(|&i| Accessor::open(source, i, shapes)).transpose()
    };
    let Some(positions) = open("POSITION", &["VEC3"])? else { return Ok(None) };
    let (set, uv_transform) = texture.map_or((0, Affine2::IDENTITY), mapping);
    let normals = open("NORMAL", &["VEC3"])?;
    let uvs = open(&format!("TEXCOORD_{set}"), &["VEC2"])?;
    let colors = open("COLOR_0", &["VEC3", "VEC4"])?;
    if [&normals, &uvs, &colors].into_iter().flatten().any(|other| other.count != positions.count) {
        return Err(at.invalid("has attributes of different lengths"));
    }

    let mode = json.mode.unwrap_or(4);
    let indices = json.indices.map(|index| Accessor::open(source, index, &["SCALAR"])).transpose()?;
    let count = u64::from(indices.as_ref().unwrap_or(&positions).count);
    let vertex_bytes = (size_of::<Vertex>() + colors.as_ref().map_or(0, |_| size_of::<Vec4>())) as u64;
    // Each vertex is read once at least, so one that is not indexed is charged before anything is made.
    let certain = if indices.is_none() { count } else { 0 };
    source.decoded.charge(count * if matches!(mode, 0 | 1 | 4) { 4 } else { 16 } + certain * vertex_bytes)?;
    let indices = indices.map_or_else(|| Ok((0..positions.count).collect()), |indices| indices.indices())?;
    let (primitive, mut indices) =
        as_list(mode, indices).ok_or_else(|| at.invalid(format!("has the unknown mode {mode}")))?;
    if indices.is_empty() {
        return Ok(None);
    }
    let (first, last) =
        indices.iter().fold((u32::MAX, 0), |(first, last), &index| (first.min(index), last.max(index)));
    if last >= positions.count {
        return Err(at.invalid(format!("has the index {last}, but only {} vertices", positions.count)));
    }

    // Flat shading needs a vertex per corner. So does a primitive that picks a few vertices out of
    // many that it shares with others, or loading would take the product of their numbers.
    let flat = normals.is_none() && primitive == Primitive::Triangle;
    let per_corner = flat || (last - first) as usize >= indices.len();
    let len = if per_corner { indices.len() as u64 } else { u64::from(last - first) + 1 };
    source.decoded.charge(len.saturating_sub(certain) * vertex_bytes)?;
    let used: Vec<u32> = if per_corner {
        std::mem::replace(&mut indices, (0..len as u32).collect())
    } else {
        indices.iter_mut().for_each(|index| *index -= first);
        (first..=last).collect()
    };
    let vertex = |&index: &u32| Vertex {
        position: positions.vector(index).into(),
        normal: normals.as_ref().map_or(Vec3::ZERO, |normals| normals.vector(index).into()),
        uv: uv_transform.transform_point2(uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs.vector(index).into())),
    };
    let mut vertices: Vec<Vertex> = used.iter().map(vertex).collect();
    if flat {
        for [a, b, c] in vertices.as_chunks_mut().0 {
            let normal = (b.position - a.position).cross(c.position - a.position).normalize_or(Vec3::Y);
            [a.normal, b.normal, c.normal] = [normal; 3];
        }
    }
    let mut mesh = Mesh::checked(primitive, vertices, indices);
    if let Some(colors) = colors {
        let colors: Vec<Vec4> = used.iter().map(|&index| colors.vector(index).into()).collect();
        mesh = mesh.and_then(|mesh| mesh.with_colors(colors));
    }
    let mesh = mesh.map_err(|error| at.invalid(format!("is broken: {error}")))?;
    Ok(Some((mesh, flat || normals.is_some())))
}
